// Signing out, for the chat and for the pages that have no socket to hear of it.
const otherTabs = new BroadcastChannel("frontdesk");
const UNFINISHED = "frontdesk signing out";
const RETRY_MS = 2000;
const realFetch = window.fetch.bind(window);

export function signedOut() {
  sessionStorage.removeItem("frontdesk");
  window.dispatchEvent(new Event("frontdesk-signed-out"));
  location.replace("/login?why=signed_out");
}

/** If the server cannot be reached, hide everything, say so, and keep trying: after a reload too. */
export async function signOut(notYet) {
  localStorage.setItem(UNFINISHED, "yes");
  while (!(await realFetch("/logout", { method: "POST" }).catch(() => null))?.ok) {
    const notice = Object.assign(document.createElement("p"), { role: "alert", textContent: notYet });
    notice.style.margin = "2rem";
    document.body.replaceChildren(notice);
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
  localStorage.removeItem(UNFINISHED);
  otherTabs.postMessage("signed out");
  signedOut();
}

export function finishSigningOut(notYet) {
  if (localStorage.getItem(UNFINISHED)) signOut(notYet);
}

otherTabs.onmessage = signedOut;
// The back button must not bring a page out of the browser's memory after sign-out.
window.addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
