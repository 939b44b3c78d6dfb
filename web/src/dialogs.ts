/** The gallery of examples, and the help. */

import { byId, html, show } from "./dom";
import { type Example, EXAMPLES } from "./examples";
import { GUIDES } from "./guides";
import { BLANK, type Dialect, DIALECTS } from "./state";

export function setUpGallery(open: (example: Example) => void): void {
  const dialog = byId<HTMLDialogElement>("gallery");
  const card = (example: Example) => {
    const click = () => {
      dialog.close();
      open(example);
    };
    const { title, about, state } = example;
    const parts = [html("strong", {}, title), html("span", { class: "muted" }, about)];
    return html(
      "li",
      {},
      html("button", { click }, html("small", {}, DIALECTS[state.dialect ?? BLANK.dialect]), ...parts),
    );
  };
  show(byId("examples"), ...EXAMPLES.map(card));
  byId("open-gallery").onclick = () => dialog.showModal();
}

export function setUpHelp(current: () => Dialect): void {
  const topic = byId<HTMLSelectElement>("topic");
  // A guide is laid out for a terminal. A narrow screen puts its columns under each other.
  const row = (line: string) =>
    html("div", {}, ...`${line} `.split(/(?<=\S {4,})(?=\S)/).map((column) => html("span", {}, column)));
  const draw = () => show(byId("guide"), ...GUIDES[topic.value as Dialect].split("\n").map(row));
  show(topic, ...Object.entries(DIALECTS).map(([value, name]) => html("option", { value }, name)));
  topic.onchange = draw;
  byId("open-help").onclick = () => {
    topic.value = current();
    draw();
    byId<HTMLDialogElement>("help").showModal();
  };
}
