// What the server put in the page, and small helpers for working beside Chainlit's React tree.
export const page = JSON.parse(document.getElementById("frontdesk-page").textContent);

export function t(key, values = {}) {
  return page.strings[key].replace(/\{(\w+)\}/g, (_, name) => values[name]);
}

/** Make an element. Strings among its children are always text. */
export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** Type into one of React's inputs, which notices only a value set the way the browser sets it. */
export function typeInto(input, text) {
  Object.getOwnPropertyDescriptor(Object.getPrototypeOf(input), "value").set.call(input, text);
  input.dispatchEvent(new Event("input", { bubbles: true }));
}

const watchers = [];
let anyWatched = "";

/** Call back for each element that matches, whenever React adds one. */
export function whenAdded(selector, callback) {
  watchers.push([selector, callback]);
  anyWatched = watchers.map(([each]) => each).join(",");
}

new MutationObserver((changes) => {
  for (const { addedNodes } of changes) {
    for (const node of addedNodes) {
      if (node.nodeType !== Node.ELEMENT_NODE || !node.isConnected) continue;
      const found = [...node.querySelectorAll(anyWatched)];
      for (const element of node.matches(anyWatched) ? [node, ...found] : found) {
        for (const [selector, callback] of watchers) if (element.matches(selector)) callback(element);
      }
    }
  }
}).observe(document.body, { childList: true, subtree: true });
