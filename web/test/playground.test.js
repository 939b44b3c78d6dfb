// What the page does with what is typed, pasted and pressed.

import assert from "node:assert/strict";

import { box, download, editor, has, link, press, roll, settled, site, solved, visit } from "./browser.js";

const mean = (page, figure) => has(page, ".legend", new RegExp(`mean ${figure}(,|$)`));
const choose = (page, name, label) => page.getByRole("combobox", { name, exact: true }).selectOption({ label });
const inputs = (page) => page.locator("#inputs label").allTextContents();

visit("odds and Scheme follow what is typed, and survive a reload", "", async (page) => {
  await has(page, "#table", "13.27%");
  await page.getByText("The Scheme that it becomes").click();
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
    await has(page, "#rules-problems", "expected a pair");
  },
);

visit("a name is completed only when it is chosen", link({ source: "" }), async (page) => {
  await editor(page).pressSequentially("1d20+cha");
  await page
    .getByRole("option", { name: /^chance/ })
    .first()
    .waitFor();
  await page.keyboard.press("Enter");
  await box(page, "cha").waitFor();
  await editor(page).pressSequentially("keep_t");
  await page.getByRole("option", { name: /keep_top/ }).waitFor();
  // The list takes no keys for a moment after it opens.
  await page.waitForTimeout(300);
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  assert.deepEqual(await page.locator("#source .cm-line").allTextContents(), ["1d20+cha", "keep_top"]);
});

visit("a sweep opens on its curve, and Roll uses the value on show", link({ source: "1d1 + dex" }), async (page) => {
  await box(page, "dex").fill("10");
  await mean(page, 11);
  await press(page, "Sweep dex");
  await box(page, "Values of dex for the odds").waitFor();
  await page.keyboard.type("10-25");
  await has(page, "#table tr", "dex=2526");
  assert.equal(await page.locator("#chart circle").count(), 16);
  await box(page, "dex").fill("40");
  assert.match(await roll(page), /Rolled with dex = 40.*= 41/);
  await box(page, "Chance of at least").fill("20");
  await has(page, "figcaption", "at least 20");
});

visit("a variable may hold dice and more variables", link({ source: "weapon + str" }), async (page) => {
  await box(page, "weapon").fill("1d");
  await page.locator("#problems .error").waitFor();
  await page.reload();
  await box(page, "weapon").fill("1d8 + magic");
  await box(page, "magic").fill("2");
  await mean(page, 7.5);
  assert.deepEqual(await inputs(page), ["weapon", "str", "magic"]);
});

visit("what the rules define is no input", link({ source: "1d4 + prof", rules: "(define prof 3)" }), async (page) => {
  await mean(page, 5.5);
  assert.deepEqual(await inputs(page), []);
  await box(page, "House rules, in Scheme").fill("(define (prof) (* 2 level))");
  await editor(page).fill("1d4 + prof()");
  await press(page, "Make level an input");
  await mean(page, 4.5);
});

const bless = "/r 1d20?{Bless|Yes,+1d4|No,} + ?{Bonus|0} to hit";
visit(
  "a choice may be empty, and answers end with their macro",
  link({ dialect: "roll20", source: bless }),
  async (page) => {
    await mean(page, 13);
    await choose(page, "Bless", "No");
    await box(page, "Bonus").fill("100");
    await mean(page, 110.5);
    assert.doesNotMatch(await roll(page), /d4/);
    await page.reload();
    await mean(page, 110.5);
    await editor(page).fill("/r 1d6?{Bless|Yes,+1d4|No,} + ?{Bonus|0}");
    await mean(page, 6);
    await editor(page).press("Control+z");
    await mean(page, 110.5);
    await editor(page).fill("/r 1d6?{Bless|Yes,+1d4|No,}");
    await press(page, "Sweep Bless");
    await has(page, "#table tr", "Bless=No3.5");
  },
);

const answered = { dialect: "roll20", source: "1d20?{Bless|Yes,+1d4|No,}", vars: [["Bless", ""]] };
visit("an answer is dropped when its question is changed", link(answered), async (page) => {
  await mean(page, 10.5);
  await editor(page).press("End");
  await editor(page).press("ArrowLeft");
  await page.keyboard.type("|Twice,+2d4");
  await mean(page, 13);
});

