// What this tab remembers across reloads and trips to the sign-in form, for one customer.
import { page } from "./page.js";

const KEY = "frontdesk";
const stored = JSON.parse(sessionStorage.getItem(KEY));
let values = stored?.customer === page.customer ? stored : { customer: page.customer };
sessionStorage.setItem(KEY, JSON.stringify(values));

export const recall = (name) => values?.[name];

export function remember(name, value) {
  if (!values) return;
  values[name] = value || undefined;
  sessionStorage.setItem(KEY, JSON.stringify(values));
}

window.addEventListener("frontdesk-signed-out", () => (values = null));
