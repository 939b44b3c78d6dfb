/** Errors and warnings, with a button for each remedy that the page can apply. */

import { button, html } from "./dom";
import type { Problem } from "./messages";
import { type Dialect, DIALECTS, type State } from "./state";

const PANES = { source: "", rules: "In the house rules: ", tables: "In the tables: " };

function offers({ dialect, game, comments, markers, vars }: Record<string, unknown>, state: State) {
  const all: [string, Partial<State>][] = [];
  if (typeof dialect === "string" && Object.hasOwn(DIALECTS, dialect))
    all.push([`Read it as ${DIALECTS[dialect as Dialect]}`, { dialect: dialect as Dialect }]);
  if (typeof game === "string") all.push([`Load ${game}`, { games: [...state.games, game] }]);
  if (comments) all.push(["Read words after a roll as a comment", { comments: true }]);
  if (markers) all.push(["Read $ and @ as variables", { markers: true }]);
  for (const name of Object.keys(vars ?? {}).filter((own) => !state.added.includes(own)))
    all.push([`Make ${name} an input`, { added: [...state.added, name] }]);
  return all;
}

/** Without `mending`, it only says what is wrong. */
export function described(
  { severity, message, hint, place, remedies }: Problem,
  mending?: { state: State; mend: (changes: Partial<State>) => void },
): HTMLElement {
  const all = mending ? remedies.flatMap((remedy) => offers(remedy, mending.state)) : [];
  const opening = mending && place ? PANES[place.pane] : "";
  return html(
    "div",
    { class: `problem ${severity}` },
    html("strong", {}, opening + message),
    hint && html("p", {}, hint),
    ...all.map(([label, changes]) => button(label, () => mending?.mend(changes))),
  );
}
