// What the page does when its login or its thread ends.
import { t, whenAdded } from "./page.js";
import { on, thread } from "./server.js";
import { finishSigningOut, signedOut } from "./sign-out.js";
import { toast } from "./toast.js";

export function signInAddress(more = {}) {
  const query = { next: location.pathname, language: document.documentElement.lang, ...more };
  return `/auth/oauth/keycloak?${new URLSearchParams(query)}`;
}

function offerSignIn() {
  document.documentElement.toggleAttribute("data-ended", true);
  toast(t("signed_out"), { label: t("sign_in"), href: signInAddress() });
}

function expired() {
  location.replace(`/login?${new URLSearchParams({ why: "expired", next: location.pathname })}`);
}

const ENDINGS = { signed_out: signedOut, refused: offerSignIn, expired };
on("login_ended", ({ why }) => ENDINGS[why]?.());
on("refused", ({ reason, message }) => (reason === "signed_out" ? offerSignIn() : toast(message)));
on("gone", () => location.pathname !== "/" && location.replace(location.pathname));

// A refused socket does not say why, and the page would retry it for ever.
whenAdded("#session-error", async (alert) => {
  while (alert.isConnected && !document.documentElement.hasAttribute("data-ended")) {
    const response = await fetch("/user").catch(() => null);
    if (response?.status === 401) return expired();
    await new Promise((resolve) => setTimeout(resolve, 3000));
  }
});

// Chainlit keeps the last thread open when the back button leads to the first screen.
window.addEventListener("popstate", (event) => {
  if (location.pathname !== "/" || !thread.id) return;
  event.stopImmediatePropagation();
  location.reload();
});

finishSigningOut(t("not_signed_out"));
