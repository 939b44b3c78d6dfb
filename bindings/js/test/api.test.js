import assert from "node:assert/strict";
import { test } from "node:test";

import * as lambdice from "lambdice";

const { DiceError, Engine } = lambdice;

function caught(work) {
  try {
    work();
  } catch (error) {
    return error;
  }
  assert.fail("nothing was thrown");
}

test("a seed is a stream that other dice leave alone", () => {
  const [one, other] = [new Engine({ seed: 7 }), new Engine({ seed: 7n })];
  assert.equal(`${one.roll("4d6kh3 + 2 [str]")}`, "4d6kh3 (~2~, 4, 3, 5) + 2 [str] = 14");
  other.total("4d6");
  other.roll("1d6", { dice: [3] });
  assert.equal(one.total("1d1000000"), other.total("1d1000000"));
  assert.notEqual(lambdice.total("1d1000000000000000"), lambdice.total("1d1000000000000000"));
});

test("an outcome has its dice, and replays", () => {
  const text = "2d6ro<3 [🗡 épée] + 1d20 # go";
  const outcome = lambdice.roll(text, { dice: [1, 5, 4, 20], tree: true });
  assert.deepEqual([outcome.total, outcome.crit, outcome.comment, outcome.labels], [29, "crit", "go", { "🗡 épée": 9 }]);
  assert.equal(text.slice(...outcome.pools[1].span), "1d20");
  assert.equal(outcome.tree.value, 29);
  assert.equal(lambdice.roll(text, { dice: JSON.parse(JSON.stringify(outcome)).draws }).text, outcome.text);
});

test("a roll without options has the same fields as one with", () => {
  const text = '4d6kh3 [a] # ,"labels":{} \\';
  const [quick, full] = [new Engine({ seed: 1 }).roll(text), lambdice.roll(text, { seed: 1 })];
  assert.deepEqual([{ ...quick }, quick.toJSON()], [{ ...full }, full.toJSON()]);
});

test("no digit of an integer is lost", () => {
  assert.equal(lambdice.total("pow(10, 30) + 1"), 10n ** 30n + 1n);
  assert.equal(lambdice.roll("x + 1 # 12345678901234567890", { vars: { x: 2n ** 60n } }).total, 2n ** 60n + 1n);
  assert.equal(lambdice.total("7/2", { dialect: "roll20" }), 3.5);
  assert.equal(lambdice.total("4000000000"), 4e9);
});

test("an error has its span and hint", () => {
  const error = caught(() => lambdice.roll("1 [🗡] + dex"));
  assert.ok(error instanceof DiceError);
  assert.deepEqual([error.kind, error.text.slice(...error.span)], ["unbound", "dex"]);
  assert.match(caught(() => lambdice.roll("1d6/2", { dialect: "pcgen" })).hint, /\(1d6\)\/2/);
  assert.throws(() => new Engine({ maxDice: 3 }).roll("4d6"), { kind: "limit" });
  assert.throws(() => lambdice.roll(20), TypeError);
});

test("variables come from objects, functions and sheets", () => {
  const engine = new Engine({ vars: { stats: { dex: 3 }, luck: () => 10 }, sheet: "weapon: 1d8 + stats.dex" });
  assert.equal(engine.total("weapon + luck", { dice: [5] }), 18);
  assert.equal(engine.total("weapon", { dice: [5], vars: { "stats.dex": 0 } }), 5);
  assert.equal(lambdice.total("a + b", { vars: (name) => ({ a: 2, b: "2d1" })[name] }), 4);
  assert.throws(() => lambdice.total("a", { vars: () => JSON.parse("") }), SyntaxError);
});

test("JavaScript's functions can be called, and what they throw comes through", () => {
  const engine = new Engine();
  engine.register("modifier", (score) => Math.floor((score - 10) / 2), { pure: true });
  engine.register("refuse", () => {
    throw new DiceError("not now", "rest first");
  });
  engine.register("broken", () => new Array(-1));
  engine.register("again", () => engine.total("1"));
  assert.equal(engine.odds("modifier(3d6)").chance("atLeast", 4).fraction, "1/216");
  assert.throws(() => engine.roll("refuse()"), { message: "not now", hint: "rest first" });
  assert.throws(() => engine.load("(guard (e (#t 0)) (broken))"), RangeError);
  assert.throws(() => engine.roll("again()"), /cannot be used by a function/);
  assert.equal(engine.total("modifier(17)"), 3);
});

test("scripts load, and copies part ways", () => {
  const engine = new Engine();
  engine.load("(define n 0) (define (next) (set! n (+ n 1)) n)");
  const twin = engine.copy();
  assert.deepEqual([engine.call("next"), engine.total("next()"), twin.total("next()")], [1, 2, 1]);
});

