// What the chat page lends to these bundles: see public/page/elements.js and elements/Generated.jsx.
import type * as ReactModule from "react";

export type Json = Record<string, unknown>;

/** Whether a surface or view can be used, and what came of the last action in it. */
export interface Standing {
  socket: unknown;
  url: string;
  turn: number;
  place: number;
  stage: "drawing" | "open" | "sent" | "replaced" | "closed";
  note: string | null;
  requests: number;
  delivery: "sending" | "answered" | "not_sent" | "unknown" | null;
  result: string | null;
}

interface Page {
  React: typeof ReactModule;
  icons: Record<string, ReactModule.ComponentType<Json> | undefined>;
  answer(socket: unknown, event: string, body: Json): Promise<{ reason?: string }>;
  focusComposer(): void;
  load<Module>(bundle: string): Promise<Module>;
  recall<Value>(name: string): Value | undefined;
  remember(name: string, value: unknown): void;
  t(key: string, values?: Record<string, string>): string;
}

export const { React, icons, answer, focusComposer, load, recall, remember, t } = (
  window as unknown as { frontdesk: Page }
).frontdesk;

/** Resolves once the style sheet that both bundles share is in the page. */
export function styled(): Promise<unknown> {
  const href = "/public/generated/generated.css";
  if (document.querySelector(`link[href="${href}"]`)) return Promise.resolve();
  return new Promise((done) => {
    document.head.append(
      Object.assign(document.createElement("link"), { rel: "stylesheet", href, onload: done, onerror: done }),
    );
  });
}
