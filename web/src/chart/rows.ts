/** Charts with a row for each name, where a name may be long and is never cut. */

import type { Plot } from "lambdice";

import { html, svg } from "../dom";
import { colour, type Drawn, extent, scale, ticks, tickText } from "./axis";

/** Level bars, for results that are words. */
export function levelBars({ points }: Plot, lines: Drawn[]): HTMLElement {
  const [, peak] = extent(lines.flatMap(({ cells }) => cells.map(([p]) => p ?? 0)));
  const row = ([, name]: [number, string], point: number) => {
    const bar = ({ index, label, cells }: Drawn) => {
      const [p, text] = cells[point] ?? [];
      const style = `--colour:${colour(index)};--share:${(p ?? 0) / (peak || 1)}`;
      return html("div", { "data-label": label, "data-point": name, title: label, style }, html("i"), text);
    };
    return [html("span", {}, name), html("div", {}, ...lines.map(bar))];
  };
  return html("div", { class: "level-bars" }, ...points.flatMap(row));
}

/** A whisker from the least to the most, a box over the middle half, a line at the median and a dot at the mean. */
export function boxes(lines: Drawn[], room: number): HTMLElement {
  const letters = extent(lines.map(({ label }) => label.length))[1];
  const names = letters * 8 + 12 < room / 3 ? letters * 8 + 12 : 0;
  const [width, height] = [room - names, lines.length > 10 ? 22 : 32];
  const [low, high] = extent(lines.flatMap(({ cells }) => cells.flatMap(([n]) => n ?? [])));
  const x = scale(low, high, 18, width - 24);
  const marks = ticks(low, high, width / (24 + 7 * tickText(Math.round(high)).length), Number(high - low > 4));
  const row = ({ index, label, cells }: Drawn) => {
    // An end that is missing is endless, so its whisker runs off the axis.
    const [from = 0, lower = 0, median, upper = 0, to = width, mean] = cells.map(([n]) =>
      n === null ? undefined : x(n),
    );
    const [y, half] = [height / 2, height * 0.3];
    const box = svg(
      "g",
      { "data-label": label, stroke: colour(index), fill: colour(index) },
      svg("line", { x1: from, x2: lower, y1: y, y2: y }),
      svg("line", { x1: upper, x2: to, y1: y, y2: y }),
      svg("rect", { x: lower, y: y - half, width: upper - lower, height: 2 * half, rx: 3, "fill-opacity": 0.25 }),
      svg("line", { x1: median, x2: median, y1: y - half, y2: y + half }),
      svg("circle", { cx: mean, cy: y, r: 3.5, stroke: "none", fill: "var(--ink)" }),
    );
    const grid = marks.map((at) => svg("path", { class: "grid", d: `M${x(at)} 0V${height}` }));
    return [html("span", {}, label), svg("svg", { width, height }, ...grid, box)];
  };
  const axis = marks.map((at) =>
    svg("text", { class: "mark", x: x(at), y: 15, "text-anchor": "middle" }, tickText(at)),
  );
  return html(
    "div",
    {
      class: "plot boxes",
      role: "img",
      "aria-label": "A box for each roll. The table below has its figures.",
      style: `grid-template-columns:${names ? `${names}px ` : ""}auto`,
    },
    ...lines.flatMap(row),
    html("span"),
    svg("svg", { width, height: 20 }, ...axis),
  );
}
