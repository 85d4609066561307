import { make, t } from "./page.js";
import { on } from "./server.js";

let shown;

/** Tell the customer something. It stays until they dismiss it or send something. */
export function toast(message, action) {
  dismiss();
  const close = make("button", { className: "fd-link", onclick: dismiss }, t("dismiss"));
  const offer = action && make("a", { className: "fd-button fd-primary", href: action.href }, action.label);
  shown = make("div", { className: "fd-toast", role: "alert" }, make("span", {}, message), offer ?? close);
  document.body.append(shown);
}

export function dismiss() {
  shown?.remove();
}

on("thread", ({ opened }) => opened && shown?.firstChild.textContent === t("offline") && dismiss());
