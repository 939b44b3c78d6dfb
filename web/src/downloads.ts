/** The buttons that save a file. Each waits for its own, so that none cancels another. */

import { byId, html } from "./dom";
import type { Reply } from "./messages";

const FILES = { csv: ["odds.csv", "text/csv"], svg: ["odds.svg", "image/svg+xml"], scm: ["roll.scm", "text/plain"] };

export function offerDownload(
  kind: keyof typeof FILES,
  write: () => Promise<Reply<string> | undefined>,
  fail: (text: string) => void,
): void {
  const [button, [download, type]] = [byId(`download-${kind}`), FILES[kind]];
  let pending = 0;
  button.onclick = async () => {
    button.setAttribute("aria-busy", String(++pending > 0));
    const reply = await write();
    button.setAttribute("aria-busy", String(--pending > 0));
    if (reply?.is !== "done") return fail(`${download} was not written: ${reply?.problem.message ?? "it was stopped"}`);
    const href = URL.createObjectURL(new Blob([reply.result], { type }));
    html("a", { href, download }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  };
}
