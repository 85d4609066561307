// Typed text is never lost. Chainlit clears the composer before the server has answered, so the
// text is kept until the thread is known to have it, and is put back if it was not taken.
import { page, t, typeInto, whenAdded } from "./page.js";
import { on, thread } from "./server.js";
import { recall, remember } from "./storage.js";
import { dismiss, toast } from "./toast.js";

const composer = () => document.getElementById("chat-input");
const here = () => location.pathname.split("/")[2] ?? "new";

function type(text) {
  const input = composer();
  remember(`draft ${here()}`, text);
  if (input && input.value !== text) typeInto(input, text);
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

function guard(event) {
  const problem = overLimit(composer().value);
  if (!problem && !document.documentElement.hasAttribute("data-ended")) return;
  event.preventDefault();
  event.stopPropagation();
  if (problem) toast(problem);
}

window.addEventListener("frontdesk-sent", ({ detail: sent }) => {
  dismiss();
  remember(`sent ${here()}`, sent);
  if (recall(`draft ${here()}`) === sent.text) remember(`draft ${here()}`, null);
});

/** After a reload or a lost connection, only the server knows whether it took the message. */
async function askAbout(sent) {
  const place = here();
  const response = await fetch(`/messages/${sent.id}`).catch(() => null);
  if (place !== here() || recall(`sent ${place}`)?.id !== sent.id) return;
  if (response?.status === 404) return giveBack();
  if (!response?.ok) return;
  remember(`sent ${place}`, null);
  if (place === "new") location.replace(`/thread/${(await response.json()).thread_id}`);
}

function settle({ message, withdrawn, running, opened }) {
  const sent = recall(`sent ${here()}`);
  if (!sent) return;
  if (sent.id !== message) return opened && askAbout(sent);
  if (withdrawn) giveBack();
  else if (!running) remember(`sent ${here()}`, null);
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
window.addEventListener("keydown", (e) => e.target === composer() && sends(e) && guard(e), true);
window.addEventListener("click", (e) => e.target.closest?.("#chat-submit") && guard(e), true);
