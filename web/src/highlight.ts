/** Colours for each dialect. These only suggest; the library alone says what a text means. */

import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { scheme } from "@codemirror/legacy-modes/mode/scheme";
import { type Rule, simpleMode } from "@codemirror/legacy-modes/mode/simple-mode";
import type { Extension } from "@codemirror/state";
import { tags } from "@lezer/highlight";

import type { Dialect } from "./state";

const NUMBER: Rule = { regex: /\d+(?:\.\d+)?/, token: "number" };

const DICE: Rule[] = [
  { regex: /#.*/, token: "comment" },
  { regex: /[^\s\d:[{("#][^:[{"#]*:/, token: "labelName", sol: true },
  { regex: /\[\[|\]\]|\{\{|\}\}|&\{[^}]*\}|\/[a-z]+\b(?=\s)/, token: "keyword" },
  { regex: /[@?%]\{[^}]*\}|[@$][\w.-]+/, token: "labelName" },
  { regex: /\[[^\]\d][^\]]*\]|"[^"]*"/, token: "string" },
  { regex: /(\d*[dD](?:\d+|[%F]))([a-z!<>=][a-z!<>=\d]*)/, token: ["atom", "keyword"] },
  { regex: /\d*[dD](?:\d+|[%Ffc](?![a-z])|(?=[([@]))/, token: "atom" },
  NUMBER,
  { regex: /[a-z_][\w.]*(?=\()/i, token: "keyword" },
  { regex: /[a-z_][\w.]*/i, token: "variableName" },
];

const ANYDICE: Rule[] = [
  { regex: /\\[^\\]*\\/, token: "comment" },
  { regex: /\\/, token: "comment", next: "comment" },
  { regex: /"[^"]*"/, token: "string" },
  { regex: /(?:output|named|function|result|loop|over|if|else|set|to)\b/, token: "keyword" },
  { regex: /\d*d\d+|d(?![a-z])/, token: "atom" },
  { regex: /[A-Z_]+/, token: "labelName" },
  NUMBER,
  { regex: /[a-z]+/, token: "variableName" },
];

interface Open {
  prev?: Open;
}

/** Two spaces for each form that is open. Lining up under the first argument leaves no room in a narrow pane. */
function indent(state: unknown): number {
  const depth = (open?: Open): number => (open ? 1 + depth(open.prev) : 0);
  return 2 * depth((state as { indentStack?: Open }).indentStack);
}

export type Language = Dialect | "markdown";

export function language(dialect: Language): Extension {
  if (dialect === "markdown") return [];
  if (dialect === "scheme") return StreamLanguage.define({ ...scheme, indent });
  const comment: Rule[] = [
    { regex: /[^\\]*\\/, token: "comment", next: "start" },
    { regex: /.+/, token: "comment" },
  ];
  return StreamLanguage.define(simpleMode({ start: dialect === "anydice" ? ANYDICE : DICE, comment }));
}

export const colours = syntaxHighlighting(
  HighlightStyle.define([
    { tag: tags.atom, class: "token-dice" },
    { tag: [tags.keyword, tags.standard(tags.variableName)], class: "token-keyword" },
    { tag: tags.number, class: "token-number" },
    { tag: tags.string, class: "token-string" },
    { tag: tags.comment, class: "token-comment" },
    { tag: tags.labelName, class: "token-name" },
  ]),
);
