/** The options that methods take, and the plain data that they give. */

/**
 * A total, or whatever else a script answered with. An integer past 2^53 is a bigint, a fraction is the nearest
 * number, and a symbol or a list is its Scheme text.
 */
export type Value = number | bigint | boolean | string;

/** The named parts of a result. */
export interface Parts {
  [name: string]: Value | Parts;
}

/** Indices into the text, so that `text.slice(...span)` is the part meant. */
export type Span = [number, number];

/** A number, or dice text. */
export type Setting = number | bigint | string;

/** A function is called when a roll reaches its variable, and a nested object gives dotted names. */
export interface VariableTable {
  [name: string]: Setting | boolean | (() => Setting) | VariableTable | null | undefined;
}

export type Resolver = (name: string) => Setting | null | undefined;

/** A {@link VariableTable} or a `Map` like one, of which only what a roll uses is read, or a function for any name. */
export type Variables = object | Resolver;

/** What an engine keeps. Each can also be given to one call. */
export interface Settings {
  /** One of `dialects()`; `d20` at first. */
  dialect?: string;
  /** Makes the rolls the same as everywhere else. */
  seed?: number | bigint;
  vars?: Variables;
  /** Lines of `name: roll`, each of which becomes a variable. */
  sheet?: string;
  /** Whether words after a roll are its comment. */
  comments?: boolean;
  /** Whether a bad roll is a warning and 0. */
  lenient?: boolean;
  /** Whether Isometry's `$` and `@` are variables. */
  markers?: boolean;
  /** The milliseconds that one call may take. */
  timeoutMs?: number;
}

export interface Limits {
  maxDice?: number;
  maxSteps?: number;
  /** In bytes, and 1 GiB at most. */
  maxMemory?: number;
}

type Unsettable<T> = { [Name in keyof T]?: T[Name] | null };

/** All that an engine keeps. `null` unsets one. */
export interface EngineSettings extends Unsettable<Settings & Limits> {
  /** Goes on from what `saveStream` gave. */
  stream?: string | null;
}

export type CriticalRule = "double-dice" | "add-max" | "double-roll" | "double-total";

export interface ReadOptions extends Settings {
  advantage?: boolean | "advantage" | "disadvantage";
  disadvantage?: boolean;
  /** `true` is `double-dice`. */
  critical?: boolean | CriticalRule;
  /** Draws no dice: each shows its highest or its lowest face, or the result is the mean, rounded down. */
  fixed?: "max" | "min" | "average";
  /** Whether a term with no label takes the first label of its sum. */
  spreadLabels?: boolean;
  /** The types of damage that the target takes half of. */
  resist?: readonly string[];
  immune?: readonly string[];
  vulnerable?: readonly string[];
  /** Notation for each term of a kind, such as `{ dice: "{}ro<3" }`, where `{}` is the term. */
  rewrite?: Record<string, string>;
  /** Whether the text is a whole program, with a result for each output. */
  script?: boolean;
  /** What errors call such a text. If that ends in `.md` or `.csv`, the program is a file of random tables. */
  name?: string;
  /** The one table, output or line to take, by its name. */
  pick?: string;
  /** Whether the text is a roll file, with a roll on each line. */
  lines?: boolean;
  /** Whether the text is a message or macro, with a result for each roll in it. */
  message?: boolean;
  /** Whether the text may be any of those. `Roll.kind` says which it is. */
  any?: boolean;
}

/** What an outcome is to have. */
export interface Shown {
  /** The style of `text`. What a player typed stays text in each. */
  format?: "text" | "markdown" | "html";
  /** Dice are left out of `text` until it fits. */
  maxLength?: number;
  /** Whether to give the result tree. */
  tree?: boolean;
  /** Whether to give `saved`. */
  save?: boolean;
}

export interface StartOptions extends ReadOptions, Shown {}

export interface RollOptions extends StartOptions {
  /** The faces to replay, such as an outcome's `draws`. */
  dice?: number[];
}

/** Everyone; the roller and the GM; the GM alone; the roller alone; whoever a whisper is `to`; no one at the table. */
export type Audience = "all" | "gm" | "blind" | "self" | "whisper" | "none";

/** Who may see something. */
export interface Addressed {
  audience: Audience;
  /** Whom a whisper is for. */
  to?: string;
}

/** Whose view of a message its `text` is: everyone's, unless these say otherwise. */
export interface MessageOptions extends RollOptions, Partial<Addressed> {}

/** One line of a message, with the `text` that its `audience` may see. */
export interface Line extends Addressed {
  command: string | null;
  text: string;
  template?: Template;
}

