// Charts and cards grow after Chainlit has scrolled. Stay at the end, unless the customer left it.
import { whenAdded } from "./page.js";

export const SCROLLER = ".relative.flex-grow.overflow-y-auto > .flex-grow.overflow-y-auto";

whenAdded(SCROLLER, (scroller) => {
  let pinned = true;
  let lastTop = 0;
  scroller.addEventListener("scroll", () => {
    const { scrollTop, scrollHeight, clientHeight } = scroller;
    pinned = scrollHeight - scrollTop - clientHeight < 24 || (pinned && scrollTop >= lastTop);
    lastTop = scrollTop;
  });
  // Opening a table is a wish to read it from its top.
  scroller.addEventListener("click", ({ target }) => (pinned &&= !target.closest(".fd-table")));
  const keep = () => pinned && (scroller.scrollTop = scroller.scrollHeight);
  new ResizeObserver(keep).observe(scroller.firstElementChild);
});
