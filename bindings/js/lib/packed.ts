/** Unpacks the outcomes of `src/pack.rs` into the protocol's objects. */

import { type Fields, parse } from "./json.js";
import type { Die } from "./types.js";

export class Unpacker {
  readonly #packed: string;
  #at = 0;

  constructor(packed: string) {
    this.#packed = packed;
  }

  get isDone(): boolean {
    return this.#at >= this.#packed.length;
  }

  #item(): number | string {
    let [head, scale, code] = [0, 1, 0];
    for (; (code = this.#packed.charCodeAt(this.#at++)) >= 64; scale *= 64) head += (code - 64) * scale;
    head += code * scale;
    const low = head % 4;
    if (low & 1) return this.#packed.slice(this.#at, (this.#at += (head - 1) / 2));
    return low ? (2 - head) / 4 : head / 4;
  }

  #text(): string | null {
    const item = this.#item();
    return typeof item === "string" ? item : null;
  }

  /** An integer, or else whatever JSON holds. */
  #value(): number {
    const item = this.#item();
    return typeof item === "number" ? item : parse(item)[0];
  }

  #values(count = this.#value()): number[] {
    const all = [];
    while (all.length < count) all.push(this.#value());
    return all;
  }

  #die(): Die {
    const value = this.#value();
    const flags = this.#value();
    const die: Die = {
      value,
      rolls: flags & 64 ? this.#values() : [value],
      kept: (flags & 1) > 0,
      exploded: (flags & 2) > 0,
      rerolled: (flags & 4) > 0,
      clamped: (flags & 8) > 0,
      success: (flags & 16) > 0,
      failure: (flags & 32) > 0,
    };
    if (flags & 128) die.face = this.#value();
    return die;
  }

  #pool(): Fields {
    const start = this.#value();
    const end = this.#value();
    const [span, sides, label] = [end ? [start, end] : null, this.#value(), this.#text()];
    const faces = this.#values();
    const dice: Die[] = [];
    for (let left = this.#value(); left--; ) dice.push(this.#die());
    const pool: Fields = faces.length ? { span, sides, label, faces, dice } : { span, sides, label, dice };
    if (this.#value()) pool.sorted = this.#values(dice.length);
    return pool;
  }

  /** The text that the next outcome's spans point into, unless that is the one that was given. */
  expr(): string | null {
    return this.#text();
  }

  outcome(): Fields {
    const total = this.#value();
    const crit = this.#text();
    const comment = this.#text();
    const text = this.#text();
    const labels: Fields = {};
    for (let label; (label = this.#text()) !== null; ) {
      const value = this.#value();
      // To assign that one would make no property.
      if (label !== "__proto__") labels[label] = value;
      else Object.defineProperty(labels, label, { value, enumerable: true, writable: true });
    }
    const pools = [];
    while (this.#value()) pools.push(this.#pool());
    const object: Fields = { total, crit, notes: [], comment, text, labels, pools, draws: this.#values(), audience: "all" };
    for (let name; (name = this.#text()); ) object[name] = this.#value();
    return object;
  }
}
