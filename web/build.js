// Bundles the site into dist/. Given a port, it then serves that folder.

import { rmSync } from "node:fs";

import { context } from "esbuild";

process.chdir(import.meta.dirname);
rmSync("dist", { recursive: true, force: true });
const site = await context({
  entryPoints: [
    "src/index.html",
    "src/icon.svg",
    "src/style.css",
    "src/start.ts",
    "src/main.ts",
    "src/worker/worker.ts",
  ],
  entryNames: "[name]",
  external: ["./start.js"],
  loader: { ".html": "copy", ".svg": "copy", ".txt": "text", ".md": "text" },
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  outdir: "dist",
});
await site.rebuild();
if (process.argv[2] === undefined) {
  await site.dispose();
} else {
  const { port } = await site.serve({ servedir: "dist", host: "127.0.0.1", port: Number(process.argv[2]) });
  console.log(`The playground is at http://127.0.0.1:${port}/`);
}
