// Loads the bundle that draws a surface or a view (see frontend/), and lends it the page's React.
import { sessionState } from "@chainlit/react-client";
import * as icons from "lucide-react";
import React, { useEffect, useState } from "react";
import { useRecoilValue } from "recoil";

const { keep, load, t } = window.frontdesk;
Object.assign(window.frontdesk, { React, icons });

function Generated({ bundle, ...rest }) {
  const socket = useRecoilValue(sessionState)?.socket;
  const [module, setModule] = useState();
  useEffect(() => void (bundle && load(bundle).then(setModule, () => setModule(null))), [bundle]);
  if (module === null) return <p className="fd-notice fd-problem">{t("cannot_show")}</p>;
  if (!module || !bundle) return <p className="fd-small">{t("loading")}</p>;
  return <module.default {...rest} socket={socket} />;
}

export default keep(React, Generated, props);
