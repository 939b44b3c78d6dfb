/**
 * Starts the WebAssembly module, which is packed into the JavaScript itself.
 * So there is no file for a bundler to lose, and no top-level `await` to hold up a worker or to stop `require`.
 */

import { decompress } from "fzstd";

import packed from "./wasm/packed.js";
import { initSync } from "./wasm/lambdice.js";

let isStarted = false;
let starting: Promise<void> | undefined;

function bytes(): Uint8Array<ArrayBuffer> {
  const text = atob(packed);
  const all = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) all[at] = text.charCodeAt(at);
  return decompress(all) as Uint8Array<ArrayBuffer>;
}

/** @internal */
export function start(module?: WebAssembly.Module): void {
  if (isStarted) return;
  initSync({ module: module ?? bytes() });
  isStarted = true;
}

/** Starts the library now, and compiles it off this thread. Otherwise the first call starts it. */
export async function init(): Promise<void> {
  if (!isStarted) await (starting ??= WebAssembly.compile(bytes()).then(start));
}
