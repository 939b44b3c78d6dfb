// The tarball, used in each way that a host may. Chromium is found on PATH unless CHROMIUM names it.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readdirSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";

import * as esbuild from "esbuild";
import { chromium } from "playwright-core";
import * as vite from "vite";

const home = join(import.meta.dirname, "../..");
const app = realpathSync(mkdtempSync(join(tmpdir(), "lambdice-")));
const run = (command, ...words) => execFileSync(command, words, { cwd: app, encoding: "utf8", stdio: "pipe" }).trim();

cpSync(join(home, "../../examples/table"), app, { recursive: true });
writeFileSync(join(app, "package.json"), '{"type": "module"}');
run("npm", "install", "--offline", "--no-audit", run("npm", "pack", "--silent", home));
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? run("sh", "-c", "command -v chromium"),
});
after(async () => {
  await browser.close();
  rmSync(app, { recursive: true });
});

/** The example's worker must answer its first message, and two rolls must be in the air at once. */
async function play(address) {
  const [page, errors] = [await browser.newPage(), []];
  page.on("pageerror", (error) => errors.push(error));
  await page.goto(address);
  await page.locator("output", { hasText: "11.40" }).waitFor();
  for (const text of ["3d1 + str", "2d1 + dex", "<b>"]) {
    await page.getByLabel("Roll").fill(text);
    await page.getByRole("button").click();
  }
  await page.locator("#log .total").nth(1).waitFor();
  assert.deepEqual(await page.locator("#log .total").allTextContents(), ["6", "4"]);
  assert.deepEqual([await page.locator("#log li").count(), await page.locator("#log b").count(), errors], [3, 0, []]);
  await page.close();
}

const local = { host: "127.0.0.1", port: 0 };

test("Vite's dev server", async (context) => {
  const server = await (await vite.createServer({ root: app, logLevel: "error", server: local })).listen();
  context.after(() => server.close());
  await play(server.resolvedUrls.local[0]);
});

test("Vite's build", async (context) => {
  await vite.build({ root: app, logLevel: "error" });
  const server = await vite.preview({ root: app, logLevel: "error", preview: local });
  context.after(() => server.close());
  await play(server.resolvedUrls.local[0]);
});

test("esbuild", async (context) => {
  const [entryPoints, outdir] = [["index.html", "main.js", "odds.js"], join(app, "bundled")];
  const site = await esbuild.context({
    absWorkingDir: app,
    entryPoints,
    outdir,
    bundle: true,
    format: "esm",
    loader: { ".html": "copy" },
  });
  context.after(() => site.dispose());
  await play(`http://127.0.0.1:${(await site.serve({ ...local, servedir: outdir })).port}/`);
});

test("require, as it is and bundled", async () => {
  writeFileSync(join(app, "old.cjs"), 'console.log(require("lambdice").total("3d1"));');
  await esbuild.build({
    absWorkingDir: app,
    entryPoints: ["old.cjs"],
    outfile: "all.cjs",
    bundle: true,
    platform: "node",
  });
  assert.deepEqual([run("node", "old.cjs"), run("node", "all.cjs")], ["3", "3"]);
});

test("a total is a number to tsc, and a misspelt option is an error", () => {
  const lines = [
    'import { Engine, roll, total } from "lambdice";',
    'export const left: number = 30 - roll("1d6", { critical: "add-max" }).total - total("1d6");',
    'export const word: string = roll<string>("1d6").total; interface Hero { dex: number } declare const vars: Hero; new Engine({ vars: (name) => name.length }).restore(roll("1", { vars, save: true }).saved);',
    'roll("1d6", { advantge: true });',
    "new Engine().configure({ advantage: true });",
  ];
  writeFileSync(join(app, "use.ts"), lines.join("\n"));
  const options = ["--strict", "--noEmit", "--module", "nodenext", "use.ts"];
  const { stdout } = spawnSync(join(home, "node_modules/.bin/tsc"), options, { cwd: app, encoding: "utf8" });
  assert.deepEqual(stdout.match(/^\S+\(\d+/gm), ["use.ts(4", "use.ts(5"], stdout);
});

test("it has its README and its licences", () => {
  const files = readdirSync(join(app, "node_modules/lambdice")).sort();
  assert.deepEqual(files, ["LICENSE-APACHE", "LICENSE-MIT", "README.md", "dist", "package.json"]);
});
