/** The browser's storage, which may be refused or full. */

const PREFIX = "lambdice.";

function attempt<T>(work: () => T, otherwise: T): T {
  try {
    return work();
  } catch {
    return otherwise;
  }
}

const store = (area: () => Storage) => ({
  get: (name: string) => attempt(() => area().getItem(PREFIX + name), null),
  /** Says whether it was kept. */
  set: (name: string, text: string) => attempt(() => (area().setItem(PREFIX + name, text), true), false),
  remove: (name: string) => attempt(() => area().removeItem(PREFIX + name), undefined),
  names: () =>
    attempt(() => Object.keys(area()), []).flatMap((key) => (key.startsWith(PREFIX) ? [key.slice(PREFIX.length)] : [])),
});

export const ofBrowser = store(() => localStorage);
export const ofTab = store(() => sessionStorage);
