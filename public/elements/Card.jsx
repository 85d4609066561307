import React from "react";

function Card({ title, label, fields, headline }) {
  return (
    <section className={headline ? "fd-card fd-headline" : "fd-card"} aria-label={label}>
      {title && <h2>{title}</h2>}
      <dl>
        {fields.map(([name, value], index) => (
          <div key={index}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
    </section>
  );
}

export default window.frontdesk.keep(React, Card, props);