test("advantage, repeats and messages", () => {
  assert.equal(lambdice.total("1d20+1", { advantage: true, dice: [3, 17] }), 18);
  assert.equal(lambdice.odds("1d6+1", { critical: true }).mean, 8);
  assert.deepEqual(
    lambdice.rolls("1d6", 3, { dice: [1, 2, 3] }).map(({ total }) => total),
    [1, 2, 3],
  );
  const message = lambdice.message("I hit [[1d20+5]] for [[2d6]]! <b>", { dice: [10, 3, 4], format: "html" });
  assert.deepEqual(
    message.rolls.map(({ total }) => total),
    [15, 7],
  );
  assert.doesNotMatch(message.text, /<b>/);
});

test("odds, sweeps, programs, simulation and export", () => {
  const attack = lambdice.compile("1d20 + dex");
  assert.deepEqual(attack.variables, ["dex"]);
  assert.equal(new Engine({ vars: { dex: 3 } }).odds(attack).mean, 13.5);
  const sweep = lambdice.sweep(attack, { dex: "0..2" }, { atLeast: 15 });
  assert.deepEqual([...sweep].map((odds) => [odds.vars.dex, odds.atLeast(20)]).at(-1), [2, 0.15]);
  assert.match(sweep.csv() + sweep.svg(), /at_least_15.*<polyline/s);
  const program = lambdice.compare('(output "two" (roll 2 6))', { dialect: "scheme", script: true });
  assert.deepEqual(
    program.results.map(({ name, median }) => [name, median]),
    [["two", 7]],
  );
  assert.ok(Math.abs(lambdice.simulate("2d6", { trials: 20_000, seed: 1 }).atLeast(10) - 1 / 6) < 0.01);
  assert.equal(lambdice.exportScheme("3d6"), "(total (roll 3 6))");
});

test("a roll is converted and explained", () => {
  assert.deepEqual(lambdice.convert("2d6ro<3 + str", "roll20"), { text: "2d6ro<2 + @{str}", warnings: [] });
  assert.equal(lambdice.convert("a: 2d6e6\nb: a + 1", "foundry", { lines: true }).text, "a: 2d6x\nb: @a + 1");
  const lossy = lambdice.convert("1d20cs>19", "d20", { dialect: "roll20" });
  assert.deepEqual([lossy.text, lossy.warnings.map((warning) => warning.span)], ["1d20", [[4, 9]]]);
  assert.throws(() => lambdice.convert("1d6e6", "isometry"), { kind: "unsupported" });
  assert.equal(lambdice.explain("1d20", { advantage: true }), "Roll 2 twenty-sided dice and keep the highest.");
});

test("nothing that is typed spoils an engine", () => {
  const engine = new Engine({ dialect: "scheme" });
  engine.load("(define (two) 2)");
  const nested = (open, core, close, depth) => open.repeat(depth) + core + close.repeat(depth);
  const texts = [
    ...[99, 101, 4000].map((depth) => ["d20", nested("(", "1d6", ")", depth)]),
    ["d20", Array(4900).fill(1).join("+")],
    ...[149, 999, 1001, 100_000].flatMap((depth) => [
      ["scheme", nested("(+ 1 ", "0", ")", depth)],
      ["scheme", nested("(let ((x 1)) ", "x", ")", depth)],
      ["scheme", `'${nested("(", "", ")", depth)}`],
      ["anydice", `output ${nested("(", "1", ")", depth)}`],
    ]),
    ["scheme", "(define-syntax m (syntax-rules () ((_ x) (+ 1 (m x))))) (m 1)"],
    ["scheme", "(let loop ((x '()) (n 0)) (if (= n 200000) x (loop (list x) (+ n 1))))"],
    ["scheme", "(define (f n) (+ 1 (f n))) (f 1)"],
    ["scheme", "(make-vector 4000000000 0)"],
    ["scheme", "(make-string 4294967297 #\\a)"],
    ["scheme", "(expt 7 (expt 10 12))"],
    ["scheme", "(list (current-second) (current-jiffy))"],
    ["d20", "4294967297d6"],
    ["d20", "1d4294967297"],
  ];
  for (const [dialect, text] of texts) {
    for (const method of ["roll", "odds", "export", "explain"]) {
      try {
        engine[method](text, { dialect });
      } catch (error) {
        const trapped = error.cause instanceof WebAssembly.RuntimeError;
        assert.ok(error instanceof DiceError && !trapped, `${method} ${text.slice(0, 40)}: ${error.cause ?? error}`);
      }
      assert.equal(engine.total("(two)"), 2);
    }
  }
  const endless = new Engine({ dialect: "scheme", maxSteps: Infinity, timeoutMs: 50 });
  assert.throws(() => endless.roll("(let loop () (loop))"), { kind: "interrupted" });
});

