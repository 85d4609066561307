// What the customer has typed and not yet sent. A surface's drawings in later turns share it.
import { type Json, React, recall, remember, type Standing } from "../page";

type Draft = Record<string, { value: unknown; turn: number }>;

const watchers = new Set<() => void>();

function save(name: string, draft: Draft) {
  remember(name, Object.keys(draft).length > 0 ? draft : undefined);
  for (const redraw of watchers) redraw();
}

/** Forget what a press has sent, but not what has been typed in a later drawing since. */
function dropSent(name: string, sent: Json, turn: number) {
  const all = Object.entries(recall<Draft>(name) ?? {});
  const left = all.filter(([path, typed]) => !(path in sent) || typed.turn > turn);
  if (left.length < all.length) save(name, Object.fromEntries(left));
}

/** It outlives a reload, unless it is a secret. */
export function useDraft(draft: string, inputs: string[], sent: Json, { turn, stage, delivery }: Standing) {
  const name = `surface/${draft}`;
  const [secrets, setSecrets] = React.useState<Record<string, Draft>>({});
  const [, redraw] = React.useReducer((count: number) => count + 1, 0);

  React.useEffect(() => {
    if (stage !== "open" && stage !== "drawing") return;
    watchers.add(redraw);
    redraw(); // an earlier drawing may have dropped something since this one was drawn
    return () => void watchers.delete(redraw);
  }, [stage]);

  React.useEffect(() => {
    // While it is on its way the press can still fail, and then the form opens again.
    if (stage === "sent" && delivery !== "sending") dropSent(name, sent, turn);
  }, [name, sent, turn, stage, delivery]);

  function type(path: string, value: unknown, secret: boolean) {
    const change = { [path]: { value, turn } };
    if (secret) setSecrets({ [name]: { ...secrets[name], ...change } });
    else save(name, { ...recall<Draft>(name), ...change });
  }
  const all = { ...recall<Draft>(name), ...secrets[name] };
  const typed: Json = Object.fromEntries(inputs.filter((path) => path in all).map((path) => [path, all[path]?.value]));
  return [typed, type] as const;
}
