import React, { useState } from "react";

const { keep, t, toast } = window.frontdesk;
const WORDS = /^\D{4,}$|.{25}/;

function Table({ title, columns, rows: firstRows, count, folded, url }) {
  const [rows, setRows] = useState(firstRows);

  async function fetchMore() {
    const start = rows.length;
    const response = await fetch(`${url}/rows.json?start=${start}`).catch(() => null);
    if (!response?.ok) return toast(t("offline"));
    const more = await response.json();
    setRows((shown) => (shown.length === start ? [...shown, ...more] : shown));
  }

  // Figures line up at their end, and words at their start.
  const kinds = columns.map((_, column) => (rows.some((row) => WORDS.test(row[column])) ? "fd-words" : undefined));
  const opened = ({ target }) => target.open && count > 0 && rows.length === 0 && fetchMore();
  return (
    <details className="fd-table" open={!folded} onToggle={opened}>
      <summary>{title}</summary>
      <div className="fd-rows" tabIndex={0} role="group" aria-label={title}>
        <table aria-label={title}>
          <thead>
            <tr>
              {columns.map((column, index) => (
                <th key={index} scope="col" className={kinds[index]}>
                  {column}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((row, index) => (
              <tr key={index}>
                {row.map((cell, column) => (
                  <td key={column} className={kinds[column]}>
                    {cell}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <div className="fd-footer">
        {rows.length < count && (
          <button className="fd-link" onClick={fetchMore}>
            {t("more_rows", { count: (count - rows.length).toLocaleString() })}
          </button>
        )}
        <a className="fd-link" href={`${url}/rows.csv`} download>
          {t("download_csv")}
        </a>
      </div>
    </details>
  );
}

export default keep(React, Table, props);
