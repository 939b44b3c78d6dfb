/** Chances, solved or estimated. */

import { DiceError } from "./error.js";
import { type Fields, parse, parts, plain, request, value } from "./json.js";
import { errorOf, Handle } from "./module.js";
import type { Chance, Chart, Drawing, Parts, Setting, Table, Value, View } from "./types.js";
import type { Answer } from "./wasm/lambdice.js";

abstract class Drawn {
  /** @internal */
  protected readonly answer: Handle<Answer>;
  /** @internal */
  protected readonly view: View;

  /** @internal */
  constructor(answer: Answer, view: View) {
    this.answer = new Handle(answer);
    this.view = view;
  }

  #draw(format: string, view?: View): string {
    return this.answer.use((answer) => answer.draw(request({ ...this.view, ...view, format })));
  }

  /** The tables and bar charts that the command prints. */
  text(view?: View): string {
    return this.#draw("text", view);
  }

  csv(view?: View): string {
    return this.#draw("csv", view);
  }

  svg(view?: View): string {
    return this.#draw("svg", view);
  }

  /** The charts that suit it, the best first. */
  charts(view?: View): Chart[] {
    return JSON.parse(this.#draw("charts", view));
  }

  /** What {@link svg} draws, for a chart of your own. */
  drawing(view?: View): Drawing {
    return JSON.parse(this.#draw("drawing", view));
  }

  /** The tables that go with a chart. A long one comes in parts, counted from 0. */
  tables(view?: View & { part?: number }): Table[] {
    return JSON.parse(this.#draw("tables", view));
  }

  /** What may not be as you meant it. */
  get warnings(): DiceError[] {
    return this.answer.use((answer) => answer.warnings().map(errorOf));
  }

  toString(): string {
    return this.text();
  }

  /** @internal */
  protected object(): Fields {
    return parse(this.answer.use((answer) => answer.json(request(this.view))));
  }

  /** The protocol's object, in which a result that is a bigint is its digits. */
  toJSON(): Record<string, unknown> {
    return plain(this.object());
  }

  /** Gives its memory back now. The garbage collector otherwise does, but not during a long loop. */
  free(): void {
    this.answer.free();
  }
}

/** The chance of each result of one roll. */
export class Odds extends Drawn {
  #known?: Fields;
  #parts?: Record<string, Odds>;

  get #object(): Fields {
    return (this.#known ??= this.object());
  }

  get expr(): string {
    return this.#object.expr;
  }

  /** What a roll file or `output` called it. */
  get name(): string | undefined {
    return this.#object.name;
  }

  /** The value of each swept variable. */
  get vars(): Record<string, Value> {
    return Object.fromEntries(Object.entries<Value>(this.#object.vars ?? {}).map(([name, set]) => [name, value(set)]));
  }

  /** Each result, ascending. Its `weight` is over {@link denominator}; an estimate has a `count` instead. */
  get outcomes(): { value: Value; fields?: Parts; p: number; weight?: string; count?: number }[] {
    return this.#object.outcomes.map((outcome: Fields) => ({
      ...outcome,
      value: value(outcome.value),
      ...(outcome.fields && { fields: parts(outcome.fields) }),
    }));
  }

  /** The odds of each field, where the results have fields. */
  get fields(): Record<string, Odds> {
    const named = (part: Answer) => {
      const odds = new Odds(part, this.view);
      return [odds.#object.field, odds];
    };
    return (this.#parts ??= Object.fromEntries(this.answer.use((answer) => answer.fields()).map(named)));
  }

  get denominator(): string | undefined {
    return this.#object.denominator;
  }

  /** Each error that the roll can end in, with its place and `draws` that make it happen. */
  get errors(): { message: string; p: number; draws?: number[]; file?: string; line?: number; column?: number }[] {
    return this.#object.errors;
  }

  /** The chance that was not followed to its end, because the roll can go on for ever. */
  get unresolved(): number {
    return this.#object.unresolved ?? 0;
  }

  /** Whether an AnyDice program's weights grew too large to keep exact. */
  get rounded(): boolean {
    return this.#object.rounded ?? false;
  }

  /** How many rolls an estimate is from. */
  get trials(): number | undefined {
    return this.#object.trials;
  }

  get mean(): number | null {
    return this.#object.mean;
  }

  get deviation(): number | null {
    return this.#object.deviation;
  }

  get median(): Value | null {
    return this.percentile(50);
  }

  /** Where the results are lists of one length, the distribution and mean of each place. */
  get places(): { mean: number | null; outcomes: { value: Value; p: number }[] }[] {
    return this.#object.places ?? [];
  }

  /** Where the results have fields or are lists of numbers, Pearson's r for each pair of their parts. */
  get correlations(): { of: [string, string]; r: number }[] {
    return this.#object.correlations ?? [];
  }

  /** The least total that so many of a hundred results are no greater than. */
  percentile(percent: number): Value | null {
    if (!(percent >= 0 && percent <= 100)) throw new RangeError(`a percentile is from 0 to 100, not ${percent}`);
    return value(parse(this.answer.use((answer) => answer.percentile(percent)))[0]);
  }

  /** The chance of reaching a total or a word from either side, with its fraction or its interval. */
  chance(relation: "atLeast" | "atMost", total: Setting | boolean): Chance {
    const asked = request({ order: this.view.order, [relation]: String(total) });
    return parse(this.answer.use((answer) => answer.chance(asked))) as Chance;
  }

  atLeast(total: Setting | boolean): number {
    return this.chance("atLeast", total).p;
  }

  atMost(total: Setting | boolean): number {
    return this.chance("atMost", total).p;
  }

  exactly(result: Value): number {
    return this.outcomes.find((outcome) => outcome.value === result)?.p ?? 0;
  }

  override free(): void {
    Object.values(this.#parts ?? {}).forEach((odds) => odds.free());
    super.free();
  }
}

/** The odds of several rolls, outputs or points of a sweep. */
export class Report extends Drawn implements Iterable<Odds> {
  #results?: Odds[];

  get results(): Odds[] {
    return (this.#results ??= this.answer.use((answer) => answer.parts().map((part) => new Odds(part, this.view))));
  }

  /**
   * Its one result, for which it frees the rest of itself.
   * @internal
   */
  only(): Odds {
    const [first, count] = [this.results[0], this.results.length];
    if (count === 1) this.#results = [];
    this.free();
    if (!first || count > 1) throw new DiceError(`this has ${count} results, not one`, "use compare()");
    return first;
  }

  [Symbol.iterator](): Iterator<Odds> {
    return this.results[Symbol.iterator]();
  }

  override free(): void {
    this.#results?.forEach((odds) => odds.free());
    super.free();
  }
}
