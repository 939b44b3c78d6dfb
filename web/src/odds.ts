/** The odds card: it asks a worker about the present state, and shows what comes back. */

import { drawChart } from "./chart/chart";
import { button, byId, html, show } from "./dom";
import { offerDownload } from "./downloads";
import { Job } from "./job";
import type { Look, Problem, Reading, Shown } from "./messages";
import { firstJob } from "./start.js";
import { type State, type View, VIEWS } from "./state";
import { drawTables } from "./table";

/** Work that ends sooner than this shows no progress bar. */
const PATIENCE = 250;

interface Page {
  state: () => State;
  change: (changes: Partial<State>) => void;
  read: (reading: Reading) => void;
  /** Is called when solving has ended in any way. */
  solved: (problems: Problem[], printed: string) => void;
}

/** Why odds cannot be drawn as was asked, in terms of the page. */
function reason({ kind, message, hint, remedies }: Problem): string {
  const field = remedies.find((remedy) => remedy.field)?.field;
  if (kind === "request") return "the total to reach must be a number, or a word that the roll gives";
  return [message, field ? `pick one by writing it after the roll, as in .${field}` : hint].filter(Boolean).join("; ");
}

export class OddsCard {
  #job = firstJob;
  readonly games = this.#job.warm();
  #shown?: Shown;
  /** Whether the worker holds the odds of the present state. */
  #isFresh = false;
  readonly #hidden = new Set<string>();
  #part = 0;
  /** The files that the worker has yet to write. */
  #files: Promise<unknown>[] = [];
  #timer?: number;
  #width = 0;

