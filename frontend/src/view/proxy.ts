// The proxy frame. It holds the view's frame, and relays between that and a port that the page gives it.
const READY = "ui/notifications/sandbox-proxy-ready";
const RESOURCE = "ui/notifications/sandbox-resource-ready";

const view = document.createElement("iframe");
view.setAttribute("sandbox", "allow-scripts allow-forms");
let page: MessagePort | undefined;

function fromThePage({ data }: MessageEvent) {
  if (data.method === RESOURCE) {
    view.srcdoc = data.params.html;
    document.body.append(view);
  } else view.contentWindow?.postMessage(data, "*");
}

window.addEventListener("message", ({ source, data, ports: [port] }) => {
  if (source === window.parent && port && !page) {
    page = port;
    view.title = data.title;
    page.onmessage = fromThePage;
    page.postMessage({ jsonrpc: "2.0", method: READY, params: {} });
  } else if (source && source === view.contentWindow && data?.jsonrpc === "2.0" && data.method !== READY) {
    page?.postMessage(data);
  }
});

export {};
