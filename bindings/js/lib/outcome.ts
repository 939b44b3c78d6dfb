/** What a roll or a message came to. These hold plain data, except that a message with secrets can write other views. */

import { DiceError } from "./error.js";
import { type Fields, indices, parse, parts, value } from "./json.js";
import type { Audience, Line, Node, Parts, Pool, Template, Value } from "./types.js";

/** @internal */
export type Viewer = (audience: Audience, to?: string) => string;

const warningsOf = (fields: Fields, text?: string): DiceError[] =>
  (fields.warnings ?? []).map((warning: Fields) => DiceError.from(warning, text));

function tree(root: Fields, text: string | undefined): Node {
  const made: Node[] = [];
  const pending: [Fields, Node[]][] = [[root, made]];
  for (const [fields, siblings] of pending) {
    const node = {
      ...fields,
      kind: fields.kind,
      span: indices(text, fields.span),
      value: value(fields.value),
      children: [],
    };
    siblings.push(node);
    for (const child of fields.children) pending.push([child, node.children]);
  }
  return made[0] as Node;
}

/** The result of a roll, with every die. As a string it is the line that the command prints. */
export class Outcome {
  readonly total: Value;
  /** The breakdown, in the `format` that was asked for. */
  readonly text: string;
  readonly crit: "none" | "crit" | "fail";
  readonly comment: string | null;
  /** What a roll file or `output` called it. */
  readonly name?: string;
  #whole: Fields | string;
  readonly #source?: string;

  /** @internal */
  constructor(fields: Fields, source?: string, whole: Fields | string = fields) {
    this.total = value(fields.total);
    this.text = fields.text;
    this.crit = fields.crit;
    this.comment = fields.comment;
    this.name = fields.name;
    this.#whole = whole;
    this.#source = source;
  }

  get #object(): Fields {
    return typeof this.#whole === "string" ? (this.#whole = parse(this.#whole)) : this.#whole;
  }

  /** The named parts of the result, if a script gave it any. */
  get fields(): Parts {
    return parts(this.#object.fields ?? {});
  }

  /** What scripts said of the roll. They may hold a player's text, unescaped. */
  get notes(): string[] {
    return this.#object.notes;
  }

  /** What to give as `dice` to get this outcome again. */
  get draws(): number[] {
    return this.#object.draws;
  }

  /** Who may see it. Its breakdown hides nothing, so send that to them alone. */
  get audience(): Audience {
    return this.#object.audience;
  }

  /** Whom a whisper is for. */
  get to(): string | undefined {
    return this.#object.to;
  }

  /** The index of its line, if it is part of a message. */
  get line(): number | undefined {
    return this.#object.line;
  }

  /** The subtotal of each label. */
  get labels(): Record<string, Value> {
    return Object.fromEntries(Object.entries<Value>(this.#object.labels).map(([label, sum]) => [label, value(sum)]));
  }

  /** Every pool, in the order rolled. */
  get pools(): Pool[] {
    return this.#object.pools.map((pool: Pool) => ({ ...pool, span: indices(this.#source, pool.span) }));
  }

  /** Every part of the roll with its value, if the option `tree` asked for that. */
  get tree(): Node | undefined {
    return this.#object.tree && tree(this.#object.tree, this.#source);
  }

  /** What was typed to no effect, or forgiven. */
  get warnings(): DiceError[] {
    return warningsOf(this.#object, this.#source);
  }

  toString(): string {
    return this.text;
  }

  /** The protocol's object. */
  toJSON(): Record<string, unknown> {
    return this.#object;
  }
}

/** A chat message or macro with its rolls made. */
export class Message {
  /** What everyone may see of it, unless the option `audience` asked for another view. */
  readonly text: string;
  /** Each roll command and outermost inline roll in order, secret ones included. */
  readonly rolls: Outcome[];
  /** Its lines in order, secret ones included. */
  readonly lines: Line[];
  readonly template?: Template;
  readonly warnings: DiceError[];
  readonly #object: Fields;
  readonly #view?: Viewer;

  /** @internal */
  constructor(source: string, fields: Fields, texts: (string | undefined)[], view?: Viewer) {
    this.#view = view;
    this.lines = fields.lines;
    this.text = fields.text;
    this.rolls = fields.rolls.map((roll: Fields, index: number) => new Outcome(roll, texts[index]));
    this.template = fields.template;
    this.warnings = warningsOf(fields, source);
    this.#object = fields;
  }

  /** What an audience may see of it, with the secrets marked. `to` goes with `"whisper"`. */
  textFor(audience: Audience, to?: string): string {
    return this.#view?.(audience, to) ?? this.text;
  }

  toString(): string {
    return this.text;
  }

  /** The protocol's object. */
  toJSON(): Record<string, unknown> {
    return this.#object;
  }
}
