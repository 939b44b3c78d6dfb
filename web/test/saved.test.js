// Saved work, across links, examples, tabs and reloads.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";

import { box, editor, has, link, press, site, solved, visit } from "./browser.js";

const shows = (page, text) => has(page, "#source", text);

/** The titles of the saved documents, in alphabetical order. */
async function titles(page) {
  await press(page, "Saved");
  const all = await page.locator("#documents strong").allTextContents();
  await page.keyboard.press("Escape");
  return all.sort();
}

async function reopen(page, title) {
  await press(page, "Saved");
  await page.locator("#documents li > :first-child", { has: page.getByText(title, { exact: true }) }).click();
}

async function example(page, title) {
  await press(page, "Examples");
  await page.locator("#examples button", { hasText: title }).click();
}

async function newTab(page, fragment = "") {
  const tab = await page.context().newPage();
  await tab.goto(site + fragment);
  await solved(tab);
  return tab;
}

visit("links and examples in a row take the place of nothing", "", async (page) => {
  await editor(page).fill("1d8 + 100");
  await box(page, "Name of this document").fill("Fighter");
  for (const source of ["1d4 + 200", "1d4 + 300"]) {
    await page.goto(site + link({ source }));
    await shows(page, source);
  }
  await editor(page).fill("1d4 + 301");
  await example(page, "Exploding dice");
  await example(page, "A poker hand");
  await page.reload();
  await shows(page, "deck");
  assert.deepEqual(await titles(page), ["1d4 + 301", "Fighter"]);
  await reopen(page, "Fighter");
  await has(page, "#table", "108");
  await editor(page).press("Control+z");
  assert.equal(await editor(page).textContent(), "1d8 + 100");
});

visit("a link holds everything, and a damaged one loses nothing", "", async (page) => {
  await editor(page).fill("1d20 + 100");
  await page.getByRole("combobox", { name: "Advantage" }).selectOption("advantage");
  await box(page, "Name of this document").fill("Rogue");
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
  await has(page, "#table tr", "1209.75%");
  await editor(page).fill("1d20 + 101");
  assert.deepEqual(await titles(page), ["Rogue", "Rogue (copy)"]);
  await press(page, "Bring back my earlier work");
  await has(page, "#table", "202");
});

visit("a second tab works on a copy, and each tab keeps its own through a reload", "", async (page) => {
  await editor(page).fill("1d8 + 100");
  await box(page, "Name of this document").fill("Fighter");
  const second = await newTab(page);
  await has(second, "#notice", "open in another tab");
  await editor(second).fill("1d8 + 200");
  const third = await newTab(page, link({ source: "1d8 + 300" }));
  await editor(page).fill("1d8 + 101");
  for (const [tab, text] of [
    [page, "101"],
    [second, "200"],
    [third, "300"],
  ]) {
    await tab.reload();
    await shows(tab, text);
  }
  assert.deepEqual(await titles(third), ["Fighter", "Fighter (copy)"]);
  await reopen(third, "Fighter");
  await shows(third, "101");
});

visit("work is kept when its document was changed while its tab was away", "", async (page) => {
  await editor(page).fill("1d8 + 100");
  await page.goto(`${site}icon.svg`);
  const second = await newTab(page);
  await editor(second).fill("1d8 + 200");
  await page.goto(site);
  await shows(page, "100");
  assert.deepEqual(await titles(page), ["1d8 + 100", "1d8 + 200"]);
});

visit("a later visit goes on in the same document", "", async (page) => {
  await editor(page).fill("1d8 + 100");
  const tabs = page.context();
  await page.close();
  const later = await tabs.newPage();
  await later.goto(site);
  await shows(later, "100");
  await editor(later).fill("1d8 + 101");
  assert.deepEqual(await titles(later), ["1d8 + 101"]);
});

visit("rules with no rolls are kept, and a deletion can be undone", link({ source: "" }), async (page) => {
  await page.getByText("House rules and games").click();
  await box(page, "House rules, in Scheme").fill("(define prof 3)");
  await example(page, "Advantage");
  await press(page, "Saved");
  await press(page, "Delete (define prof 3)");
  assert.equal(await page.locator("#documents li").count(), 0);
  await press(page, "Undo");
  await page.keyboard.press("Escape");
  await reopen(page, "(define prof 3)");
  await has(page, "#rules", "prof");
  await press(page, "Saved");
  await press(page, "Delete (define prof 3)");
  await press(page, "Undo");
  await page.keyboard.press("Escape");
  await editor(page).fill("prof");
  assert.deepEqual(await titles(page), ["prof"]);
});

visit("a browser that will not keep work says so", "", async (page) => {
  await editor(page).fill("1d8 + 100");
  await page.evaluate(() => {
    Storage.prototype.setItem = () => {
      throw new DOMException("full", "QuotaExceededError");
    };
  });
  await editor(page).fill("1d8 + 200");
  await page.locator("#at-risk").waitFor();
  await has(page, "#table", "208");
  assert.deepEqual(await titles(page), ["1d8 + 100"]);
  // The question of whether to leave it is answered with no.
  await reopen(page, "1d8 + 100");
  assert.equal(await editor(page).textContent(), "1d8 + 200");
});

const stored = readFileSync(
  join(import.meta.dirname, "../../tests/fixtures/release2/playground-link.txt"),
  "utf8",
).trim();
async function showsWhatWasStored(page) {
  await has(page, "#table", "épée");
  await has(page, "#table tr", "235.25%");
  await has(page, "#table", "rapier");
  await has(page, "#rules-count", "fate");
}
visit("a link of release 2 opens whole", stored, showsWhatWasStored);
visit("both pieces of work that release 2 saved become documents, once", "", async (page) => {
  const earlier = link({ dialect: "scheme", source: "(+ n 1)", vars: [["n", "41"]], view: "summary" });
  await page.evaluate((old) => Object.assign(localStorage, old), {
    "lambdice.work": stored,
    "lambdice.earlier": earlier,
  });
  await page.reload();
  await showsWhatWasStored(page);
  await page.reload();
  await showsWhatWasStored(page);
  assert.deepEqual(await titles(page), ["(+ n 1)", "épée: lucky(1d20) + @{dex}"]);
  await reopen(page, "(+ n 1)");
  await has(page, "#table", "42");
});
