// Reads a running answer to a screen reader, a sentence at a time. History is never read out.
import { make } from "./page.js";
import { on } from "./server.js";

const PAUSE_MS = 500;
const KEPT_MS = 5000;
const FINISHED = /^[^]*(?:[.!?](?=\s)|[。！？\n])/;

const region = make("div", { className: "sr-only", id: "announcer", role: "log" });
region.setAttribute("aria-live", "polite");
document.body.append(region);

let following; // the turn's id, how much of each of its messages has been read, and a timer

function unread({ turn, read }, ended) {
  const messages = [...document.querySelectorAll(`[id^="step-${turn}_"] .message-content`)];
  return messages.map((message, index) => {
    const { id } = message.closest('[id^="step-"]');
    const prose = id.includes("_text");
    // A table or a chart is announced by its name alone; the customer can go and explore it.
    const source = prose ? message : message.querySelector("summary, .fd-caption, .fd-card, .fd-notice");
    const rest = (source?.innerText ?? "").slice(read[id] ?? 0);
    const whole = ended || !prose || index < messages.length - 1;
    const news = whole ? rest : (rest.match(FINISHED)?.[0] ?? "");
    read[id] = prose || !news ? (read[id] ?? 0) + news.length : Infinity;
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

function follow(turn, resumed) {
  const reading = { turn, read: {} };
  let history = resumed; // what was said before this page opened
  reading.timer = setInterval(() => {
    const news = unread(reading, false);
    if (!history) speak(news);
    history = false;
  }, PAUSE_MS);
  return reading;
}

function finish(reading) {
  clearInterval(reading.timer);
  setTimeout(() => speak(unread(reading, true)), PAUSE_MS); // once React has drawn the last of it
}

on("thread", ({ turn, running, opened }) => {
  if (following && following.turn !== turn) following = finish(following);
  if (!following && turn && (running || !opened)) following = follow(turn, opened);
  if (following && !running) following = finish(following);
});
