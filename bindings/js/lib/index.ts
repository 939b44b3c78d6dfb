/** Tabletop dice: roll them, explain them, export them, and solve their exact odds. */

import { Engine } from "./engine.js";
import { guarded } from "./module.js";
import type { Roll } from "./roll.js";
import type { RollOptions, Value } from "./types.js";
import { names } from "./wasm/lambdice.js";

export { type Converted, Engine } from "./engine.js";
export { DiceError } from "./error.js";
export { init } from "./load.js";
export { Odds, Report } from "./odds.js";
export { Message } from "./message.js";
export { Outcome, Wanted } from "./outcome.js";
export { Roll } from "./roll.js";
export type * from "./types.js";

let engine: Engine | undefined;
const shared = () => (engine ??= new Engine());

/** The names that `dialect` takes. */
export const dialects = (): string[] => guarded(() => names("dialects"));
/** The names that `loadGame` takes. */
export const games = (): string[] => guarded(() => names("games"));

/** Rolls on a shared engine. Make an {@link Engine} to load scripts or keep settings. */
export const roll: Engine["roll"] = (text, options) => shared().roll(text, options);
export const rolls: Engine["rolls"] = (text, times, options) => shared().rolls(text, times, options);
export const total = <T extends Value = number>(text: string | Roll, options?: RollOptions): NoInfer<T> =>
  shared().total<T>(text, options);
export const totals: Engine["totals"] = (text, times, options) => shared().totals(text, times, options);
export const start: Engine["start"] = (text, options) => shared().start(text, options);
export const restore: Engine["restore"] = (saved, options) => shared().restore(saved, options);
export const audit: Engine["audit"] = (saved, options) => shared().audit(saved, options);
export const message: Engine["message"] = (text, options) => shared().message(text, options);
export const compile: Engine["compile"] = (text, options) => shared().compile(text, options);
export const odds: Engine["odds"] = (text, options) => shared().odds(text, options);
export const simulate: Engine["simulate"] = (text, options) => shared().simulate(text, options);
export const compare: Engine["compare"] = (text, options) => shared().compare(text, options);
export const sweep: Engine["sweep"] = (text, over, options) => shared().sweep(text, over, options);
export const convert: Engine["convert"] = (text, to, options) => shared().convert(text, to, options);
export const explain: Engine["explain"] = (text, options) => shared().explain(text, options);
/** {@link Engine.export}, under a name that can be imported. */
export const exportScheme: Engine["export"] = (text, options) => shared().export(text, options);
