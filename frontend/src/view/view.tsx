// A generated view or an MCP App in its sandbox. What it asks for counts only once it is confirmed out here.
import { answer, React, type Standing, styled, t } from "../page";
import { host, type Outcome, type Resource, TALLEST, type Wish } from "./host";

await styled();

const SHORTEST = 48;
const ARMING_MS = 600; // a view must not be able to slip Confirm under a click that was meant for it

interface Pending {
  wish: Wish;
  settle(outcome: Outcome): void;
  earlier?: number; // set once it has been confirmed
}

function Confirmation({ wish, confirm, cancel }: { wish: Wish; confirm(): void; cancel(): void }) {
  const [armed, setArmed] = React.useState(false);
  const box = React.useRef<HTMLFieldSetElement>(null);
  React.useEffect(() => {
    if (document.activeElement?.parentElement === box.current?.parentElement) box.current?.focus();
    const timer = setTimeout(() => setArmed(true), ARMING_MS);
    return () => clearTimeout(timer);
  }, []);
  const question = "tool" in wish ? t("view_tool", { tool: wish.tool }) : t("view_message");
  const details = "tool" in wish ? JSON.stringify(JSON.parse(wish.arguments), null, 2) : wish.text;
  return (
    <fieldset className="fd-request" aria-label={question} tabIndex={-1} ref={box}>
      <p className="fd-name">{question}</p>
      {details !== "{}" && <p>{details}</p>}
      <div className="fd-actions">
        <button type="button" className="fd-button" onClick={cancel}>
          {t("cancel")}
        </button>
        <button type="button" className="fd-button fd-primary" disabled={!armed} onClick={confirm}>
          {t("confirm")}
        </button>
      </div>
    </fieldset>
  );
}

/** One request at a time, from the asking to the end of the turn that it began. */
function useRequests(
  { socket, turn, place, stage, requests, delivery, result }: Standing,
  part: string,
  hasFocus: () => boolean,
) {
  const [pending, setPending] = React.useState<Pending | null>(null);
  const now = React.useRef({ waiting: false, usable: false, cancelled: false, hasFocus });
  now.current.usable = stage === "open" || stage === "drawing";

  const ask = React.useCallback((wish: Wish, signal: AbortSignal) => {
    // After Cancel, a view may not ask again until the customer has gone back to it.
    if (now.current.hasFocus()) now.current.cancelled = false;
    const { waiting, usable, cancelled } = now.current;
    if (waiting || cancelled || !usable) return Promise.resolve({ delivered: false });
    now.current.waiting = true;
    return new Promise<Outcome>((resolve) => {
      function settle(outcome: Outcome) {
        signal.onabort = null;
        now.current.waiting = false;
        setPending(null);
        resolve(outcome);
      }
      signal.onabort = () => settle({ delivered: false });
      setPending({ wish, settle });
    });
  }, []);

  React.useEffect(() => {
    if (pending?.earlier === undefined || requests <= pending.earlier || delivery === "sending") return;
    pending.settle({ delivered: delivery === "answered", result });
  }, [pending, requests, delivery, result]);

  async function confirm() {
    if (!pending) return;
    setPending({ ...pending, earlier: requests });
    const body = { turn, place, part, earlier: requests, confirmed: true, ...pending.wish };
    if ((await answer(socket, "view_request", body)).reason) pending.settle({ delivered: false });
  }

  function cancel() {
    now.current.cancelled = true;
    pending?.settle({ delivered: false });
  }
  return { ask, confirm, cancel, asking: pending?.earlier === undefined ? pending : null };
}

export default function View({ title, part = "", ...standing }: Standing & { title: string; part?: string }) {
  const address = `${standing.url}/view.json?part=${encodeURIComponent(part)}`;
  const [resource, setResource] = React.useState<Resource | null>();
  const [proxy, setProxy] = React.useState<Window | null>(null);
  const [height, setHeight] = React.useState(240);
  const frame = React.useRef<HTMLIFrameElement>(null);
  const { ask, confirm, cancel, asking } = useRequests(standing, part, () => document.activeElement === frame.current);
  const still = React.useRef(height);
  if (!asking) still.current = height; // the confirmation stays where it appeared

  React.useEffect(() => {
    // Or the view could move on to other figures than those that Confirm would send.
    if (frame.current) frame.current.inert = asking !== null;
  }, [asking]);

  React.useEffect(() => {
    fetch(address)
      .then((response) => (response.ok ? response.json() : null))
      .then(setResource, () => setResource(null));
  }, [address]);

  React.useEffect(() => {
    const resize = (wanted: number) => setHeight(Math.min(Math.max(wanted, SHORTEST), TALLEST));
    if (proxy && resource) return host(proxy, resource, { name: `view${address}`, title, ask, resize });
  }, [proxy, resource, address, title, ask]);

  if (resource === null) return <p className="fd-notice">{t("view_unavailable")}</p>;
  return (
    <section className="fd-view" aria-label={title}>
      <header>
        <h2 className="fd-name">{title}</h2>
        <p className="fd-small">{t("view_warning")}</p>
      </header>
      {resource && (
        <iframe
          ref={frame}
          title={title}
          src="/sandbox"
          sandbox="allow-scripts allow-forms"
          referrerPolicy="no-referrer"
          style={{ height: still.current }}
          onLoad={({ currentTarget }) => setProxy(currentTarget.contentWindow)}
        />
      )}
      {asking && <Confirmation wish={asking.wish} confirm={confirm} cancel={cancel} />}
      {standing.note && <footer className="fd-small">{standing.note}</footer>}
    </section>
  );
}
