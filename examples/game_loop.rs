//! A game loop: compile each roll once, then roll it every turn with new variables.
//!
//! Run it with `cargo run --example game_loop`. The seed makes every run the same fight.

use lambdice::{Crit, Engine, Error, Roll};

struct Fighter {
    name: &'static str,
    health: i64,
    armour: i64,
    strength: i64,
    damage: Roll,
}

fn main() -> Result<(), Error> {
    let mut engine = Engine::new();
    engine.set_seed(7);

    let to_hit = engine.compile("1d20 + strength + 2")?;
    let sword = engine.compile("(1d8 + strength) [slashing] + 1d6 [fire]")?;
    let club = engine.compile("(2d8 + strength) [bludgeoning]")?;
    let mut attacker =
        Fighter { name: "Knight", health: 44, armour: 18, strength: 3, damage: sword };
    let mut defender = Fighter { name: "Ogre", health: 59, armour: 11, strength: 4, damage: club };

    while attacker.health > 0 {
        engine.set_var("strength", attacker.strength);

        // `roll` records every die. Where only the number matters, `total` is faster.
        let attack = engine.roll(&to_hit)?;
        let reaches = attack.total().as_i64().is_some_and(|total| total >= defender.armour);
        if reaches || attack.crit() == Crit::Crit {
            println!("{} hits: {attack}", attacker.name);
            for (kind, amount) in engine.roll(&attacker.damage)?.labels() {
                defender.health -= amount.as_i64().expect("these rolls give integers");
                println!("  {amount} {kind}");
            }
        } else {
            println!("{} misses: {attack}", attacker.name);
        }
        std::mem::swap(&mut attacker, &mut defender);
    }
    println!("{} wins, and finds {} gold.", defender.name, engine.total("4d6 * 10")?);
    Ok(())
}
