// The project's cases give what the command gives. LAMBDICE names the command, and LAMBDICE_ROOT the checkout.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import * as lambdice from "lambdice";

const root = process.env.LAMBDICE_ROOT ?? join(import.meta.dirname, "../../..");
const read = (name) => readFileSync(join(root, name), "utf8");
const objects = (text) =>
  text
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));

/** A float power may differ in its last digit, and `JSON.parse` rounds what the package keeps as digits. */
const rounded = (object) =>
  JSON.stringify(object, (_, held) =>
    typeof held === "number" || /^-?\d{16,}$/.test(typeof held === "string" ? held : "")
      ? Number(held).toPrecision(13)
      : held,
  );

function agree(op, requests) {
  const input = requests.map((request) => `${JSON.stringify({ op, ...request })}\n`).join("");
  const options = { input, encoding: "utf8", maxBuffer: 1 << 28 };
  const replies = objects(execFileSync(process.env.LAMBDICE ?? "lambdice", ["serve"], options));
  assert.ok(replies.length === requests.length && replies.length > 20);
  for (const [index, { expr, ...settings }] of requests.entries()) {
    const reply = { ...replies[index], id: undefined };
    const ask = () => lambdice[op](expr, settings).toJSON();
    if (reply.error) assert.throws(ask, { kind: reply.error.kind, message: reply.error.message });
    else assert.equal(rounded(ask()), rounded(reply), expr);
  }
}

for (const name of ["examples", "d20", "pcgen", "isometry"]) {
  test(`seeded rolls of ${name}`, () => {
    const cases = objects(read(`tests/cases/${name}.jsonl`));
    agree(
      "roll",
      cases.map(({ expr, dialect = name }, seed) => ({ expr, dialect, seed })),
    );
  });
}

test("odds", () =>
  agree(
    "odds",
    objects(read("tests/cases/odds.jsonl")).map(({ expr, dialect }) => ({ expr, dialect })),
  ));

for (const page of ["docs/guides/javascript.md", "bindings/js/README.md"]) {
  test(`the examples of ${page} give what they say`, () => {
    const blocks = [...read(page).matchAll(/^```js\n(.*?)^```/gms)].map(([, code]) => code);
    const code = blocks.join("").replace(/^import (.*) from "lambdice";/gm, "const $1 = lambdice;");
    const checked = code.replace(/^(.*); +\/\/ => (.*)$/gm, "assert.deepEqual($1, $2);");
    assert.notEqual(checked, code);
    new Function("lambdice", "assert", checked)(lambdice, assert);
  });
}
