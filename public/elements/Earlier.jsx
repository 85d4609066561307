import { sessionState } from "@chainlit/react-client";
import React from "react";
import { useRecoilValue } from "recoil";

function Earlier() {
  const session = useRecoilValue(sessionState);
  return (
    <button className="fd-button fd-earlier" onClick={() => session?.socket.emit("earlier")}>
      {window.frontdesk.t("earlier")}
    </button>
  );
}

export default window.frontdesk.keep(React, Earlier, props);
