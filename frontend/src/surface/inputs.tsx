// The browser's own controls, in the page's design. The server makes the same checks again.
import type { ReactNode } from "react";
import { type Json, React, t } from "../page";
import { Elsewhere } from "./content";
import { Opener } from "./layout";
import { asText, type Node, type Props } from "./node";
import { faultOf, LONGEST_VALUE, limitOf, momentIn, momentType, stepOf } from "./values";

function Faults({ id, faults }: { id: string; faults: string[] }) {
  return (
    <p id={id} className="fd-faults" aria-live="polite">
      {faults.join("\n")}
    </p>
  );
}

function faultsOf(node: Node) {
  const fault = faultOf(node, node.resolve(node.raw.value));
  return fault ? [fault] : node.faults;
}

function useField(node: Node) {
  const id = React.useId();
  const [changed, setChanged] = React.useState(false);
  const [left, setLeft] = React.useState(false);
  const { path, surface, raw } = node;
  const value = (path ? surface.answers[path] : undefined) ?? node.resolve(raw.value);
  const editable = surface.editable && path !== undefined; // with no binding, a change would go nowhere
  const faults = editable && (left || surface.revealed) ? faultsOf(node) : [];
  function set(next: unknown) {
    setChanged(true);
    if (path) surface.type(path, next, raw.variant === "obscured");
  }
  const control = {
    disabled: !editable,
    "aria-invalid": faults.length > 0,
    "aria-describedby": `${id}-faults`,
    // Not while a click is under way: a message that appears then would move its target.
    onBlur: () => changed && (document.querySelector(":active") ? undefined : setLeft(true)),
  };
  const label = node.text("label") || node.name;
  return { id, label, value, set, control, faults: <Faults id={`${id}-faults`} faults={faults} /> };
}

function Labelled({ field, children }: { field: ReturnType<typeof useField>; children: ReactNode }) {
  return (
    <div className="fd-field">
      <label htmlFor={field.id} className={field.label ? undefined : "sr-only"}>
        {field.label || t("value")}
      </label>
      {children}
      {field.faults}
    </div>
  );
}

/** In a closed form, where the agent's default would pass for the customer's answer. */
export function Unsent({ node }: Props) {
  return (
    <p className="fd-small">
      {node.text("label") || node.name || t("value")}: {t(node.raw.variant === "obscured" ? "secret" : "left_out")}
    </p>
  );
}

export function TextField({ node }: Props) {
  const field = useField(node);
  const variant = String(node.raw.variant);
  const props = {
    ...field.control,
    id: field.id,
    className: "fd-button",
    value: asText(field.value),
    maxLength: LONGEST_VALUE,
    onChange: ({ target }: { target: { value: string } }) => field.set(target.value),
  };
  // Not type="number", which drops the keys that it dislikes: 12000,50 would become 1200050.
  const type = variant === "obscured" ? "password" : "text";
  const inputMode = variant === "number" ? "decimal" : undefined;
  return (
    <Labelled field={field}>
      {variant === "longText" ? (
        <textarea rows={3} {...props} />
      ) : (
        <input type={type} inputMode={inputMode} {...props} />
      )}
    </Labelled>
  );
}

export function DateTimeInput({ node }: Props) {
  const field = useField(node);
  const { raw } = node;
  return (
    <Labelled field={field}>
      <input
        {...field.control}
        id={field.id}
        className="fd-button"
        type={momentType(raw)}
        min={limitOf(node, "min")}
        max={limitOf(node, "max") || (momentType(raw) === "time" ? "" : momentIn(raw, "9999-12-31T23:59"))}
        value={momentIn(raw, asText(field.value))}
        onChange={({ target }) => field.set(target.value)}
      />
    </Labelled>
  );
}

