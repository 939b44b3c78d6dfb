// Times the JavaScript package and rpg-dice-roller, which is given the values of variables written into the text.
// The argument is a JSON file with the seconds that Rust's loop takes for a million totals of each roll.

import { readFileSync } from "node:fs";

import { DiceRoll } from "@dice-roller/rpg-dice-roller";
import { roll, total, totals } from "lambdice";

const [CALLS, ROUNDS] = [2000, 7];
const cases = JSON.parse(readFileSync(new URL("rolls.json", import.meta.url), "utf8"));
const skills = Object.fromEntries(Array.from({ length: 38 }, (_, at) => [`skill${at}`, at]));
const characters = [0, 1, 2, 3].map((dex) => ({ dex, prof: 2, ...skills }));

function microseconds(work, text, calls = CALLS) {
  const round = () => {
    const start = process.cpuUsage();
    for (let call = 0; call < calls; call++) if (work(text) === undefined) throw new Error(text);
    const { user, system } = process.cpuUsage(start);
    return (user + system) / calls;
  };
  return Math.min(...Array.from({ length: ROUNDS }, round));
}

const mean = (numbers) => numbers.reduce((product, n) => product * n) ** (1 / numbers.length);

// Each use makes our arguments and the peer's text. Adding a new number makes a text that no cache has.
let calls = 0;
const USES = [
  ["No options", (text) => [text], (text) => text],
  [
    "40 variables",
    (text) => [`${text}+dex+prof`, { vars: characters[calls++ % 4] }],
    (text) => `${text}+${calls++ % 4}+2`,
  ],
  ["A new text", (text) => [`${text}+${calls++}`], (text) => `${text}+${calls++}`],
  [
    "A new text, with 40 variables",
    (text) => [`${text}+dex+${calls++}`, { vars: characters[3] }],
    (text) => `${text}+3+${calls++}`,
  ],
];

for (const [title, ours, theirs] of [
  ["text to total", total, (text) => new DiceRoll(text).total],
  ["text to breakdown", (...given) => roll(...given).text, (text) => new DiceRoll(text).output],
]) {
  console.log(
    `\n| JavaScript: ${title} | lambdice, µs | Times as fast as rpg-dice-roller | Least |\n|---|---|---|---|`,
  );
  for (const [use, given, written] of USES) {
    const times = cases.map((one) => [
      microseconds((text) => ours(...given(text)), one.ours),
      microseconds((text) => theirs(written(text)), one.roller),
    ]);
    const ratios = times.map(([own, peer]) => peer / own);
    const figures = [
      mean(times.map(([own]) => own)).toFixed(1),
      mean(ratios).toFixed(2),
      Math.min(...ratios).toFixed(2),
    ];
    console.log(`| ${use} | ${figures.join(" | ")} |`);
  }
}

const loops = JSON.parse(readFileSync(process.argv[2], "utf8"));
const million = (text) => totals(`${text}+dex`, 1e6, { vars: characters[3] });
const ratios = cases.map((one, at) => microseconds(million, one.ours, 1) / 1e6 / loops[at]);
const [usual, most] = [mean(ratios), Math.max(...ratios)].map((ratio) => ratio.toFixed(2));
console.log(`\nA million totals into a typed array take ${usual} times as long as Rust's loop, and ${most} at most.`);
