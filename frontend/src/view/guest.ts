// Put in front of a view that is plain HTML: the MCP Apps handshake, the theme and the height.
const HELLO = "frontdesk-hello";
const root = document.documentElement;
const send = (message: object) => window.parent.postMessage({ jsonrpc: "2.0", ...message }, "*");

function wear(context: { theme?: string; styles?: { variables?: Record<string, string> } }) {
  if (context.theme) root.dataset.theme = root.style.colorScheme = context.theme;
  for (const [name, value] of Object.entries(context.styles?.variables ?? {})) root.style.setProperty(name, value);
}

function reportHeight() {
  send({ method: "ui/notifications/size-changed", params: { height: Math.ceil(root.getBoundingClientRect().height) } });
}

window.addEventListener("message", ({ source, data }) => {
  if (source !== window.parent) return;
  if (data.method === "ui/notifications/host-context-changed") wear(data.params);
  if (data.id !== HELLO || !data.result) return;
  wear(data.result.hostContext);
  send({ method: "ui/notifications/initialized" });
  reportHeight();
  new ResizeObserver(reportHeight).observe(root);
});

const appInfo = { name: "generated-view", version: "1" };
send({ id: HELLO, method: "ui/initialize", params: { appInfo, appCapabilities: {}, protocolVersion: "2026-01-26" } });

export {};
