/** Joins the parts of the page to its one state. Every change goes through `change`, which saves it and solves again. */

import type { Help } from "lambdice";

import { Asides } from "./asides";
import { setUpGallery, setUpHelp } from "./dialogs";
import { allSaved, Desk, titleOf, type Work } from "./documents";
import { button, byId, html, show } from "./dom";
import { offerDownload } from "./downloads";
import { Editor } from "./editor";
import { EXAMPLES } from "./examples";
import { drawCommands, drawGames } from "./games";
import { Inputs } from "./inputs";
import { Job } from "./job";
import type { Problem } from "./messages";
import { OddsCard } from "./odds";
import { described } from "./problems";
import { clearRolls, setUpRolling } from "./rolling";
import { setUpShelf } from "./shelf";
import { completed, DIALECTS, EDGES, fromFragment, isSameWork, type Pane, type State, toFragment } from "./state";
import { ofBrowser } from "./storage";

/** The milliseconds without a key after which a roll counts as typed. */
const PAUSE = 140;
/** The fields of the state that a control of the same id sets. */
const [CHOICES, SWITCHES] = [["dialect", "edge"] as const, ["comments", "markers"] as const];

let [games, help, problems]: [string[], Help[], Problem[]] = [[], [], []];
let timer: number | undefined;

const desk = new Desk(completed(EXAMPLES[0].state), (news) => {
  drawName();
  if (news) notify(news);
});
const state = () => desk.work.state;
const inputs = new Inputs(byId("inputs"), state, change);
const asides = new Asides(state, (failures) => underline([...problems, ...failures]));
const odds = new OddsCard({
  state,
  change,
  read(reading) {
    if (reading.fields) inputs.draw(reading.fields);
    drawCommands((help = reading.help));
  },
  solved(found, printed) {
    complain(found);
    show(byId("printed"), printed);
    asides.update(!found.some(({ severity }) => severity === "error"));
  },
});

const editor = (pane: Pane, label: string, example: string) =>
  new Editor(byId(pane), label, {
    example,
    help: () => help,
    changed: (text, isNew) => change({ ...(pane === "source" && inputs.answersFor(text, isNew)), [pane]: text }),
  });
const panes = {
  source: editor("source", "Rolls", "4d6kh3"),
  rules: editor("rules", "House rules, in Scheme", "(define (lucky pool) (reroll-once 1 pool))"),
  tables: editor(
    "tables",
    "Tables, in Markdown",
    "## Weather\n| d6 | Sky |\n|---|---|\n| 1-4 | Clear |\n| 5-6 | Rain |",
  ),
};

function change(changes: Partial<State>): void {
  const before = state();
  desk.change({ ...before, ...changes });
  drawControls();
  if (changes.games) drawGames(games, state(), change);
  if (changes.dialect) panes.source.setLanguage(changes.dialect);
  // An address that held a link would bring back older work on a reload.
  setAddress("");
  if (isSameWork(before, state())) return void odds.look();
  odds.outdate();
  asides.stop();
  clearTimeout(timer);
  timer = setTimeout(() => odds.solve(), PAUSE);
}

/** Says whether it did, since work that could not be saved is not left unasked. */
function open(work: Work): boolean {
  setAddress("");
  if (desk.isAtRisk && !confirm("Your work could not be saved. Leave it all the same?")) return false;
  desk.open(work);
  show(byId("notice"));
  draw();
  return true;
}

/** Opens a link or an example, with a way back to the user's own work. */
function visit(next: Work, what: string): void {
  const own = allSaved().find(({ key }) => key === desk.work.key) ?? allSaved()[0];
  if (!open(next)) return;
  const back = () => open(allSaved().find(({ key }) => key === own?.key) ?? desk.work);
  if (own) notify(`${what} Your own work is under Saved.`, button("Bring back my earlier work", back));
}

function draw(): void {
  const { dialect, source, rules, tables } = state();
  clearTimeout(timer);
  odds.clear();
  void odds.solve();
  inputs.clear();
  clearRolls();
  panes.source.open(source, dialect);
  panes.rules.open(rules, "scheme");
  panes.tables.open(tables, "markdown");
  complain([]);
  show(byId("tests"));
  byId<HTMLDetailsElement>("rules-pane").open = Boolean(rules.trim() || state().games.length);
  byId<HTMLDetailsElement>("tables-pane").open = Boolean(tables.trim());
  drawControls();
  drawGames(games, state(), change);
}

