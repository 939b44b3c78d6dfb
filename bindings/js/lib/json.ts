/** JavaScript's values to and from the library's JSON. */

import type { Parts, Span, Value } from "./types.js";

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

/** A copy that `JSON.stringify` can write: each bigint is its digits. */
export function plain(fields: Fields): Record<string, unknown> {
  return JSON.parse(JSON.stringify(fields, digits));
}

const digits = (_: string, held: unknown) => (typeof held === "bigint" ? String(held) : held);

/** A value of the protocol, where a fraction is a string. */
export function value(field: Value): Value {
  const parts = typeof field === "string" && FRACTION.exec(field);
  return parts ? Number(parts[1]) / Number(parts[2] ?? 1) : field;
}

/** The `fields` of a result. */
export function parts(fields: Fields): Parts {
  let all = fields;
  for (const name in fields) {
    const held = fields[name];
    if (typeof held === "object" || typeof held === "string") {
      if (all === fields) all = { ...fields };
      all[name] = typeof held === "object" ? parts(held) : value(held);
    }
  }
  return all;
}

/** A span of UTF-8 bytes as indices of `text`. */
export function indices(text: string | undefined, span: Span | null): Span | null {
  if (!span || text === undefined) return span;
  let ascii = 0;
  while (ascii < span[1] && text.charCodeAt(ascii) < 128) ascii++;
  if (ascii === span[1]) return span;
  const bytes = new TextEncoder().encode(text);
  const index = (at: number) => new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes.subarray(0, at)).length;
  return [index(span[0]), index(span[1])];
}

/** What the protocol calls an option. */
export const fieldOf = (name: string) => name.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`);

/** The request of each operation with no options. */
const bare: Record<string, string> = {};
const keys = new Map<string, string>();

function keyOf(name: string): string {
  let key = keys.get(name);
  if (key === undefined) {
    key = `${JSON.stringify(fieldOf(name))}:`;
    if (keys.size < 200) keys.set(name, key);
  }
  return key;
}

/** Options as a request. Only `configure` has variables in that: a call lends them. */
export function request(options: Fields | undefined, op?: string): string {
  let members = "";
  for (const name in options) {
    const held = options[name];
    if (held === undefined || (op !== "configure" && (name === "vars" || name === "progress"))) continue;
    const json = typeof held === "bigint" ? held : JSON.stringify(held, typeof held === "object" ? digits : undefined);
    members += `,${keyOf(name)}${json}`;
  }
  if (!op) return `{${members.slice(1)}}`;
  return members ? `{"op":"${op}"${members}}` : (bare[op] ??= JSON.stringify({ op }));
}
