// Holds all that the page draws, lists and writes against the command, which LAMBDICE names.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";

import { transformSync } from "esbuild";

import { download, link, press, solved, visit } from "./browser.js";
import { measure } from "./measuring.js";

const command = process.env.LAMBDICE ?? join(import.meta.dirname, "../../target/debug/lambdice");
const { code } = transformSync(readFileSync(join(import.meta.dirname, "../src/examples.ts")), { loader: "ts" });
const { EXAMPLES } = await import(`data:text/javascript,${encodeURIComponent(code)}`);
const cwd = mkdtempSync(join(tmpdir(), "lambdice-"));
after(() => rmSync(cwd, { recursive: true }));

const run = (program, ...words) =>
  execFileSync(program, words, { cwd, encoding: "utf8", input: "", maxBuffer: 2 ** 28, timeout: 60_000 });

function saved(name, text) {
  writeFileSync(join(cwd, name), text);
  return name;
}

/** What the command prints of the odds of a state. */
function odds({ dialect = "d20", source, rules, games = [], vars = [], sweeps = [], edge }, ...flags) {
  const isSwept = ([name]) => sweeps.some(([own]) => own === name);
  const ending = source.includes("|---|") ? "md" : { scheme: "scm", anydice: "anydice" }[dialect];
  const text = ending ? ["--script", saved(`rolls.${ending}`, source)] : ["--file", saved("rolls.dice", source)];
  return run(
    command,
    ...["odds", "-d", dialect, ...(source.includes("&{template:") ? [source] : text)],
    ...[...games, ...(rules ? [saved("rules.scm", rules)] : [])].flatMap((own) => ["--load", own]),
    ...vars.filter((pair) => !isSwept(pair)).flatMap((pair) => ["--var", pair.join("=")]),
    ...sweeps.flatMap((pair) => ["--sweep", pair.join("=")]),
    ...(edge ? [`--${edge}`] : []),
    ...flags,
  );
}

const objects = (state) => odds(state, "--format", "json", "--summary").trim().split("\n").map(JSON.parse);
const size = (total) =>
  String(total)
    .split("/")
    .map(Number)
    .reduce((a, b) => a / b);
const sum = (outcomes) => outcomes.reduce((all, { p }) => all + p, 0);

/** The chance of a result, of a bar's range of them, or of reaching it. `order` has words from worst to best. */
function chance({ outcomes }, reach, name, order) {
  const place = (result) => (order ? order.indexOf(String(result)) : size(result));
  const [, sign, first, last = first] = (!order && /^([≤≥]?)(.+?)(?:\.\.(.+))?$/.exec(name)) || ["", "", name];
  const low = sign === "≤" || reach === "at-most" ? -Infinity : place(first) - 1e-9;
  const high = sign === "≥" || reach === "at-least" ? Infinity : place(last) + 1e-9;
  return sum(outcomes.filter(({ value }) => place(value) >= low && place(value) <= high));
}

/** The words that some rolls give, in the order of whichever gives the most. Nothing if they give numbers. */
function orderOf(rolls) {
  const lists = rolls.map(({ outcomes }) => outcomes.map(({ value }) => String(value)));
  return rolls[0].mean === null ? lists.sort((a, b) => b.length - a.length)[0] : undefined;
}

function near(found, wanted, within, where) {
  assert.ok(Math.abs(found - wanted) <= within, `${where}: ${found} is not ${wanted}`);
}

function reads(text, wanted, where) {
  if (wanted === null) return assert.equal(text, "", where);
  if (!text.endsWith("%")) return near(size(text), size(wanted), 0.00005001, where);
  if (wanted === 0 || wanted > 1 - 1e-11) return assert.equal(text, wanted ? "100%" : "0%", where);
  const bounds = { "<0.01%": 0, ">99.99%": 1 };
  assert.notEqual(text, "0%", where);
  near(bounds[text] ?? parseFloat(text) / 100, wanted, 0.00005001, where);
}

/** A figure of a roll, by its heading in a summary. */
function figureOf(roll, heading) {
  const quartile = roll.quartiles?.[["25%", "", "75%"].indexOf(heading)];
  if (["mean", "deviation", "least", "median", "most"].includes(heading)) return roll[heading];
  if (heading === "error") return sum(roll.errors);
  return quartile ?? sum(roll.outcomes.filter(({ value }) => value === heading));
}

const heightAt = (path, x) => {
  const next = Math.max(
    1,
    path.findIndex(([at]) => at >= x - 1e-7),
  );
  const [[left, from], [right, to] = [left + 1, from]] = [path[next - 1], path[next]];
  return from + ((to - from) * (x - left)) / (right - left);
};

