// The agent has paused to ask. The browser sends only which turn, and the answers.
import { sessionState } from "@chainlit/react-client";
import React, { useId, useState } from "react";
import { useRecoilValue } from "recoil";

const { focusComposer, keep, t, useQuestion } = window.frontdesk;

// HTML's `min` and `max` include the bound itself, so open bounds are checked here.
function brokenBound({ exclusive_minimum: above, exclusive_maximum: below }, number) {
  if (above != null && number <= Number(above)) return `> ${above}`;
  return below != null && number >= Number(below) ? `< ${below}` : "";
}

function Control({ input, name }) {
  const { kind, label, options, required, minimum, maximum, pattern } = input;
  const id = useId();
  const common = { id, name, required, className: "fd-button", defaultValue: input.default ?? undefined };
  const onInput = ({ target }) => target.setCustomValidity(brokenBound(input, target.valueAsNumber));
  const numeric = { ...common, type: "number", min: minimum, max: maximum, onInput };
  // HTML matches a pattern against the whole text; JSON Schema looks for it anywhere.
  const anywhere = pattern ? `.*(?:${pattern}).*` : undefined;
  const trim = ({ target }) => (target.value = target.value.trim());
  const controls = {
    boolean: <input id={id} name={name} type="checkbox" defaultChecked={input.default === true} />,
    text: <input {...common} minLength={minimum} maxLength={maximum ?? 2000} pattern={anywhere} onBlur={trim} />,
    number: <input {...numeric} step="any" />,
    integer: <input {...numeric} />,
    choice: (
      <select {...common}>
        {["", ...options].map((option) => (
          <option key={option} value={option}>
            {option}
          </option>
        ))}
      </select>
    ),
  };
  return (
    <div className="fd-field">
      <label htmlFor={id}>{label}</label>
      {controls[kind]}
    </div>
  );
}

function Ask({ ask: { message, tool, arguments: facts, inputs }, usable, verdict, decide }) {
  function submit(event) {
    event.preventDefault();
    const valueOf = (field) => (field.type === "checkbox" ? field.checked : field.value);
    const values = inputs.map(({ name }, index) => [name, valueOf(event.target.elements[`field${index}`])]);
    decide({ approved: true, values: Object.fromEntries(values) });
  }
  // Enter in a field must not approve: only the button does.
  const noEnter = (event) => event.key === "Enter" && event.target.matches("input") && event.preventDefault();
  return (
    <form className="fd-ask" onSubmit={submit} onKeyDown={noEnter} onChange={() => decide(null)}>
      {tool && <p className="fd-name">{tool}</p>}
      {message && <p>{message}</p>}
      {facts.length > 0 && (
        <dl>
          {facts.map(({ label, value }, index) => (
            <div key={index}>
              <dt>{label}</dt>
              <dd>{value}</dd>
            </div>
          ))}
        </dl>
      )}
      {usable && inputs.map((input, index) => <Control key={index} input={input} name={`field${index}`} />)}
      <div className="fd-actions">
        <button
          type="button"
          className="fd-button"
          disabled={!usable}
          aria-pressed={verdict && usable ? !verdict.approved : undefined}
          onClick={() => decide({ approved: false })}
        >
          {t("deny")}
        </button>
        <button className="fd-button" disabled={!usable} aria-pressed={verdict && usable ? verdict.approved : undefined}>
          {t("approve")}
        </button>
      </div>
    </form>
  );
}

function Approval({ title, asks, standing }) {
  const { box, busy, send, usable, outcome } = useQuestion(React, useRecoilValue(sessionState)?.socket, standing);
  const [verdicts, setVerdicts] = useState(asks.map(() => null));
  const several = asks.length > 1;

  async function submit(all) {
    if (!busy && !(await send({ verdicts: all })).reason) focusComposer();
  }
  const decide = (index) => (verdict) => {
    if (several) setVerdicts(verdicts.with(index, verdict));
    else if (verdict) submit([verdict]);
  };
  return (
    <section className="fd-card fd-picker" role="group" aria-label={title} ref={box}>
      <h2>{title}</h2>
      {asks.map((ask, index) => (
        <Ask key={index} ask={ask} usable={usable} verdict={verdicts[index]} decide={decide(index)} />
      ))}
      {several && usable && (
        <div className="fd-actions">
          <button className="fd-button fd-primary" disabled={verdicts.includes(null)} onClick={() => submit(verdicts)}>
            {t("submit_answers")}
          </button>
        </div>
      )}
      <div className="fd-footer fd-small">
        {usable && <span>{t("approval_note")}</span>}
        {outcome}
      </div>
    </section>
  );
}

export default keep(React, Approval, props);
