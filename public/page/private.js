// For a customer's page outside the chat: it signs out, and leaves when its login has ended.
import { finishSigningOut, signOut } from "./sign-out.js";

const LOOK_MS = 30_000;
const button = document.getElementById("sign-out");

async function look() {
  const response = await fetch("/user").catch(() => null);
  const another = response?.ok && (await response.json()).id !== button.dataset.customer;
  if (another || response?.status === 401) location.reload();
}

button.onclick = () => signOut(button.dataset.notYet);
finishSigningOut(button.dataset.notYet);
document.addEventListener("visibilitychange", look);
setInterval(look, LOOK_MS);
