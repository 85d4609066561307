// What pickers and approvals share: whether they can be answered, answering, and what came of it.
import { t } from "./page.js";
import { serverNow } from "./server.js";
import { dismiss, toast } from "./toast.js";

const LONGEST_TIMER_MS = 2 ** 31 - 1;
const ANSWER_MS = 20_000;
// These have a dialog, a trip to the sign-in form or a toast of their own.
const SAID_ELSEWHERE = ["confirm", "fresh_login", "signed_out"];

function useExpired(React, expiresAt) {
  const [looks, look] = React.useState(0);
  const left = expiresAt ? Date.parse(expiresAt) - serverNow() : Infinity;
  React.useEffect(() => {
    if (left <= 0 || left === Infinity) return;
    const timer = setTimeout(() => look(looks + 1), Math.min(left, LONGEST_TIMER_MS));
    return () => clearTimeout(timer);
  }, [expiresAt, looks]);
  return left <= 0;
}

function outcome({ createElement: h, Fragment }, { open, expires_at, chosen, delivery, receipt_url }, expired) {
  const time = expires_at && new Date(expires_at).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  return h(
    Fragment,
    null,
    chosen && h("span", null, t("chosen", { label: chosen })),
    delivery && h("strong", null, delivery),
    receipt_url && h("a", { className: "fd-link", href: receipt_url, download: "" }, t("receipt")),
    open && time && h("span", null, expired ? t("expired") : t("expires", { time })),
  );
}

/** Send an answer, and say why if it is refused. Resolves to the refusal, or to an empty object. */
export async function answer(socket, event, body) {
  dismiss();
  const offline = { reason: "offline", message: t("offline") };
  const reply = socket?.connected
    ? await socket.timeout(ANSWER_MS).emitWithAck(event, body).catch(() => offline)
    : offline;
  if (reply.reason && !SAID_ELSEWHERE.includes(reply.reason)) toast(reply.message ?? t("offline"));
  return reply;
}

export function useQuestion(React, socket, standing) {
  const [busy, setBusy] = React.useState(false);
  const box = React.useRef();
  const expired = useExpired(React, standing.expires_at);
  const usable = standing.open && !expired;
  React.useEffect(() => void (usable && box.current.scrollIntoView({ block: "nearest" })), [usable]);

  async function send(choice) {
    setBusy(true);
    const reply = await answer(socket, "pick", { turn: standing.turn, ...choice });
    setBusy(false);
    return reply;
  }
  return { box, busy, send, usable, outcome: outcome(React, standing, expired) };
}
