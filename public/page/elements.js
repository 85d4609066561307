// What the custom elements in ../elements share. Chainlit compiles those in the page, where they
// cannot import ours, so this is on `window`.
import { t } from "./page.js";
import { answer, useQuestion } from "./questions.js";
import { signInAddress } from "./session.js";
import { recall, remember } from "./storage.js";
import { toast } from "./toast.js";

const components = new Map();
let Boundary;

/** Chainlit compiles an element anew around each turn. Keeping the first keeps its state and focus. */
function keep(React, Component, props) {
  Boundary ??= class extends React.Component {
    state = { failed: false };
    static getDerivedStateFromError = () => ({ failed: true });
    render() {
      const notice = React.createElement("p", { className: "fd-notice fd-problem" }, t("cannot_show"));
      return this.state.failed ? notice : this.props.children;
    }
  };
  if (!components.has(Component.name)) components.set(Component.name, Component);
  return React.createElement(Boundary, { key: Component.name }, React.createElement(components.get(Component.name), props));
}

/** A built bundle, fetched only once something needs it. */
const load = (bundle) => import(`../generated/${bundle}.js`);

function focusComposer() {
  // On a touch screen that would cover the answer with the keyboard.
  if (!matchMedia("(pointer: coarse)").matches) document.getElementById("chat-input")?.focus();
}

window.frontdesk = { answer, focusComposer, keep, load, recall, remember, signInAddress, t, toast, useQuestion };
