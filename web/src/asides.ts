/** What is worked out after the odds: a script's tests, and the rolls in words and in other notations. */

import { button, byId, html, show } from "./dom";
import { Editor } from "./editor";
import { Job } from "./job";
import type { Problem, Written } from "./messages";
import { described } from "./problems";
import { type Dialect, DIALECTS, type State } from "./state";

const written = ({ text, problems }: Written) => [
  text !== undefined && html("pre", {}, text),
  ...problems.map(({ message }) => html("p", { class: "muted" }, message)),
];

function notation([dialect, own]: [Dialect, Written]): HTMLElement[] {
  const copy = async () => {
    await navigator.clipboard.writeText(own.text ?? "");
    show(copier, "Copied");
  };
  const copier = button("Copy", copy, { "aria-label": `Copy it in ${DIALECTS[dialect]}` });
  const canCopy = own.text !== undefined && "clipboard" in navigator;
  return [
    html("dt", {}, DIALECTS[dialect], canCopy && copier),
    html("dd", { "data-dialect": dialect }, ...written(own)),
  ];
}

export class Asides {
  readonly #job = new Job();
  /** It is made when it first has something to show, so that the page need not wait for it. */
  #scheme?: Editor;
  readonly #panes = ["words-pane", "scheme-pane"].map((id) => byId<HTMLDetailsElement>(id));

  /** `failed` is given the examples that fail, to underline. */
  constructor(
    readonly state: () => State,
    readonly failed: (problems: Problem[]) => void,
  ) {
    for (const pane of this.#panes) pane.ontoggle = () => this.#describe();
  }

  /** A script that cannot be loaded has that said of it already, so it is tested only if `isSound`. */
  update(isSound: boolean): void {
    this.#job.stop();
    void this.#test(isSound);
    void this.#describe();
  }

  stop(): void {
    this.#job.stop();
  }

  async #test(isSound: boolean): Promise<void> {
    const state = this.state();
    const hasScript = isSound && (state.rules.trim() || state.dialect === "scheme");
    const reply = hasScript ? await this.#job.ask("test", [state]) : undefined;
    if (hasScript && !reply) return;
    const { passed, failures } = reply?.is === "done" ? reply.result : { passed: 0, failures: [] };
    const verdict = `Tests: ${passed} passed, ${failures.length} failed`;
    show(
      byId("tests"),
      passed + failures.length > 0 && html("strong", { class: failures.length ? "bad" : "good" }, verdict),
      ...failures.slice(0, 10).map((failure) => described(failure)),
    );
    this.failed(failures);
  }

  async #describe(): Promise<void> {
    if (!this.#panes.some((pane) => pane.open)) return;
    const reply = await this.#job.ask("describe", [this.state()]);
    if (!reply) return;
    const none: Written = { problems: reply.is === "failed" ? [reply.problem] : [] };
    const { words, notations, scheme } =
      reply.is === "done" ? reply.result : { words: none, notations: [], scheme: none };
    show(byId("words"), ...written(words));
    // What stands in the way of every notation is said once.
    const isNew = ([, { text, problems }]: [Dialect, Written]) =>
      text !== undefined || problems[0]?.message !== words.problems[0]?.message;
    show(byId("notations"), ...notations.filter(isNew).flatMap(notation));
    this.#scheme ??= new Editor(byId("scheme"), "The roll as Scheme");
    this.#scheme.open(scheme.text ?? scheme.problems.map(({ message }) => `;; ${message}`).join("\n"));
  }
}
