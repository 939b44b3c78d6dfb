/** The gallery. The first is what a newcomer sees. */

import type { State } from "./state";

export interface Example {
  title: string;
  about: string;
  state: Partial<State>;
}

export const EXAMPLES: [Example, ...Example[]] = [
  {
    title: "Ability scores",
    about: "The best three of four dice, beside three alone.",
    state: { source: "4d6kh3\n3d6" },
  },
  {
    title: "Advantage",
    about: "What the second d20 is worth at each target.",
    state: {
      source: "advantage: 2d20kh1 + bonus\nnormal: 1d20 + bonus\ndisadvantage: 2d20kl1 + bonus",
      vars: [["bonus", "5"]],
      view: "at-least",
    },
  },
  {
    title: "Exploding dice",
    about: "A swept die size. The d4 reaches 6 more often than the d6.",
    state: {
      source: "(explode sides (roll 1 sides))",
      dialect: "scheme",
      sweeps: [["sides", "4,6,8,10,12"]],
      vars: [["sides", "6"]],
      view: "at-least",
    },
  },
  {
    title: "Damage against armour",
    about: "A whole D&D attack, crits included, swept over armour class.",
    state: {
      source: "attack(7, ac, 2d6, 4)",
      games: ["dnd5e"],
      vars: [["ac", "15"]],
      sweeps: [["ac", "10..22:2"]],
    },
  },
  {
    title: "A house rule",
    about: "Define and test it in Scheme, and call it from dice text.",
    state: {
      source: "halfling: lucky(1d20)\nhuman: 1d20",
      rules: `(define (lucky pool)
  "Rolls a 1 again, once."
  (reroll-once 1 pool))

; dice: 1 15
; roll: lucky(1d20) => 15`,
    },
  },
  {
    title: "Counting successes",
    about: "Eights succeed, ones cancel, and the pool grows.",
    state: { dialect: "roll20", source: "[[@{pool}]]d10>8f1", vars: [["pool", "5"]], sweeps: [["pool", "3,6,9,12"]] },
  },
  {
    title: "A Roll20 button",
    about: "Paste a whole macro. Its queries become inputs.",
    state: {
      dialect: "roll20",
      source:
        "&{template:default} {{name=Longsword}} {{attack=[[?{Roll|Normal,1d20|Advantage,2d20kh1} + @{str}]]}} {{damage=[[1d8 + @{str}]]}}",
      vars: [["str", "3"]],
    },
  },
  {
    title: "A Foundry formula",
    about: "A greatsword that rerolls ones and twos.",
    state: {
      dialect: "foundry",
      source: "2d6r<3 + @abilities.str.mod\n2d6 + @abilities.str.mod",
      vars: [["abilities.str.mod", "4"]],
    },
  },
  {
    title: "An AnyDice program",
    about: "Programs run as they are, and can be rolled too.",
    state: { dialect: "anydice", source: 'loop N over {2..5} {\n  output [highest 2 of Nd6] named "best 2 of [N]"\n}' },
  },
  {
    title: "Blades in the Dark",
    about: "Results with names, for pools of one to four dice.",
    state: { source: "blades(dice)", games: ["blades"], vars: [["dice", "2"]], sweeps: [["dice", "1..4"]] },
  },
  {
    title: "A game's command",
    about: "Daggerheart's roll has named dice, notes and a result with three fields.",
    state: { source: "dh2", games: ["daggerheart"] },
  },
  {
    title: "A random table",
    about: "Paste Markdown to roll its tables and see the chance of each row.",
    state: {
      source: `## On the road

| 2d6 | Encounter |
|---|---|
| 2-4 | [[1d4]] wolves, hunting |
| 5-8 | A pedlar with news |
| 9-11 | An empty shrine |
| 12 | A dragon, far overhead |`,
    },
  },
  {
    title: "Rounds to win a fight",
    about: "A loop, solved exactly.",
    state: {
      dialect: "scheme",
      source: `(define (rounds hit-points damage)
  (if (<= hit-points 0)
      0
      (+ 1 (rounds (- hit-points (damage)) damage))))

(output "greatsword" (rounds 40 (lambda () (roll "2d6+3"))))
(output "greataxe" (rounds 40 (lambda () (roll "1d12+3"))))`,
    },
  },
  {
    title: "A poker hand",
    about: "Five cards from a deck, sorted by their matching ranks.",
    state: {
      dialect: "scheme",
      source: `(define deck
  (apply append (make-list 4 (iota 13 2))))

(define (name hand)
  (let ((groups (sets hand)))
    (cond ((equal? groups '(4)) 'quads)
          ((equal? groups '(3 2)) 'full-house)
          ((equal? groups '(3)) 'trips)
          ((equal? groups '(2 2)) 'two-pair)
          ((equal? groups '(2)) 'pair)
          (else 'no-match))))

(output "five cards" (name (deal 5 deck)))`,
    },
  },
];