export interface ExportOptions extends ReadOptions {
  /** Whether to include all that it needs to run in any R7RS Scheme. */
  standalone?: boolean;
  /** Whether standalone named lines are a program that prints each, in place of procedures. */
  program?: boolean;
}

/** What to show of odds, as the command's flags. */
export interface View {
  atLeast?: Setting | boolean;
  atMost?: Setting | boolean;
  percentiles?: number[];
  order?: string[];
  summary?: boolean;
  chart?: Chart;
  rows?: number;
  /** The names of bars or lines to leave out of an SVG. */
  hidden?: string[];
}

export type Chart =
  "bars" | "exactly" | "at-least" | "at-most" | "mean" | "deviation" | "median" | "chance" | "summary";

/** A figure, if there is one, and how it is shown. */
export type Cell = [number | null, string];

/** One roll in a plot. */
export interface Series {
  label: string;
  /** Such as `mean 7`. */
  figures: string[];
  notes: string[];
  /** Its figure at each of the plot's points. */
  cells: Cell[];
  /** The corners of its line, from left to right. */
  path: [number, number][];
}

export interface Plot {
  shape: "bars" | "lines" | "boxes";
  /** The name of its field or its random table, or else empty. */
  title: string;
  across: string;
  up: string;
  /** Whether heights are chances. */
  chances: boolean;
  /** Whether what is across is numbers, and not names. */
  numeric: boolean;
  /** The place across and the name of each point. Bars and names stand at 0, 1, 2 and so on. */
  points: [number, string][];
  lines: Series[];
  notes: string[];
}

/** All that a chart holds. */
export interface Drawing {
  title: string;
  basis: "exact" | "rounded" | "estimate";
  plots: Plot[];
  notes: string[];
}

/** Some rows of a table. */
export interface Table {
  title: string;
  /** The heading of the rows' names. */
  corner: string;
  columns: string[];
  rows: string[];
  cells: Cell[][];
  /** The place of the first of these rows, and how many the whole table has. */
  from: number;
  count: number;
  notes: string[];
}

/** Each variable's values, as a list or as text such as `10..20`. */
export type Sweeps = Record<string, Setting[] | string>;

export interface OddsOptions extends ReadOptions, View {
  epsilon?: number;
  /** Asks about one field of results that have fields. */
  field?: string;
  /** Counts only the results that pass each of these tests, such as `>=10`, `hits>2` or `glitch`. */
  given?: string[];
  /** For a random table, asks about the rows of the tables that it rolls on too. */
  nested?: boolean;
  /** Estimates by rolling so many times, instead of solving. */
  trials?: number;
  /** Rolls to set against it. */
  versus?: string[];
  sweep?: Sweeps;
  /** Is told what share of the work is done, from 0 to 1. */
  progress?: (share: number) => void;
}

export interface Die {
  value: number;
  /** Every face that was drawn for it. */
  rolls: number[];
  kept: boolean;
  exploded: boolean;
  rerolled: boolean;
  clamped: boolean;
  /** Whether a modifier counted it as one. */
  success: boolean;
  failure: boolean;
  /** Its symbol or card, where faces are not numbers. */
  face?: Value;
}

export interface Pool {
  span: Span | null;
  sides: number;
  label: string | null;
  faces?: number[];
  dice: Die[];
  /** If the roll sorts its dice, their places in the order to show them. */
  sorted?: number[];
}

/** A part of a roll, with the other fields that the protocol gives a node. */
export interface Node {
  kind: string;
  span: Span | null;
  value: Value | null;
  children: Node[];
  /** That of a variable, a function or a modifier, or the first label. */
  name?: string;
  /** How it is written, in the tree of a `Roll`. */
  notation?: string;
  [field: string]: unknown;
}

/** A question that a Roll20 macro asks. Answer it as a variable called `prompt`. */
export interface Query {
  prompt: string;
  default: string | null;
  choices: { label: string; value: string }[];
}

/** Something that a form must ask for. */
export interface Input {
  name: string;
  /** A variable that a loaded script defines is `defined`, and needs no value. */
  kind: "variable" | "query" | "defined";
  default: string | null;
  /** The label of each choice of a dropdown, and the answer that takes it. */
  choices: [string, string][];
}

/** How to call a roll, a command or a table. */
export interface Help {
  name: string;
  usage: string;
  text: string | null;
}

export interface Template extends Addressed {
  name: string;
  fields: { key: string; value: string }[];
}

export interface Chance {
  p: number;
  /** In lowest terms, where it is exact. */
  fraction?: string;
  /** The 95% interval of an estimate. */
  ci95?: [number, number];
}