  constructor(readonly page: Page) {
    byId("stop").onclick = () => {
      this.#job.stop();
      this.#end(undefined);
      const again = button("Solve again", () => this.solve());
      this.offer("Stopped.", again, this.#simulateButton());
      again.focus();
    };
    byId("target").oninput = () => page.change({ target: byId<HTMLInputElement>("target").value, view: "chance" });
    const redraw = () => byId("results").clientWidth !== this.#width && this.#drawChart();
    new ResizeObserver(redraw).observe(byId("results"));
    for (const format of ["csv", "svg"] as const) {
      const write = () => {
        const file = this.#job.ask("write", [format, this.#look]);
        this.#files.push(file);
        return file.finally(() => (this.#files = this.#files.filter((other) => other !== file)));
      };
      offerDownload(format, write, (text) => this.offer(text));
    }
  }

  get #look(): Look {
    const { view, target } = this.page.state();
    return { view, target, hidden: [...this.#hidden], part: this.#part };
  }

  /** Says that what is on show is of an earlier state, and stops any work on that. */
  outdate(): void {
    this.#setFresh(false);
    byId("odds").setAttribute("aria-busy", "true");
    if (!this.#files.length) return this.#job.stop();
    const old = this.#job;
    void Promise.all(this.#files).then(() => old.close());
    [this.#job, this.#files] = [new Job(), []];
  }

  /** With a seed, it estimates. */
  async solve(seed?: number): Promise<void> {
    const state = this.page.state();
    this.outdate();
    this.#part = 0;
    show(byId("offer"));
    byId("progress").removeAttribute("value");
    show(byId("working-text"), seed === undefined ? "Solving…" : "Rolling…");
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      byId("working").hidden = false;
      this.#fade();
    }, PATIENCE);
    const look = this.#look;
    const reply = await this.#job.ask("solve", [state, look, seed], (news) =>
      news.is === "read" ? this.page.read(news.reading) : byId("progress").setAttribute("value", String(news.share)),
    );
    if (!reply) return;
    const problem = reply.is === "failed" ? reply.problem : undefined;
    const printed = (reply.is === "done" ? reply.result.printed : reply.printed) ?? "";
    // With no rolls, the task is still done for what it finds in the rules.
    if (!state.source.trim() && (problem?.place?.pane ?? "source") === "source") {
      this.#end(undefined);
      this.page.solved([], printed);
      this.offer("Write a roll, such as 2d6 + 3, or open the examples.");
    } else if (reply.is === "done") {
      this.#end(reply.result.shown);
      this.page.solved(reply.result.warnings, printed);
      if (JSON.stringify(look) !== JSON.stringify(this.#look)) await this.look();
    } else {
      // The last good odds stay, faded, so that the page does not jump while a roll is half typed.
      this.#end(reply.problem.kind === "limit" ? undefined : this.#shown, false);
      this.page.solved([reply.problem], printed);
      if (reply.problem.remedies.some(({ op }) => op === "sim"))
        this.offer("This is too large to solve exactly.", this.#simulateButton());
    }
  }

  /** Shows the same odds as the state now looks at them. */
  async look(part = 0): Promise<void> {
    if (!this.#isFresh) return;
    this.#part = part;
    const job = this.#job;
    byId("odds").setAttribute("aria-busy", "true");
    const reply = await job.ask("show", [this.#look]);
    if (reply?.is === "done" && job === this.#job && this.#isFresh) this.#end(reply.result);
  }

  /** Forgets what is on show, since it is of another document. */
  clear(): void {
    this.#hidden.clear();
    this.#end(undefined);
  }

  offer(text: string, ...buttons: HTMLElement[]): void {
    show(byId("offer"), html("div", { class: "notice" }, html("span", {}, text), ...buttons));
  }

  #setFresh(isFresh: boolean): void {
    this.#isFresh = isFresh;
    for (const format of ["csv", "svg"]) byId<HTMLButtonElement>(`download-${format}`).disabled = !isFresh;
  }

  #fade(): void {
    show(byId("basis"));
    byId("results").classList.add("stale");
    byId("results").inert = true;
  }

  #end(shown: Shown | undefined, isFresh = shown !== undefined): void {
    clearTimeout(this.#timer);
    byId("working").hidden = true;
    byId("odds").removeAttribute("aria-busy");
    this.#setFresh(isFresh);
    if (shown !== this.#shown) this.#draw((this.#shown = shown));
    if (!isFresh) return this.#fade();
    byId("results").classList.remove("stale");
    byId("results").inert = false;
    show(byId("basis"), shown?.drawing?.basis);
    byId("basis").dataset.basis = shown?.drawing?.basis;
  }

  #draw(shown?: Shown): void {
    this.#drawViews(shown);
    this.#drawChart();
    const lines = shown?.drawing?.plots.flatMap((plot) => plot.lines) ?? [];
    const ofLines = lines.flatMap(({ label, notes }) =>
      lines.length > 3 ? [] : notes.map((own) => `${label}: ${own}`),
    );
    show(byId("notes"), ...[...(shown?.drawing?.notes ?? []), ...ofLines].map((note) => html("p", {}, note)));
    drawTables(byId("table"), shown?.tables ?? [], this.#part, (part) => void this.look(part));
  }

  #drawChart(): void {
    const { drawing, problem } = this.#shown ?? {};
    this.#width = byId("results").clientWidth;
    if (drawing) return drawChart(byId("chart"), drawing, this.#hidden, this.#width);
    show(byId("chart"), problem && html("p", { class: "notice" }, `There is no chart: ${reason(problem)}.`));
  }

  /** The buttons are left alone while they are the same ones, so that the focus stays on them. */
  #drawViews(shown?: Shown): void {
    const viewOf = (chart: string) => (chart === "bars" ? "exactly" : chart) as View;
    const [views, parent] = [shown?.charts.map(viewOf) ?? [], byId("views")];
    const radio = (view: View) => {
      const change = () => this.page.change({ view });
      const input = html("input", { type: "radio", name: "view", id: `view-${view}`, class: "unseen", change });
      return html("label", {}, input, VIEWS[view]);
    };
    if (parent.dataset.views !== views.join()) show(parent, ...(views.length > 1 ? views.map(radio) : []));
    parent.dataset.views = views.join();
    if (shown && views.length > 1) byId<HTMLInputElement>(`view-${viewOf(shown.chart)}`).checked = true;
    byId("aim").hidden = !shown?.isAlong;
    if (document.activeElement !== byId("target")) byId<HTMLInputElement>("target").value = this.page.state().target;
  }

  #simulateButton(): HTMLElement {
    return button("Estimate by rolling", () => this.solve(Math.floor(Math.random() * 2 ** 32)), { class: "primary" });
  }
}
