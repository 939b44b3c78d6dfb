import { type Fields, indices, request } from "./json.js";
import { start } from "./load.js";
import type { Shown, Span } from "./types.js";
import { render_error } from "./wasm/lambdice.js";

/**
 * What went wrong, where, and what to type instead. Warnings are of this type too, but are not thrown.
 * A host function may throw one, with a hint.
 */
export class DiceError extends Error {
  override name = "DiceError";
  /** Such as `syntax`, `unbound`, `value`, `limit`, `replay` or `interrupted`. */
  kind = "value";
  hint: string | null;
  /** The roll or script in which it lies. */
  text?: string;
  span: Span | null = null;
  /** The name under which that text was loaded. */
  file?: string;
  /** The script procedures that were running, innermost first. */
  trace: string[] = [];
  /** Fields of a request that would each mend it, such as `{ dialect: "roll20" }` or `{ op: "sim" }`. */
  remedies: Record<string, unknown>[] = [];

  constructor(message: string, hint: string | null = null) {
    super(message);
    this.hint = hint;
  }

  /** The message and the hint, for chat. What they quote of a player's text stays text. */
  render(format: Shown["format"] = "text", { maxLength }: Pick<Shown, "maxLength"> = {}): string {
    start();
    if (!["text", "markdown", "html"].includes(format)) throw new TypeError(`there is no format ${format}`);
    const room = maxLength === undefined ? undefined : Math.min(Math.max(Math.floor(maxLength), 0), 2 ** 30);
    return render_error(
      this.hint ? `${this.message} (${this.hint})` : this.message,
      request({ format, maxLength: room }),
    );
  }

  /** @internal */
  static from({ message, hint, kind, span, file, trace = [], remedies = [] }: Fields, text?: string): DiceError {
    return Object.assign(new DiceError(message, hint), {
      kind,
      text,
      span: indices(text, span),
      file,
      trace,
      remedies,
    });
  }
}
