//! Every procedure in `stdlib/games/`, with replayed dice and with exact odds.
//!
//! The expected odds do not come from this crate: they are worked out in a
//! comment, by icepool 2.1.3, or by listing every run of the dice in Python.

use std::collections::BTreeMap;

use lambdice::{Dialect, Engine, Odds, OddsOptions, Value};

struct Game(Engine);

impl Game {
    fn load(name: &str) -> Game {
        let mut engine = Engine::new();
        engine.load_game(name).unwrap();
        Game(engine)
    }

    /// The roll draws exactly these faces, and gives this result.
    #[track_caller]
    fn gives(&mut self, text: &str, faces: &[i64], expected: &str) {
        self.0.set_faces(faces.to_vec());
        let outcome = self.0.roll(text).unwrap();
        assert_eq!(outcome.total().to_string(), expected, "{text} on {faces:?}");
        self.0.check_faces_used().unwrap();
    }

    #[track_caller]
    fn odds(&mut self, text: &str) -> Odds {
        let odds = self.0.odds(text, &OddsOptions::default()).unwrap();
        assert_eq!(odds.errors().count(), 0, "{text}");
        odds
    }

    /// These are all the outcomes of the roll, and their chances.
    #[track_caller]
    fn has_odds(&mut self, text: &str, expected: &[(&str, &str)]) {
        let expected = expected.iter().map(|&(value, p)| (value.into(), p.into())).collect();
        assert_eq!(table(&self.odds(text)), expected, "{text}");
    }

    /// These are some outcomes of the roll, and their chances.
    #[track_caller]
    fn has_chances(&mut self, text: &str, expected: &[(&str, &str)]) {
        let table = table(&self.odds(text));
        for &(value, p) in expected {
            assert_eq!(table.get(value).map(String::as_str), Some(p), "{value} of {text}");
        }
    }
}

fn table(odds: &Odds) -> BTreeMap<String, String> {
    odds.outcomes().map(|(value, p)| (value.to_string(), p.to_string())).collect()
}

fn number(value: &Value) -> i64 {
    value.as_i64().unwrap()
}

#[track_caller]
fn assert_close(actual: f64, expected: f64) {
    assert!((actual - expected).abs() < 1e-9, "{actual} is not {expected}");
}

#[test]
fn every_game_loads_beside_the_others() {
    let mut names: Vec<_> = Engine::games().collect();
    names.sort_unstable();
    assert_eq!(
        names.join(" "),
        "blades chronicles cortex cthulhu daggerheart dnd5e fate genesys gurps ironsworn l5r one-roll pf2e \
         savage-worlds shadowrun vampire wargame year-zero"
    );
    let mut game = Game(Engine::new());
    for name in names {
        game.0.load_game(name).unwrap();
    }
    game.gives("advantage() + hits(2d6) + fate(0)", &[3, 11, 5, 2, 1, 1, 0, 0], "14");
}

