// Times text to a total, and to a breakdown, in the JavaScript package and in rpg-dice-roller.

import { readFileSync } from "node:fs";

import { DiceRoll } from "@dice-roller/rpg-dice-roller";
import { roll, total } from "lambdice";

const [CALLS, ROUNDS] = [1000, 5];
const cases = JSON.parse(readFileSync(new URL("rolls.json", import.meta.url), "utf8"));

function microseconds(work, text) {
  const round = () => {
    const start = process.cpuUsage();
    for (let call = 0; call < CALLS; call++) if (work(text) === undefined) throw new Error(text);
    const { user, system } = process.cpuUsage(start);
    return (user + system) / CALLS;
  };
  return Math.min(...Array.from({ length: ROUNDS }, round));
}

const mean = (numbers) => numbers.reduce((product, n) => product * n) ** (1 / numbers.length);

// Each use makes our arguments and the peer's text. Adding a new number makes a text that no cache has.
let calls = 0;
const USES = [
  ["The same text again, with no options", (text) => [text], (text) => text],
  ["The same text again, with a variable", (text) => [`${text}+dex`, { vars: { dex: 3 } }], (text) => `${text}+3`],
  ["A new text each time", (text) => [`${text}+${calls++}`], (text) => `${text}+${calls++}`],
];

for (const [title, ours, theirs] of [
  ["text to total", total, (text) => new DiceRoll(text).total],
  ["text to breakdown", (...given) => roll(...given).text, (text) => new DiceRoll(text).output],
]) {
  console.log(
    `\n| JavaScript: ${title} | lambdice, µs | Times as fast as rpg-dice-roller | Least |\n|---|---|---|---|`,
  );
  for (const [use, given, written] of USES) {
    const times = cases.map((one) => microseconds((text) => ours(...given(text)), one.ours));
    const ratios = cases.map((one, at) => microseconds((text) => theirs(written(text)), one.roller) / times[at]);
    const figures = [mean(times).toFixed(1), mean(ratios).toFixed(2), Math.min(...ratios).toFixed(2)];
    console.log(`| ${use} | ${figures.join(" | ")} |`);
  }
}
