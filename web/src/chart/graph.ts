/** Upright bars or lines, with a tip that reads them by pointer or by keyboard. */

import type { Plot } from "lambdice";

import { cut, html, show, svg } from "../dom";
import { colour, dash, type Drawn, extent, scale, swatch, ticks, tickText } from "./axis";

const [RIGHT, TOP] = [14, 10];
/** The width of a character of a tick, and the most characters in one. */
const [LETTER, LETTERS] = [7, 24];
const TIP_ROWS = 14;

/** Shows the figures at one point. */
function withTip(plot: Plot, lines: Drawn[], image: Element, x: (at: number) => number, width: number): HTMLElement {
  const { points } = plot;
  const cursor = image.querySelector(".cursor") as Element;
  const band = Math.min(Math.max(width / (points.length + 2), 3), plot.shape === "bars" ? 200 : 24);
  const tip = html("div", { class: "tip", "aria-live": "polite" });
  let chosen = -1;
  const choose = (place: number) => {
    const point = points[(chosen = place)];
    cursor.setAttribute("width", String(point ? band : 0));
    if (!point) return show(tip);
    const centre = x(point[0]);
    cursor.setAttribute("x", String(centre - band / 2));
    tip.style.left = centre < width / 2 ? `${centre + band / 2 + 6}px` : "";
    tip.style.right = centre < width / 2 ? "" : `${width - centre + band / 2 + 6}px`;
    const rows = lines.filter(({ cells }) => lines.length <= TIP_ROWS || cells[place]?.[0]);
    show(
      tip,
      html("strong", {}, `${plot.across} ${point[1]}`),
      ...rows
        .slice(0, TIP_ROWS)
        .map(({ index, label, cells }) =>
          html("div", {}, swatch(index), html("span", {}, label), html("b", {}, cells[place]?.[1])),
        ),
      rows.length > TIP_ROWS && html("div", { class: "muted" }, `and ${rows.length - TIP_ROWS} more`),
    );
  };
  const pointAt = (event: PointerEvent) => {
    const from = event.clientX - image.getBoundingClientRect().left;
    const distance = (place: number) => Math.abs(x(points[place]?.[0] ?? 0) - from);
    choose(points.reduce((best, _, place) => (distance(place) < distance(best) ? place : best), 0));
  };
  const keydown = (event: KeyboardEvent) => {
    const place = { ArrowLeft: chosen - 1, ArrowRight: chosen + 1, Home: 0, End: points.length }[event.key];
    if (event.key === "Escape") choose(-1);
    if (place === undefined) return;
    event.preventDefault();
    choose(Math.max(0, Math.min(place, points.length - 1)));
  };
  const leave = () => choose(-1);
  const about = {
    class: "plot",
    role: "application",
    tabindex: 0,
    "aria-label": `Chart of the ${plot.up}. The arrow keys read each point, and the table below has them all.`,
  };
  const listeners = { pointermove: pointAt, pointerdown: pointAt, mouseleave: leave, blur: leave, keydown };
  return html("div", { ...about, ...listeners }, image, tip);
}

/** `height` is that of the plot, without what is written under it. */
export function graph(plot: Plot, lines: Drawn[], width: number, height: number): HTMLElement {
  const { points, shape } = plot;
  const heights = lines.flatMap(({ cells, path }) => [...cells.map(([n]) => n ?? 0), ...path.map(([, n]) => n)]);
  const [low, peak] = extent([0, ...heights]);
  const high = plot.chances ? Math.min(1, peak * 1.08 || 1) : peak + (peak - low || 1) * 0.05;
  const levels = ticks(low, high, height / 40);
  const levelText = (n: number) => (plot.chances ? `${tickText(100 * n)}%` : tickText(n));
  const left = 14 + LETTER * Math.max(...levels.map((n) => levelText(n).length));
  const y = scale(low, high, height, TOP);

  const [first, last] = extent(points.map(([at]) => at));
  const slot = (width - left - RIGHT) / Math.max(1, points.length);
  const margin = shape === "bars" || !plot.numeric ? slot / 2 : 8;
  const x = scale(first, last, left + margin, width - RIGHT - margin);
  const longest = LETTER * Math.min(LETTERS, extent([0, ...points.map(([, name]) => name.length)])[1]);
  const isSlanted = !plot.numeric && longest > slot;
  const areWhole = points.every(([at]) => Number.isInteger(at));
  const marks: [number, string][] =
    plot.numeric && shape === "lines" && (points.length > 12 || longest + 8 > slot / 2)
      ? ticks(first, last, (width - left) / (longest + 22), Number(areWhole)).map((at) => [at, tickText(at)])
      : points.filter((_, at) => at % Math.ceil((isSlanted ? 14 : longest + 8) / slot) === 0);

  const bar = Math.min(64, (slot * 0.82) / lines.length);
  const drawn = lines.map(({ index, label, cells, path }, place) => {
    const figures = points.flatMap(([at, name], point) => {
      const figure = cells[point]?.[0] ?? null;
      return figure === null ? [] : [{ "data-point": name, x: x(at), y: y(figure) }];
    });
    const rectangle = ({ x, ...rest }: (typeof figures)[0]) =>
      svg("rect", { ...rest, x: x + (place - lines.length / 2) * bar, width: bar * 0.92, height: y(0) - rest.y });
    const dot = ({ x, y, ...rest }: (typeof figures)[0]) => svg("circle", { ...rest, cx: x, cy: y, r: 3 });
    const corners = path.map(([at, figure]) => `${x(at)},${y(figure)}`).join(" ");
    const line = svg("polyline", { points: corners, stroke: colour(index), "stroke-dasharray": dash(index) });
    const parts = shape === "bars" ? figures.map(rectangle) : [line, ...(slot >= 9 ? figures.map(dot) : [])];
    return svg("g", { "data-label": label, fill: colour(index) }, ...parts);
  });

  const below = height + 26 + (isSlanted ? longest * 0.75 : 0);
  const image = svg(
    "svg",
    { width, height: below + 14, "aria-hidden": true },
    ...levels.flatMap((n) => [
      svg("path", { class: "grid", d: `M${left} ${y(n)}H${width - RIGHT}` }),
      svg("text", { class: "level", x: left - 6, y: y(n), dy: 4, "text-anchor": "end" }, levelText(n)),
    ]),
    ...marks.map(([at, name]) => {
      const [base, anchor] = isSlanted ? [height + 12, "end"] : [height + 18, "middle"];
      const transform = isSlanted ? `rotate(-50 ${x(at)} ${base})` : undefined;
      return svg("text", { class: "mark", x: x(at), y: base, transform, "text-anchor": anchor }, cut(name, LETTERS));
    }),
    svg("text", { x: (left + width) / 2, y: below + 10, "text-anchor": "middle" }, plot.across),
    svg("rect", { class: "cursor", y: TOP, height: height - TOP, width: 0 }),
    ...drawn,
  );
  return withTip(plot, lines, image, x, width);
}
