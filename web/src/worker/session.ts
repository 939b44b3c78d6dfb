/** An engine with a state's games, rules and tables, and the options that give its text the state's inputs. */

import { DiceError, Engine, type Input, type ReadOptions, type Roll, type Sweeps } from "lambdice";

import type { Field, Problem } from "../messages";
import { isAnswerTo, type Pane, type State } from "../state";

export const FILES = { rules: "house rules", tables: "tables.md" };
/** What a variable is until it is given a value. */
const FALLBACK = "1";
/** How deep one input's value may bring in others. */
const ROUNDS = 20;

export function problemOf(thrown: unknown, state: State, severity: Problem["severity"] = "error"): Problem {
  const { kind, message, hint, span, remedies, text } =
    thrown instanceof DiceError ? thrown : new DiceError(String(thrown));
  // A script is loaded with blanks in the place of some of its examples, so it is known by its name.
  const file = Object.entries(FILES).find(([, name]) => name === (thrown as DiceError).file)?.[0];
  const pane = (file ?? (text === state.source ? "source" : undefined)) as Pane | undefined;
  return { severity, kind, message, hint, place: span && pane ? { pane, span } : undefined, remedies };
}

function fieldOf(input: Input, state: State, roll: Roll): Field {
  const { name, kind, choices } = input;
  const query = roll.queries.find(({ prompt }) => prompt === name);
  const question = query && JSON.stringify([query.default, query.choices]);
  const isCurrent = isAnswerTo(state, name, question);
  const [given, sweep] = [state.vars, state.sweeps].map((pairs) => (isCurrent ? new Map(pairs).get(name) : undefined));
  const fallback = kind === "defined" ? "" : (choices[0]?.[1] ?? input.default ?? FALLBACK);
  const chosen =
    choices.find(([, answer]) => answer === given) ?? choices.find((_, at) => query?.choices[at]?.value === given);
  const value = choices.length ? chosen?.[1] : given?.trim() || undefined;
  return { ...input, question, fallback, value, sweep };
}

/** A query's default and a script's definition are left for the library to find. */
function valuesOf(fields: Field[]): Record<string, string> {
  const pair = ({ name, value, fallback, kind, default: own }: Field) =>
    value === undefined && (kind === "defined" || (kind === "query" && own !== null))
      ? []
      : [[name, value ?? fallback]];
  return Object.assign(Object.create(null), Object.fromEntries(fields.flatMap(pair)));
}

export class Session {
  readonly engine: Engine;
  fields?: Field[];
  isMessage = false;
  #printed = "";

  constructor(readonly state: State) {
    const { dialect, comments, markers } = state;
    this.engine = new Engine({ dialect, comments, markers });
  }

  /** Calls the engine, and keeps what that prints. */
  call<T>(work: (engine: Engine) => T): T {
    try {
      return work(this.engine);
    } finally {
      this.#printed += this.engine.takeOutput();
    }
  }

  get printed(): string {
    return this.#printed.length > 20_000 ? `${this.#printed.slice(0, 20_000)}…` : this.#printed;
  }

  forgetPrinted(): void {
    this.#printed = "";
  }

  load(panes: (keyof typeof FILES)[] = ["tables", "rules"]): void {
    this.state.games.forEach((game) => this.engine.loadGame(game));
    for (const pane of panes.filter((own) => this.state[own].trim()))
      this.call((engine) => engine.load(this.state[pane], { name: FILES[pane] }));
  }

  /** Asks the library what the text is and what it needs. A value may need more, so this goes on until none does. */
  read(): void {
    const { state } = this;
    const added = (name: string): Input => ({ name, kind: "variable", default: null, choices: [] });
    for (let round = 0, last; round < ROUNDS && last !== JSON.stringify(this.options.vars); round++) {
      last = JSON.stringify(this.options.vars);
      let roll: Roll;
      try {
        roll = this.engine.compile(state.source, this.options);
      } catch {
        // Whatever is done with the text next meets the same fault, and reports it.
        return;
      }
      const others = state.added.filter((name) => !roll.inputs.some((input) => input.name === name));
      this.fields = [...roll.inputs, ...others.map(added)].map((input) => fieldOf(input, state, roll));
      this.isMessage = roll.kind === "message";
      roll.free();
    }
  }

  get options(): ReadOptions & { vars: Record<string, string> } {
    const { edge } = this.state;
    return { vars: valuesOf(this.fields ?? []), any: true, advantage: edge !== "none" && edge };
  }

  /** A dropdown with no values of its own is swept over its choices. */
  get sweeps(): Sweeps {
    const pair = ({ name, sweep, choices }: Field) => {
      const values = sweep?.trim() || (sweep === undefined ? [] : choices.map(([, answer]) => answer));
      return values.length ? [[name, values]] : [];
    };
    return Object.fromEntries((this.fields ?? []).flatMap(pair));
  }
}
