// What a bot or a tabletop does: variables, settings, physical dice, and keeping results.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

import * as lambdice from "lambdice";

const { Engine, Wanted } = lambdice;

test("a call reads only the variables that it uses", () => {
  const asked = [];
  const spy = (name, value) => () => (asked.push(name), value);
  const vars = { a: spy("a", 1), b: spy("b", 2), bad: NaN, slots: new Map([[1, 4]]), "s.t": { u: 0.5 } };
  vars.self = vars;
  assert.equal(lambdice.total("a + a + slots.1 + s.t.u * 2", { vars }), 7);
  assert.deepEqual(asked, ["a"]);
  assert.equal(lambdice.total("@{S.T.U}*2", { vars, dialect: "roll20" }), 1);
  assert.throws(() => lambdice.total("bad", { vars }), TypeError);
  assert.throws(() => lambdice.total("toString", { vars }), { kind: "unbound" });
});

test("the latest variable wins, whatever it holds", () => {
  const engine = new Engine({ vars: { x: 1 } });
  engine.load("(define (peek) x)");
  for (const vars of [{ x: () => 5 }, () => 5, { x: 5 }]) assert.equal(engine.total("x + peek()", { vars }), 10);
  engine.configure({ vars: { x: () => 2 } });
  engine.configure({ vars: { y: () => 3 } });
  assert.equal(engine.total("x + y + peek()"), 7);
  engine.configure({ vars: { x: 4, y: null } });
  assert.equal(engine.total("x"), 4);
  assert.throws(() => engine.total("y"), { kind: "unbound" });
});

test("a setting can be unset, and an option is no setting", () => {
  const engine = new Engine({ dialect: "roll20", vars: { x: 1 }, maxDice: 1 });
  engine.configure({ dialect: null, vars: null, maxDice: null });
  assert.equal(engine.total("2d1mi1"), 2);
  assert.throws(() => engine.total("x"), { kind: "unbound" });
  assert.throws(() => engine.configure({ advantage: true }), /not a setting/);
  assert.throws(() => new Engine({ maxLength: 5 }), /not a setting/);
});

test("an outcome is plain data", () => {
  const outcome = lambdice.roll("3d10>8f1s", { dialect: "roll20", dice: [9, 1, 5] });
  const { pools, draws } = structuredClone(outcome);
  assert.deepEqual(
    [draws, pools[0].sorted],
    [
      [9, 1, 5],
      [1, 2, 0],
    ],
  );
  assert.deepEqual(
    pools[0].dice.map((die) => `${die.success} ${die.failure}`),
    ["true false", "false true", "false false"],
  );
  assert.deepEqual(structuredClone(lambdice.message("[[1d20]] [[2d6]]", { dice: [9, 1, 5] })).rolls[1].draws, [1, 5]);
  for (const huge of [
    lambdice.roll("pow(10, 30)"),
    lambdice.odds("pow(10, 30)"),
    lambdice.message("[[pow(10, 30)]]"),
  ]) {
    assert.match(JSON.stringify(huge), /"1000000000000000000000000000000"/);
  }
});

test("a roll has a tree, and can be rewritten", () => {
  const roll = lambdice.compile("2d6 [fire] + 1d8");
  assert.deepEqual(
    roll.tree.children.map((node) => node.notation),
    ["2d6 [fire]", "1d8"],
  );
  const mighty = roll.rewrite((term) => term.notation === "2d6" && "{}mi4");
  roll.free();
  roll.free();
  assert.equal(lambdice.total(mighty, { dice: [1, 5, 1] }), 10);
  assert.throws(() => lambdice.total(roll), /freed/);
});

test("physical dice, and streams", () => {
  const engine = new Engine({ seed: 7 });
  const stream = engine.saveStream();
  const [first, second] = [engine.start("1d6e6 + x", { vars: { x: 1 } }), engine.start("4dF", { dialect: "roll20" })];
  assert.deepEqual([first instanceof Wanted, first.count, first.sides, second.faces], [true, 1, 6, [-1, 0, 1]]);
  assert.throws(() => first.resume([7]), { kind: "replay" });
  assert.equal(first.resume([6]).resume([2]).total, 9);
  assert.equal(second.resume([1, 1, 0, -1]).total, 1);
  const looped = new Engine({ stream });
  assert.deepEqual(
    engine.totals("1d1000", 5),
    Float64Array.from({ length: 5 }, () => looped.total("1d1000")),
  );
});

test("an outcome is saved, shown in another style and audited", () => {
  const engine = new Engine();
  engine.loadGame("daggerheart");
  for (const text of ["2d20kh1 [é] + x # <b>", "dh2", "pow(7, 60)"]) {
    const options = { vars: { x: 2 }, seed: 1, save: true };
    const [{ saved }, html] = [engine.roll(text, options), engine.roll(text, { ...options, format: "html" })];
    assert.deepEqual({ ...lambdice.restore(saved, { format: "html" }) }, { ...html });
    assert.equal(engine.audit(saved, { format: "html" }).text, html.text);
  }
  const { saved } = engine.roll("1d6", { dice: [2], save: true });
  assert.throws(() => engine.audit(saved.replaceAll("[2]", "[6]")), { kind: "replay" });
});

test("memory is flat over many mixed calls", () => {
  setFlagsFromString("--expose-gc");
  const [collect, engine] = [runInNewContext("gc"), new Engine()];
  const calls = [
    (n) => engine.roll(`1d20 + v${n} + ${n}`, { vars: { [`v${n}`]: n }, maxLength: n }),
    (n) => engine.configure({ vars: { [`k${n}`]: n, [`k${n - 10}`]: null, f: () => n }, timeoutMs: n + 1000 }),
    (n) => engine.total("w + f", { sheet: `w: 1d${n + 1}`, advantage: true }),
    (n) => engine.message(`/gr [[1d${n + 1}]]`, { dialect: "roll20" }),
    () => engine.restore(engine.roll("2d6 [fire]", { resist: ["fire"], save: true }).saved),
    () => engine.start("1d6"),
    (n) => engine.compile(`1d${n + 1}`).free(),
    (n) => engine.odds(`1d4 + ${n}`).free(),
    (n) => assert.throws(() => engine.roll(`unknown${n}`)),
    (n) => engine.register("g", () => n),
  ];
  const [before, after] = [
    [0, 50_000],
    [50_000, 300_000],
  ].map(([from, to]) => {
    for (let n = from; n < to; n++) calls[n % calls.length](n);
    collect();
    collect();
    const { heapUsed, external } = process.memoryUsage();
    return heapUsed + external;
  });
  assert.ok(after - before < 2 << 20, `${after - before} bytes more`);
});
