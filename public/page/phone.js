// On a phone, Chainlit's sidebar is a sheet that exists only while it is open.
import { on } from "./server.js";

const SHEET = '[data-sidebar="sidebar"][role="dialog"]';
let historyIsStale = false;

on("thread", ({ first }) => (historyIsStale ||= first && !document.getElementById("thread-history")));

document.addEventListener("click", ({ target }) => {
  const startsAnew = target.closest("#new-chat-button");
  // A closed sheet misses a new thread, and would never list it once the customer has left it.
  if (startsAnew && historyIsStale) return location.assign("/");
  const sheet = target.closest(SHEET);
  if (startsAnew || target.closest("a")) sheet?.querySelector("#sidebar-trigger-button").click();
});