function holdResults({ plots, tables }, all, view) {
  const rollsOf = (title) => all.map((roll) => roll.fields?.[title] ?? roll);
  assert.equal(plots.length, Object.keys(all[0].fields ?? [0]).length);
  for (const { title, series } of plots) {
    const [rolls, order] = [rollsOf(title), orderOf(rollsOf(title))];
    assert.equal(series.length, rolls.length);
    series.forEach(({ label, points, texts, path = [] }, at) => {
      const wanted = (name) => chance(rolls[at], path.length ? view : "exactly", name, order);
      assert.ok(points.length + path.length > 0);
      for (const [name, p] of points) near(p, wanted(name), texts ? 0.001 : 1e-9, `${label} at ${name}`);
      for (const [name, text] of texts ?? []) reads(text, wanted(name), `${label} at ${name}`);
      if (!path.length) near(sum(points.map(([, p]) => ({ p }))), sum(rolls[at].outcomes), 0.005, label);
      if (order || !path.length) return;
      // A line must be right wherever it passes over a whole number, and not only at its corners.
      const areWhole = rolls.every(({ outcomes }) => outcomes.every(({ value }) => Number.isInteger(value)));
      const [first, last, step] = [path[0][0], path.at(-1)[0], areWhole ? 1 : 0.0137];
      for (let x = areWhole ? Math.round(first) : first + step; x <= last + 1e-7; x += step)
        near(heightAt(path, x), wanted(String(x)), 1e-7, `the line of ${label} at ${x}`);
    });
  }
  assert.equal(tables.length, plots.length);
  for (const {
    title,
    rows: [[corner, ...headings], ...rows],
  } of tables) {
    const [rolls, order] = [rollsOf(title), orderOf(rollsOf(title))];
    const listed = new Set(rows.map(([name]) => name));
    assert.ok(rolls.every(({ outcomes }) => outcomes.every(({ value }) => listed.has(String(value)))));
    for (const [name, ...cells] of rows)
      cells.forEach((text, at) => {
        const [roll, reach] = rolls.length === 1 ? [rolls[0], headings[at]] : [rolls[at], corner];
        reads(text, chance(roll, reach.replace(" ", "-"), name, order), `${headings[at]} at ${name}`);
      });
  }
}

function holdFigures({ plots: [{ series }], tables }, all, view) {
  const [[, ...headings], ...rows] = tables.at(-1).rows;
  assert.equal(rows.length, all.length);
  rows.forEach(([label, ...cells], at) =>
    cells.forEach((text, column) =>
      reads(text, figureOf(all[at], headings[column]), `${headings[column]} of ${label}`),
    ),
  );
  series.forEach(({ label, box, points, path }, at) => {
    if (box) {
      const wanted = ["least", "25%", "median", "75%", "most", "mean"].map((own) => figureOf(all[at], own));
      return box.forEach((n, own) =>
        n === null ? assert.equal(wanted[own], n) : near(n, size(wanted[own]), 1e-6, label),
      );
    }
    assert.deepEqual([points.length, path.length], [all.length, all.length]);
    all.forEach((roll, point) => {
      const [value, wanted] = [Object.values(roll.vars)[0], figureOf(roll, view === "chance" ? label : view)];
      [points[point], path[point]].forEach(([x, y]) =>
        near(Math.abs(x - value) + Math.abs(y - wanted), 0, 1e-6, label),
      );
    });
  });
}

async function holdEveryView(page, state) {
  const all = objects(state);
  await solved(page);
  assert.deepEqual([await page.textContent("#basis"), await page.textContent("#problems")], ["exact", ""]);
  const ids = await page.locator("#views input").evaluateAll((inputs) => inputs.map(({ id }) => id));
  for (const view of ids.length ? ids.map((id) => id.slice(5)) : ["exactly"]) {
    if (ids.length) await page.locator(`label:has(#view-${view})`).click();
    await solved(page);
    const isOfResults = ["exactly", "at-least", "at-most"].includes(view);
    const found = await page.evaluate(measure);
    (isOfResults ? holdResults : holdFigures)(found, all, view);
    // The command has its file's name for a program with no outputs, and for the place of an error.
    if ((state.dialect === "scheme" && !all[0].name) || all[0].errors.length) continue;
    const chart = view === "exactly" && !found.plots[0].series[0].path?.length ? "bars" : view;
    assert.equal(await download(page, "SVG"), odds(state, "--chart", chart), view);
  }
}

/** Each line that it prints must end in a result that its roll can give. */
async function runUnderGuile(page, state) {
  const program = saved("roll.scm", await download(page, "Standalone .scm"));
  const lines = run("guile", "--r7rs", "--no-auto-compile", program).trim().split("\n");
  const rolls = objects({ ...state, sweeps: [] });
  assert.equal(lines.length, rolls.length, lines.join("\n"));
  // A table's row is printed with its dice rolled.
  const words = (text) => String(text).replace(/^\d+d\d+/, "");
  rolls.forEach(({ outcomes }, at) => {
    const isPrinted = ({ value }) => lines[at] === String(value) || lines[at].endsWith(` ${words(value).trim()}`);
    assert.ok(outcomes.some(isPrinted), lines[at]);
  });
}

for (const [index, { title, state }] of EXAMPLES.entries()) {
  visit(`the example "${title}" agrees with the command, and its program runs`, "", async (page) => {
    await press(page, "Examples");
    await page.locator("#examples button").nth(index).click();
    await holdEveryView(page, state);
    await runUnderGuile(page, state);
  });
}

for (const state of [
  { source: "1d2000\n1d1000" },
  { source: "1d6e6\n2*1d6\n1d4*3 - 9\n10" },
  { source: "thirds: 1d8/3\nhalves: 1d6/2\nwhole: 1d4\nquarters: 1d10/4", dialect: "roll20" },
  { source: "1d6e6" },
  { source: "6/(1d3-1)" },
  { source: "named: 1d20 + 5", edge: "disadvantage" },
  { source: "CC<=skill", games: ["cthulhu"], vars: [["skill", "50"]], sweeps: [["skill", "20-80:20"]] },
]) {
  visit(`${JSON.stringify(state.source)} agrees with the command`, link(state), (page) => holdEveryView(page, state));
}

const named = { source: "sword: 1d8 + 3" };
visit("the program of one named roll prints it", link(named), (page) => runUnderGuile(page, named));

visit("the CSV is of the table that is on show", link({ source: "2d6\n1d12" }), async (page) => {
  await solved(page);
  assert.equal(await download(page, "CSV"), odds({ source: "2d6\n1d12" }, "--format", "csv"));
  await page.getByText("Summary", { exact: true }).click();
  assert.equal(await download(page, "CSV"), odds({ source: "2d6\n1d12" }, "--format", "csv", "--summary"));
});
