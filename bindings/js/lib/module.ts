/**
 * Every call into the module goes through here.
 *
 * The library keeps within its limits, but the host's own stack or memory may be smaller than those. WebAssembly
 * cannot recover from that, so the module is then started afresh, and each engine builds itself again when next used.
 */

import { DiceError } from "./error.js";
import { parse } from "./json.js";
import { start } from "./load.js";
import { __wbg_reset_state, Failure } from "./wasm/lambdice.js";

/** How many times the module has been started. What was made in an earlier one is gone. */
export let generation = 0;

export function errorOf(failure: Failure): DiceError {
  const error = DiceError.from(parse(failure.json), failure.text);
  failure.free();
  return error;
}

let isBroken = false;
let depth = 0;

export function guarded<T>(work: () => T): T {
  start();
  if (isBroken && depth === 0) {
    __wbg_reset_state();
    generation += 1;
    isBroken = false;
  }
  depth += 1;
  try {
    return work();
  } catch (thrown) {
    // The stack may be too full for any call here, so this assumes the worst until it knows better.
    const wasBroken = isBroken;
    isBroken = true;
    const isOverflow = thrown instanceof RangeError || (thrown as Error)?.name === "InternalError";
    if (isOverflow || thrown instanceof WebAssembly.RuntimeError) {
      const error = new DiceError("this needs more stack or memory than the JavaScript engine allows");
      throw Object.assign(error, { kind: "limit", cause: thrown });
    }
    const error = thrown instanceof Failure ? (thrown.cause ?? errorOf(thrown)) : thrown;
    isBroken = wasBroken;
    throw error;
  } finally {
    depth -= 1;
  }
}

/** Something in the module's memory, which a restart takes with it. */
export class Handle<T extends { free(): void }> {
  #thing?: T;
  #generation = generation;
  readonly #remake?: () => T;

  constructor(thing: T, remake?: () => T) {
    this.#thing = thing;
    this.#remake = remake;
  }

  /** This is for use inside {@link guarded}. */
  get(): T {
    if (!this.#thing) throw new DiceError("this has been freed");
    if (this.#generation !== generation) {
      if (!this.#remake) throw new DiceError("this was lost when the module started afresh", "ask for it again");
      this.#thing = this.#remake();
      this.#generation = generation;
    }
    return this.#thing;
  }

  use<R>(work: (thing: T) => R): R {
    return guarded(() => work(this.get()));
  }

  free(): void {
    guarded(() => this.#generation === generation && this.#thing?.free());
    this.#thing = undefined;
  }
}
