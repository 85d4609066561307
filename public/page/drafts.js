// Typed text is never lost. Chainlit clears the composer before the server has answered, so the
// text is kept until the thread is known to have it, and is put back if it was not taken.
import { page, t, whenAdded } from "./page.js";
import { on, thread } from "./server.js";
import { recall, remember } from "./storage.js";
import { dismiss, toast } from "./toast.js";

const composer = () => document.getElementById("chat-input");
const here = () => location.pathname.split("/")[2] ?? "new";

function type(text) {
  const input = composer();
  remember(`draft ${here()}`, text);
  if (!input || input.value === text) return;
  // React only notices a value that is set the way the browser sets it.
  Object.getOwnPropertyDescriptor(HTMLTextAreaElement.prototype, "value").set.call(input, text);
  input.dispatchEvent(new Event("input", { bubbles: true }));
}

function giveBack(text = recall(`sent ${here()}`)?.text) {
  remember(`sent ${here()}`, null);
  const draft = recall(`draft ${here()}`);
  if (text && text !== draft) type(draft ? `${text}\n${draft}` : text);
}

function overLimit(text) {
  if ([...text].length > page.promptLimit) return t("too_long");
  // A frame past the limit would close the socket, with no word of why.
  if (new Blob([JSON.stringify(text)]).size + 1000 > page.requestBytes) return t("too_large");
}

function submitting(event) {
  const text = composer().value;
  const problem = overLimit(text);
  const ended = document.documentElement.hasAttribute("data-ended");
  if (problem || ended) {
    event.preventDefault();
    event.stopPropagation();
    if (problem) toast(problem);
  } else if (document.getElementById("chat-submit")?.disabled === false) {
    dismiss();
    remember(`sent ${here()}`, { text, after: thread.number ?? 0 });
    remember(`draft ${here()}`, null);
  }
}

function settle(last) {
  const sent = recall(`sent ${here()}`);
  if (!sent) return;
  const taken = last.number > sent.after && last.said === sent.text;
  if (taken ? last.withdrawn : last.opened) giveBack();
  else if (taken && !last.running) remember(`sent ${here()}`, null);
}

function moveIntoNewThread(id) {
  for (const slot of ["draft", "sent"]) {
    remember(`${slot} ${id}`, recall(`${slot} new`));
    remember(`${slot} new`, null);
  }
}

on("thread", (last) => {
  if (last.first) moveIntoNewThread(last.id);
  // On a phone, Chainlit leaves the address at "/", where a reload would lose the thread.
  if (last.first && location.pathname === "/") history.replaceState(history.state, "", `/thread/${last.id}`);
  settle(last);
  if (last.opened) type(recall(`draft ${here()}`) ?? "");
});
on("refused", ({ text }) => text && giveBack(text));
on("login_ended", ({ why }) => why === "refused" && !thread.running && giveBack());

whenAdded("#chat-input", (input) => {
  // Let React finish with it first.
  setTimeout(() => input.isConnected && !input.value && type(recall(`draft ${here()}`) ?? ""));
});
document.addEventListener("input", ({ target }) => {
  if (target === composer()) remember(`draft ${here()}`, target.value);
});
const sends = ({ key, shiftKey, isComposing }) => key === "Enter" && !shiftKey && !isComposing;
window.addEventListener("keydown", (e) => e.target === composer() && sends(e) && submitting(e), true);
window.addEventListener("click", (e) => e.target.closest?.("#chat-submit") && submitting(e), true);
