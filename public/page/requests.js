// Some of Chainlit's requests need a hand.
import { page, t } from "./page.js";
import { signOut } from "./sign-out.js";

const realFetch = window.fetch;
const elementSources = new Map();
const ENDING_MS = 1000; // for the socket to say why the login ended
const never = new Promise(() => {});
let lastUser;

/** Any failure here sends Chainlit's page to sign in, but only a 401 means that it should go. */
async function user(request) {
  const response = await request.catch(() => Response.error());
  if (response.ok && (await response.clone().json()).id !== page.customer) {
    location.replace("/"); // someone else has signed in since this page was loaded
    return never;
  }
  if (response.ok) lastUser = response.clone();
  return response.status === 401 || !lastUser ? response : lastUser.clone();
}

/** It asks for an element's source again for each card that it draws. */
async function elementSource(path) {
  if (!elementSources.has(path)) elementSources.set(path, realFetch(path));
  const response = await elementSources.get(path).catch(() => Response.error());
  if (!response.ok) elementSources.delete(path);
  return response.clone();
}

/** A 401 sends it to the sign-in page. Not while our toast, which keeps the thread in view, offers that. */
async function unlessEnded(response) {
  if (response.status !== 401) return response;
  await new Promise((resolve) => setTimeout(resolve, ENDING_MS));
  return document.documentElement.hasAttribute("data-ended") ? never : response;
}

window.fetch = (resource, options) => {
  const { pathname } = new URL(resource.url ?? resource, location.href);
  if (pathname.startsWith("/public/elements/")) return elementSource(pathname);
  // We need no sticky sessions. And it connects after each of these, so if two answers crossed, it
  // would end up on the socket that has no thread, and show a spinner for ever.
  if (pathname === "/set-session-cookie") return Promise.resolve(Response.json({}));
  // It would then reload this thread's address, and the next person to sign in would be sent there.
  if (pathname === "/logout") return signOut(t("not_signed_out")).then(() => never);
  const request = realFetch(resource, options).then(unlessEnded);
  return pathname === "/user" ? user(request) : request;
};
