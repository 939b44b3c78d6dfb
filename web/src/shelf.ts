/** The dialog that lists the saved documents. */

import { allSaved, type Desk, type Saved, titleOf, type Work, write } from "./documents";
import { button, byId, html, show } from "./dom";
import { BLANK, DIALECTS, isSameWork } from "./state";

export function setUpShelf(desk: Desk, open: (work: Work) => void, changed: () => void): void {
  const dialog = byId<HTMLDialogElement>("shelf");
  const leaveFor = (work: Work) => {
    dialog.close();
    open(work);
  };
  const remove = (saved: Saved) => {
    desk.remove(saved.key);
    const undo = button("Undo", () => {
      write(saved);
      if (!desk.work.key && isSameWork(desk.work.state, saved.state)) desk.open(saved);
      line.remove();
      draw();
      byId("new").focus();
    });
    const line = html("div", { class: "notice" }, html("span", {}, `Deleted “${titleOf(saved)}”.`), undo);
    byId("deleted").append(line);
    draw();
    undo.focus();
  };
  const row = (saved: Saved) => {
    const [title, isOpen] = [titleOf(saved), saved.key === desk.work.key];
    const when = new Date(saved.at).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
    const about = [
      ...(saved.name ? [titleOf({ ...saved, name: "" })] : []),
      DIALECTS[saved.state.dialect],
      when,
      ...(isOpen ? ["open here"] : []),
    ].join(" · ");
    const click = () => (isOpen ? dialog.close() : leaveFor(saved));
    return html(
      "li",
      {},
      html("button", { click }, html("strong", {}, title), html("span", { class: "muted" }, about)),
      button("Delete", () => remove(saved), { "aria-label": `Delete ${title}` }),
    );
  };
  const draw = () => {
    const all = allSaved();
    show(byId("documents"), ...all.map(row));
    byId("no-documents").hidden = all.length > 0;
    changed();
  };
  byId("open-shelf").onclick = () => {
    show(byId("deleted"));
    draw();
    dialog.showModal();
  };
  byId("new").onclick = () => leaveFor({ name: "", state: { ...BLANK, dialect: desk.work.state.dialect } });
  byId("copy").onclick = () => {
    desk.copy();
    draw();
  };
}
