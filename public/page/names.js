// Names, roles and keyboard access for those of Chainlit's controls that have none.
import { make, t, whenAdded } from "./page.js";
import { SCROLLER } from "./scroll.js";

const NAMES = {
  "#chat-input": "message",
  "#search-chats-button, [cmdk-input]": "search",
  "[cmdk-list]": "history",
  "#new-chat-button": "new_chat",
  '#sidebar-trigger-button, [data-sidebar="rail"]': "sidebar",
  "#user-nav-button": "account",
  "#theme-toggle": "theme",
  '[role="dialog"] textarea': "comment",
  [SCROLLER]: "conversation",
};
// By their icon: React keeps one button for Send and Stop, and swaps only what is inside it.
const ICONS = {
  "#chat-submit > svg": "send",
  "#stop-button > .stop-icon": "stop",
  "button > .lucide-copy": "copy",
  "button > .lucide-thumbs-up": "helpful",
  "button > .lucide-thumbs-down": "not_helpful",
  "button > .lucide-message-circle": "edit_comment",
  "button > .lucide-arrow-down": "latest",
  "button > .lucide-x": "close",
};

for (const [selector, name] of Object.entries(NAMES)) {
  whenAdded(selector, (element) => element.setAttribute("aria-label", t(name)));
}
for (const [selector, name] of Object.entries(ICONS)) {
  whenAdded(selector, (icon) => icon.parentElement.setAttribute("aria-label", t(name)));
}

whenAdded(SCROLLER, (scroller) => Object.assign(scroller, { role: "region", tabIndex: 0 }));
whenAdded(".ai-message > span, #welcome-screen .logo", (picture) => (picture.ariaHidden = "true"));
whenAdded('[role="article"]', (paragraph) => (paragraph.role = "paragraph"));
whenAdded(".message-content :is(.overflow-auto, code.block)", (wide) => (wide.tabIndex = 0));
whenAdded('[data-sidebar="content"]', (sidebar) => {
  Object.assign(sidebar, { role: "navigation", ariaLabel: t("history") });
});
whenAdded('[data-sidebar="sidebar"][role="dialog"]', (sheet) => (sheet.ariaLabel = t("history")));
whenAdded("[cmdk-empty]", (none) => Object.assign(none, { role: "option", ariaDisabled: "true" }));
whenAdded("#thread-history", (groups) => (groups.parentElement.role = "none"));

whenAdded(".inline-plotly-container", (chart) => {
  // Its caption names it, and the table after it has its numbers.
  chart.role = "img";
  chart.setAttribute("aria-labelledby", `caption-${chart.closest('[id^="step-"]').id}`);
});
whenAdded(".fd-caption", (caption) => (caption.id = `caption-${caption.closest('[id^="step-"]').id}`));

// A thread's menu is a bare <div>, inside a button, inside a link. Give it a real button beside them.
whenAdded("#thread-options", (trigger) => {
  const item = trigger.closest("li");
  const title = item.querySelector(".truncate");
  trigger.ariaHidden = "true";
  trigger.closest("button").tabIndex = -1;
  const open = () => trigger.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
  const button = make("button", { className: "fd-thread-options", ariaHasPopup: "menu", onclick: open });
  const name = () => (button.ariaLabel = t("thread_options", { title: title.textContent }));
  new MutationObserver(name).observe(title, { childList: true, characterData: true, subtree: true });
  name();
  trigger.focus = () => button.focus(); // where the menu returns to when it closes
  item.append(button);
});

// That menu also opens its thread's tooltip, which takes the Escape that was meant for the menu.
document.addEventListener("keyup", ({ key, target }) => {
  if (key !== "Escape" || !target.closest('[role="menu"][data-state="open"]')) return;
  target.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
});

// The rename dialog is no form, so Enter would do nothing in it.
document.addEventListener("keydown", ({ key, target, isComposing }) => {
  if (key !== "Enter" || isComposing || !target.matches('[role="dialog"] #name')) return;
  target.parentElement.nextElementSibling.lastElementChild.click();
});

// An open menu hides the page from screen readers, but leaves its controls focusable.
new MutationObserver(([{ target }]) => {
  target.inert = target.ariaHidden === "true";
}).observe(document.getElementById("root"), { attributeFilter: ["aria-hidden"] });
