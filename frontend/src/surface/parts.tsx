// Our additions to the catalog. The server has already worked out all that they show.
import type { ComponentType } from "react";
import { type Json, load, React } from "../page";
import type View from "../view/view";
import { Skeleton } from "./layout";
import type { Part as Described, Props } from "./node";

const Frame = React.lazy(() => load<{ default: typeof View }>("view"));
// The page's own Plotly. Its one export has a minified name.
const Plot = React.lazy(async () => {
  const address = document.querySelector<HTMLMetaElement>('meta[name="frontdesk-plot"]')?.content ?? "";
  return Object.values(await import(address))[0] as { default: ComponentType<Json> };
});

function Table({ title, columns, rows, folded }: Described & { kind: "table" }) {
  return (
    <details className="fd-table" open={!folded}>
      <summary>{title}</summary>
      <div className="fd-rows" tabIndex={0}>
        <table aria-label={title}>
          <thead>
            <tr>
              {columns.map((column, index) => (
                <th key={index} scope="col">
                  {column}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((row, index) => (
              <tr key={index}>
                {row.map((cell, column) => (
                  <td key={column}>{cell}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </details>
  );
}

function Chart({ title, figure }: Described & { kind: "chart" }) {
  const own = React.useMemo(() => structuredClone(figure), [figure]); // Plotly writes to it
  return (
    <>
      <h2>{title}</h2>
      <div role="img" aria-label={title} style={{ height: own.layout.height }}>
        <Plot {...own} style={{ width: "100%", height: "100%" }} useResizeHandler />
      </div>
    </>
  );
}

export function Part({ node }: Props) {
  const parts = node.surface.parts[node.key];
  if (!parts) return <Skeleton />;
  return (
    <React.Suspense fallback={<Skeleton />}>
      {parts.map((part, index) => (
        <React.Fragment key={index}>
          {part.kind === "table" && <Table {...part} />}
          {part.kind === "chart" && <Chart {...part} />}
          {part.kind === "view" &&
            // It is fetched by its place, so it waits until its HTML can no longer change.
            (node.surface.standing.stage === "drawing" ? (
              <Skeleton />
            ) : (
              <Frame {...node.surface.standing} note={null} title={part.title} part={node.key} />
            ))}
        </React.Fragment>
      ))}
    </React.Suspense>
  );
}
