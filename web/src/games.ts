/** The games that can be loaded, and how to call what has been. */

import type { Help } from "lambdice";

import { button, byId, html, show } from "./dom";
import type { State } from "./state";

export function drawGames(known: string[], { games }: State, change: (changes: Partial<State>) => void): void {
  const chip = (game: string) => {
    const toggle = () => {
      change({ games: games.includes(game) ? games.filter((other) => other !== game) : [...games, game] });
      byId(`game-${game}`)?.focus();
    };
    return button(game, toggle, { id: `game-${game}`, "aria-pressed": games.includes(game) });
  };
  show(byId("games"), ...[...new Set([...known, ...games])].map(chip));
  show(byId("rules-count"), games.length > 0 && `(${games.join(", ")})`);
}

export function drawCommands(all: Help[]): void {
  const entry = ({ usage, text }: Help) => [html("dt", {}, html("code", {}, usage)), text && html("dd", {}, text)];
  show(byId("commands"), ...all.flatMap(entry));
  show(byId("commands-count"), `(${all.length})`);
  byId("commands-pane").hidden = all.length === 0;
}
