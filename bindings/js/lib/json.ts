/** JavaScript's values to and from the library's JSON. */

import type { Parts, Resolver, Setting, Settings, Span, Value, VariableTable } from "./types.js";

/** An object of the protocol. The classes that wrap one give it types. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any
export type Fields = Record<string, any>;

const LONG_INTEGER = /[:,[]-?\d{16}/;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.e+-]*/g;
const FRACTION = /^(-?\d+(?:\.\d+)?(?:e-?\d+)?)(?:\/(\d+))?$/;

/** `JSON.parse`, but an integer that a number cannot hold is a bigint. */
export function parse(text: string): Fields {
  if (!LONG_INTEGER.test(text)) return JSON.parse(text);
  const marked = text.replace(STRING_OR_NUMBER, (token) =>
    /^-?\d{16,}$/.test(token) && !Number.isSafeInteger(Number(token)) ? `{"\\u0000":"${token}"}` : token,
  );
  return JSON.parse(marked, (_, held) => (typeof held?.["\0"] === "string" ? BigInt(held["\0"]) : held));
}

/** A value of the protocol, where a fraction is a string. */
export function value(field: Value): Value {
  const parts = typeof field === "string" && FRACTION.exec(field);
  return parts ? Number(parts[1]) / Number(parts[2] ?? 1) : field;
}

/** The `fields` of a result. */
export function parts(fields: Fields): Parts {
  const part = (held: Value | Fields) => (typeof held === "object" ? parts(held) : value(held));
  return Object.fromEntries(Object.entries(fields).map(([name, held]) => [name, part(held)]));
}

/** A span of UTF-8 bytes as indices of `text`. */
export function indices(text: string | undefined, span: Span | null): Span | null {
  if (!span || text === undefined || !/[\u0080-\uffff]/.test(text)) return span;
  const bytes = new TextEncoder().encode(text);
  const index = (at: number) => new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes.subarray(0, at)).length;
  return [index(span[0]), index(span[1])];
}

function* flattened(table: VariableTable, prefix = ""): Generator<[string, Setting | (() => Setting)]> {
  for (const [name, held] of table instanceof Map ? table : Object.entries(table)) {
    if (held === null || held === undefined) continue;
    if (typeof held === "object") yield* flattened(held, `${prefix}${name}.`);
    else yield [prefix + name, typeof held === "boolean" ? Number(held) : held];
  }
}

/** The variables that are known now, and a function that asks for the others when a roll reaches them. */
function split(vars: Settings["vars"]): [Fields | undefined, Resolver | undefined] {
  if (!vars || typeof vars === "function") return [undefined, vars ?? undefined];
  const all = [...flattened(vars)];
  const lazy = new Map(all.filter((entry): entry is [string, () => Setting] => typeof entry[1] === "function"));
  const known = Object.fromEntries(all.filter(([name]) => !lazy.has(name)));
  return [known, lazy.size ? (name) => lazy.get(name)?.() : undefined];
}

/** Options as a request, and the function among their variables. */
export function request({ vars, ...rest }: Fields): [string, Resolver | undefined] {
  const [known, resolver] = split(vars);
  const fields = { ...rest, vars: known };
  const inner = (_: string, held: unknown) => (typeof held === "bigint" ? String(held) : held);
  const members = Object.entries(fields)
    .filter(([, held]) => held !== undefined)
    .map(([name, held]) => {
      const field = JSON.stringify(name.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`));
      return `${field}:${typeof held === "bigint" ? held : JSON.stringify(held, inner)}`;
    });
  return [`{${members.join(",")}}`, resolver];
}
