// Our side of the MCP Apps protocol, through the makers' bridge. A view gets nothing of the page's but its theme.
import { AppBridge, type McpUiHostContext } from "@modelcontextprotocol/ext-apps/app-bridge";
import { type Json, recall, remember } from "../page";

declare const GUEST_SCRIPT: string; // guest.ts, built

export const TALLEST = 640;
const MOST_STATE_BYTES = 16_384;
const MOST_CONTEXT_CHARACTERS = 2000;
const PLAIN_STYLE = `html { color: var(--color-text-primary); background: var(--color-background-primary);
  font: 1rem/1.5 var(--font-sans); accent-color: var(--color-ring-primary) } body { margin: 1rem }`;
const COLOURS = {
  "--color-background-primary": "--background",
  "--color-background-secondary": "--muted",
  "--color-text-primary": "--foreground",
  "--color-text-secondary": "--muted-foreground",
  "--color-border-primary": "--border",
  "--color-ring-primary": "--primary",
};

export interface Resource {
  html: string;
  app: { input: string; result: string } | null;
}
export type Wish = { text: string } | { tool: string; arguments: string };
export interface Outcome {
  delivered: boolean;
  result?: string | null;
}
interface Holder {
  name: string;
  title: string;
  ask(wish: Wish, signal: AbortSignal): Promise<Outcome>;
  resize(height: number): void;
}
type Transport = Parameters<AppBridge["connect"]>[0];

function look() {
  const page = getComputedStyle(document.documentElement);
  const colours = Object.entries(COLOURS).map(([theirs, ours]) => [theirs, `hsl(${page.getPropertyValue(ours)})`]);
  return {
    theme: document.documentElement.classList.contains("dark") ? "dark" : "light",
    styles: { variables: { ...Object.fromEntries(colours), "--font-sans": "system-ui, sans-serif" } },
  } satisfies McpUiHostContext;
}

/** A port, not window messages: nothing from a frame can then pass for a word from our server. */
function transportOver(port: MessagePort): Transport {
  const transport: Transport = {
    start: async () => {
      port.onmessage = ({ data }) => transport.onmessage?.(data);
    },
    send: async (message) => port.postMessage(message),
    close: async () => {
      port.close();
      transport.onclose?.();
    },
  };
  return transport;
}

function wordsOf(content: { type: string; text?: string }[] = [], data?: Json) {
  const texts = content.map((block) => (block.type === "text" ? block.text : ""));
  return [...texts, data && JSON.stringify(data)].filter(Boolean).join("\n");
}

function answerRequests(bridge: AppBridge, { name, ask }: Holder) {
  // Context is for the model, and goes with the view's next message. State stays in this tab.
  bridge.onupdatemodelcontext = async ({ content, structuredContent }) => {
    const words = wordsOf(content, structuredContent);
    if (words.length > MOST_CONTEXT_CHARACTERS) throw new Error(`Over ${MOST_CONTEXT_CHARACTERS} characters`);
    remember(`${name}/context`, words);
    return {};
  };
  bridge.onsetviewstate = async ({ state }) => {
    remember(`${name}/state`, state);
    return {};
  };
  bridge.onmessage = async ({ content }, { mcpReq }) => {
    const text = [wordsOf(content), recall<string>(`${name}/context`)].filter(Boolean).join("\n\n");
    return { isError: !(await ask({ text }, mcpReq.signal)).delivered };
  };
  bridge.oncalltool = async ({ name: tool, arguments: given }, { mcpReq }) => {
    const { delivered, result } = await ask({ tool, arguments: JSON.stringify(given ?? {}) }, mcpReq.signal);
    return result ? JSON.parse(result) : { content: [], isError: !delivered };
  };
  bridge.onopenlink = async () => ({ isError: true });
}

/** Run a view in a proxy frame that has loaded. Returns what stops it. */
export function host(proxy: Window, { html, app }: Resource, holder: Holder): () => void {
  const context = (): McpUiHostContext => ({
    ...look(),
    locale: navigator.language,
    displayMode: "inline",
    availableDisplayModes: ["inline"],
    containerDimensions: { maxHeight: TALLEST },
    viewState: recall<Json>(`${holder.name}/state`) ?? null,
  });
  const capabilities = {
    serverTools: {},
    message: { text: {} },
    updateModelContext: { text: {}, structuredContent: {} },
    viewState: { maxBytes: MOST_STATE_BYTES },
  };
  const bridge = new AppBridge(null, { name: "Frontdesk", version: "1" }, capabilities, { hostContext: context() });
  answerRequests(bridge, holder);
  const preamble = `<!doctype html><style>${PLAIN_STYLE}</style><script>${GUEST_SCRIPT}</script>`;
  bridge.onsandboxready = () => bridge.sendSandboxResourceReady({ html: app ? html : preamble + html });
  bridge.onsizechange = ({ height }) => height && holder.resize(height);
  bridge.oninitialized = async () => {
    if (!app) return;
    await bridge.sendToolInput({ arguments: JSON.parse(app.input) });
    await bridge.sendToolResult(JSON.parse(app.result) ?? { content: [] });
  };

  const { port1, port2 } = new MessageChannel();
  void bridge.connect(transportOver(port1));
  proxy.postMessage({ title: holder.title }, "*", [port2]);
  const themes = new MutationObserver(() => bridge.setHostContext(context()));
  themes.observe(document.documentElement, { attributeFilter: ["class"] });
  return () => {
    themes.disconnect();
    void bridge.close();
  };
}
