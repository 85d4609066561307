import React from "react";

function Notice({ tone, lines, reference, action, send }) {
  const [label, message] = action ?? [];
  const act = () => {
    send(message);
    window.frontdesk.focusComposer();
  };
  return (
    <div className={`fd-notice fd-${tone}`} role="note">
      {lines.map((line, index) => (
        <p key={index}>{line}</p>
      ))}
      {reference && <p className="fd-small">{reference}</p>}
      {action && (
        <button className="fd-button" onClick={({ detail }) => detail < 2 && act()}>
          {label}
        </button>
      )}
    </div>
  );
}

export default window.frontdesk.keep(React, Notice, { ...props, send: sendUserMessage });
