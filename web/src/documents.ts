/**
 * The saved documents, and the one that this tab has open.
 *
 * Each has a key of its own, and a tab writes only over the text that it last saw there. A link or an example has no
 * key until it is changed. So nothing that is opened, here or in another tab, can take the place of any work.
 */

import { fromFragment, isSameWork, type State, toFragment } from "./state";
import { ofBrowser, ofTab } from "./storage";

const KEY = "document.";
/** Where release 2 kept the work on show and the work before it, each as a link. */
const UNNAMED = ["earlier", "work"];

export interface Work {
  /** Empty until the user gives one. */
  name: string;
  state: State;
  /** That of its saved document, if it has one. */
  key?: string;
}

export interface Saved extends Work {
  key: string;
  /** When it was last changed, in milliseconds. */
  at: number;
}

function parsed(json: string | null): (Work & { at: number }) | undefined {
  try {
    const { link, key, at } = JSON.parse(json ?? "");
    const work = fromFragment(link);
    return work && { ...work, key, at: Number(at) };
  } catch {
    return undefined;
  }
}

function read(key: string): Saved | undefined {
  const work = parsed(ofBrowser.get(key));
  return work && { ...work, key };
}

export const write = ({ key, name, state, at }: Saved): boolean =>
  ofBrowser.set(key, JSON.stringify({ link: toFragment(state, name), at }));

const freshKey = () => KEY + crypto.getRandomValues(new Uint32Array(2)).join("-");

/** The latest first. */
export function allSaved(): Saved[] {
  const keys = ofBrowser.names().filter((name) => name.startsWith(KEY));
  return keys.flatMap((key) => read(key) ?? []).sort((a, b) => b.at - a.at);
}

export function titleOf({ name, state }: Work): string {
  const line = /\S.*/.exec(`${state.source}\n${state.rules}\n${state.tables}`)?.[0];
  return name || line?.slice(0, 60) || "Untitled";
}

/** A name that no document has. */
function unused(name: string): string {
  const taken = new Set(allSaved().map((own) => own.name));
  let own = name;
  for (let count = 1; own && taken.has(own); count++) own = `${name} (copy${count > 1 ? ` ${count}` : ""})`;
  return own;
}

/** Makes documents of what release 2 kept, and gives the last. What cannot be read or written stays where it is. */
function adoptUnnamed(): Work | undefined {
  const adopt = (old: string, index: number) => {
    const state = fromFragment(ofBrowser.get(old) ?? "")?.state;
    if (!state) return undefined;
    const same = allSaved().find((own) => isSameWork(own.state, state));
    const saved = same ?? { key: freshKey(), name: "", state, at: Date.now() + index - UNNAMED.length };
    if (!same && !write(saved)) return { name: "", state };
    ofBrowser.remove(old);
    return saved;
  };
  return UNNAMED.map(adopt).findLast(Boolean);
}

export class Desk {
  #open: Work;
  /** Whether the open work has changes that the browser would not keep. */
  #isAtRisk = false;
  /** Asks the other tabs whether they have a document open, until it is changed here. */
  #isAsking = false;
  readonly #tabs = new BroadcastChannel("lambdice");

  /** `tell` is called when another tab has made this one's work a copy, or has renamed it. */
  constructor(
    first: State,
    readonly tell: (news?: string) => void,
  ) {
    const [adopted, resumed] = [adoptUnnamed(), parsed(ofTab.get("open"))];
    this.#open = adopted ?? resumed ?? allSaved()[0] ?? { name: "", state: first };
    this.#reconcile();
    this.open(this.#open);
    addEventListener("storage", () => tell(this.#reconcile()));
    addEventListener("beforeunload", (event) => this.#isAtRisk && event.preventDefault());
    this.#tabs.onmessage = ({ data: { key, isTaken } }) => {
      if (key !== this.#open.key) return;
      if (!isTaken) return this.#tabs.postMessage({ key, isTaken: true });
      if (!this.#isAsking) return;
      this.open({ name: unused(this.#open.name), state: this.#open.state });
      tell("That is open in another tab, so any change here is saved as a copy.");
    };
  }

  get work(): Work {
    return this.#open;
  }

  get isAtRisk(): boolean {
    return this.#isAtRisk;
  }

  open({ name, state, key }: Work): void {
    [this.#open, this.#isAsking, this.#isAtRisk] = [{ name, state, key }, true, false];
    this.#remember();
    if (key) this.#tabs.postMessage({ key });
  }

  /** Only a change to the work itself, or to its name, makes a document of what was none. */
  change(state: State, name = this.#open.name): void {
    this.#reconcile();
    const isEdit = name !== this.#open.name || !isSameWork(state, this.#open.state);
    const isFirst = isEdit && !this.#open.key && name === this.#open.name;
    this.#open = { ...this.#open, name: isFirst ? unused(name) : name, state };
    if (isEdit || this.#open.key) this.#save();
    else this.#remember();
  }

  /** Goes on in a new document with the same work. */
  copy(): void {
    this.#open = { name: unused(this.#open.name), state: this.#open.state };
    this.#save();
  }

  remove(key: string): void {
    ofBrowser.remove(key);
    this.#reconcile();
  }

  #save(): void {
    const { name, state, key = freshKey() } = this.#open;
    const isEmpty = !(name + state.source + state.rules + state.tables).trim() && !state.games.length;
    if (isEmpty) ofBrowser.remove(key);
    const isKept = isEmpty || write({ key, name, state, at: Date.now() });
    // Once a write has failed, what is under that key is no longer known to be this work.
    this.#open = { name, state, key: isKept && !isEmpty ? key : undefined };
    [this.#isAsking, this.#isAtRisk] = [false, !isKept];
    this.#remember();
  }

  #remember(): void {
    const { name, state, key } = this.#open;
    ofTab.set("open", JSON.stringify({ link: toFragment(state, name), key }));
  }

  /** Follows what has become of the open document. If it now holds other work, this tab's is saved beside it. */
  #reconcile(): string | undefined {
    const { key, state } = this.#open;
    if (!key) return undefined;
    const saved = read(key);
    if (saved && !isSameWork(saved.state, state)) {
      this.copy();
      return "Another tab changed that document, so this one's is saved as a copy.";
    }
    this.#open = { name: saved?.name ?? this.#open.name, state, key: saved?.key };
    this.#remember();
    return undefined;
  }
}
