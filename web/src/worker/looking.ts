/** Asks a report for the chart, the tables and the files of one look at it, so that they all agree. */

import type { Chart, Report, View } from "lambdice";

import type { Look, Shown } from "../messages";
import { BLANK } from "../state";
import { problemOf } from "./session";

const ALONG: string[] = ["mean", "chance", "median", "deviation"];

function viewOf(report: Report, { view, target, hidden }: Look): { charts: Chart[]; view: View & { chart: Chart } } {
  const usual = report.charts();
  const atLeast = ALONG.includes(usual[0] ?? "") ? target.trim() || undefined : undefined;
  const charts = atLeast && !usual.includes("chance") ? usual.toSpliced(1, 0, "chance") : usual;
  const isWanted = (chart: Chart) => chart === view || (chart === "bars" && view === "exactly");
  const chart = charts.find(isWanted) ?? charts[0] ?? "exactly";
  return { charts, view: { chart, hidden, atLeast: ALONG.includes(chart) ? atLeast : undefined } };
}

export function shown(report: Report, look: Look): Shown {
  const { charts, view } = viewOf(report, look);
  const all: Shown = { charts, chart: view.chart, isAlong: ALONG.includes(view.chart), tables: [] };
  try {
    all.tables = report.tables({ ...view, part: look.part });
    all.drawing = report.drawing(view);
  } catch (error) {
    all.problem = problemOf(error, BLANK);
  }
  return all;
}

export function written(report: Report, format: "csv" | "svg", look: Look): string {
  const { view } = viewOf(report, look);
  const summary = view.chart === "summary" || ALONG.includes(view.chart);
  return format === "svg" ? report.svg(view) : report.csv({ ...view, summary });
}
