/** Does all the work with dice, so that the page never freezes. Each task gets a fresh engine. */

import { DiceError, Engine, games, type Outcome, type ReadOptions, type Report } from "lambdice";

import type { Input, News, Problem, Rolled, Task } from "./messages";
import { resultsOf } from "./series";
import type { State } from "./state";

const RULES = "house rules";
const TRIALS = 200_000;
/** What a variable is until it is given a value. */
const FALLBACK = "1";
const INPUTS = 200;

const say = (news: News) => postMessage(news);

function problemOf(error: DiceError, state: State, severity: Problem["severity"]): Problem {
  const { kind, message, hint, span, remedies } = error;
  const pane = error.file === RULES ? "rules" : "source";
  return {
    severity,
    kind,
    message,
    hint,
    place: span && error.text === state[pane] ? { pane, span } : undefined,
    dialects: remedies.flatMap((remedy) => (typeof remedy.dialect === "string" ? [remedy.dialect] : [])),
    simulate: remedies.some((remedy) => remedy.op === "sim"),
  };
}

interface Reading {
  options: ReadOptions & { vars: Record<string, string> };
  inputs: Input[];
  isMessage: boolean;
}

/** Asks the engine what the text is and what it needs, and gives each such name a value. */
function read(engine: Engine, state: State): Reading {
  const [given, vars, inputs] = [new Map(state.vars), Object.create(null), new Map<string, Input>()];
  const offer = (name: string, fallback = FALLBACK, choices: Input["choices"] = []) => {
    if (inputs.has(name)) return false;
    inputs.set(name, { name, fallback, choices });
    vars[name] = given.get(name)?.trim() || fallback;
    return true;
  };
  // A script's free names cannot be told from its mistakes, so the user says which are inputs.
  if (state.dialect === "scheme") given.forEach((_, name) => offer(name));
  const options = { vars, any: true };
  let isMessage = false;
  // An answer may hold more variables and queries, so this goes on until it finds no new one.
  for (let more = true; more && inputs.size < INPUTS;) {
    try {
      const roll = engine.compile(state.source, options);
      const asked = roll.queries.filter((query) =>
        offer(query.prompt, query.default ?? query.choices[0]?.value, query.choices),
      );
      more = [...asked, ...roll.variables.filter((name) => offer(name))].length > 0;
      isMessage = roll.kind === "message";
      roll.free();
    } catch (error) {
      const remedies = error instanceof DiceError ? error.remedies : [];
      const missing = remedies.flatMap((remedy) => Object.keys(remedy.vars ?? {}));
      if (!missing.some((name) => offer(name))) break;
    }
  }
  return { options, inputs: [...inputs.values()], isMessage };
}

function ask(engine: Engine, { state, seed }: Task, { options, inputs }: Reading): Report {
  const sweep = Object.fromEntries(state.sweeps.filter(([name]) => inputs.some((input) => input.name === name)));
  let last = performance.now();
  const progress = (share: number) => {
    if (performance.now() - last < 80) return;
    last = performance.now();
    say({ is: "progress", share });
  };
  return engine.compare(state.source, {
    ...options,
    sweep,
    progress,
    ...(seed === undefined ? {} : { seed, trials: TRIALS }),
  });
}

function rolled(outcome: Outcome): Rolled {
  const text = outcome.name ? `${outcome.name}: ${outcome.text}` : outcome.text;
  const pools = outcome.pools.slice(0, 24).map((pool) => ({ ...pool, faces: undefined }));
  return { total: String(outcome.toJSON().total), crit: outcome.crit, text, pools };
}

function work(engine: Engine, task: Task): News {
  const { kind, state } = task;
  state.games.forEach((game) => engine.loadGame(game));
  if (state.rules.trim()) engine.load(state.rules, { name: RULES });
  const reading = read(engine, state);
  const { options, inputs } = reading;
  if (kind === "roll") {
    // Whoever typed a message sees all of it.
    const shown = { vars: options.vars, maxLength: 2000, audience: "none" } as const;
    const message = reading.isMessage ? engine.message(state.source, shown) : undefined;
    const outcomes = message?.rolls ?? engine.rolls(state.source, 1, { ...options, maxLength: 400 });
    return { is: "rolled", text: message?.text, rolls: outcomes.slice(0, 50).map(rolled) };
  }
  if (kind === "scm")
    return { is: "file", text: `${engine.export(state.source, { ...options, standalone: true, program: true })}\n` };
  if (kind === "solve" || kind === "simulate") {
    let scheme;
    try {
      scheme = engine.export(state.source, options);
    } catch (error) {
      // Solving meets the same fault and reports it, unless it is one of export alone.
      if (error instanceof DiceError && error.kind === "unsupported") scheme = `;; ${error.message}`;
    }
    say({ is: "read", inputs, scheme });
  }
  const report = ask(engine, task, reading);
  try {
    if (kind === "csv") return { is: "file", text: report.csv({ summary: state.view === "summary" }) };
    if (kind === "svg") {
      const isPlain = state.view === "summary" || (state.view === "exactly" && report.results.length <= 3);
      return {
        is: "file",
        text: report.svg(isPlain ? { summary: state.view === "summary" } : { chart: state.view as "exactly" }),
      };
    }
    const warnings = report.warnings.slice(0, 10).map((warning) => problemOf(warning, state, "warning"));
    return { is: "results", results: resultsOf(report), warnings };
  } finally {
    report.free();
  }
}

onmessage = ({ data: task }: MessageEvent<Task>) => {
  const engine = new Engine({ dialect: task.state.dialect });
  try {
    say(work(engine, task));
  } catch (thrown) {
    const error = thrown instanceof DiceError ? thrown : new DiceError(String(thrown));
    say({ is: "failed", problem: problemOf(error, task.state, "error") });
  } finally {
    engine.free();
  }
};
say({ is: "ready", games: games() });
