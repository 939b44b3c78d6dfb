/** The engine. Its methods turn options into a request of the library's protocol. */

import { DiceError } from "./error.js";
import { fieldOf, type Fields, parse, request, value } from "./json.js";
import { Message } from "./message.js";
import { generation, guarded, Handle } from "./module.js";
import { type Odds, Report } from "./odds.js";
import { type Outcome, outcomes, restored, Wanted, warningsOf } from "./outcome.js";
import { Roll } from "./roll.js";
import type * as types from "./types.js";
import { configured, type Functions, Lent } from "./vars.js";
import { type Answer, Core } from "./wasm/lambdice.js";

/** A roll in another dialect. */
export interface Converted {
  text: string;
  /** What was lost besides the odds, such as a crit range. */
  warnings: DiceError[];
}

/** The module's memory never shrinks, and a browser may not grant it all of its 4 GiB. */
const MOST = { maxDice: Number.MAX_SAFE_INTEGER, maxSteps: Number.MAX_SAFE_INTEGER, maxMemory: 2 ** 30 };

const textOf = (roll: string | Roll): string => {
  if (typeof roll === "string") return roll;
  if (roll instanceof Roll) return roll.text;
  throw new TypeError(`expected a roll as a string, not ${typeof roll}`);
};

const valueOf = (crossed: number | string) => (typeof crossed === "number" ? crossed : value(parse(crossed)[0]));

function savedText(saved: string | undefined): string {
  if (saved === undefined) throw new DiceError("this outcome was not saved", "roll it with `save: true`");
  return saved;
}

function only<T>(all: T[], instead: string): T {
  if (all.length !== 1) throw new DiceError(`this has ${all.length} results, not one`, `use ${instead}`);
  return all[0] as T;
}

/** Holds a dialect, variables, scripts, limits and a source of dice. */
export class Engine {
  #core = this.#held(guarded(() => new Core()));
  #own?: Functions;
  /** What it is built again from if the module is restarted: its settings, and then its scripts and functions. */
  #settings: string[] = [];
  #definitions = new Map<string, (core: Core) => unknown>();
  /** When the settings take this many requests, they are written afresh. */
  #room = 64;
  #busy = false;

  constructor(settings?: types.EngineSettings) {
    if (settings) this.configure(settings);
  }