export function Slider({ node }: Props) {
  const field = useField(node);
  const [min, max] = [Number(node.raw.min ?? 0), Number(node.raw.max)];
  return (
    <Labelled field={field}>
      <div className="fd-slider">
        <input
          {...field.control}
          id={field.id}
          type="range"
          min={min}
          max={max}
          step={stepOf(min, max, node.surface.defaults[String(node.path)], field.value)}
          value={Number(field.value ?? min)}
          onChange={({ target }) => field.set(target.valueAsNumber)}
        />
        <span aria-hidden>{asText(field.value)}</span>
      </div>
    </Labelled>
  );
}

export function CheckBox({ node }: Props) {
  const { label, value, set, control, faults } = useField(node);
  return (
    <>
      <label className="fd-choice">
        <input {...control} type="checkbox" checked={Boolean(value)} onChange={({ target }) => set(target.checked)} />
        <span className={label ? undefined : "sr-only"}>{label || t("value")}</span>
      </label>
      {faults}
    </>
  );
}

export function ChoicePicker({ node }: Props) {
  const { id, label, value, set, control, faults } = useField(node);
  const [filter, setFilter] = React.useState("");
  const several = node.raw.variant === "multipleSelection";
  const options = (node.raw.options as { label: unknown; value: string }[]).map((option) => ({
    value: option.value,
    label: asText(node.resolve(option.label)),
  }));
  const picked = options.map((option) => option.value).filter((each) => [value].flat().includes(each));
  const others = (option: string) => (several ? picked.filter((each) => each !== option) : []);
  const wanted = options.filter((option) => option.label.toLowerCase().includes(filter.trim().toLowerCase()));
  return (
    <fieldset className="fd-field">
      <legend className={label ? undefined : "sr-only"}>{label || t("choices")}</legend>
      {Boolean(node.raw.filterable) && node.surface.editable && (
        <input
          className="fd-button"
          type="search"
          aria-label={t("filter")}
          placeholder={t("filter")}
          value={filter}
          onChange={({ target }) => setFilter(target.value)}
        />
      )}
      <div data-style={node.raw.displayStyle}>
        {wanted.map((option, index) => (
          <label key={index} className="fd-choice">
            <input
              {...control}
              type={several ? "checkbox" : "radio"}
              name={id}
              checked={picked.includes(option.value)}
              onChange={({ target }) => set([...others(option.value), ...(target.checked ? [option.value] : [])])}
            />
            {option.label}
          </label>
        ))}
      </div>
      {faults}
    </fieldset>
  );
}

/** A button with only an icon is named after it. */
function captionOf(node: Node) {
  const child = node.surface.components[String(node.raw.child)];
  if (child?.component === "Text") return asText(node.resolve(child.text));
  return child?.component === "Icon" ? asText(node.resolve(child.name)) : "";
}

export function Button({ node }: Props) {
  const id = React.useId();
  const [tried, setTried] = React.useState(false);
  const openModal = React.useContext(Opener);
  const { surface, raw } = node;
  const call = (raw.action as { functionCall?: { call: string; args?: Json } }).functionCall;
  if (call?.call === "openUrl" && !openModal) {
    const url = asText(node.resolve(call.args?.url));
    return <Elsewhere className="fd-button" url={url} what={node.name || captionOf(node) || t("action")} />;
  }
  function act() {
    setTried(true);
    if (!call) surface.press(node.key);
  }
  const wordless = surface.components[String(raw.child)]?.component === "Icon";
  return (
    <>
      <button
        type="button"
        className={`fd-button ${raw.variant === "primary" ? "fd-primary" : ""}`}
        data-variant={raw.variant}
        aria-label={node.name || (wordless ? captionOf(node) : undefined)}
        aria-describedby={id}
        disabled={!openModal && surface.standing.stage !== "open"}
        onClick={openModal ?? (({ detail }) => detail < 2 && act())}
      >
        {node.draw(raw.child)}
      </button>
      <Faults id={id} faults={tried && surface.editable ? node.faults : []} />
    </>
  );
}
