// An A2UI surface. The server sends it whole and checked; what is typed lies over it, in this tab only.
import type { ComponentType } from "react";
import { answer, focusComposer, type Json, React, type Standing, styled, t } from "../page";
import { AudioPlayer, Icon, Image, Text, Video } from "./content";
import { useDraft } from "./draft";
import { Button, CheckBox, ChoicePicker, DateTimeInput, Slider, TextField, Unsent } from "./inputs";
import { Card, Column, Divider, List, Modal, Row, Skeleton, Tabs } from "./layout";
import { modelOf, Node, type Props, type Shared } from "./node";
import { Part } from "./parts";
import { tidied } from "./values";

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

/** Each input's default, and the value that checks and texts read in its place. */
function valuesOf(untouched: Shared) {
  const { root } = untouched.components;
  const defaults: Json = {};
  const values: Json = {};
  for (const node of root ? new Node(untouched, root, "/").inputs() : []) {
    const path = String(node.path);
    defaults[path] = node.resolve(node.raw.value);
    const value = tidied(node.raw, values[path] ?? untouched.answers[path] ?? defaults[path]);
    if (value !== undefined && value !== null) values[path] = value;
  }
  return { defaults, values };
}

export default function Surface({ components, parts, draft, data, inputs, sent, ...standing }: Sent) {
  const { socket, turn, place, stage, note } = standing;
  const [typed, type] = useDraft(draft, inputs, sent, standing);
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
    const entered = Object.fromEntries(Object.keys(typed).map((path) => [path, values[path]]));
    const { reason } = await answer(socket, "press", { turn, place, button, typed: entered });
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
        {!editable && node.path && !(node.path in sent) ? <Unsent node={node} /> : <View node={node} />}
      </div>
    );
  }

  const answers = editable ? typed : sent;
  const common = { standing, components, parts, answers, editable, revealed: refusals > 0, draw, type, press };
  const { defaults, values } = valuesOf({ ...common, model: modelOf(data, {}), defaults: {} });
  const shared: Shared = { ...common, model: modelOf(data, values), defaults };
  return (
    <section className="fd-card fd-surface" aria-label={t("surface")} aria-busy={stage === "drawing"} ref={box}>
      {draw("root", "/")}
      {note && <strong className="fd-footer fd-small">{note}</strong>}
    </section>
  );
}
