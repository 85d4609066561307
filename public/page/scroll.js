// Charts and cards grow after Chainlit has scrolled. Stay at the end, unless the customer left it.
import { whenAdded } from "./page.js";

export const SCROLLER = ".relative.flex-grow.overflow-y-auto > .flex-grow.overflow-y-auto";

whenAdded(SCROLLER, (scroller) => {
  let pinned = true;
  let lastTop = 0;
  let place; // the message that was first when earlier ones were asked for, and where it was
  scroller.addEventListener("scroll", () => {
    const { scrollTop, scrollHeight, clientHeight } = scroller;
    pinned = scrollHeight - scrollTop - clientHeight < 24 || (pinned && scrollTop >= lastTop);
    lastTop = scrollTop;
  });
  scroller.addEventListener("click", ({ target }) => {
    // Opening a table is a wish to read it from its top.
    if (target.closest(".fd-table")) pinned = false;
    if (target.closest(".fd-earlier")) place = markFirstMessage(scroller);
  });
  for (const move of ["wheel", "pointerdown", "keydown"]) {
    document.addEventListener(move, () => (place = null), { capture: true, passive: true });
  }
  new ResizeObserver(() => {
    if (place) scroller.scrollTop += place.message.getBoundingClientRect().top - place.top;
    else if (pinned) scroller.scrollTop = scroller.scrollHeight;
  }).observe(scroller.firstElementChild);
});

function markFirstMessage(scroller) {
  const message = scroller.querySelector('[data-step-type="user_message"]');
  message.tabIndex = -1;
  message.focus({ preventScroll: true }); // the button is about to move far away, or go
  return { message, top: message.getBoundingClientRect().top };
}
