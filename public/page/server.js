// Words from our server. Chainlit's page passes them on as window messages.
const listeners = {};

/** The open thread and its last turn. It is empty on the first screen. */
export let thread = {};
let clockOffset = 0;

export const serverNow = () => Date.now() + clockOffset;

export function on(kind, listener) {
  (listeners[kind] ??= []).push(listener);
}

window.addEventListener("message", (event) => {
  if (event.source === window && !event.data?.frontdesk) return;
  event.stopImmediatePropagation(); // or Chainlit would send it back over the socket
  if (event.source !== window) return;
  if (event.data.frontdesk === "thread") {
    thread = event.data;
    if (thread.now) clockOffset = thread.now * 1000 - Date.now();
  }
  for (const listener of listeners[event.data.frontdesk] ?? []) listener(event.data);
});
