// Serves the built site and drives it in Chromium, which is found on PATH unless CHROMIUM names it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";

import { context } from "esbuild";
import { chromium } from "playwright-core";

const server = await context({});
const { port } = await server.serve({ servedir: join(import.meta.dirname, "../dist"), host: "127.0.0.1", port: 0 });
export const site = `http://127.0.0.1:${port}/`;
const executablePath =
  process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath });
after(() => Promise.all([browser.close(), server.dispose()]));

export const link = (state) => `#1.${Buffer.from(JSON.stringify(state)).toString("base64url")}`;
export const has = (page, selector, hasText) => page.locator(selector, { hasText }).first().waitFor();
export const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
export const box = (page, name) => page.getByRole("textbox", { name, exact: true });
export const editor = (page) => box(page, "Rolls");
export const solved = (page) => page.locator("#odds:not([aria-busy]) #basis:not(:empty)").waitFor();
export const settled = (page) => page.locator("#odds:not([aria-busy])").waitFor();

/** Presses Roll, and gives what that shows. */
export async function roll(page) {
  const before = await page.locator("#history li").count();
  await press(page, "Roll");
  await page.locator("#history li").nth(before).waitFor({ state: "attached" });
  return page.locator("#latest").textContent();
}

export async function download(page, name) {
  const [file] = await Promise.all([page.waitForEvent("download"), press(page, name)]);
  return readFileSync(await file.path(), "utf8");
}

/** Every visit must be free of errors, and of requests to any other host. */
export function visit(name, fragment, body, options = {}) {
  test(name, async () => {
    const [tabs, faults] = [await browser.newContext(options), []];
    tabs.on("weberror", (error) => faults.push(error.error()));
    tabs.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    tabs.on("request", (request) => request.url().includes(site) || faults.push(request.url()));
    try {
      const page = await tabs.newPage();
      await page.goto(site + fragment);
      await body(page);
    } finally {
      await tabs.close();
    }
    assert.deepEqual(faults, []);
  });
}