#[test]
fn a_script_imports_a_game_and_keeps_its_own_names() {
    let mut engine = Engine::new();
    engine.set_faces([12, 3, 4]);
    let script = "(import (lambdice games dnd5e))
                  (define natural 2)
                  (define (total x) 'mine)
                  (attack 5 15 (roll 2 6) natural)";
    assert_eq!(engine.eval(script).unwrap().as_i64(), Some(9));
}

#[test]
fn dnd5e_advantage() {
    let mut game = Game::load("dnd5e");
    game.gives("advantage() + 5", &[4, 17], "22");
    game.gives("disadvantage() + 5", &[4, 17], "9");
    // The better of two is n in 2n - 1 of 400 cases.
    game.has_chances("advantage()", &[("1", "1/400"), ("10", "19/400"), ("20", "39/400")]);
    game.has_chances("disadvantage()", &[("1", "39/400"), ("11", "19/400"), ("20", "1/400")]);
}

#[test]
fn dnd5e_great_weapon() {
    let mut game = Game::load("dnd5e");
    game.gives("great_weapon(2d6)+4", &[3, 6], "13");
    game.gives("great_weapon(2d6)+4", &[2, 6, 5], "15");
    game.gives("great_weapon(2d6)+4", &[1, 2, 2, 1], "7");
    // A die ends on 1 with 1/18 and on 6 with 2/9.
    game.has_chances("great_weapon(2d6)", &[("2", "1/324"), ("12", "4/81")]);
    assert_close(game.odds("great_weapon(2d6)").mean().unwrap(), 25.0 / 3.0);
}

#[test]
fn dnd5e_attack() {
    let mut game = Game::load("dnd5e");
    let plain = "attack(5, 15, 2d6, 3)";
    game.gives(plain, &[9], "0");
    game.gives(plain, &[10, 2, 5], "10");
    game.gives(plain, &[20, 2, 5, 6, 1], "17");
    game.gives("attack(0, 30, 1d8, 0)", &[20, 2, 5], "7");
    game.gives("attack(30, 10, 1d8, 0)", &[1], "0");
    game.gives("attack(5, 10, 1d4, -3)", &[15, 1], "0");
    game.gives("attack(5 + 1d4, 15, 1d8 + 1d6, 3)", &[8, 2, 7, 4], "14");
    game.has_chances(plain, &[("0", "9/20"), ("10", "109/1296"), ("27", "1/25920")]);
    assert_close(game.odds(plain).mean().unwrap(), 5.85);

    let best = "attack_with(advantage(), 5, 15, great_weapon(2d6), 3)";
    game.gives(best, &[3, 20, 1, 4, 6, 5, 5], "23");
    game.has_chances(best, &[("0", "81/400"), ("10", "363101/3499200"), ("27", "13/54675")]);
    assert_close(game.odds(best).mean().unwrap(), 11821.0 / 1200.0);
}

#[test]
fn dnd5e_ability_score() {
    let mut game = Game::load("dnd5e");
    game.gives("ability_score()", &[2, 6, 1, 5], "13");
    game.has_chances("ability_score()", &[("3", "1/1296"), ("13", "43/324"), ("18", "7/432")]);
    let faces = [[3; 4], [6; 4], [1; 4], [2, 6, 1, 5], [3; 4], [4; 4]].concat();
    game.gives("ability_scores()", &faces, "(18 13 12 9 9 3)");
}

#[test]
fn dnd5e_ability_scores_odds() {
    let odds = Game::load("dnd5e").odds("ability_scores()");
    // Six of the 16 scores, with repeats: 21 choose 6.
    assert_eq!(odds.outcomes().count(), 54_264);
    // 1 - (1 - 7/432)^6.
    let an_18 = odds.chance(|scores| number(&scores.as_list().unwrap()[0]) == 18);
    assert_eq!(an_18.to_string(), "606876045137999/6499837226778624");
}

#[test]
fn savage_worlds() {
    let mut game = Game::load("savage-worlds");
    game.gives("ace(2d6)", &[6, 2, 6, 1], "15");
    game.gives("trait(8)", &[3, 5], "5");
    game.gives("trait(8)", &[8, 8, 1, 6, 2], "17");
    for (result, raises) in [(-5, "0"), (7, "0"), (8, "1"), (11, "1"), (12, "2")] {
        game.gives(&format!("raises({result}, 4)"), &[], raises);
    }
    game.gives("trait_test(8, 4, 4)", &[1, 1], "result critical-failure, raises 0");
    game.gives("trait_test(8, -1, 4)", &[1, 2], "result failure, raises 0");
    game.gives("trait_test(8, 1, 4)", &[1, 3], "result success, raises 0");
    game.gives("trait_test(8, 1, 4)", &[8, 3, 2], "result success, raises 2");
}

#[test]
fn savage_worlds_odds() {
    let mut game = Game::load("savage-worlds");
    assert_close(game.odds("ace(1d6)").mean().unwrap(), 4.2);
    // Both dice stay under 4 with 3/8 * 3/6. That side is exact, as no die aces in it.
    let odds = game.odds("trait(8)");
    assert_eq!(odds.chance(|total| number(total) < 4).to_string(), "3/16");
    assert_close(odds.chance(|total| number(total) >= 4).to_f64(), 13.0 / 16.0);
    game.has_odds("raises(1d12, 4)", &[("0", "7/12"), ("1", "1/3"), ("2", "1/12")]);
    game.has_chances(
        "trait_test(8, 1, 4)",
        &[
            ("result critical-failure, raises 0", "1/48"),
            ("result failure, raises 0", "1/16"),
            ("result success, raises 0", "13/24"),
            ("result success, raises 1", "133/576"),
        ],
    );
}

#[test]
fn vampire() {
    let mut game = Game::load("vampire");
    game.gives("vampire_successes(4d10)", &[5, 6, 10, 1], "2");
    game.gives("vampire_successes(3d10)", &[10, 10, 10], "5");
    game.gives("vampire_successes(4d10)", &[10, 10, 10, 10], "8");
    game.gives("vampire(3, 1, 2)", &[6, 10, 1], "successes 2, result win");
    game.gives("vampire(3, 1, 2)", &[10, 10, 7], "successes 5, result critical");
    game.gives("vampire(3, 1, 2)", &[10, 2, 10], "successes 4, result messy-critical");
    game.gives("vampire(3, 1, 5)", &[10, 2, 10], "successes 4, result failure");
    game.gives("vampire(3, 1, 2)", &[1, 2, 3], "successes 0, result total-failure");
    game.gives("vampire(3, 1, 2)", &[8, 2, 1], "successes 1, result bestial-failure");
    game.gives("vampire(2, 5, 1)", &[1, 2], "successes 0, result bestial-failure");
    game.gives("vampire(2, 0, 1)", &[10, 10], "successes 4, result critical");
}

#[test]
fn vampire_odds() {
    let mut game = Game::load("vampire");
    game.has_odds(
        "vampire_successes(3d10)",
        &[
            ("0", "1/8"),
            ("1", "3/8"),
            ("2", "9/25"),
            ("3", "14/125"),
            ("4", "3/200"),
            ("5", "13/1000"),
        ],
    );
    game.has_odds(
        "vampire(3, 1, 2)",
        &[
            ("successes 0, result bestial-failure", "1/40"),
            ("successes 0, result total-failure", "1/10"),
            ("successes 1, result bestial-failure", "1/20"),
            ("successes 1, result failure", "13/40"),
            ("successes 2, result win", "9/25"),
            ("successes 3, result win", "14/125"),
            ("successes 4, result critical", "1/200"),
            ("successes 4, result messy-critical", "1/100"),
            ("successes 5, result critical", "1/250"),
            ("successes 5, result messy-critical", "9/1000"),
        ],
    );
    // A pool too big to list: no die passes with 1/2^12.
    let none = game
        .odds("vampire(12, 3, 4)")
        .chance(|r| number(&r.field("successes").unwrap()) == 0)
        .to_string();
    assert_eq!(none, "1/4096");
}

#[test]
fn shadowrun() {
    let mut game = Game::load("shadowrun");
    game.gives("hits(4d6)", &[4, 5, 6, 1], "2");
    game.gives("shadowrun(4)", &[1, 1, 5, 6], "hits 2, no glitch");
    game.gives("shadowrun(7)", &[1, 1, 1, 1, 5, 6, 5], "hits 3, glitch");
    game.gives("shadowrun(3)", &[1, 4, 1], "hits 0, glitch");
    game.has_odds("hits(2d6)", &[("0", "4/9"), ("1", "4/9"), ("2", "1/9")]);
    game.has_odds(
        "shadowrun(4)",
        &[
            ("hits 0, no glitch", "3/16"),
            ("hits 0, glitch", "13/1296"),
            ("hits 1, no glitch", "7/18"),
            ("hits 1, glitch", "1/162"),
            ("hits 2, no glitch", "8/27"),
            ("hits 3, no glitch", "8/81"),
            ("hits 4, no glitch", "1/81"),
        ],
    );
    game.has_chances("shadowrun(12)", &[("hits 3, glitch", "605/2125764")]);

    // Dice text cannot spell the question mark.
    game.0.set_dialect(Dialect::Scheme);
    game.gives("(if (glitch? (roll 3 6)) 'yes 'no)", &[1, 6, 1], "yes");
    game.gives("(if (glitch? (roll 2 6)) 'yes 'no)", &[1, 6], "no");
    // Two 1s in 15 of 216 cases, and three in one.
    game.has_odds("(if (glitch? (roll 3 6)) 'yes 'no)", &[("yes", "2/27"), ("no", "25/27")]);
}

#[test]
fn blades() {
    let mut game = Game::load("blades");
    game.gives("blades(3)", &[1, 3, 2], "bad");
    game.gives("blades(3)", &[1, 4, 2], "partial");
    game.gives("blades(3)", &[5, 6, 5], "full");
    game.gives("blades(3)", &[6, 1, 6], "critical");
    game.gives("blades(0)", &[6, 3], "bad");
    game.gives("blades(0)", &[6, 6], "full");
    game.has_odds(
        "blades(3)",
        &[("bad", "1/8"), ("partial", "49/108"), ("full", "25/72"), ("critical", "2/27")],
    );
    // Both dice reach 4 in 9 of 36 cases, one of which is two sixes.
    game.has_odds("blades(0)", &[("bad", "3/4"), ("partial", "2/9"), ("full", "1/36")]);
}

#[test]
fn ironsworn() {
    let mut game = Game::load("ironsworn");
    game.gives("action_roll(2)", &[4, 5, 1], "result strong-hit, no match");
    game.gives("action_roll(2)", &[4, 6, 5], "result weak-hit, no match");
    game.gives("action_roll(2)", &[4, 6, 9], "result miss, no match");
    game.gives("action_roll(2)", &[4, 3, 3], "result strong-hit, match");
    game.gives("action_roll(7)", &[6, 10, 10], "result miss, match");
    game.gives("progress_roll(8)", &[7, 8], "result weak-hit, no match");
    game.has_odds(
        "action_roll(2)",
        &[
            ("result miss, no match", "83/300"),
            ("result miss, match", "11/200"),
            ("result weak-hit, no match", "131/300"),
            ("result strong-hit, no match", "14/75"),
            ("result strong-hit, match", "9/200"),
        ],
    );
    // Seven faces lose to an 8 and three do not.
    game.has_odds(
        "progress_roll(8)",
        &[
            ("result miss, no match", "3/50"),
            ("result miss, match", "3/100"),
            ("result weak-hit, no match", "21/50"),
            ("result strong-hit, no match", "21/50"),
            ("result strong-hit, match", "7/100"),
        ],
    );
}

#[test]
fn cthulhu() {
    let mut game = Game::load("cthulhu");
    game.gives("percentile()", &[0, 7], "7");
    game.gives("percentile()", &[0, 0], "100");
    game.gives("bonus_dice(1)", &[0, 30, 0], "30");
    game.gives("bonus_dice(2)", &[50, 0, 30, 4], "4");
    game.gives("penalty_dice(1)", &[0, 30, 0], "100");
    game.gives("penalty_dice(1)", &[0, 30, 4], "34");
    for (skill, rolled, level) in [
        (50, 1, "critical"),
        (50, 10, "extreme"),
        (50, 11, "hard"),
        (50, 25, "hard"),
        (50, 26, "regular"),
        (50, 50, "regular"),
        (50, 99, "failure"),
        (50, 100, "fumble"),
        (49, 95, "failure"),
        (49, 96, "fumble"),
    ] {
        game.gives(&format!("skill_check({skill}, 1d100)"), &[rolled], level);
    }
}

#[test]
fn cthulhu_odds() {
    let mut game = Game::load("cthulhu");
    let even = (1..=100).map(|n| (n.to_string(), "1/100".to_string())).collect();
    assert_eq!(table(&game.odds("percentile()")), even);
    for (text, p) in
        [("bonus_dice(1)", "3/4"), ("bonus_dice(2)", "7/8"), ("penalty_dice(1)", "1/4")]
    {
        assert_eq!(game.odds(text).chance(|total| number(total) <= 50).to_string(), p, "{text}");
    }
    game.has_odds(
        "skill_check(45, bonus_dice(1))",
        &[
            ("critical", "19/1000"),
            ("extreme", "19/125"),
            ("hard", "219/1000"),
            ("regular", "61/200"),
            ("failure", "3/10"),
            ("fumble", "1/200"),
        ],
    );
}

#[test]
fn fate() {
    let mut game = Game::load("fate");
    game.gives("fate(2)", &[1, -1, 0, 1], "3");
    game.gives("ladder(fate(2))", &[1, -1, 0, 1], "good");
    game.gives("ladder(-4)", &[], "terrible");
    game.gives("ladder(9)", &[], "legendary");
    game.gives("fate_action(2, 2)", &[-1, 0, 0, 0], "fail");
    game.gives("fate_action(2, 2)", &[-1, 1, 0, 0], "tie");
    game.gives("fate_action(2, 2)", &[1, 1, 0, 0], "success");
    game.gives("fate_action(2, 2)", &[1, 1, 1, 0], "success-with-style");
    // Four dice give -4 to 4 in 1, 4, 10, 16, 19, 16, 10, 4 and 1 of 81 cases.
    game.has_chances("fate(2)", &[("-2", "1/81"), ("2", "19/81"), ("3", "16/81")]);
    game.has_chances("ladder(fate(0))", &[("terrible", "5/27"), ("great", "1/81")]);
    game.has_odds(
        "fate_action(2, 2)",
        &[
            ("fail", "31/81"),
            ("tie", "19/81"),
            ("success", "26/81"),
            ("success-with-style", "5/81"),
        ],
    );
}

#[test]
fn cortex() {
    let mut game = Game::load("cortex");
    game.gives("cortex_total(cortex_pool(6, 8, 10))", &[1, 5, 1], "5");
    game.gives("hitches(cortex_pool(6, 8, 10))", &[1, 5, 1], "2");
    game.gives("cortex(6, 8, 10)", &[5, 5, 5], "total 10, effect 10, hitches 0");
    game.gives("cortex(6, 8, 10)", &[5, 1, 7], "total 12, effect 4, hitches 1");
    game.has_chances(
        "cortex(6, 8, 8, 10)",
        &[("total 0, effect 4, hitches 4", "1/3840"), ("total 4, effect 4, hitches 2", "1/640")],
    );
}

#[test]
fn genesys() {
    let mut game = Game::load("genesys");
    let all = "genesys(1g, 1y, 1b, 1p, 1r, 1k)";
    game.gives(all, &[4, 12, 4, 8, 12, 5], "successes 2, advantages -1, triumphs 1, despairs 1");
    game.has_chances(
        "2g1y2p",
        &[("successes -4, advantages 1, triumphs 0, despairs 0", "5/49152")],
    );
    game.has_chances("genesys(ability(2), difficulty(2)).successes >= 1", &[("1", "891/2048")]);
}

#[test]
fn one_roll() {
    let mut game = Game::load("one-roll");
    game.gives("matches(6d10)", &[2, 9, 2, 9, 2, 5], "((2 9) (3 2))");
    game.gives("highest_set(6d10)", &[2, 9, 2, 9, 2, 5], "width 2, height 9");
    game.gives("6ore", &[2, 9, 2, 9, 2, 5], "width 3, height 2");
    game.has_chances(
        "6ore",
        &[("width 0, height 0", "189/1250"), ("width 2, height 2", "63/1250")],
    );
}

#[test]
fn year_zero() {
    let mut game = Game::load("year-zero");
    game.gives("YZE2+1+1", &[6, 1, 6, 3], "2");
    let kept = "successes 1, attribute-banes 0, gear-banes 0";
    game.gives("push_when_failed(2, gear=1)", &[6, 1, 1], kept);
    game.gives(
        "pushed(2, 1, 1)",
        &[1, 3, 1, 1, 6, 6],
        "successes 2, attribute-banes 1, gear-banes 1",
    );
    game.has_chances(
        "pushed(3, 2, 1)",
        &[("successes 0, attribute-banes 1, gear-banes 0", "6250/177147")],
    );
}

#[test]
fn pathfinder() {
    let mut game = Game::load("pf2e");
    for (text, natural, degree) in [
        ("pf7dc18", 11, "success"),
        ("pf7dc18", 10, "failure"),
        ("pf7dc19", 2, "critical-failure"),
        ("pf7dc15", 18, "critical-success"),
        ("pf0dc35", 20, "failure"),
        ("pf25dc15", 1, "success"),
    ] {
        game.gives(text, &[natural], degree);
    }
    game.gives("basic_save(7, 18, 2d6)", &[3, 4, 11], "3");
    game.has_chances("pf7dc18", &[("critical-failure", "1/20"), ("success", "9/20")]);
    game.has_chances("basic_save(7, 18, 2d6)", &[("0", "1/20"), ("4", "109/720")]);
}

#[test]
fn daggerheart() {
    let mut game = Game::load("daggerheart");
    game.gives("dh2", &[9, 4], "sum 15, success, with hope");
    game.gives("dh-1vs14", &[4, 9], "sum 12, no success, with fear");
    game.gives("dh0", &[1, 1], "sum 2, success, with hope");
    game.gives("duality(0, disadvantage=true)", &[9, 4, 2], "sum 11, no success, with hope");
    game.gives("duality(0, 12, true, true)", &[9, 4], "sum 13, success, with hope");
    // Two d12s reach 10 in 108 of 144 cases, and four doubles are below that.
    game.has_odds("dh2.success", &[("#f", "2/9"), ("#t", "7/9")]);
}

#[test]
fn chronicles() {
    let mut game = Game::load("chronicles");
    game.gives("3cod", &[10, 7, 8, 9], "successes 3, result success");
    game.gives("CD2@9", &[9, 10, 9, 8, 8], "successes 5, result exceptional-success");
    game.gives("2codr", &[3, 8, 10, 2], "successes 2, result success");
    game.gives("CD-1", &[1], "successes 0, result dramatic-failure");
    game.gives("0cod", &[9], "successes 0, result failure");
    // No die reaches 8 with 0.7^4.
    game.has_chances("4cod", &[("successes 0, result failure", "2401/10000")]);
}

#[test]
fn five_rings() {
    let mut game = Game::load("l5r");
    game.gives("3k2+4", &[10, 2, 7, 3], "24");
    game.gives("3k2u", &[10, 2, 7], "17");
    game.gives("2k1e", &[1, 2, 8], "8");
    for (text, total) in
        [("11k4", "4"), ("12k4", "5"), ("13k9", "12"), ("10k12", "14"), ("14k12", "22")]
    {
        game.gives(text, &[1; 10], total);
    }
    game.has_chances("12k4u", &[("7", "11/2000000000")]);
}

#[test]
fn gurps() {
    let mut game = Game::load("gurps");
    for (skill, faces, result) in [
        (3, [1, 1, 2], "critical-success"),
        (14, [1, 2, 2], "success"),
        (15, [1, 2, 2], "critical-success"),
        (15, [6, 6, 5], "critical-failure"),
        (20, [6, 6, 5], "failure"),
        (20, [6, 6, 6], "critical-failure"),
        (5, [5, 5, 5], "critical-failure"),
    ] {
        game.gives(&format!("gurps{skill}.result"), &faces, result);
    }
    game.gives("gurps12vs10", &[4, 4, 4, 3, 3, 3], "result loss, margin -1");
    game.has_chances("gurps12.result", &[("success", "13/18"), ("critical-failure", "1/54")]);
}

#[test]
fn wargame() {
    let mut game = Game::load("wargame");
    game.gives("3a3s4t4sv3", &[3, 2, 6, 4, 5, 2, 3], "hits 2, wounds 2, damage 1");
    game.gives("shoot(1, 3, 8, 4, 5, -2, damage_die=3)", &[3, 2, 3], "hits 1, wounds 1, damage 3");
    // Each attack gets through with 2/3 * 1/2 * 1/2.
    assert_close(game.odds("shoot(10, 3, 4, 4, 3, 1, 1).damage").mean().unwrap(), 10.0 / 6.0);
}

#[test]
fn commands_stand_for_their_calls() {
    for (name, command, call) in [
        ("blades", "fitd2", "blades(2)"),
        ("cthulhu", "CC<=60", "skill_check(60, percentile())"),
        ("cthulhu", "cc(1)<=60", "skill_check(60, bonus_dice(1))"),
        ("cthulhu", "CC(-2)<=60", "skill_check(60, penalty_dice(2))"),
        ("dnd5e", "AT+5>=15D", "to_hit(5, 15, d20=2d20kl1)"),
        ("dnd5e", "2H2D6+3", "great_weapon(2d6) + 3"),
        ("fate", "fate-1vs2", "fate_action(-1, 2)"),
        ("ironsworn", "iron2", "action_roll(2)"),
        ("savage-worlds", "sw8+2", "trait(8) + 2"),
        ("savage-worlds", "sw8-2vs4", "trait_test(8, -2)"),
        ("shadowrun", "sr6@2", "shadowrun(6, limit=2)"),
        ("vampire", "3VMF4+2", "vampire(6, 2, 3)"),
    ] {
        let mut game = Game::load(name);
        assert_eq!(table(&game.odds(command)), table(&game.odds(call)), "{command}");
    }
}

#[test]
fn every_roll_and_command_has_help() {
    for name in Engine::games() {
        let all = Game::load(name).0.help();
        assert!(!all.is_empty() && all.iter().all(|help| help.text().is_some()), "{name}: {all:?}");
    }
}
