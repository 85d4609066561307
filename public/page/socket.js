// Chainlit's socket, with three additions.
import { page } from "./page.js";

const MESSAGE = '42["client_message",';

window.WebSocket = class extends WebSocket {
  // It says whose page this is. A tab that slept through a sign-out must not wake as the next customer.
  constructor(address, ...rest) {
    super(`${address}&customer=${encodeURIComponent(page.customer)}`, ...rest);
  }

  // It tells drafts.js of each message that leaves.
  send(frame) {
    if (frame.startsWith?.(MESSAGE)) {
      const { id, output } = JSON.parse(frame.slice(2))[1].message;
      window.dispatchEvent(new CustomEvent("frontdesk-sent", { detail: { id, text: output } }));
    }
    super.send(frame);
  }

  // The page redraws the whole thread for each frame, and would fall behind on a long one. Frames
  // that arrive together, or while it is busy, are handed over together: React then draws once.
  set onmessage(handler) {
    const waiting = [];
    const handOver = () => waiting.splice(0).forEach((event) => handler.call(this, event));
    const later = new MessageChannel(); // unlike a timer, it is not slowed in a background tab
    later.port1.onmessage = handOver;
    this.addEventListener("close", () => (handOver(), later.port1.close()), { capture: true });
    super.onmessage = (event) => waiting.push(event) === 1 && later.port2.postMessage(null);
  }
};
