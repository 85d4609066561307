// What this tab remembers across reloads and trips to the sign-in form, for one customer.
import { page } from "./page.js";

const KEY = "frontdesk";
const stored = JSON.parse(sessionStorage.getItem(KEY));
let values = stored?.customer === page.customer ? stored : { customer: page.customer };
save();

function save() {
  try {
    sessionStorage.setItem(KEY, JSON.stringify(values));
  } catch (error) {
    if (error.name !== "QuotaExceededError") throw error;
    // The page carries on from memory. A reload must not bring back older values as the latest.
    sessionStorage.removeItem(KEY);
  }
}

export const recall = (name) => values?.[name];

export function remember(name, value) {
  if (!values) return;
  values[name] = value || undefined;
  save();
}

window.addEventListener("frontdesk-signed-out", () => (values = null));