visit("a repeat is no input, and a refusal has no badge", link({ dialect: "roll20", source: "1d6" }), async (page) => {
  await solved(page);
  await editor(page).fill("[[$[[0]]+5]]");
  await has(page, "#problems", "no earlier roll");
  assert.deepEqual([await inputs(page), await page.textContent("#basis")], [[], ""]);
  assert.ok(await page.getByRole("button", { name: "SVG" }).isDisabled());
});

visit("macros, programs and tables can be pasted", "", async (page) => {
  for (const [text, offer, figure] of [
    ["/em swings!\n/r 1d20+5 to hit", undefined, 15.5],
    ["Longsword attack\n[[1d8+3]] damage", undefined, 7.5],
    ["/em hits for [[1d6 + @{str}]]", "Read it as Roll20", 4.5],
    ["function: twice N:n { result: 2 * N }\noutput [twice d6]", "Read it as AnyDice", 7],
    [";; A d10.\n(define (f) (roll 1 10))\n(total (f))", "Read it as Scheme", 5.5],
  ]) {
    await editor(page).fill(text);
    if (offer) await press(page, offer);
    await mean(page, figure);
    assert.match(await roll(page), /= \d+/);
  }
  await editor(page).fill("| d4 | Foe |\n|---|---|\n| 1-3 | rats |\n| 4 | ogre |");
  await has(page, "#table tr", "rats75.00%");
});

const game = {
  source: 'omen(2)\ntable("Sky")',
  tables: "## Sky\n| d2 | Weather |\n|---|---|\n| 1-2 | Clear |",
  rules: `(display "loaded")
(define-roll (omen bonus) "Reads the stars."
  (note "the stars are right")
  (fields (sum (+ bonus (total (label "star" (roll 1 1)))))))
; roll: omen(1).sum => 2
(car '()) ; => error: pair
(omen 0) ; => wrong`,
};
visit("a game shows its help, dice, notes, fields, output and tests", link(game), async (page) => {
  await has(page, "#commands", "omen(bonus)Reads the stars.");
  await has(page, "#commands", 'table("Sky")');
  await has(page, "#printed", "loaded");
  await has(page, "#tests", "2 passed, 1 failed");
  assert.deepEqual(await page.locator("#rules .cm-lintRange-error").allTextContents(), ["; => wrong"]);
  await roll(page);
  await has(page, ".total", "sum 3");
  await has(page, ".sides", "star d1");
  await has(page, ".note", "the stars are right");
  await has(page, ".total", "Clear");
  await press(page, "cthulhu");
  await has(page, "#commands", "CC<={skill}");
});

const printing = { dialect: "scheme", source: '(display "top") (output "a" (+ n 1))' };
visit("a program's output is shown, and its free names can be made inputs", link(printing), async (page) => {
  await press(page, "Make n an input");
  await mean(page, 2);
  await has(page, "#printed", "top");
});

visit("an empty program has no odds", link({ dialect: "scheme", source: "" }), async (page) => {
  await has(page, "#offer", "Write a roll");
  assert.equal(await page.textContent("#table"), "");
});

visit("a roll is put in words and in other notations", link({ source: "2d6ro<3 + str" }), async (page) => {
  await page.getByText("In plain words and other notations").click();
  await has(page, "#words", "Roll 2 six-sided dice");
  await has(page, "[data-dialect=roll20]", "2d6ro<2 + @{str}");
  await has(page, "[data-dialect=foundry]", "2d6r<3");
});

visit("a line may use another", link({ source: "hit: 1d4\nall: hit + 10" }), async (page) => {
  await has(page, ".legend", "all mean 12.5");
  await editor(page).fill("hit: 1d6\nall: hit + 10");
  await has(page, ".legend", "all mean 13.5");
});

visit("the keyboard rolls dice and reads the chart", link({ source: "4d1kh3" }), async (page) => {
  await page.locator(".plot").focus();
  await page.keyboard.press("ArrowRight");
  await has(page, ".tip", "total 3");
  for (const entry of [0, 1]) {
    await page.keyboard.press("Control+Enter");
    await page.locator("#history li").nth(entry).waitFor({ state: "attached" });
  }
  assert.deepEqual([await page.locator(".die").count(), await page.locator(".die.dropped").count()], [8, 2]);
});

visit("a long table has every row", link({ source: "1d4500" }), async (page) => {
  await press(page, "Next");
  await has(page, ".pager", "2,001 to 4,000 of 4,500");
  await press(page, "Last");
  await has(page, "#table tr", "45000.02%0.02%100%");
});

