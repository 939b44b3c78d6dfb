/** Colours, ticks and scales. Every figure that they place comes from the library. */

import type { Series } from "lambdice";

import { svg } from "../dom";

/** A series that is on show, with the number of its colour. */
export type Drawn = Series & { index: number };

export const colour = (index: number) => `var(--series-${index % 10})`;
export const dash = (index: number) => ["none", "6 4", "2 3", "9 3 2 3", "14 5"][Math.floor(index / 10) % 5];

export const swatch = (index: number) =>
  svg(
    "svg",
    { class: "swatch", width: 20, height: 8, "aria-hidden": true },
    svg("path", { d: "M0 4h20", stroke: colour(index), "stroke-width": 4, "stroke-dasharray": dash(index) }),
  );

/** About `count` round numbers that span these, at least so far apart. */
export function ticks(low: number, high: number, count: number, least = 0): number[] {
  const rough = Math.max((high - low) / Math.max(1, count), least, 1e-12);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 5, 10].map((digit) => digit * power).find((step) => step >= rough) ?? rough;
  const first = Math.ceil(low / step - 1e-9);
  const length = Math.min(100, Math.floor(high / step + 1e-9) - first + 1);
  return Array.from({ length }, (_, at) => (first + at) * step);
}

export const tickText = (n: number): string =>
  Math.abs(n) >= 1e12 ? n.toExponential(2) : String(Number(n.toPrecision(12)));

/** Places the numbers from `low` to `high` between two pixels. */
export const scale = (low: number, high: number, from: number, to: number) => (at: number) =>
  from + (to - from) * (high > low ? (at - low) / (high - low) : 0.5);

/** The least and the greatest. */
export const extent = (all: number[]): [number, number] =>
  all.reduce(([low, high], n) => [Math.min(low, n), Math.max(high, n)], [Infinity, -Infinity]);
