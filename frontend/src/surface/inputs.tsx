// The browser's own controls, in the page's design. The server makes the same checks again.
import type { ReactNode } from "react";
import { type Json, React, t } from "../page";
import { Elsewhere } from "./content";
import { Opener } from "./layout";
import { asText, type Node, type Props } from "./node";

function Faults({ id, faults }: { id: string; faults: string[] }) {
  return (
    <p id={id} className="fd-faults" aria-live="polite">
      {faults.join("\n")}
    </p>
  );
}

function useField(node: Node, faultsOf: (value: unknown) => string[] = () => []) {
  const id = React.useId();
  const [unbound, setUnbound] = React.useState<unknown>();
  const [changed, setChanged] = React.useState(false);
  const [left, setLeft] = React.useState(false);
  const { path, surface, raw } = node;
  const value = (path ? undefined : unbound) ?? node.resolve(raw.value);
  const faults = surface.editable && (left || surface.revealed) ? [...node.faults, ...faultsOf(value)] : [];
  function set(next: unknown) {
    setChanged(true);
    if (path) surface.type(path, next, raw.variant === "obscured");
    else setUnbound(next);
  }
  const control = {
    disabled: !surface.editable,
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

function fits(pattern: unknown, text: string) {
  try {
    return !pattern || !text || new RegExp(String(pattern)).test(text.trim());
  } catch {
    return false;
  }
}

export function TextField({ node }: Props) {
  const field = useField(node, (value) => (fits(node.raw.validationRegexp, asText(value)) ? [] : [t("invalid")]));
  const variant = String(node.raw.variant);
  const props = {
    ...field.control,
    id: field.id,
    className: "fd-button",
    value: asText(field.value),
    maxLength: 2000,
    onChange: ({ target }: { target: { value: string } }) => field.set(target.value),
  };
  const type = { number: "number", obscured: "password" }[variant] ?? "text";
  return (
    <Labelled field={field}>
      {variant === "longText" ? <textarea rows={3} {...props} /> : <input type={type} step="any" {...props} />}
    </Labelled>
  );
}

export function DateTimeInput({ node }: Props) {
  const field = useField(node);
  const { enableDate, enableTime } = node.raw;
  const type = enableTime ? (enableDate ? "datetime-local" : "time") : "date";
  const shape = { date: /^[\d-]{10}/, time: /\d\d:\d\d/, "datetime-local": /^[\d-]{10}T\d\d:\d\d/ }[type];
  const cut = (text: string) => text.match(shape)?.[0] ?? "";
  return (
    <Labelled field={field}>
      <input
        {...field.control}
        id={field.id}
        className="fd-button"
        type={type}
        min={cut(node.text("min"))}
        max={cut(node.text("max"))}
        value={cut(asText(field.value))}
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
          step={max - min > 1 && Number.isInteger(min) && Number.isInteger(max) ? 1 : 0.01}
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