for (const state of [
  { source: "2d1000000000 % 7" },
  { dialect: "anydice", source: "output 3d1000000000 / 1000000000" },
]) {
  visit(`${state.source} offers an estimate, which is what is downloaded`, link(state), async (page) => {
    await press(page, "Estimate by rolling");
    await has(page, "#basis", "estimate");
    const p = Number((await download(page, "CSV")).split("\n")[1].split(",")[1]);
    assert.equal(await page.locator("#table td").first().textContent(), `${(100 * p).toFixed(2)}%`);
  });
}

const slow = {
  dialect: "scheme",
  source: "(do ((i 0 (+ i 1))) ((= i 2000000) n))",
  vars: [["n", "1"]],
};
visit("long work can be stopped, and then has no badge", link(slow), async (page) => {
  await solved(page);
  await press(page, "Sweep n");
  await box(page, "Values of n for the odds").fill("1..9000");
  await press(page, "Stop");
  await has(page, "#offer", "Stopped");
  assert.deepEqual([await page.textContent("#basis"), await page.textContent("#results")].join("").trim(), "");
  await press(page, "Sweep n");
  await has(page, "#basis", "exact");
});

visit("no download cancels another, and typing cancels none", link({ source: "1d100000" }), async (page) => {
  await solved(page);
  const names = [];
  page.on("download", (file) => names.push(file.suggestedFilename()));
  await page.evaluate(() => document.querySelectorAll(".downloads button").forEach((button) => button.click()));
  await editor(page).fill("1d4");
  await mean(page, 2.5);
  while (names.length < 3) await page.waitForEvent("download");
  assert.deepEqual(names.sort(), ["odds.csv", "odds.svg", "roll.scm"]);
});

visit(
  "a roll that is hidden in the chart is left out of its SVG",
  link({ source: "one: 1d4\ntwo: 1d6" }),
  async (page) => {
    await page.locator(".key", { hasText: "two" }).click();
    assert.equal(await page.locator("#chart rect[data-point]").count(), 6);
    assert.deepEqual(new Set((await download(page, "SVG")).match(/(one|two)(?=, \d)/g)), new Set(["one"]));
  },
);

const markup = "<img src=x id=evil>";
const marked = {
  dialect: "scheme",
  source: `(display "${markup}") (output "${markup}" "${markup}") (output "b" (error "${markup}"))`,
  vars: [[markup, "1"]],
};
visit("what a link holds stays text", link(marked), async (page) => {
  await has(page, "#table", markup);
  await box(page, "Name of this document").fill(markup);
  await press(page, "Roll");
  await has(page, "#problems", markup);
  await press(page, "Saved");
  await has(page, "#documents", markup);
  assert.equal(await page.locator("#evil").count(), 0);
});

const phone = { viewport: { width: 360, height: 640 }, colorScheme: "dark" };
const isInView = (page, selector) =>
  page.locator(selector).evaluate((element) => element.getBoundingClientRect().bottom <= innerHeight);
const fits = (element) => element.scrollWidth <= element.clientWidth;

visit(
  "every example rolls and fits a phone, with Roll on the first screen",
  "",
  async (page) => {
    for (let index = 0; index < (await page.locator("#examples button").count()); index++) {
      await press(page, "Examples");
      await page.locator("#examples button").nth(index).click();
      await settled(page);
      assert.ok(await isInView(page, "#roll"), `example ${index}`);
      await roll(page);
      assert.ok(await page.locator("html").evaluate(fits), `example ${index}`);
    }
    await editor(page).fill(`${"1\n".repeat(30)})`);
    await has(page, "#problems", ")");
    assert.ok(await isInView(page, "#problems"));
    await press(page, "Help");
    for (const topic of await page.locator("#topic option").allTextContents()) {
      await choose(page, "Guide to", topic);
      for (const part of ["#help", "#guide"]) assert.ok(await page.locator(part).evaluate(fits), topic);
    }
  },
  phone,
);

const long = "the sword that a paladin of the ninth level takes out on feast days";
const wide = { source: ["blessed", "cursed", "plain", "rusty"].map((end) => `${long}, ${end}: 1d8`).join("\n") };
visit(
  "long names keep what differs, and a wide table keeps its first column",
  link(wide),
  async (page) => {
    await has(page, ".legend", /blessed.*cursed.*plain.*rusty/);
    const left = await page.locator("#table .scroll").evaluate((table) => {
      table.scrollLeft = 1000;
      return [table.scrollLeft > 0, table.querySelector("tbody th").getBoundingClientRect().left > 0];
    });
    assert.deepEqual(left, [true, true]);
  },
  phone,
);
