/** The Roll button, and the rolls that it has made, with each die. */

import type { Die, Pool } from "lambdice";

import { byId, cut, html, show } from "./dom";
import { Job } from "./job";
import type { Problem, Rolled, Tasks } from "./messages";
import type { State } from "./state";

const ENTRIES = 50;
const DICE = 60;

function die({ value, face, rolls, kept, exploded, rerolled, success, failure }: Die): HTMLElement {
  const all = { dropped: !kept, exploded, rerolled, success, failure };
  const facts = Object.entries(all).flatMap(([fact, holds]) => (holds ? [fact] : []));
  const story = [...facts, ...(rolls.length > 1 ? [`rolled ${rolls.join(", ")}`] : [])].join("; ");
  return html(
    "span",
    { class: ["die", ...facts].join(" "), title: story || undefined },
    cut(String(face ?? value), 24),
  );
}

const pool = ({ sides, faces, label, dice }: Pool) => [
  html(
    "span",
    { class: "sides" },
    label && html("b", {}, `${cut(label, 30)} `),
    faces ? `${sides} faces` : `d${sides}`,
  ),
  ...dice.slice(0, DICE).map(die),
  dice.length > DICE && html("span", { class: "sides" }, `and ${dice.length - DICE} more`),
];

function outcome({ name, total, fields, crit, text, notes, pools }: Rolled): HTMLElement {
  const field = ([key, part]: [string, string]) => html("span", {}, html("small", {}, `${key} `), part);
  const isLong = fields.length > 0 || total.length > 6;
  // The breakdown says all that the dice show, so a screen reader is spared them. It ends with the notes.
  const lines = text.split("\n").filter((line, at) => at === 0 || !notes.includes(line.trim()));
  return html(
    "div",
    { class: `outcome ${isLong ? "long" : ""}` },
    html("span", { class: `total ${crit}` }, ...(fields.length ? fields.map(field) : [cut(total, 600)])),
    html("div", { class: "dice", "aria-hidden": true }, ...pools.flatMap(pool)),
    html("div", { class: "breakdown" }, name && html("b", {}, `${name}: `), lines.join("\n")),
    ...notes.map((note) => html("p", { class: "note" }, note)),
  );
}

function remember({ message, rolls, more, given, printed }: ReturnType<Tasks["roll"]>): void {
  const [latest, earlier] = [byId("latest"), byId("earlier")];
  earlier.prepend(...latest.children);
  earlier.children[ENTRIES]?.remove();
  const entry = html(
    "li",
    {},
    given.length > 0 && html("p", { class: "muted" }, `Rolled with ${given.join(", ")}`),
    message && html("p", { class: "said" }, message),
    printed && html("pre", { class: "printed" }, printed),
    ...rolls.map(outcome),
    more > 0 && html("p", { class: "muted" }, `and ${more} more rolls`),
  );
  show(latest, entry);
  byId("earlier-pane").hidden = earlier.children.length === 0;
}

export function clearRolls(): void {
  ["latest", "earlier"].forEach((id) => show(byId(id)));
  byId("earlier-pane").hidden = true;
}

export function setUpRolling(state: () => State, complain: (problem: Problem) => void): void {
  const [job, stop] = [new Job(), byId("stop-roll")];
  const roll = async () => {
    const slow = setTimeout(() => (stop.hidden = !job.isBusy), 1000);
    const reply = await job.ask("roll", [state()]);
    clearTimeout(slow);
    stop.hidden ||= !job.isBusy;
    if (reply?.is === "done") remember(reply.result);
    else if (reply) complain(reply.problem);
  };
  byId("roll").onclick = roll;
  stop.onclick = () => {
    job.stop();
    byId("roll").focus();
  };
  byId("clear").onclick = () => {
    clearRolls();
    byId("roll").focus();
  };
  addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    void roll();
  });
}
