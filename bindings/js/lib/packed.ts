/** Unpacks the outcomes of `src/pack.rs` into the protocol's objects. */

import type { Fields } from "./json.js";
import type { Die } from "./types.js";

function dice(packed: Fields): Die[] {
  const all: Die[] = [];
  for (let at = 0; at < packed.length; ) {
    const [value, flags] = [packed[at++], packed[at++]];
    const die: Die = {
      value,
      rolls: flags & 64 ? packed[at++] : [value],
      kept: (flags & 1) > 0,
      exploded: (flags & 2) > 0,
      rerolled: (flags & 4) > 0,
      clamped: (flags & 8) > 0,
      success: (flags & 16) > 0,
      failure: (flags & 32) > 0,
    };
    if (flags & 128) die.face = packed[at++];
    all.push(die);
  }
  return all;
}

function pool([span, sides, label, own, faces, sorted]: Fields[]): Fields {
  const made: Fields = faces ? { span, sides, label, faces } : { span, sides, label };
  made.dice = dice(own as Fields);
  if (sorted) made.sorted = sorted;
  return made;
}

/** An outcome's object, and the text that its spans point into. */
export function unpacked(packed: Fields, given: string): [Fields, string] {
  const [total, text, crit, comment, draws, pools, expr, rest] = packed as Fields[];
  const usual = { total, crit, notes: [], comment, text, labels: {}, pools: pools?.map(pool), draws, audience: "all" };
  return [rest ? Object.assign(rest.fields ? { total, fields: 0 } : {}, usual, rest) : usual, (expr as string | undefined) ?? given];
}