  #held(first: Core): Handle<Core> {
    return new Handle(first, () => {
      const core = new Core();
      this.#settings.forEach((fields) => core.run(fields, ""));
      this.#definitions.forEach((define) => define(core));
      return core;
    });
  }

  #with<T>(work: (core: Core) => T): T {
    if (this.#busy) throw new DiceError("an engine cannot be used by a function that it is calling");
    this.#busy = true;
    try {
      return this.#core.use(work);
    } finally {
      this.#busy = false;
    }
  }

  /** Does something that lasts, in the place of whatever was done under this key. */
  #define<T>(key: unknown[], step: (core: Core) => T): T {
    const [result, name] = [this.#with(step), JSON.stringify(key)];
    if (key[0] === "replace") this.#definitions.delete(name);
    this.#definitions.set(name, step);
    return result;
  }

  #lent(vars?: types.Variables | null): Lent | undefined {
    return vars || this.#own ? new Lent(vars, this.#own) : undefined;
  }

  #run<T>(op: string, roll: string | Roll, options?: Fields): T {
    const fields = request(options, op);
    const text = textOf(roll);
    const vars = this.#lent(options?.vars);
    const compiled = typeof roll === "string" ? undefined : roll.answer;
    const progress = options?.progress ?? undefined;
    return this.#with((core) =>
      compiled ? core.run_compiled(fields, compiled, vars, progress) : core.run(fields, text, vars, progress),
    );
  }

  /** Changes settings from now on. `null` unsets a setting, or a variable. */
  configure(settings: types.EngineSettings): void {
    const [vars, own] = configured(settings.vars, this.#own);
    const given: Fields = { ...settings, vars };
    for (const [name, most] of Object.entries(MOST)) given[name] &&= Math.min(Math.floor(given[name]), most);
    const unset = Object.entries(settings).flatMap(([name, held]) => (held === null ? [fieldOf(name)] : []));
    const fields = request({ ...given, unset }, "configure");
    this.#with((core) => {
      core.run(fields, "");
      if (this.#settings.push(fields) < this.#room) return;
      this.#settings = core.settings();
      this.#room = 64 + 2 * this.#settings.length;
    });
    this.#own = own;
  }

  /** Rolls, and records every die. */
  roll<T extends types.Value = number>(roll: string | Roll, options?: types.RollOptions): Outcome<T> {
    return only(outcomes<T>(this.#run("roll", roll, options), textOf(roll)), "rolls()");
  }

  /** Rolls for the total alone, which is faster. */
  total<T extends types.Value = number>(roll: string | Roll, options?: types.RollOptions): NoInfer<T> {
    return valueOf(this.#run("total", roll, options)) as T;
  }

  /** Many totals, as fast as they can be rolled. */
  totals(roll: string | Roll, times: number, options?: types.RollOptions): Float64Array {
    return this.#run("totals", roll, { ...options, times });
  }

  /** Rolls many times under one budget. With `script` or `lines`, rolls each output or line. */
  rolls<T extends types.Value = number>(roll: string | Roll, times = 1, options?: types.RollOptions): Outcome<T>[] {
    return outcomes(this.#run("roll", roll, { ...options, times }), textOf(roll));
  }

  /** Starts a roll whose faces you give later, as for physical or 3D dice. Many may wait at once. */
  start<T extends types.Value = number>(roll: string | Roll, options: types.StartOptions = {}): Outcome<T> | Wanted<T> {
    const { format, maxLength, tree, save, timeoutMs } = options;
    const turn = (answer: string | [string], given: string): Outcome<T> | Wanted<T> => {
      if (typeof answer === "string") return only(outcomes<T>(answer, given), "rolls()");
      const [{ wants }, began] = [parse(answer[0]), generation];
      return new Wanted(wants, (dice) => {
        if (guarded(() => began !== generation)) throw new DiceError("this was lost when the module started afresh");
        return turn(
          this.#run("resume", "", { format, maxLength, tree, save, timeoutMs, ticket: wants.ticket, dice }),
          "",
        );
      });
    };
    return turn(this.#run("start", roll, options), textOf(roll));
  }

  /** Makes the rolls of a chat message or macro, such as `I hit [[1d20+5]] for [[2d6]]!`. */
  message(text: string, options?: types.MessageOptions): Message {
    const answer = this.#run<Answer>("message", text, options);
    return guarded(() => new Message(text, answer, options));
  }

  /** An outcome from its `saved`, in any format. It needs no scripts. */
  restore<T extends types.Value = number>(
    saved: string | undefined,
    options: Omit<types.Shown, "save"> = {},
  ): Outcome<T> {
    const answer = new Handle(this.#run<Answer>("restore", savedText(saved), options));
    try {
      return answer.use((own) => restored({ ...parse(own.json(request(options))), saved }, own.expr() ?? ""));
    } finally {
      answer.free();
    }
  }

  /** Makes a saved roll again from its dice, and throws unless that gives all that was saved. */
  audit<T extends types.Value = number>(saved: string | undefined, options?: Omit<types.Shown, "save">): Outcome<T> {
    return only(outcomes<T>(this.#run("audit", savedText(saved), options), savedText(saved)), "rolls()");
  }

  /** Reads a roll once, for rolling many times or to see what it asks for. */
  compile(text: string, options?: types.ReadOptions): Roll {
    return new Roll(text, () => this.#run("inspect", text, options));
  }

  /** The roll as Scheme. */
  export(roll: string | Roll, options?: types.ExportOptions): string {
    return parse(this.#run("compile", roll, options)).scheme;
  }

  /** The roll in the dialect `to`, with the same odds. With `lines`, a roll file or a sheet. */
  convert(roll: string | Roll, to: string, options?: types.ReadOptions): Converted {
    const fields = { ...options, to };
    const answer = parse(this.#run("convert", roll, fields));
    return { text: answer.text, warnings: warningsOf(answer, textOf(roll)) };
  }

  /** What the roll does, in plain English. */
  explain(roll: string | Roll, options?: types.ReadOptions): string {
    return parse(this.#run("explain", roll, options)).text;
  }

  /** The odds of several rolls: with `versus`, `script`, `lines` or `sweep`. */
  compare(roll: string | Roll, options: types.OddsOptions = {}): Report {
    const { atLeast, atMost, percentiles, order, summary, chart, rows, hidden } = options;
    const answer = this.#run<Answer>(options.trials === undefined ? "odds" : "sim", roll, options);
    return new Report(answer, { atLeast, atMost, percentiles, order, summary, chart, rows, hidden });
  }

  /** The odds at each value of some variables, such as `{ ac: "10..20" }`. Two give a grid. */
  sweep(roll: string | Roll, over: types.Sweeps, options?: types.OddsOptions): Report {
    return this.compare(roll, { ...options, sweep: over });
  }

  /** The exact chance of each result. */
  odds(roll: string | Roll, options?: types.OddsOptions): Odds {
    return this.compare(roll, options).only();
  }

  /** The chances as estimated by rolling, a million times unless `trials` says otherwise. */
  simulate(roll: string | Roll, options?: types.OddsOptions): Odds {
    return this.odds(roll, { trials: 1_000_000, ...options });
  }

  #load(op: string, source: string, options: Fields): types.Value {
    const key = op === "replace" ? [op, options] : [op, options, source];
    return valueOf(this.#define(key, (core) => core.run(request(options, op), textOf(source), this.#lent())));
  }

  /**
   * Runs Scheme, whose definitions rolls can then call, and gives its last value.
   * If `name` ends in `.md` or `.csv`, the text is Markdown or CSV, and `table("Name")` then rolls on its tables.
   */
  load(source: string, { name = "<script>" }: { name?: string } = {}): types.Value {
    return this.#load("load", source, { name });
  }

  /** Gives the script of this name new text. If any script then fails, nothing changes. */
  replace(source: string, { name }: { name: string }): void {
    this.#load("replace", source, { name });
  }

  /** Loads one of `games()`. */
  loadGame(game: string): void {
    this.#load("load", "", { game });
  }

  /** How to call each roll, command and table that has been loaded. */
  help(): types.Help[] {
    return parse(this.#run("help", "")).help;
  }

  /** Runs the examples in a script's comments, in a copy of the engine. */
  test(source: string, options?: { name?: string }): { passed: number; failures: DiceError[] } {
    const { passed, failures } = parse(this.#run("test", source, options));
    return { passed, failures: failures.map((own: Fields) => DiceError.from(own, source)) };
  }

  /** Calls a script's procedure. */
  call(name: string, ...values: unknown[]): types.Value {
    return value(parse(this.#with((core) => core.call(name, values, this.#lent())))[0]);
  }

  /**
   * Lets rolls and scripts call a function. Dice arrive as their total.
   * Exact odds accept only a `pure` one, whose result depends on its arguments alone.
   */
  register(name: string, body: (...values: never[]) => unknown, { pure = false }: { pure?: boolean } = {}): void {
    this.#define(["register", name], (core) => core.register(name, body, pure));
  }

  /** What scripts printed during the last call. */
  takeOutput(): string {
    return this.#with((core) => core.take_output());
  }

  /** How far its seeded dice have got, to be given as `stream`. Dice with no seed have none. */
  saveStream(): string | null {
    return parse(this.#run("stream", "")).stream;
  }

  /** An engine with the same settings and scripts, and unseeded dice of its own. It is cheap to make. */
  copy(): Engine {
    const twin = new Engine();
    twin.#core.free();
    twin.#core = twin.#held(this.#with((core) => core.copy()));
    twin.#own = this.#own;
    twin.#settings = [...this.#settings];
    twin.#definitions = new Map(this.#definitions);
    return twin;
  }

  /** Gives its memory back now. The garbage collector otherwise does, but not during a long loop. */
  free(): void {
    this.#core.free();
  }
}
