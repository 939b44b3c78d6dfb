// Drives the built site in Chromium, which is found on PATH unless CHROMIUM names it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";

import { context } from "esbuild";
import { chromium } from "playwright-core";

const server = await context({});
const { port } = await server.serve({ servedir: join(import.meta.dirname, "../dist"), host: "127.0.0.1", port: 0 });
const site = `http://127.0.0.1:${port}/`;
const executablePath =
  process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath });
after(() => Promise.all([browser.close(), server.dispose()]));

const link = (state) => `#1.${Buffer.from(JSON.stringify(state)).toString("base64url")}`;
const has = (page, selector, hasText) => page.locator(selector, { hasText }).first().waitFor();
const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
const editor = (page) => page.getByRole("textbox", { name: "Rolls", exact: true });

/** Every visit must be free of errors, and of requests to any other host. */
function visit(name, fragment, body, options = {}) {
  test(name, async () => {
    const page = await browser.newPage(options);
    const faults = [];
    page.on("pageerror", (error) => faults.push(error));
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    page.context().on("request", (request) => request.url().includes(site) || faults.push(request.url()));
    try {
      await page.goto(site + fragment);
      await body(page);
    } finally {
      await page.close();
    }
    assert.deepEqual(faults, []);
  });
}

visit("odds and Scheme follow what is typed, and survive a reload", "", async (page) => {
  await has(page, "#table", "13.27%");
  await editor(page).fill("2d6");
  await has(page, "#scheme", "(total (roll 2 6))");
  await has(page, "#table tr", "716.67%58.33%58.33%");
  await page.getByText("Summary", { exact: true }).click();
  await page.reload();
  await has(page, "#table tr", "2d672.415");
});

visit(
  "an error is underlined in place, with its hint",
  link({ dialect: "pcgen", source: "é: 1d6/2" }),
  async (page) => {
    await has(page, "#problems", "(1d6)/2");
    assert.equal((await page.locator("#source .cm-lintRange-error").allTextContents()).join(""), "/2");
    await page.goto(site + link({ source: "1d6", rules: "(define (f) 1) (car 0)" }));
    await page.locator("#rules .cm-lintRange-error").first().waitFor();
  },
);

visit("names are completed", link({ dialect: "scheme", source: "" }), async (page) => {
  await editor(page).pressSequentially("(keep-t");
  await page.getByRole("option", { name: /keep-top/ }).waitFor();
});

visit("a variable is an input, and can be swept", link({ source: "1d4 + dex" }), async (page) => {
  await page.getByRole("textbox", { name: "dex" }).fill("10");
  await has(page, "#table tr", "1425.00%25.00%100%");
  await press(page, "Sweep dex");
  await has(page, ".legend", "dex=15");
});

const macro = "&{template:x} {{hit=[[?{Die|Small,1d4|Big,1d10} + @{str}]]}}";
visit("a macro's dropdown offers its choices", link({ dialect: "roll20", source: macro }), async (page) => {
  await page.getByRole("combobox", { name: "Die" }).selectOption("Big");
  await has(page, "#table tr", "1110.00%10.00%100%");
  await press(page, "Roll");
  await has(page, "#history", "hit");
});

visit("the keyboard rolls dice and reads the chart", link({ source: "4d1kh3" }), async (page) => {
  await page.locator(".plot").focus();
  await page.keyboard.press("ArrowRight");
  await has(page, ".tip", "exactly 3");
  for (const entries of [1, 2]) {
    await page.keyboard.press("Control+Enter");
    await page
      .locator("#history li")
      .nth(entries - 1)
      .waitFor();
  }
  assert.deepEqual([await page.locator(".die").count(), await page.locator(".die.dropped").count()], [8, 2]);
});

visit("a question too large offers an estimate", link({ source: "2d1000000000 % 7" }), async (page) => {
  await press(page, "Estimate by rolling");
  await has(page, "#basis", "estimate from");
});

const slow = {
  dialect: "scheme",
  source: "(do ((i 0 (+ i 1))) ((= i 2000000) n))",
  vars: [["n", "1"]],
  sweeps: [["n", "1..9000"]],
};
visit("long work can be stopped", link(slow), async (page) => {
  await has(page, "#inputs", "Sweep");
  await press(page, "Stop");
  await has(page, "#offer", "Stopped");
  await press(page, "Sweep n");
  await has(page, "#basis", "exact");
});

visit("a link holds everything, and a damaged one loses nothing", "", async (page) => {
  await editor(page).fill("1d8 + 100");
  await press(page, "Copy link");
  const shared = page.url();
  await editor(page).fill("1d2 + 200");
  for (const damaged of [shared.slice(0, -9), site + link({ source: 5 }), site + link({ vars: "ab" }), `${site}#%zz`]) {
    await page.goto(damaged);
    await has(page, "#notice", "damaged");
    await has(page, "#table", "202");
    await press(page, "Dismiss");
  }
  await page.goto(shared);
  await has(page, "#table", "108");
  await press(page, "Bring back my earlier work");
  await has(page, "#table", "202");
});

const stored = readFileSync(join(import.meta.dirname, "../../tests/fixtures/release2/playground-link.txt"), "utf8");
async function showsWhatWasStored(page) {
  await has(page, "#table", "épée");
  await has(page, "#table tr", "235.25%");
  await has(page, "#table", "rapier");
}
visit("a link of release 2 opens whole", stored.trim(), showsWhatWasStored);
visit("work that release 2 saved opens whole", "", async (page) => {
  await has(page, "#table", "13.27%");
  await page.addInitScript((work) => localStorage.setItem("lambdice.work", work), stored.trim());
  await page.reload();
  await showsWhatWasStored(page);
});

const markup = "<img src=x id=evil>";
const marked = {
  dialect: "scheme",
  source: `(output "${markup}" "${markup}") (output "b" (error "${markup}"))`,
  vars: [[markup, "1"]],
};
visit("what a link holds stays text", link(marked), async (page) => {
  await has(page, "#table", markup);
  await press(page, "Roll");
  await has(page, "#problems", markup);
  assert.equal(await page.locator("#evil").count(), 0);
});

visit("CSV, SVG and Scheme can be downloaded", link({ source: "2d6" }), async (page) => {
  for (const [name, start] of [
    ["CSV", /^value,p,/],
    ["SVG", /^<svg/],
    ["Standalone .scm", /\(import/],
  ]) {
    const [file] = await Promise.all([page.waitForEvent("download"), press(page, name)]);
    assert.match(readFileSync(await file.path(), "utf8"), start);
  }
});

const phone = { viewport: { width: 360, height: 740 }, colorScheme: "dark" };
visit(
  "every example solves, rolls and fits a phone",
  "",
  async (page) => {
    for (let index = 0; index < (await page.locator("#examples button").count()); index++) {
      await press(page, "Examples");
      await page.locator("#examples button").nth(index).click();
      await page.locator("#odds:not([aria-busy])").waitFor();
      assert.equal(await page.locator("#problems").textContent(), "", `example ${index}`);
      await press(page, "Roll");
      await page.locator("#history li").nth(index).waitFor();
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), `example ${index}`);
    }
    await press(page, "Help");
    await has(page, "#guide", "keep-top");
  },
  phone,
);
