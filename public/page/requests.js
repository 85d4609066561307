// Three of Chainlit's requests need a hand.
import { signedOut } from "./session.js";

const realFetch = window.fetch;
const elementSources = new Map();
let lastUser;

/** Any failure here sends Chainlit's page to sign in, but only a 401 means that it should go. */
async function user(request) {
  const response = await request.catch(() => Response.error());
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

/** It would reload this thread's address, and the next person to sign in would be sent there. */
async function signOut(request) {
  const response = await request;
  if (!response.ok) return response;
  signedOut();
  return new Promise(() => {});
}

window.fetch = (resource, options) => {
  const { pathname } = new URL(resource.url ?? resource, location.href);
  if (pathname.startsWith("/public/elements/")) return elementSource(pathname);
  const request = realFetch(resource, options);
  if (pathname === "/user") return user(request);
  return pathname === "/logout" ? signOut(request) : request;
};
