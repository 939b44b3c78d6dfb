/** Does all the work with dice, so that the page never freezes. Each task about a state gets a fresh engine. */

import { games, type Outcome, type Report } from "lambdice";

import type { News, Rolled, Tasks, Written } from "../messages";
import { BLANK, type Dialect, DIALECTS, type State } from "../state";
import { shown, written } from "./looking";
import { FILES, problemOf, Session } from "./session";

const TRIALS = 200_000;
const WARNINGS = 10;
/** The most rolls that are shown of one press of Roll, and the most pools of each. */
const [ROLLS, POOLS] = [50, 24];

const say = (news: News) => postMessage(news);

/** That of the task in hand. */
let session: Session | undefined;
/** The last that was solved, which is drawn and written without solving it again. */
let report: Report | undefined;

function opened(state: State): Session {
  session = new Session(state);
  session.load();
  session.read();
  return session;
}

function held(): Report {
  if (!report) throw new Error("there are no odds to show");
  return report;
}

function rolled(outcome: Outcome): Rolled {
  const { name, crit, text, notes } = outcome;
  const pools = outcome.pools.slice(0, POOLS).map((pool) => ({ ...pool, faces: pool.faces && [] }));
  const { total, fields = {} } = outcome.toJSON();
  const part = ([key, own]: [string, unknown]): [string, string] => [
    key,
    typeof own === "object" ? JSON.stringify(own) : String(own),
  ];
  return { name, crit, text, notes, pools, total: String(total), fields: Object.entries(fields as object).map(part) };
}

const tasks: Tasks = {
  solve(state, look, seed) {
    report?.free();
    report = undefined;
    const own = opened(state);
    say({ is: "read", reading: { fields: own.fields, help: own.engine.help() } });
    let last = performance.now();
    const progress = (share: number) => {
      if (performance.now() - last < 80) return;
      last = performance.now();
      say({ is: "progress", share });
    };
    const options = { ...own.options, sweep: own.sweeps, progress, seed, trials: seed === undefined ? seed : TRIALS };
    report = own.call((engine) => engine.compare(state.source, options));
    const warnings = report.warnings.slice(0, WARNINGS).map((warning) => problemOf(warning, state, "warning"));
    return { shown: shown(report, look), warnings, printed: own.printed };
  },

  show: (look) => shown(held(), look),
  write: (format, look) => written(held(), format, look),

  roll(state) {
    const own = opened(state);
    const { vars, advantage } = own.options;
    own.forgetPrinted();
    // Whoever typed a message sees all of it. Its words are lost if its rolls are changed.
    const whole = { vars, maxLength: 2000, audience: "none" } as const;
    const isWhole = own.isMessage && !advantage;
    const message = isWhole ? own.call((engine) => engine.message(state.source, whole)) : undefined;
    const all =
      message?.rolls ?? own.call((engine) => engine.rolls(state.source, 1, { ...own.options, maxLength: 600 }));
    const { fields = [], sweeps } = own;
    const swept = fields.filter(({ name }) => Object.hasOwn(sweeps, name));
    return {
      message: message?.text,
      rolls: all.slice(0, ROLLS).map(rolled),
      more: Math.max(0, all.length - ROLLS),
      given: swept.map(({ name, value, fallback }) => `${name} = ${value ?? (fallback || "its own value")}`),
      printed: own.printed,
    };
  },

  export(state) {
    const { engine, options } = opened(state);
    return `${engine.export(state.source, { ...options, standalone: true, program: true })}\n`;
  },

  describe(state) {
    const { engine, options, fields = [] } = opened(state);
    const attempt = (write: () => { text: string; warnings?: unknown[] }): Written => {
      try {
        const { text, warnings = [] } = write();
        return { text, problems: warnings.slice(0, WARNINGS).map((own) => problemOf(own, state, "warning")) };
      } catch (error) {
        return { problems: [problemOf(error, state)] };
      }
    };
    // A variable stays a variable in what is written, unless it holds dice or the text cannot be written without it.
    const texts = fields.flatMap(({ name, value }) => (value && isNaN(Number(value)) ? [[name, value]] : []));
    const generally = (write: (given: typeof options) => { text: string }) => {
      const general = attempt(() => write({ ...options, vars: Object.fromEntries(texts) }));
      return general.text === undefined ? attempt(() => write(options)) : general;
    };
    const others = Object.keys(DIALECTS).filter(
      (own) => ![state.dialect, "scheme", "anydice"].includes(own),
    ) as Dialect[];
    return {
      words: generally((given) => ({ text: engine.explain(state.source, given) })),
      notations: others.map((to) => [to, generally((given) => engine.convert(state.source, to, given))]),
      scheme: attempt(() => ({ text: engine.export(state.source, options) })),
    };
  },

  test(state) {
    const own = (session = new Session(state));
    own.load(["tables"]);
    const all = [own.engine.test(state.rules, { name: FILES.rules })];
    if (state.dialect === "scheme" && !all[0]?.failures.length) {
      own.engine.load(state.rules, { name: FILES.rules });
      own.read();
      own.engine.configure({ vars: own.options.vars });
      all.push(own.engine.test(state.source));
    }
    const failures = all.flatMap((each) => each.failures).map((error) => problemOf(error, state));
    return { passed: all.reduce((sum, each) => sum + each.passed, 0), failures };
  },
};

onmessage = ({ data: [name, ...given] }: MessageEvent<[keyof Tasks, ...never[]]>) => {
  try {
    say({ is: "done", result: (tasks[name] as (...given: never[]) => unknown)(...given) });
  } catch (error) {
    say({ is: "failed", problem: problemOf(error, session?.state ?? BLANK), printed: session?.printed });
  } finally {
    session?.engine.free();
    session = undefined;
  }
};
say({ is: "ready", games: games() });
