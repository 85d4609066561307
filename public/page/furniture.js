// What we add around the conversation: the welcome, the downloads menu and the sign of work.
import { make, page, t, whenAdded } from "./page.js";
import { on } from "./server.js";

const disclaimer = () => make("p", { className: "fd-disclaimer" }, page.disclaimer);

whenAdded("#welcome-screen", (screen) => {
  const words = [make("h1", {}, page.name), make("p", {}, page.welcome)];
  screen.querySelector(".logo").after(make("div", { className: "fd-welcome" }, ...words));
  screen.append(disclaimer());
});
whenAdded(".watermark", (stock) => stock.after(disclaimer()));

const printable = make("a", { download: "" }, t("download_html"));
const json = make("a", { download: "" }, t("download_json"));
const summary = make("summary", { ariaLabel: t("menu"), title: t("menu") });
summary.innerHTML = `<svg width="20" height="20" viewBox="0 0 24 24" fill="none" stroke="currentColor"
  stroke-width="2" stroke-linecap="round" stroke-linejoin="round" aria-hidden="true">
  <path d="M12 4v11m-5-5 5 5 5-5M5 20h14"/></svg>`;
const links = make("div", {}, printable, json, make("a", { href: "/decisions" }, t("decisions")));
const menu = make("details", { className: "fd-menu" }, summary, links);
document.addEventListener("click", ({ target }) => (menu.open &&= summary.contains(target)));
menu.addEventListener("keydown", ({ key }) => key === "Escape" && ((menu.open = false), summary.focus()));
menu.addEventListener("focusout", ({ relatedTarget: next }) => (menu.open &&= !next || menu.contains(next)));
whenAdded("#header", (header) => header.lastElementChild.prepend(menu));

whenAdded("#message-composer", (composer) => {
  const sign = make("span", { className: "fd-working" }, t("working"));
  composer.lastElementChild.firstElementChild.append(sign);
});

on("thread", ({ id, running, binding }) => {
  document.documentElement.toggleAttribute("data-running", Boolean(running));
  document.documentElement.toggleAttribute("data-deciding", Boolean(running && binding));
  for (const [link, ending] of [[printable, "html"], [json, "json"]]) {
    if (id) link.href = `/thread/${id}/conversation.${ending}`;
    else link.removeAttribute("href");
  }
});
