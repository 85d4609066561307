// Two repairs to Chainlit's search dialog.
import { typeInto, whenAdded } from "./page.js";

whenAdded("[cmdk-input]", (input) => {
  // It filters the server's results again, and a leading space makes it hide them all.
  input.addEventListener("input", () => /^\s/.test(input.value) && typeInto(input, input.value.trimStart()));
  // It asks only when the query changes, so it would open on results as old as the page.
  const query = input.value;
  typeInto(input, `${query}.`);
  queueMicrotask(() => typeInto(input, query));
});
