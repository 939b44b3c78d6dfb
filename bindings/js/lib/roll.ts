/** A compiled roll. */

import type { DiceError } from "./error.js";
import { parse, request } from "./json.js";
import { errorOf, guarded, Handle } from "./module.js";
import { tree, walk } from "./tree.js";
import type { Input, Node, Query } from "./types.js";
import type { Answer } from "./wasm/lambdice.js";

/** A compiled roll, which any engine can roll, solve or export. */
export class Roll {
  readonly text: string;
  /** What the text turned out to be. */
  readonly kind: "roll" | "lines" | "message" | "script";
  /** The names that it needs, in order of first use. */
  readonly variables: string[];
  readonly queries: Query[];
  /** Its queries and variables, each once, whether or not they have values. */
  readonly inputs: Input[];
  readonly warnings: DiceError[];
  readonly #compile: () => Answer;
  readonly #answer: Handle<Answer>;
  #tree?: Node;

  /** @internal */
  constructor(text: string, compile: () => Answer) {
    this.#compile = compile;
    this.#answer = guarded(() => new Handle(compile(), compile));
    const fields = parse(this.#answer.use((answer) => answer.json("{}")));
    this.text = text;
    this.kind = fields.kind;
    this.variables = fields.variables;
    this.queries = fields.queries;
    this.inputs = fields.inputs;
    this.warnings = this.#answer.use((answer) => answer.warnings().map(errorOf));
  }

  /** @internal */
  get answer(): Answer {
    return guarded(() => this.#answer.get());
  }

  /** Its parts, each with its `notation`. A script has none. */
  get tree(): Node | undefined {
    if (this.#tree) return this.#tree;
    const root = parse(this.#answer.use((answer) => answer.json('{"tree":true}'))).tree;
    return (this.#tree = root && tree(root, this.text));
  }

  /**
   * A roll with some terms replaced. `replace` is shown each term, parents first, and may give notation for it,
   * where `{}` is the term itself.
   */
  rewrite(replace: (term: Node) => string | null | undefined | false): Roll {
    const terms = this.tree ? [...walk(this.tree)].filter((node) => "place" in node) : [];
    const fields = request({
      rewrite: Object.fromEntries(terms.map((term) => [term.place, replace(term) || undefined])),
    });
    let first: Answer | undefined = this.#answer.use((answer) => answer.edited(fields));
    // After a restart it is made again from the text, since this roll may have been freed by then.
    return new Roll(this.text, () => {
      const made = first ?? this.#compile().edited(fields);
      first = undefined;
      return made;
    });
  }

  /** Gives its memory back now. The garbage collector otherwise does, but not during a long loop. */
  free(): void {
    this.#answer.free();
  }
}
