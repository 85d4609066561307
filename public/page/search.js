// Two repairs to Chainlit's search dialog.
import { whenAdded } from "./page.js";

const { set } = Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value");

function type(input, text) {
  set.call(input, text); // React only notices a value that is set the way the browser sets it
  input.dispatchEvent(new Event("input", { bubbles: true }));
}

whenAdded("[cmdk-input]", (input) => {
  // It filters the server's results again, and a leading space makes it hide them all.
  input.addEventListener("input", () => /^\s/.test(input.value) && set.call(input, input.value.trimStart()));
  // It asks only when the query changes, so it would open on results as old as the page.
  const query = input.value;
  type(input, `${query}.`);
  queueMicrotask(() => type(input, query));
});
