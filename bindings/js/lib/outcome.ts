/** What a roll came to. It is plain data, and holds nothing in the module. */

import { DiceError } from "./error.js";
import { type Fields, indices, parts, plain, value } from "./json.js";
import { Unpacker } from "./packed.js";
import { tree } from "./tree.js";
import type { Audience, Die, Node, Parts, Pool, Value } from "./types.js";

/** @internal */
export const warningsOf = (fields: Fields, text?: string): DiceError[] =>
  fields.warnings?.map((warning: Fields) => DiceError.from(warning, text)) ?? [];

/**
 * The result of a roll, with every die. As a string it is the line that the command prints.
 * `T` is the type of its total, for a roll that gives a word, a boolean or a bigint.
 */
export class Outcome<T extends Value = number> {
  declare readonly total: T;
  /** The breakdown, in the `format` that was asked for. */
  declare readonly text: string;
  declare readonly crit: "none" | "crit" | "fail";
  declare readonly comment: string | null;
  /** What a roll file or `output` called it. */
  declare readonly name?: string;
  /** The text of its roll, which its spans are indices of. */
  declare readonly expr: string;
  /** The named parts of the result, if a script gave it any. */
  declare readonly fields: Parts;
  /** What scripts said of the roll. They may hold a player's text, unescaped. */
  declare readonly notes: string[];
  /** What to give as `dice` to get this outcome again. */
  declare readonly draws: number[];
  /** Who may see it. Its breakdown hides nothing, so send that to them alone. */
  declare readonly audience: Audience;
  /** Whom a whisper is for. */
  declare readonly to?: string;
  /** The index of its line, if it is part of a message. */
  declare readonly line?: number;
  /** The subtotal of each label. */
  declare readonly labels: Record<string, number>;
  /** Every pool, in the order rolled. */
  declare readonly pools: Pool[];
  /** Every part of the roll with its value, if the option `tree` asked for that. */
  declare readonly tree?: Node;
  /** What was typed to no effect, or forgiven. */
  declare readonly warnings: DiceError[];
  /** What `restore` and `audit` take, if the option `save` asked for that. */
  declare readonly saved?: string;
  readonly #object: Fields;

  /** @internal */
  constructor(object: Fields, expr: string) {
    this.#object = object;
    this.total = value(object.total) as T;
    this.text = object.text;
    this.crit = object.crit;
    this.comment = object.comment;
    this.name = object.name;
    this.expr = expr;
    this.fields = object.fields ? parts(object.fields) : {};
    this.notes = object.notes;
    this.draws = object.draws;
    this.audience = object.audience;
    this.to = object.to;
    this.line = object.line;
    this.labels = parts(object.labels) as Record<string, number>;
    const isMoved = (pool: Pool) => indices(expr, pool.span) !== pool.span;
    const moved = (pool: Pool) => ({ ...pool, span: indices(expr, pool.span) });
    this.pools = object.pools.some(isMoved) ? object.pools.map(moved) : object.pools;
    this.tree = object.tree && tree(object.tree, expr);
    this.warnings = warningsOf(object, expr);
    this.saved = object.saved;
  }

  toString(): string {
    return this.text;
  }

  /** The protocol's object, in which a total that is a bigint is its digits. */
  toJSON(): Record<string, unknown> {
    const die = ({ success, failure, ...rest }: Die) => ({
      ...rest,
      ...(success && { success }),
      ...(failure && { failure }),
    });
    return plain({
      ...this.#object,
      pools: this.#object.pools.map((pool: Pool) => ({ ...pool, dice: pool.dice.map(die) })),
    });
  }
}

/** @internal */
export function outcomes<T extends Value>(packed: string, given: string): Outcome<T>[] {
  const all = [];
  for (const unpacker = new Unpacker(packed); !unpacker.isDone;) {
    const expr = unpacker.expr() ?? given;
    all.push(new Outcome<T>(unpacker.outcome(), expr));
  }
  return all;
}

/** @internal */
export function restored<T extends Value>(object: Fields, expr: string): Outcome<T> {
  for (const die of object.pools.flatMap((pool: Pool) => pool.dice)) {
    die.success ??= false;
    die.failure ??= false;
  }
  return new Outcome(object, expr);
}

/** Dice of one kind, whose faces a roll is waiting for. */
export class Wanted<T extends Value = number> {
  readonly count: number;
  readonly sides: number;
  /** The faces, unless they are 1 to `sides`. If any is no integer, answer with places in this list, from 1. */
  readonly faces?: Value[];
  readonly #resume: (faces: number[]) => Outcome<T> | Wanted<T>;

  /** @internal */
  constructor({ count, sides, faces }: Fields, resume: (faces: number[]) => Outcome<T> | Wanted<T>) {
    this.count = count;
    this.sides = sides;
    this.faces = faces;
    this.#resume = resume;
  }

  /** Goes on with the roll. If the faces do not fit, this throws and the roll still waits. */
  resume(faces: Iterable<number>): Outcome<T> | Wanted<T> {
    return this.#resume([...faces]);
  }
}
