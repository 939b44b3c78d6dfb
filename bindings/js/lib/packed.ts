/** Unpacks the outcomes of `src/pack.rs` into the protocol's objects. */

import { type Fields, parse } from "./json.js";
import type { Die } from "./types.js";

const CRITS = ["none", "crit", "fail"];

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
    let head = this.#packed.charCodeAt(this.#at++);
    const low = head & 3;
    if (head < 64) head >>= low & 1 ? 1 : 2;
    else head = Math.floor(this.#longHead(head) / (low & 1 ? 2 : 4));
    if (low & 1) return this.#packed.slice(this.#at, (this.#at += head));
    return low ? -head : head;
  }

  #longHead(first: number): number {
    let head = first & 63;
    for (let code = first, scale = 64; code >= 64; scale *= 64) {
      code = this.#packed.charCodeAt(this.#at++);
      head += (code & 63) * scale;
    }
    return head;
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
    const all = new Array<number>(count);
    for (let at = 0; at < count; at++) all[at] = this.#value();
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
    const span = end ? [start, end] : null;
    const sides = this.#value();
    const label = this.#text();
    const faces = this.#values();
    const dice: Die[] = [];
    for (let left = this.#value(); left--;) dice.push(this.#die());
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
    const crit = CRITS[this.#value()];
    const comment = this.#text();
    const text = this.#text();
    const labels: Fields = {};
    for (let label; (label = this.#text()) !== null;) {
      const value = this.#value();
      // To assign that one would make no property.
      if (label !== "__proto__") labels[label] = value;
      else Object.defineProperty(labels, label, { value, enumerable: true, writable: true });
    }
    const pools = [];
    while (this.#value()) pools.push(this.#pool());
    const object: Fields = {
      total,
      crit,
      notes: [],
      comment,
      text,
      labels,
      pools,
      draws: this.#values(),
      audience: "all",
    };
    for (let name; (name = this.#text());) object[name] = this.#value();
    return object;
  }
}
