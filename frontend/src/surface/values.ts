// What each input means by a value, and what it allows. conversation/a2ui/fields.py has the same rules.
import { t } from "../page";
import { asText, type Component, type Node } from "./node";

export const LONGEST_VALUE = 2000;
const MOST_DIGITS = 60;
const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)$/;
const GROUPED = /^[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/;
const MOMENTS = { date: /^\d{4}-\d\d-\d\d/, time: /\d\d:\d\d/, "datetime-local": /^\d{4}-\d\d-\d\dT\d\d:\d\d/ };

const isNumber = (text: string) => text.length <= MOST_DIGITS && NUMBER.test(text);

export const momentType = ({ enableDate, enableTime }: Component) =>
  enableTime ? (enableDate ? "datetime-local" : "time") : "date";

/** As much of an ISO 8601 text as the control shows. */
export const momentIn = (raw: Component, text: string) => text.match(MOMENTS[momentType(raw)])?.[0] ?? "";

/** A date and time may be limited by a date alone. */
export function limitOf(node: Node, name: "min" | "max") {
  const text = node.text(name);
  const wholeDay = `${text.slice(0, 10)}T${name === "min" ? "00:00" : "23:59"}`;
  return momentIn(node.raw, text) || (node.raw.enableDate ? momentIn(node.raw, wholeDay) : "");
}

export function tidied(raw: Component, value: unknown): unknown {
  if (raw.component === "Slider") return asText(value) === "" ? (raw.min ?? 0) : value;
  if (typeof value !== "string" || raw.variant === "obscured") return value;
  if (raw.component === "DateTimeInput") return momentIn(raw, value) || value;
  if (raw.component === "ChoicePicker") return value ? [value] : [];
  const text = value.trim();
  return raw.variant === "number" && GROUPED.test(text) ? text.replaceAll(",", "") : text;
}

/** Why the control does not allow a tidied value, if it does not. */
export function faultOf(node: Node, value: unknown): string | undefined {
  if (value === undefined || value === null) return;
  const { raw } = node;
  const text = asText(value);
  switch (raw.component) {
    case "TextField":
      if (text && raw.variant === "number" && !isNumber(text)) return t("not_a_number");
      return ["string", "number"].includes(typeof value) && fits(raw, text) ? undefined : t("invalid");
    case "DateTimeInput":
      return !text || allowsMoment(node, text) ? undefined : t(momentIn(raw, text) ? "invalid" : "choose_again");
    default:
      return allowsChoice(raw, value) ? undefined : t("choose_again");
  }
}

function fits({ validationRegexp: pattern }: Component, text: string) {
  try {
    return text.length <= LONGEST_VALUE && (!pattern || !text || new RegExp(String(pattern)).test(text));
  } catch {
    return false;
  }
}

function allowsMoment(node: Node, text: string) {
  // The browser's own control drops a value that is no real date or time.
  const { value } = Object.assign(document.createElement("input"), { type: momentType(node.raw), value: text });
  return value === text && limitOf(node, "min") <= text && text <= (limitOf(node, "max") || text);
}

function allowsChoice(raw: Component, value: unknown) {
  if (raw.component === "CheckBox") return typeof value === "boolean";
  if (raw.component === "Slider") {
    const number = typeof value === "number" || isNumber(asText(value)) ? Number(value) : Number.NaN;
    return Number(raw.min ?? 0) <= number && number <= Number(raw.max);
  }
  if (!Array.isArray(value)) return false;
  const offered = new Set((raw.options as { value: string }[]).map((option) => option.value));
  const picked = new Set(value.filter((each) => offered.has(each)));
  return picked.size === value.length && (raw.variant === "multipleSelection" || picked.size <= 1);
}

/** Fine enough to land on each of these figures. */
export function stepOf(min: number, max: number, ...values: unknown[]) {
  const places = [min, max, ...values].map((figure) => String(Number(figure)).split(".")[1]?.length ?? 0);
  const whole = max - min > 1 && Number.isInteger(min) && Number.isInteger(max);
  return Number(`1e-${Math.max(whole ? 0 : 2, ...places)}`);
}
