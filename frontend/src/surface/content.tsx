import type { ReactNode } from "react";
import { icons, React, t } from "../page";
import { asText, type Props } from "./node";

// A2UI's Text has simple Markdown: no HTML, images or links. A full parser would change figures,
// such as 2*3*4, ****1234 and "- 5", so a mark counts only between words, and in doubt it shows.
const MARKED = /(?<![\p{L}\p{N}*])(\*\*?|`)(?![\s*])([^*`\n]*[^\s*`])\1(?![\p{N}*])/gu;
const HEADING = /^#{1,6} +/;
const BULLET = /^[-*] +(?![\p{N}\p{Sc}])/u;
const TAGS = { "**": "strong", "*": "em", "`": "code" } as const;
const INLINE_IMAGE = /^data:image\/(png|jpeg|gif|webp);base64,/;
const ICON_NAMES: Record<string, string> = {
  ...{ accountCircle: "CircleUser", add: "Plus", arrowBack: "ArrowLeft", arrowForward: "ArrowRight" },
  ...{ attachFile: "Paperclip", calendarToday: "Calendar", call: "Phone", close: "X", delete: "Trash2" },
  ...{ edit: "Pencil", event: "CalendarDays", error: "CircleAlert", favorite: "Heart", favoriteOff: "HeartOff" },
  ...{ help: "CircleHelp", locationOn: "MapPin", moreVert: "EllipsisVertical", moreHoriz: "Ellipsis" },
  ...{ notifications: "Bell", notificationsOff: "BellOff", payment: "CreditCard", person: "User", photo: "Image" },
  ...{ print: "Printer", refresh: "RefreshCw", share: "Share2", skipNext: "SkipForward", skipPrevious: "SkipBack" },
  ...{ stop: "Square", visibility: "Eye", visibilityOff: "EyeOff", volumeDown: "Volume1", volumeMute: "Volume" },
  ...{ volumeOff: "VolumeX", volumeUp: "Volume2", warning: "TriangleAlert" },
};

function inline(text: string): ReactNode[] {
  return text.split(MARKED).map((piece, index, pieces) => {
    if (index % 3 === 0) return piece;
    return index % 3 === 2 && React.createElement(TAGS[pieces[index - 1] as "*"], { key: index }, piece);
  });
}

function Line({ text, variant }: { text: string; variant: string }) {
  if (HEADING.test(text) || /^h\d$/.test(variant)) {
    return <h2 data-variant={variant}>{inline(text.replace(HEADING, ""))}</h2>;
  }
  return <p data-variant={variant}>{inline(text.replace(BULLET, "• "))}</p>;
}

export function Text({ node }: Props) {
  const lines = node.text("text").split("\n");
  const variant = String(node.raw.variant ?? "body");
  return lines.map((line, index) => line.trim() && <Line key={index} text={line} variant={variant} />);
}

export function Icon({ node }: Props) {
  const name = node.resolve(node.raw.name);
  const label = node.name ? { role: "img", "aria-label": node.name } : { "aria-hidden": true };
  if (typeof name === "object" && name && "svgPath" in name) {
    return (
      // biome-ignore lint/a11y/noSvgWithoutTitle: `label` names it or hides it
      <svg width={20} height={20} viewBox="0 0 24 24" fill="currentColor" {...label}>
        <path d={asText(name.svgPath)} />
      </svg>
    );
  }
  const ours = ICON_NAMES[asText(name)] ?? asText(name).replace(/^./, (first) => first.toUpperCase());
  const Drawn = icons[`${ours}Icon`] ?? icons.CircleIcon;
  return Drawn && <Drawn size={20} {...label} />;
}

/** A link that says where it leads. Nothing is fetched from there until the customer follows it. */
export function Elsewhere({ url, what, className = "fd-link" }: { url: string; what: string; className?: string }) {
  const address = URL.canParse(url) ? new URL(url) : null;
  if (!address || !/^https?:$/.test(address.protocol)) return <span className="fd-small">{what}</span>;
  return (
    <a className={className} href={address.href} target="_blank" rel="noopener noreferrer">
      {t("elsewhere", { what, host: address.host })}
    </a>
  );
}

export function Image({ node }: Props) {
  const [url, description] = [node.text("url"), node.text("description") || node.name];
  if (!INLINE_IMAGE.test(url)) return <Elsewhere url={url} what={description || t("image")} />;
  return <img src={url} alt={description} data-variant={node.raw.variant} data-fit={node.raw.fit} />;
}

export const Video = ({ node }: Props) => <Elsewhere url={node.text("url")} what={node.name || t("video")} />;
export const AudioPlayer = ({ node }: Props) => (
  <Elsewhere url={node.text("url")} what={node.text("description") || t("audio")} />
);
