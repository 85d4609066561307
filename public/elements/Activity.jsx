import React from "react";

function Activity({ name, state, status, details }) {
  const line = (
    <>
      <span className="fd-name">{name}</span> <span className="fd-small">{status}</span>
    </>
  );
  return (
    <div className="fd-activity" data-state={state} role="group" aria-label={name}>
      {details.length === 0 ? (
        <p>{line}</p>
      ) : (
        <details>
          <summary>{line}</summary>
          {details.map(([label, text]) => (
            <div key={label}>
              <p className="fd-small">{label}</p>
              <pre tabIndex={0}>{text}</pre>
            </div>
          ))}
        </details>
      )}
    </div>
  );
}

export default window.frontdesk.keep(React, Activity, props);
