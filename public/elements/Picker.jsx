// A picker is stored state. This only draws it and reports a click: the server decides what counts.
import { sessionState } from "@chainlit/react-client";
import { Dialog, DialogContent, DialogDescription, DialogHeader, DialogTitle } from "@/components/ui/dialog";
import React, { useEffect, useId, useRef, useState } from "react";
import { useRecoilValue } from "recoil";

const { focusComposer, keep, recall, remember, signInAddress, t, toast, useQuestion } = window.frontdesk;
const FILTER_FROM = 13;

function Confirmation({ prompt, label, turnId, busy, stale, confirm, cancel, closed }) {
  const [summary, setSummary] = useState(null);
  const cancelButton = useRef();
  useEffect(() => {
    fetch(`/turns/${turnId}/summary.html`)
      .then((response) => (response.ok ? response.text() : Promise.reject()))
      .then(setSummary, () => (toast(t("offline")), cancel()));
  }, [turnId]);
  return (
    <Dialog open onOpenChange={cancel}>
      <DialogContent
        className="fd-confirm"
        onKeyDown={({ key }) => key === "Escape" && cancel()} // the dialog misses one that comes as it opens
        onOpenAutoFocus={(event) => (event.preventDefault(), cancelButton.current.focus())}
        onCloseAutoFocus={(event) => (event.preventDefault(), closed())}
      >
        <DialogHeader>
          <DialogTitle>{t("confirm_title")}</DialogTitle>
          <DialogDescription>{t("confirm_note")}</DialogDescription>
        </DialogHeader>
        {/* Our own template, which escapes the agent's text. The receipt holds the same. */}
        <div className="fd-summary" tabIndex={0} dangerouslySetInnerHTML={{ __html: summary }} />
        <div>
          <p>{prompt}</p>
          <p className="font-bold">{t("confirm_answer", { label })}</p>
          {stale && <p role="alert">{t("password_again")}</p>}
          <div className="fd-actions">
            <button className="fd-button" ref={cancelButton} onClick={cancel}>
              {t("cancel")}
            </button>
            <button className="fd-button fd-primary" disabled={busy || summary === null} onClick={confirm}>
              {t(stale ? "continue" : "confirm")}
            </button>
          </div>
        </div>
      </DialogContent>
    </Dialog>
  );
}

function Picker({ prompt, options, picked, standing }) {
  const { box, busy, send, usable, outcome } = useQuestion(React, useRecoilValue(sessionState)?.socket, standing);
  const { open, turn_id } = standing;
  const [confirming, setConfirming] = useState(null);
  const [stale, setStale] = useState(false);
  const [filter, setFilter] = useState("");
  const decided = useRef(false);
  const id = useId();

  function askPassword(option) {
    remember("confirming", { turn_id, option });
    location.assign(signInAddress({ again: true }));
  }

  async function pick(option, { confirmed = false, returning = false } = {}) {
    const { reason } = await send({ option, confirmed });
    // Leaving for a password form right after Confirm would look as if it had been sent: explain first.
    const explain = reason === "fresh_login" && (confirmed || returning);
    decided.current = !reason;
    setStale(explain);
    setConfirming(reason === "confirm" || explain ? option : null);
    if (!reason) focusComposer();
    else if (reason === "fresh_login" && !explain) askPassword(option);
  }

  function returnTo(option) {
    const button = box.current?.querySelectorAll(".fd-options button")[option];
    if (button && !button.disabled && !decided.current) button.focus();
    else focusComposer();
  }

  useEffect(() => {
    if (!usable) return;
    const before = recall("confirming"); // back from giving the password again
    if (before?.turn_id !== turn_id) return;
    remember("confirming", null);
    pick(before.option, { returning: true });
  }, [usable]);

  const wanted = filter.trim().toLocaleLowerCase();
  const matches = ({ label, description }) => `${label} ${description}`.toLocaleLowerCase().includes(wanted);
  return (
    <section className="fd-card fd-picker" role="group" aria-labelledby={id} ref={box}>
      <h2 id={id}>{prompt}</h2>
      {usable && options.length >= FILTER_FROM && (
        <input
          className="fd-button"
          type="search"
          aria-label={t("filter")}
          placeholder={t("filter")}
          value={filter}
          onChange={({ target }) => setFilter(target.value)}
        />
      )}
      <div className="fd-options" tabIndex={!usable && options.length >= FILTER_FROM ? 0 : undefined}>
        {options.map((option, index) => (
          <button
            key={index}
            className="fd-button"
            hidden={usable && !matches(option)}
            disabled={!usable}
            aria-label={option.label}
            aria-describedby={option.description ? `${id}-${index}` : undefined}
            aria-pressed={index === picked && !open ? true : undefined}
            onClick={({ detail }) => busy || detail > 1 || pick(index)}
          >
            {option.label}
            {option.description && <span id={`${id}-${index}`}>{option.description}</span>}
          </button>
        ))}
      </div>
      <div className="fd-footer fd-small">
        {usable && wanted && <span role="status">{options.some(matches) || t("no_match")}</span>}
        {outcome}
      </div>
      {usable && confirming !== null && (
        <Confirmation
          prompt={prompt}
          label={options[confirming].label}
          turnId={turn_id}
          busy={busy}
          stale={stale}
          confirm={() => (stale ? askPassword(confirming) : pick(confirming, { confirmed: true }))}
          cancel={() => setConfirming(null)}
          closed={() => returnTo(confirming)}
        />
      )}
    </section>
  );
}

export default keep(React, Picker, props);
