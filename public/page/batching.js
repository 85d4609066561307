// Chainlit's page redraws the whole thread for each socket frame, and falls behind on a long one.
// Frames that arrive together, or while it is busy, are handed over together: React then draws once.
window.WebSocket = class extends WebSocket {
  set onmessage(handler) {
    const waiting = [];
    const handOver = () => waiting.splice(0).forEach((event) => handler.call(this, event));
    const later = new MessageChannel(); // unlike a timer, it is not slowed in a background tab
    later.port1.onmessage = handOver;
    this.addEventListener("close", () => (handOver(), later.port1.close()), { capture: true });
    super.onmessage = (event) => waiting.push(event) === 1 && later.port2.postMessage(null);
  }
};
