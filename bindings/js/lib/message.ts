/** What a chat message came to. */

import type { DiceError } from "./error.js";
import { type Fields, parse, plain, request } from "./json.js";
import { Handle } from "./module.js";
import { type Outcome, outcomes, warningsOf } from "./outcome.js";
import type { Addressed, Audience, Line, MessageOptions, Template } from "./types.js";
import type { Answer } from "./wasm/lambdice.js";

const AUDIENCES = ["all", "gm", "blind", "self", "none"] as const;

/** A chat message or macro with its rolls made. It is plain data, unless it has a whisper. */
export class Message {
  /** What everyone may see of it, unless the option `audience` asked for another view. */
  readonly text: string;
  /** Each roll command and outermost inline roll in order, secret ones included. */
  readonly rolls: Outcome[];
  /** Its lines in order, secret ones included. */
  readonly lines: Line[];
  /** What to give as `dice` to get this message again. */
  readonly draws: number[];
  readonly template?: Template;
  readonly warnings: DiceError[];
  readonly #object: Fields;
  readonly #view: (audience: Audience, to?: string) => string;
  readonly #answer: Handle<Answer>;

  /** @internal */
  constructor(source: string, answer: Answer, { format, maxLength, tree, save, audience, to }: MessageOptions = {}) {
    const shown = request({ format, maxLength, tree, save, audience, to });
    const object = (this.#object = parse(answer.json(shown)));
    this.text = object.text;
    this.rolls = outcomes(answer.rolls(shown), "");
    this.lines = object.lines;
    this.draws = object.draws;
    this.template = object.template;
    this.warnings = warningsOf(object, source);
    this.#answer = new Handle(answer);
    this.#view = (audience, to) => this.#answer.use((own) => own.draw(request({ format, maxLength, audience, to })));

    // Anyone may ask for the view of a whisper. All other views can be written now.
    const secrets = [...this.lines, ...this.rolls].filter((one: Addressed) => one.audience !== "all");
    if (secrets.some((one) => one.audience === "whisper")) return;
    const views = new Map<Audience, string>(
      AUDIENCES.map((one) => [one, secrets.length ? this.#view(one) : this.text]),
    );
    this.#view = (audience) => views.get(audience) ?? (views.get("all") as string);
    this.free();
  }

  /** What an audience may see of it, with the secrets marked. `to` goes with `"whisper"`. */
  textFor(audience: Audience, to?: string): string {
    return this.#view(audience, to);
  }

  toString(): string {
    return this.text;
  }

  /** The protocol's object. */
  toJSON(): Record<string, unknown> {
    return plain(this.#object);
  }

  /** Gives back now what a message with a whisper holds. The garbage collector otherwise does. */
  free(): void {
    this.#answer.free();
  }
}
