import type { KeyboardEvent } from "react";
import { React, t } from "../page";
import { asText, type Props } from "./node";

/** Set around a modal's trigger, whose button opens it and sends nothing. */
export const Opener = React.createContext<(() => void) | null>(null);

export const Skeleton = () => <div className="fd-skeleton" role="img" aria-label={t("loading")} />;

function Flex({ node, direction }: Props & { direction: "row" | "column" }) {
  return (
    <div className={`fd-${direction}`} data-justify={node.raw.justify} data-align={node.raw.align}>
      {node.children()}
    </div>
  );
}

export const Row = ({ node }: Props) => <Flex node={node} direction="row" />;
export const Column = ({ node }: Props) => <Flex node={node} direction="column" />;
export const List = ({ node }: Props) => (
  <Flex node={node} direction={node.raw.direction === "horizontal" ? "row" : "column"} />
);
export const Card = ({ node }: Props) => <div className="fd-inset">{node.draw(node.raw.child)}</div>;
export const Divider = ({ node }: Props) => (
  <hr aria-orientation={node.raw.axis === "vertical" ? "vertical" : undefined} />
);

export function Tabs({ node }: Props) {
  const tabs = node.raw.tabs as { title: unknown; child: string }[];
  const [wanted, choose] = React.useState(0);
  const chosen = Math.min(wanted, tabs.length - 1);
  const id = React.useId();

  function move({ key }: KeyboardEvent) {
    const next = { ArrowLeft: chosen + tabs.length - 1, ArrowRight: chosen + 1, Home: 0, End: tabs.length - 1 }[key];
    if (next === undefined) return;
    choose(next % tabs.length);
    document.getElementById(`${id}-${next % tabs.length}`)?.focus();
  }
  return (
    <>
      <div role="tablist" aria-label={node.name || undefined} onKeyDown={move}>
        {tabs.map(({ title }, index) => (
          <button
            key={index}
            type="button"
            role="tab"
            id={`${id}-${index}`}
            aria-selected={index === chosen}
            aria-controls={id}
            tabIndex={index === chosen ? 0 : -1}
            onClick={() => choose(index)}
          >
            {asText(node.resolve(title))}
          </button>
        ))}
      </div>
      <div role="tabpanel" id={id} aria-labelledby={`${id}-${chosen}`} tabIndex={0}>
        {tabs[chosen] && node.draw(tabs[chosen].child)}
      </div>
    </>
  );
}

export function Modal({ node }: Props) {
  const dialog = React.useRef<HTMLDialogElement>(null);
  const open = () => dialog.current?.showModal();
  const trigger = node.draw(node.raw.trigger);
  return (
    <>
      {node.surface.components[String(node.raw.trigger)]?.component === "Button" ? (
        <Opener.Provider value={open}>{trigger}</Opener.Provider>
      ) : (
        <button type="button" className="fd-button" onClick={open}>
          {trigger}
        </button>
      )}
      <dialog ref={dialog} className="fd-card" aria-label={node.name || t("surface")}>
        {node.draw(node.raw.content)}
        <form method="dialog" className="fd-actions">
          <button type="submit" className="fd-button">
            {t("close")}
          </button>
        </form>
      </dialog>
    </>
  );
}
