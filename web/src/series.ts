/** Odds as the page draws them, cut down in the worker to what a screen can show. */

import type { Odds, Report, Value } from "lambdice";

import { cut, percent } from "./dom";
import type { Point, Results, Series } from "./messages";

const SERIES = 400;
const POINTS = 1000;
/** Chances at the ends that are too small to see. */
const TAIL = 0.00001;

const isNumber = (value: Value) => typeof value === "number" || typeof value === "bigint";

function points(outcomes: { value: Value; p: number }[], notes: Set<string>): Point[] {
  const numeric = outcomes.every(({ value }) => isNumber(value));
  let all = outcomes.map(({ value, p }): Point => {
    const at = isNumber(value) && Number.isFinite(Number(value)) ? Number(value) : undefined;
    const label = typeof value === "number" && !Number.isInteger(value) ? Number(value.toPrecision(6)) : value;
    return { label: String(label), at, exactly: p, "at-least": p, "at-most": p };
  });
  // Each is summed from its own end, so that a thin tail is not lost in a subtraction from 1.
  all.reduce((sum, point) => (point["at-most"] = Math.min(1, sum + point.exactly)), 0);
  all.reduceRight((sum, point) => (point["at-least"] = Math.min(1, sum + point.exactly)), 0);
  if (numeric && all.length > 40) {
    const seen = all.filter((point) => Math.min(point["at-least"], point["at-most"]) >= TAIL);
    if (seen.length < all.length) notes.add("Tails that hold less than 0.001% are left out here; the CSV has them.");
    all = seen;
  }
  if (all.length <= POINTS) return all;
  notes.add(
    `Only ${numeric ? "a sample" : "the likeliest"} of ${all.length.toLocaleString("en")} results is shown; the CSV has all.`,
  );
  const stride = Math.ceil(all.length / POINTS);
  return numeric
    ? all.filter((_, at) => at % stride === 0)
    : all.sort((a, b) => b.exactly - a.exactly).slice(0, POINTS);
}

function seriesOf(odds: Odds, label: string, notes: Set<string>): Series {
  const [all, { mean, deviation }] = [points(odds.outcomes, notes), odds];
  for (const { message, p } of odds.errors.slice(0, 3))
    notes.add(`${label} fails ${percent(p)} of the time: ${cut(message, 200)}`);
  if (odds.rounded) notes.add("These chances are rounded, since their weights grew too large to keep exact.");
  if (odds.unresolved > 0) notes.add("Endless runs of dice are followed until less than 10⁻¹² is left.");
  const spread = [0, 25, 50, 75, 100].map((share) => Number(odds.percentile(share) ?? NaN));
  const numeric = all.every((point) => point.at !== undefined);
  return { label, points: all, numeric, mean, deviation, spread: spread.every(Number.isFinite) ? spread : undefined };
}

export function resultsOf(report: Report): Results {
  const [all, notes] = [report.results.slice(0, SERIES), new Set<string>()];
  if (report.results.length > SERIES) notes.add(`Only the first ${SERIES} rolls are shown; the CSV has all.`);
  const subject = (odds: Odds) => cut(odds.name ?? odds.expr.trim().replace(/\s+/g, " "), 48);
  const several = new Set(all.map(subject)).size > 1;
  const series = all.map((odds) => {
    const point = Object.entries(odds.vars).map(([name, value]) => `${name}=${value}`);
    const label = [...(several || !point.length ? [subject(odds)] : []), ...point].join(", ");
    const means = odds.places.map(({ mean }) => mean?.toFixed(3) ?? "none");
    if (means.length && all.length <= 8) notes.add(`The mean of each place of ${label}: ${means.join(", ")}.`);
    const fields = all.length <= 8 ? Object.entries(odds.fields).filter(([, own]) => own.mean !== null) : [];
    const named = fields.map(([name, own]) => `${name} ${own.mean?.toFixed(3)}`);
    if (named.length) notes.add(`The mean of each field of ${label}: ${named.join(", ")}.`);
    return seriesOf(odds, label, notes);
  });
  return { series, notes: [...notes].slice(0, 12), trials: all[0]?.trials };
}