test("an engine outlives a stack that overflows under it", () => {
  const engine = new Engine({ dialect: "scheme", vars: { x: 5 } });
  engine.load("(define (two) 1)", { name: "own" });
  engine.replace("(define (two) 2)", { name: "own" });
  for (let turn = 0; turn < 200; turn++) engine.configure({ vars: { y: turn } });
  const deep = `${"(+ 1 ".repeat(140)}0${")".repeat(140)}`;
  // It goes down until the stack is full, and tries on the way back up, with more room each time.
  let [refusals, levels] = [0, 0];
  const descend = () => {
    try {
      return descend();
    } catch (error) {
      if (++levels % 50) throw error;
      refusals += error instanceof DiceError;
      return engine.total(deep);
    }
  };
  assert.equal(descend(), 140);
  assert.ok(refusals > 0);
  assert.equal(engine.total("(+ (two) x y)"), 206);
});

test("a message shows its secrets only to their audience", () => {
  const engine = new Engine({ dialect: "foundry" });
  const message = engine.message("Hm [[/br 1d20]]\n/w Ann [[1d4]]", { dice: [17, 3] });
  assert.equal(String(message), "Hm ???");
  assert.equal(message.textFor("blind"), "Hm 17 (secret: blind)");
  assert.match(message.textFor("whisper", "Ann"), /\/w Ann 3$/);
  assert.deepEqual(
    message.rolls.map((roll) => `${roll.audience} ${roll.to} ${roll.line}`),
    ["blind undefined 0", "whisper Ann 1"],
  );
  assert.equal(message.lines[1].text, "/w Ann 3");
  assert.equal(engine.message("[[/br 7]]", { audience: "none" }).text, "7 (secret: blind)");
  assert.equal(engine.roll("/gmr 1d20").audience, "gm");
});

test("assigning to a variable lasts for that call", () => {
  const engine = new Engine();
  engine.load("(define (spend n) (set! mana (- mana n)) mana)");
  assert.equal(engine.total("spend(2)", { vars: { mana: 10 } }), 8);
  assert.equal(engine.total("spend(2)", { vars: { mana: 30 } }), 28);
  assert.throws(() => engine.call("spend", 2), { kind: "unbound" });
});

test("a game has fields, notes and ordered words", () => {
  const engine = new Engine();
  engine.loadGame("daggerheart");
  engine.loadGame("cthulhu");
  const outcome = engine.roll("dh2", { dice: [4, 4] });
  assert.deepEqual(outcome.fields, { sum: 10, success: true, with: "hope" });
  assert.deepEqual([outcome.crit, outcome.notes], ["crit", ["matching dice: clear a stress"]]);
  assert.deepEqual(Object.keys(engine.roll("dh2").fields), ["sum", "success", "with"]);
  assert.deepEqual([engine.roll("1").fields, engine.roll("1").notes], [{}, []]);

  const odds = engine.odds("dh2");
  assert.equal(odds.outcomes[0].fields.sum, 4);
  assert.equal(odds.fields.sum.mean, 15);
  assert.deepEqual(odds.correlations[0].of, ["sum", "success"]);
  assert.equal(engine.odds("2d6", { given: [">=11"] }).outcomes[0].value, 11);
  assert.equal(engine.odds("dh2", { field: "sum" }).chance("atLeast", 26).fraction, "1/144");
  assert.equal(engine.odds("CC<=60").atLeast("hard"), 0.3);
  assert.throws(() => odds.atLeast(12), /the fields sum, success and with/);
  assert.deepEqual(engine.odds("6/(1d6-2)").errors[0].draws, [2]);
});

test("a host can lay out inputs, help, verdicts, charts and tables for itself", () => {
  const engine = new Engine();
  const script = '(define (f) "One." 1)\n(f) ; => 1\n(f) ; => 2';
  const { passed, failures } = engine.test(script);
  assert.deepEqual([passed, failures.map(({ span }) => script.slice(...span))], [1, ["; => 2"]]);
  engine.load(script);
  assert.deepEqual(engine.help(), [{ name: "f", usage: "f()", text: "One." }]);
  assert.deepEqual(engine.compile("1d4 + n").inputs, [{ name: "n", kind: "variable", default: null, choices: [] }]);
  const report = engine.sweep("1d4 + n", { n: "1-2" });
  assert.equal(report.charts()[0], "mean");
  assert.deepEqual(report.drawing().plots[0].lines[0].path.flat(), [1, 3.5, 2, 4.5]);
  assert.deepEqual(report.tables({ chart: "at-least" })[0].cells[1], [
    [0.75, "75.00%"],
    [1, "100%"],
  ]);
});
