/** Objects, maps and functions as variables. A call reads only those that its roll asks for. */

import type { Resolver, Setting, Variables, VariableTable } from "./types.js";

/** An engine's variables that are functions, and its function for any name. */
export interface Functions {
  named: Map<string, () => Setting>;
  resolver?: Resolver;
}

type Table = object;

const isTable = (held: unknown): held is Table => typeof held === "object" && held !== null;

/** Only its own properties count, so that no roll can reach `constructor` or a method. */
function item(table: Table, key: string): unknown {
  if (table instanceof Map) return table.get(key) ?? (/^\d+$/.test(key) ? table.get(Number(key)) : undefined);
  return Object.prototype.propertyIsEnumerable.call(table, key) ? (table as VariableTable)[key] : undefined;
}

/** What a table has for a name, each of whose dots may lead into another table. */
function find(table: Table, name: string): unknown {
  const whole = item(table, name);
  if (whole !== undefined && whole !== null && !isTable(whole)) return whole;
  for (let dot = name.indexOf("."); dot >= 0; dot = name.indexOf(".", dot + 1)) {
    const inner = item(table, name.slice(0, dot));
    const found = isTable(inner) ? find(inner, name.slice(dot + 1)) : undefined;
    if (found !== undefined) return found;
  }
  return undefined;
}

/** A small integer as itself, and any other number as its digits. */
function setting(name: string, held: unknown): number | string | undefined {
  if (held === undefined || held === null) return undefined;
  if (typeof held === "string" || Number.isSafeInteger(held)) return held as number | string;
  if (typeof held === "boolean") return Number(held);
  if (typeof held === "bigint" || Number.isFinite(held)) return String(held);
  throw new TypeError(
    `\`${name}\` must be a number or dice text, not ${typeof held === "number" ? held : typeof held}`,
  );
}

/** A table that holds itself, as an actor and its items do, is not entered again. */
function* flattened(table: Table, prefix = "", around = [table]): Generator<[string, unknown]> {
  for (const [name, held] of table instanceof Map ? table : Object.entries(table)) {
    if (!isTable(held)) yield [`${prefix}${name}`, held];
    else if (!around.includes(held)) yield* flattened(held, `${prefix}${name}.`, [...around, held]);
  }
}

/** Where `src/host.rs` may look for a variable: among those of the call, or the functions of the engine. */
enum Place {
  Table,
  Resolver,
  OwnNamed,
  OwnAny,
}

/** The variables of one call. The module calls these methods. */
export class Lent {
  declare readonly vars?: Variables | null;
  declare readonly own?: Functions;
  /** Gives what was last found, if that was no integer, or throws what was thrown. */
  declare text: () => string;

  constructor(vars?: Variables | null, own?: Functions) {
    if (vars && !isTable(vars) && typeof vars !== "function")
      throw new TypeError("`vars` must be an object or a function");
    this.vars = vars;
    this.own = own;
  }

  private held(place: Place, name: string): unknown {
    const { vars, own } = this;
    if (place === Place.Table) {
      const held = isTable(vars) ? find(vars, name) : undefined;
      return typeof held === "function" ? held() : held;
    }
    if (place === Place.Resolver) return typeof vars === "function" ? vars(name) : undefined;
    return own?.named.get(name)?.() ?? (place === Place.OwnAny ? own?.resolver?.call(undefined, name) : undefined);
  }

  /** A safe integer, `Infinity` for nothing, or `NaN` for what `text` then gives. */
  look(place: Place, name: string): number {
    try {
      const found = setting(name, this.held(place, name)) ?? Infinity;
      if (typeof found === "number") return found;
      this.text = () => found;
    } catch (thrown) {
      this.text = () => {
        throw thrown;
      };
    }
    return NaN;
  }

  names(): string[] {
    const isPlain = (held: unknown) => Number.isFinite(held) || /^(string|boolean|bigint)$/.test(typeof held);
    return isTable(this.vars)
      ? [...flattened(this.vars)].filter(([, held]) => isPlain(held)).map(([name]) => name)
      : [];
  }
}

/** What `configure` is to bind or unset, and an engine's functions afterwards. */
export function configured(
  vars: Variables | null | undefined,
  own: Functions | undefined,
): [Record<string, unknown> | undefined, Functions | undefined] {
  if (!vars) return [undefined, vars === null ? undefined : own];
  const named = new Map(own?.named);
  if (typeof vars === "function") return [undefined, { named, resolver: vars as Resolver }];
  if (!isTable(vars)) throw new TypeError("`vars` must be an object or a function");
  const known: Record<string, unknown> = Object.create(null);
  for (const [name, held] of flattened(vars)) {
    if (held === undefined) continue;
    named.delete(name);
    if (held === null) for (const inner of named.keys()) if (inner.startsWith(`${name}.`)) named.delete(inner);
    if (typeof held === "function") named.set(name, held as () => Setting);
    known[name] = typeof held === "function" ? null : (setting(name, held) ?? null);
  }
  return [known, named.size || own?.resolver ? { named, resolver: own?.resolver } : undefined];
}
