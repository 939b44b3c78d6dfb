/** Lays out the library's tables. */

import type { Table } from "lambdice";

import { button, html, show } from "./dom";

function laidOut({ title, corner, columns, rows, cells, notes }: Table): HTMLElement {
  const row = (heading: string, at: number) =>
    html(
      "tr",
      {},
      html("th", { scope: "row" }, html("span", {}, heading)),
      ...(cells[at] ?? []).map(([figure, text]) => html("td", { class: figure === 0 ? "muted" : undefined }, text)),
    );
  const headings = [corner, ...columns].map((heading) => html("th", { scope: "col" }, html("span", {}, heading)));
  return html(
    "div",
    { "data-title": title },
    title && html("strong", {}, title),
    html(
      "div",
      { class: "scroll", role: "region", "aria-label": `${title || "The odds"} as a table`, tabindex: 0 },
      html("table", {}, html("thead", {}, html("tr", {}, ...headings)), html("tbody", {}, ...rows.map(row))),
    ),
    ...notes.map((note) => html("small", { class: "muted" }, note)),
  );
}

/** Where a table is too long to lay out at once, `turn` is asked for another part of it. */
export function drawTables(parent: HTMLElement, all: Table[], part: number, turn: (part: number) => void): void {
  const long = all.filter(({ rows, count }) => rows.length < count).sort((a, b) => b.count - a.count)[0];
  const pager = ({ from, rows, count }: Table) => {
    const size = part ? from / part : rows.length;
    const [first, last, most] = [from + 1, from + rows.length, count].map((n) => n.toLocaleString("en"));
    const final = Math.ceil(count / size) - 1;
    const to = (name: string, other: number) =>
      button(name, () => other !== part && turn(other), { id: `rows-${name}`, "aria-disabled": other === part });
    return html(
      "div",
      { class: "pager", role: "group", "aria-label": "Rows to show" },
      html("span", { class: "muted" }, `Rows ${first} to ${last} of ${most}`),
      to("First", 0),
      to("Previous", Math.max(0, part - 1)),
      to("Next", Math.min(final, part + 1)),
      to("Last", final),
    );
  };
  const focused = parent.contains(document.activeElement) && document.activeElement?.id;
  show(parent, ...all.filter(({ count }) => count > 0).map(laidOut), long && pager(long));
  if (focused) document.getElementById(focused)?.focus();
}
