//! A game's command beside the call that it stands for, with every game loaded.

use std::hint::black_box;

use anyhow::{Result, ensure};
use lambdice::Engine;

use crate::measure::{Side, batched, race};
use crate::report::{Summary, header, ratio, row, time};

const ROUNDS: usize = 9;
/// Far more texts than an engine remembers.
const NEW_TEXTS: usize = 10_000;

const CASES: [(&str, &str); 8] = [
    ("dh2", "duality(2)"),
    ("CC<=60", "skill_check(60)"),
    ("CC(1)<=60", "skill_check(60, bonus_dice(1))"),
    ("sr6", "shadowrun(6)"),
    ("5k3", "roll_and_keep(5, 3)"),
    ("sw8", "trait(8)"),
    ("fitd2", "blades(2)"),
    ("2H2D6", "great_weapon(2d6)"),
];

fn engine() -> Result<Engine> {
    let mut engine = Engine::new();
    Engine::games().try_for_each(|game| engine.load_game(game))?;
    engine.set_seed(7);
    Ok(engine)
}

/// The total of a compiled roll, its breakdown, and the breakdown of a text that is new.
fn sides(text: &str) -> Result<[Side<'static>; 3]> {
    let [mut plain, mut recording, mut reading] = [engine()?, engine()?, engine()?];
    let (first, second) = (plain.compile(text)?, recording.compile(text)?);
    let mut texts =
        (0..NEW_TEXTS).map(|n| format!("{text} # {n}")).collect::<Vec<_>>().into_iter().cycle();
    Ok([
        batched(move || plain.total(&first).unwrap()),
        batched(move || recording.roll(&second).unwrap().to_string()),
        batched(move || reading.roll(black_box(&texts.next().unwrap())).unwrap().to_string()),
    ])
}

pub fn commands() -> Result<Vec<Summary>> {
    header(
        "A command, and its time over that of its call",
        &["Command", "Call", "Compiled, total", "Compiled, breakdown", "New text, breakdown"],
    );
    let mut costs = Vec::new();
    for (command, call) in CASES {
        let (mut ours, mut theirs) = (engine()?, engine()?);
        for _ in 0..100 {
            ensure!(ours.total(command)? == theirs.total(call)?, "{command} is not {call}");
        }
        let mut cells = Vec::new();
        for (command, call) in sides(command)?.into_iter().zip(sides(call)?) {
            let [command, call] = race(ROUNDS, [command, call])?;
            costs.push(command / call);
            cells.push(format!("{}, {}", time(command), ratio(command / call)));
        }
        row([&format!("`{command}`"), &format!("`{call}`"), &cells[0], &cells[1], &cells[2]]);
    }
    Ok(vec![Summary::of_costs("A game's command", "the call that it stands for", &costs)])
}
