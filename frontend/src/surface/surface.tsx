// An A2UI surface. The server sends it whole and checked; what is typed lies over it, in this tab only.
import type { ComponentType } from "react";
import { answer, focusComposer, type Json, React, recall, remember, type Standing, styled, t } from "../page";
import { AudioPlayer, Icon, Image, Text, Video } from "./content";
import { Button, CheckBox, ChoicePicker, DateTimeInput, Slider, TextField } from "./inputs";
import { Card, Column, Divider, List, Modal, Row, Skeleton, Tabs } from "./layout";
import { modelOf, Node, type Props, type Shared } from "./node";
import { Part } from "./parts";

await styled();

const VIEWS: Record<string, ComponentType<Props>> = {
  ...{ Text, Image, Icon, Video, AudioPlayer, Part },
  ...{ Row, Column, List, Card, Tabs, Modal, Divider },
  ...{ Button, TextField, CheckBox, ChoicePicker, Slider, DateTimeInput },
};

interface Sent extends Standing, Pick<Shared, "components" | "parts"> {
  draft: string;
  data: Json;
  inputs: string[];
  sent: Json;
}

/** What the customer has typed. It outlives a reload, unless it is a secret. */
function useTyped(draft: string, inputs: string[]) {
  const name = `surface/${draft}`;
  const [secrets, setSecrets] = React.useState<Record<string, Json>>({});
  const [, redraw] = React.useReducer((count: number) => count + 1, 0);
  const all = Object.entries({ ...recall<Json>(name), ...secrets[name] });
  function type(path: string, value: unknown, secret: boolean) {
    if (secret) setSecrets({ [name]: { ...secrets[name], [path]: value } });
    else remember(name, { ...recall<Json>(name), [path]: value });
    redraw();
  }
  return [Object.fromEntries(all.filter(([path]) => inputs.includes(path))), type] as const;
}

export default function Surface({ components, parts, draft, data, inputs, sent, ...standing }: Sent) {
  const { socket, turn, place, stage, note } = standing;
  const [typed, type] = useTyped(draft, inputs);
  const [refusals, refused] = React.useReducer((count: number) => count + 1, 0);
  const box = React.useRef<HTMLElement>(null);
  const busy = React.useRef(false);
  const editable = stage === "open" || stage === "drawing";

  React.useEffect(() => {
    if (refusals) box.current?.querySelector<HTMLElement>('[aria-invalid="true"]')?.focus();
  }, [refusals]);

  async function press(button: string) {
    if (busy.current) return;
    busy.current = true;
    const { reason } = await answer(socket, "press", { turn, place, button, typed });
    busy.current = false;
    if (reason === "bad_answer") refused();
    if (!reason) focusComposer();
  }

  function draw(id: string, scope: string) {
    const raw = Object.hasOwn(components, id) ? components[id] : undefined;
    const View = raw && VIEWS[raw.component];
    if (!raw || !View) return <Skeleton key={`${id}@${scope}`} />;
    const node = new Node(shared, raw, scope);
    const style = raw.weight ? { flex: `${Number(raw.weight)} 1 0` } : undefined;
    return (
      <div key={node.key} className="fd-node" data-kind={raw.component} style={style}>
        <View node={node} />
      </div>
    );
  }

  const model = modelOf(data, editable ? typed : sent);
  const shared: Shared = { standing, components, parts, model, editable, revealed: refusals > 0, draw, type, press };
  return (
    <section className="fd-card fd-surface" aria-label={t("surface")} aria-busy={stage === "drawing"} ref={box}>
      {draw("root", "/")}
      {note && <strong className="fd-footer fd-small">{note}</strong>}
    </section>
  );
}
