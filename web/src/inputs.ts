/** A field for each variable and query, any of which can be swept. */

import { button, html, show } from "./dom";
import type { Field } from "./messages";
import { isAnswerTo, type State, withoutAnswers, withPair } from "./state";

/** A dropdown is swept over its choices, and a number over its neighbours. */
function firstSweep({ choices }: Field, text: string): string {
  if (choices.length) return "";
  return /^-?\d{1,9}$/.test(text) ? `${text}..${Number(text) + 5}` : text || "1..6";
}

export class Inputs {
  #drawn = "";
  #names: string[] = [];
  /** The values of each sweep that has been turned off. */
  readonly #unswept = new Map<string, string>();
  /** The last text whose answers were forgotten, with those answers. */
  #forgotten?: Pick<State, "source" | "vars" | "sweeps" | "asked">;
  /** The id of the control to go to once it is drawn. */
  #next?: string;

  constructor(
    readonly parent: HTMLElement,
    readonly state: () => State,
    readonly change: (changes: Partial<State>) => void,
  ) {}

  /** Fields are left alone while they are the same ones, so that typing in one keeps the focus. */
  draw(all: Field[]): void {
    this.#noteQuestions(all);
    const focused = this.parent.contains(document.activeElement) ? document.activeElement?.id : undefined;
    // What a script defines has a field only while the user has put something in its place.
    const isNeeded = ({ name, kind, value, sweep }: Field) =>
      kind !== "defined" || value !== undefined || sweep !== undefined || focused === `input-${name}`;
    const fields = all.filter(isNeeded);
    // The library's order depends on the values, and a field must not move as it is typed in.
    const place = ({ name }: Field) => (this.#names.includes(name) ? this.#names.indexOf(name) : this.#names.length);
    if (focused) fields.sort((a, b) => place(a) - place(b));
    const key = JSON.stringify(fields.map((own) => ({ ...own, value: null, sweep: own.sweep !== undefined })));
    if (key === this.#drawn) return;
    [this.#drawn, this.#names] = [key, fields.map(({ name }) => name)];
    show(this.parent, ...fields.map((field) => this.#row(field)));
    const element = focused && (document.getElementById(this.#next ?? "") ?? document.getElementById(focused));
    if (element) element.focus();
    if (element instanceof HTMLInputElement)
      element.setSelectionRange(element.id === this.#next ? 0 : element.value.length, element.value.length);
    this.#next = undefined;
  }

  /** What becomes of the answers when the text changes. A new text has none, and undoing it brings them back. */
  answersFor(text: string, isNew: boolean): Partial<State> {
    const [state, old] = [this.state(), this.#forgotten];
    const isBack = old?.source === text;
    if (!isBack && !(isNew && state.asked.length)) return {};
    [this.#drawn, this.#forgotten] = ["", isBack ? undefined : state];
    const left = withoutAnswers(
      state,
      [...state.asked, ...(isBack ? old.asked : [])].map(([name]) => name),
    );
    const restored = (list: keyof typeof left) => [
      ...left[list],
      ...(isBack ? old[list].filter(([name]) => new Map(old.asked).has(name)) : []),
    ];
    return { vars: restored("vars"), sweeps: restored("sweeps"), asked: restored("asked") };
  }

  clear(): void {
    [this.#drawn, this.#forgotten] = ["", undefined];
    this.#unswept.clear();
    show(this.parent);
  }

  /** A link may have an answer and not its question. */
  #noteQuestions(fields: Field[]): void {
    const { asked } = this.state();
    const unnoted = fields.flatMap(({ name, question, value, sweep }): [string, string][] =>
      question && (value ?? sweep) !== undefined && !new Map(asked).has(name) ? [[name, question]] : [],
    );
    if (unnoted.length) this.change({ asked: [...asked, ...unnoted] });
  }

  #set({ name, question }: Field, list: "vars" | "sweeps", text: string | undefined, more: Partial<State> = {}): void {
    const before = this.state();
    const state = isAnswerTo(before, name, question) ? before : withoutAnswers(before, [name]);
    const { vars, sweeps } = state;
    const asked = withPair(state.asked, name, question);
    this.change({ vars, sweeps, asked, [list]: withPair(state[list], name, text), ...more });
  }

  #row(field: Field): HTMLElement {
    const { name, kind, fallback, choices, value, sweep } = field;
    const id = `input-${name}`;
    const box = (list: "vars" | "sweeps", text: string, attributes: Record<string, string>) => {
      const input = () => this.#set(field, list, element.value);
      const plain = { type: "text", spellcheck: false, autocapitalize: "off", autocomplete: "off" };
      const element: HTMLInputElement = html("input", { ...plain, input, value: text, ...attributes });
      return element;
    };
    const dropdown = () => {
      const options = choices.map(([label, answer]) => html("option", { value: answer }, label));
      const element: HTMLSelectElement = html(
        "select",
        { id, input: () => this.#set(field, "vars", element.value) },
        ...options,
      );
      element.value = value ?? fallback;
      return element;
    };
    const own = choices.length ? dropdown() : box("vars", value ?? fallback, { id, placeholder: fallback });
    const toggle = () => {
      if (sweep !== undefined) {
        this.#unswept.set(name, new Map(this.state().sweeps).get(name) ?? sweep);
        return this.#set(field, "sweeps", undefined);
      }
      this.#next = `values-${name}`;
      const values = this.#unswept.get(name) ?? firstSweep(field, own.value.trim() || fallback);
      this.#set(field, "sweeps", values, { view: "best" });
    };
    const remove = () => {
      const state = this.state();
      this.change({ ...withoutAnswers(state, [name]), added: state.added.filter((other) => other !== name) });
    };
    const pressed = { id: `sweep-${name}`, "aria-pressed": sweep !== undefined, "aria-label": `Sweep ${name}` };
    const values = {
      id: `values-${name}`,
      "aria-label": `Values of ${name} for the odds`,
      placeholder: "1..10 or 1,2,4",
    };
    return html(
      "div",
      { class: "input" },
      html("label", { for: id, class: name.length > 10 ? "wide" : undefined }, name),
      own,
      html(
        "span",
        { class: "actions" },
        button("Sweep", toggle, pressed),
        this.state().added.includes(name) && button("×", remove, { "aria-label": `Remove ${name}` }),
      ),
      kind === "defined" &&
        html("small", { class: "muted wide" }, "This takes the place of a script's own. Empty it to use that."),
      ...(sweep === undefined
        ? []
        : [
            html("span", { class: "muted" }, "odds for each of"),
            choices.length && !sweep ? html("span", { class: "muted" }, "its choices") : box("sweeps", sweep, values),
          ]),
    );
  }
}
