// Reads a running answer to a screen reader, a sentence at a time. History is never read out.
import { make, whenAdded } from "./page.js";
import { on } from "./server.js";

const PAUSE_MS = 500;
const LAST_LOOKS = 20; // a slow device draws a turn's last card well after the turn has ended
const KEPT_MS = 5000;
const FINISHED = /^[^]*(?:[.!?](?=\s)|[。！？\n])/;
const USER_MESSAGE = '[data-step-type="user_message"]';

const region = make("div", { className: "sr-only", id: "announcer", role: "log" });
region.setAttribute("aria-live", "polite");
document.body.append(region);

let following; // the running turn, and how much of each of its messages has been read

function unread({ turn, read, history }, ended) {
  const messages = [...document.querySelectorAll(`[id^="step-${turn}_"] .message-content`)];
  return messages.map((message, index) => {
    const { id } = message.closest('[id^="step-"]');
    const prose = id.includes("_text");
    // A table or a chart is announced by its name alone; the customer can go and explore it.
    const source = prose ? message : message.querySelector("summary, .fd-caption, .fd-card, .fd-notice");
    const rest = (source?.innerText ?? "").slice(read[id] ?? 0);
    const whole = ended || !prose || index < messages.length - 1;
    const news = whole ? rest : (rest.match(FINISHED)?.[0] ?? "");
    read[id] = !prose && (news || history) ? Infinity : (read[id] ?? 0) + news.length;
    return news;
  });
}

function speak(texts) {
  for (const sentence of texts.flatMap((text) => text.split(/(?<=[.!?])\s+|(?<=[。！？])|\n+/))) {
    if (!sentence.trim()) continue;
    const line = make("p", {}, sentence.trim());
    region.append(line);
    setTimeout(() => line.remove(), KEPT_MS);
  }
}

/** As soon as a resumed thread is drawn, pass over what was said before this page opened. */
function skipHistory(reading) {
  if (!reading?.history || !document.querySelector(USER_MESSAGE)) return;
  unread(reading, false);
  reading.history = false;
}

function follow(turn, resumed) {
  const reading = { turn, read: {}, history: resumed, looksLeft: Infinity };
  skipHistory(reading);
  const timer = setInterval(() => {
    if (!reading.history) speak(unread(reading, reading.looksLeft < LAST_LOOKS));
    if (--reading.looksLeft === 0) clearInterval(timer);
  }, PAUSE_MS);
  return reading;
}

function finish(reading) {
  reading.looksLeft = LAST_LOOKS;
}

whenAdded(USER_MESSAGE, () => skipHistory(following));
on("thread", ({ turn, running, opened }) => {
  if (following && following.turn !== turn) following = finish(following);
  if (!following && turn && (running || !opened)) following = follow(turn, opened);
  if (following && !running) following = finish(following);
});