function drawControls(): void {
  CHOICES.forEach((id) => (byId<HTMLSelectElement>(id).value = state()[id]));
  SWITCHES.forEach((id) => (byId<HTMLInputElement>(id).checked = state()[id]));
  // These two are offered by the errors that they mend.
  for (const id of ["comments", "markers"] as const) byId(`${id}-label`).hidden = !state()[id];
  drawName();
}

function drawName(): void {
  const [name, title] = [byId<HTMLInputElement>("name"), titleOf(desk.work)];
  if (document.activeElement !== name) name.value = desk.work.name;
  document.title = desk.work.key ? `${title} · lambdice` : "lambdice: exact dice odds";
  show(byId("kept"), desk.work.key && "saved");
  byId("at-risk").hidden = !desk.isAtRisk;
}

function setAddress(fragment: string): void {
  if (location.hash !== fragment) history.replaceState(null, "", location.pathname + location.search + fragment);
}

function notify(text: string, ...actions: HTMLElement[]): void {
  const dismiss = button("Dismiss", () => show(byId("notice")));
  show(byId("notice"), html("div", { class: "notice" }, html("span", {}, text), ...actions, dismiss));
}

/** Says whether the address had other work, which is now open. */
function followLink(): boolean {
  const linked = fromFragment(location.hash);
  if (!linked && location.hash.length > 1)
    notify("This link is damaged or cut short, so it was not opened. Your own work is as you left it.");
  const isOther = linked !== undefined && toFragment(linked.state) !== toFragment(state());
  if (isOther) visit(linked, "This is what the link holds.");
  setAddress("");
  return isOther;
}

function underline(all: Problem[]): void {
  for (const [pane, own] of Object.entries(panes)) own.underline(all.filter(({ place }) => place?.pane === pane));
}

/** A fault in another pane is said there too, where whoever is typing can see it. */
function complain(found: Problem[]): void {
  underline((problems = found));
  const mend = (changes: Partial<State>) => {
    change(changes);
    byId("roll").focus();
  };
  show(byId("problems"), ...found.map((problem) => described(problem, { state: state(), mend })));
  for (const pane of ["rules", "tables"]) {
    const own = found.filter(({ place }) => place?.pane === pane);
    show(byId(`${pane}-problems`), ...own.map((problem) => described(problem)));
    if (own.length) byId<HTMLDetailsElement>(`${pane}-pane`).open = true;
  }
}

async function share(): Promise<void> {
  setAddress(toFragment(state(), desk.work.name));
  try {
    await navigator.clipboard.writeText(location.href);
    notify("The link is copied. It holds the rolls, the house rules, the tables and the inputs.");
  } catch {
    notify("The link is now in the address bar, ready to copy.");
  }
}

for (const id of CHOICES) {
  const [select, names] = [byId<HTMLSelectElement>(id), Object.entries(id === "edge" ? EDGES : DIALECTS)];
  show(select, ...names.map(([value, name]) => html("option", { value }, name)));
  select.onchange = () => change({ [id]: select.value });
}
for (const id of SWITCHES) byId(id).onchange = () => change({ [id]: byId<HTMLInputElement>(id).checked });
byId("name").oninput = () => {
  desk.change(state(), byId<HTMLInputElement>("name").value.trim());
  drawName();
};
byId("share").onclick = share;
byId("theme").onclick = () => {
  const root = document.documentElement.dataset;
  const isDark = root.theme ? root.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  ofBrowser.set("theme", (root.theme = isDark ? "light" : "dark"));
};
const exporter = new Job();
offerDownload(
  "scm",
  () => exporter.ask("export", [state()]),
  (text) => odds.offer(text),
);
setUpRolling(state, (problem) => {
  complain([problem]);
  byId("problems").scrollIntoView({ block: "nearest" });
});
setUpShelf(desk, open, drawName);
setUpGallery(({ title, state: example }) =>
  visit({ name: "", state: completed(example) }, `This is the example “${title}”.`),
);
setUpHelp(() => state().dialect);
void odds.games.then((known) => drawGames((games = known), state(), change));
addEventListener("hashchange", followLink);
document.documentElement.dataset.theme = ofBrowser.get("theme") ?? "";
if (!followLink()) draw();
