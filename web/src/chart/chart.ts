/** Lays out the library's drawing: each plot, with its name and its legend. */

import type { Drawing, Plot } from "lambdice";

import { html, show } from "../dom";
import { type Drawn, swatch } from "./axis";
import { graph } from "./graph";
import { boxes, levelBars } from "./rows";

/** A legend hides and shows the lines of a label by changing `hidden`. */
export function drawChart(parent: HTMLElement, { plots }: Drawing, hidden: Set<string>, width: number): void {
  // A roll has the same colour in each plot.
  const labels = [...new Set(plots.flatMap(({ lines }) => lines.map(({ label }) => label)))];
  const numbered = ({ lines }: Plot): Drawn[] => lines.map((line) => ({ ...line, index: labels.indexOf(line.label) }));
  for (const label of hidden) if (!labels.includes(label) || labels.length === 1) hidden.delete(label);
  const height = (width < 500 ? 210 : 300) * (plots.length > 1 ? 0.7 : 1);
  const image = (plot: Plot) => {
    const lines = numbered(plot).filter(({ label }) => !hidden.has(label));
    if (!plot.points.length || !lines.length) return false;
    if (plot.shape === "boxes") return boxes(lines, width);
    return plot.shape === "bars" && !plot.numeric ? levelBars(plot, lines) : graph(plot, lines, width, height);
  };
  const redraws: (() => void)[] = [];

  const figure = (plot: Plot) => {
    const [holder, all] = [html("div"), numbered(plot)];
    const key = ({ index, label, figures }: Drawn) => {
      const click = () => {
        if (!hidden.delete(label)) hidden.add(label);
        redraws.forEach((redraw) => redraw());
      };
      const said = all.length <= 6 ? figures.slice(0, all.length === 1 ? 2 : 1).join(", ") : "";
      const parts = [swatch(index), html("span", {}, label, said && html("span", { class: "muted" }, ` ${said}`))];
      if (labels.length === 1 || (plots.length > 1 && all.length === 1))
        return html("span", { class: "key" }, ...parts);
      const element = html("button", { class: "key", click }, ...parts);
      redraws.push(() => element.setAttribute("aria-pressed", String(!hidden.has(label))));
      return element;
    };
    redraws.push(() => show(holder, image(plot)));
    const isAlone = all.length === 1 && plot.title !== "" && (labels.length === 1 || all[0]?.label === plot.title);
    const heading = [plot.title, ...(isAlone ? (all[0]?.figures.slice(0, 1) ?? []) : [])].filter(Boolean).join(": ");
    return html(
      "figure",
      { "data-title": plot.title },
      html(
        "figcaption",
        {},
        heading && html("strong", {}, heading),
        plot.shape !== "boxes" && html("span", { class: "muted" }, plot.up),
      ),
      holder,
      plot.shape !== "boxes" &&
        !isAlone &&
        html("div", { class: "legend", role: "group", "aria-label": "Rolls to show" }, ...all.map(key)),
      ...plot.notes.map((note) => html("small", { class: "muted" }, note)),
    );
  };
  show(parent, ...plots.map(figure));
  redraws.forEach((redraw) => redraw());
}
