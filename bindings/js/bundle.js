// Packs the WebAssembly module into JavaScript, and bundles the package into the one file dist/index.js.

import { copyFileSync, readFileSync, writeFileSync } from "node:fs";

import { compress, init } from "@bokuweb/zstd-wasm";
import { build } from "esbuild";

// In base64, the module is smaller packed by zstd and then gzipped than it is by itself when gzipped.
await init();
const packed = Buffer.from(compress(readFileSync("lib/wasm/lambdice_bg.wasm"), 19)).toString("base64");
writeFileSync("lib/wasm/packed.js", `export default "${packed}";\n`);
writeFileSync("lib/wasm/packed.d.ts", "declare const packed: string;\nexport default packed;\n");

await build({
  entryPoints: ["lib/index.ts"],
  bundle: true,
  format: "esm",
  target: "es2022",
  // Names stay, for stack traces. Shortening them with `keepNames` would slow every roll.
  minifyWhitespace: true,
  minifySyntax: true,
  outfile: "dist/index.js",
  banner: {
    js: `/*! This includes fzstd, under these terms.\n\n${readFileSync("node_modules/fzstd/LICENSE", "utf8")}*/`,
  },
});
for (const name of ["LICENSE-APACHE", "LICENSE-MIT"]) copyFileSync(`../../${name}`, name);
