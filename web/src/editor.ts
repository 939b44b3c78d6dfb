/** A CodeMirror pane. Tab leaves it, so that it is no trap for the keyboard. */

import { autocompletion } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { Compartment, EditorState, type Extension } from "@codemirror/state";
import { EditorView, keymap, placeholder } from "@codemirror/view";
import type { Help } from "lambdice";

import { complete } from "./completion";
import { colours, type Language, language } from "./highlight";
import type { Problem } from "./messages";

interface Editing {
  example: string;
  help: () => Help[];
  /** `isNew` if nothing is left of the text that was there. */
  changed: (text: string, isNew: boolean) => void;
}

/** It asks the page as well, since the editor hears of a new selection only a moment later. */
function isAllSelected({ selection, doc }: EditorState): boolean {
  const [all, ...selected] = [doc, doc.slice(selection.main.from, selection.main.to), getSelection() ?? ""].map(
    (text) => text.toString().replace(/\s/g, ""),
  );
  return selected.includes(all ?? "");
}

export class Editor {
  readonly #view: EditorView;
  readonly #extensions: Extension;
  readonly #highlighting = new Compartment();
  #language: Language = "scheme";
  /** Whether all of the text was selected when the edit in hand began. */
  #isReplacing = false;

  /** Without `editing`, it can only be read. */
  constructor(parent: HTMLElement, label: string, editing?: Editing) {
    const noteSelection = (_: Event, view: EditorView) => void (this.#isReplacing = isAllSelected(view.state));
    const tools = editing
      ? [
          history(),
          bracketMatching(),
          placeholder(editing.example),
          // Enter starts a line, unless the arrow keys have chosen a name.
          autocompletion({
            icons: false,
            selectOnOpen: false,
            override: [(context) => complete(context, this.#language, editing.help())],
          }),
          // Ctrl-Enter is the page's.
          keymap.of([...defaultKeymap.filter(({ key }) => key !== "Mod-Enter"), ...historyKeymap]),
          EditorView.domEventObservers({ beforeinput: noteSelection, paste: noteSelection, keydown: noteSelection }),
          EditorView.updateListener.of(({ docChanged, state }) => {
            if (!docChanged) return;
            editing.changed(state.doc.toString(), this.#isReplacing || state.doc.length === 0);
            this.#isReplacing = false;
          }),
        ]
      : EditorState.readOnly.of(true);
    const named = EditorView.contentAttributes.of({ "aria-label": label });
    this.#extensions = [tools, named, colours, EditorView.lineWrapping];
    this.#view = new EditorView({ parent, extensions: this.#extensions });
  }

  /** Shows another text. Undo cannot bring back the one before, which belongs to another document. */
  open(doc: string, own: Language = "scheme"): void {
    this.#language = own;
    this.#view.setState(
      EditorState.create({ doc, extensions: [this.#extensions, this.#highlighting.of(language(own))] }),
    );
  }

  setLanguage(own: Language): void {
    this.#language = own;
    this.#view.dispatch({ effects: this.#highlighting.reconfigure(language(own)) });
  }

  underline(problems: Problem[]): void {
    const { state } = this.#view;
    const diagnostics = problems.flatMap(({ place, severity, message, hint }) => {
      const [from = 0, to = 0] = place?.span.map((at) => Math.min(at, state.doc.length)) ?? [];
      // What is missing at the end is shown on the character before.
      const start = from === to ? Math.max(0, from - 1) : from;
      return place ? [{ from: start, to, severity, message: hint ? `${message}\n${hint}` : message }] : [];
    });
    this.#view.dispatch(setDiagnostics(state, diagnostics));
  }
}
