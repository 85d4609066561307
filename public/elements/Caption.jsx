import React from "react";

function Caption({ title }) {
  return <h2 className="fd-caption">{title}</h2>;
}

export default window.frontdesk.keep(React, Caption, props);
