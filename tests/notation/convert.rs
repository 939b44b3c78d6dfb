//! Rolls, macros and sheets in other dialects.

use std::collections::BTreeMap;

use crate::common::{Generator, NOTATIONS, engine};
use lambdice::Dialect::{AnyDice, D20, Foundry, Isometry, Pcgen, Roll20, Scheme};
use lambdice::{Dialect, Engine, ErrorKind, OddsOptions, Remedy, Result, Source};

fn plain(dialect: Dialect) -> Engine {
    let mut engine = Engine::new();
    engine.set_dialect(dialect);
    engine
}

fn convert(from: Dialect, text: &str, to: Dialect) -> Result<String> {
    Ok(Source::roll(text).convert(&mut plain(from), to)?.0)
}

/// The chance of each total. What is missing from 1 is that of an error.
pub fn chances(engine: &mut Engine, text: &str) -> Result<BTreeMap<String, f64>> {
    let odds = engine.odds(text, &OddsOptions::default().with_steps(2_000_000))?;
    Ok(odds.outcomes().map(|(total, chance)| (total.to_string(), chance.to_f64())).collect())
}

/// Endless tails are cut in different places, and all else is exact.
pub fn are_same(a: &BTreeMap<String, f64>, b: &BTreeMap<String, f64>) -> bool {
    let chance = |all: &BTreeMap<String, f64>, total| all.get(total).copied().unwrap_or(0.0);
    a.keys().chain(b.keys()).all(|total| (chance(a, total) - chance(b, total)).abs() < 1e-9)
}

#[test]
fn random_rolls_keep_their_odds_there_and_back() {
    let count = std::env::var("LAMBDICE_ROLLS").map_or(120, |count| count.parse().unwrap());
    let mut wrong = Vec::new();
    for from in NOTATIONS {
        let (mut generator, mut went, mut returned) =
            (Generator::new(25, (3, 4)), BTreeMap::new(), 0);
        for turn in 0..count {
            let text = generator.roll(from, turn % 3);
            let Ok(expected) = chances(&mut engine(from, 0), &text) else { continue };
            let mut check = |from: Dialect, written: &str, to: Dialect| match Source::roll(written)
                .convert(&mut engine(from, 0), to)
            {
                Ok((converted, _)) => {
                    let is_right = chances(&mut engine(to, 0), &converted).map_or_else(
                        |error| error.kind() == ErrorKind::Limit,
                        |odds| are_same(&expected, &odds),
                    );
                    wrong.extend(
                        (!is_right)
                            .then(|| format!("{written} in {from} is not {converted} in {to}")),
                    );
                    Some(converted).filter(|_| is_right)
                }
                Err(error) => {
                    let is_fair = error.kind() == ErrorKind::Unsupported
                        && error.span().is_some()
                        && !error.message().contains("write this:");
                    wrong.extend(
                        (!is_fair).then(|| format!("{written} in {from} to {to}: {error}")),
                    );
                    None
                }
            };
            for to in NOTATIONS.into_iter().filter(|&to| to != from) {
                let Some(converted) = check(from, &text, to) else { continue };
                *went.entry(to.name()).or_insert(0) += 1;
                returned += usize::from(check(to, &converted, from).is_some());
            }
        }
        println!("{from}: {went:?}, and {returned} back");
        assert!(
            went.len() == 4 && 10 * returned >= 8 * went.values().sum::<usize>(),
            "{from}: {went:?}, {returned}"
        );
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn each_dialect_is_written_as_its_users_would() {
    // Each row is one roll in d20, pcgen, isometry, roll20 and foundry. It is converted from the first that has it.
    let rows = [
        ["3d6+2", "3d6+2", "3d6+2", "3d6+2", "3d6+2"],
        ["4d6kh3 + 2", "4d6/3 + 2", "4d6>3+2", "4d6kh3 + 2", "4d6kh3 + 2"],
        ["4d6pl1", "4d6/3", "4d6>3", "4d6dl1", "4d6dl1"],
        ["3d20ph1kh1", "3d20|2", "", "3d20dh1kh1", "3d20dh1kh1"],
        ["3d6//2", "floor((3d6)/2)", "3d6/2", "floor(3d6/2)", "floor(3d6/2)"],
        ["max(1d6-2, 0)", "max(1d6-2, 0)", "1d6-2", "{1d6-2, 0}kh1", "max(1d6-2, 0)"],
        ["(1d4)d6", "(1d4)d6", "(1d4)d6", "[[1d4]]d6", "(1d4)d6"],
        ["2d6rr<3", "2d6m3", "", "2d6r<2", "2d6rr<3"],
        ["2d6ro<3", "", "", "2d6ro<2", "2d6r<3"],
        ["2d6e6", "", "", "2d6!", "2d6x"],
        ["1d20mi10", "max(1d20, 10)", "(1d20-10)+10", "{1d20, 10}kh1", "1d20min10"],
        ["1d20+5>=15", "1d20+5>=15", "1-(15-1d20-5)", "{1d20+5}>15", "{1d20+5}cs>=15"],
        ["2d6>7", "2d6>7", "1-(8-2d6)", "{[[2d6]]+d0}>8", "{2d6}cs>7"],
        ["4dF+1", "4dF+1", "", "4dF+1", "4df+1"],
        ["1d20+dex", "1d20+dex", "1d20+$dex", "1d20+@{dex}", "1d20 + @dex"],
        [
            "1d8 [cold]+2 # frost",
            "1d8+2 # frost",
            "1d8+2",
            "1d8[cold]+2 \\ frost",
            "1d8[cold]+2 # frost",
        ],
        ["(1d8, 1d6)kh1", "max(1d8, 1d6)", "", "{1d8, 1d6}kh1", "{1d8, 1d6}kh1"],
    ];
    let mut wrong = Vec::new();
    for row in rows {
        for (to, expected) in NOTATIONS.into_iter().zip(row) {
            let written = convert(D20, row[0], to).unwrap_or_default();
            wrong.extend((written != expected).then(|| format!("{} in {to} is {written}", row[0])));
        }
    }
    for (from, text, to, expected) in [
        (Roll20, "5d10>8f1", Foundry, "5d10cs>=8df=1"),
        (Foundry, "5d10x10cs>8", Roll20, "5d10!10>9"),
        (Roll20, "5d10>8", D20, "5d10k>7ma1"),
        (Roll20, "4d6r1r2k3", Foundry, "4d6rr<=2kh3"),
        (Roll20, "{1d8!!, 1d6!!}k1", Foundry, "{1d8x, 1d6x}kh1"),
        (Roll20, "2d6!!k1", D20, "(1d6e6, 1d6e6)kh1"),
        (Roll20, "1d6!p", Foundry, "1d6x6max5"),
        (Roll20, "{3d20+5}>21", Foundry, "3d20cs>=16"),
        (Roll20, "3d20dh1dl1", D20, "3d20ph1kh1"),
        (Roll20, "@{n}d6", Foundry, "(@n)d6"),
        (Foundry, "(@n)d6", Roll20, "(@{n})d6"),
        (Roll20, "@{n}d6", D20, "(n)d6"),
        (Roll20, "/sr 1d20", Foundry, "/br 1d20"),
        (Roll20, "/r 1d20+?{Bonus|2}", Foundry, "/r 1d20+2"),
        (Foundry, "3d6ms10", D20, "3d6-10"),
        (Foundry, "2d6d3", Roll20, "2d6"),
        (D20, "d%", Foundry, "1d10*10-10"),
        (D20, "3d6/2", Roll20, "floor(3d6/2)"),
        (Isometry, "10-1d6+3", D20, "10-(1d6+3)"),
        (Pcgen, "roll(4,6,[2,3,4])", Roll20, "4d6kh3"),
        (Pcgen, "if(1d6>4, 1d8, 2)", Foundry, "2+{1d6}cs>4*(1d8-2)"),
        (AnyDice, "[highest 3 of 4d6] + 2", Roll20, "4d6kh3+2"),
        (Scheme, "(total (keep-top 1 (roll 2 20)))", Foundry, "2d20kh1"),
    ] {
        let written = convert(from, text, to).unwrap_or_else(|error| error.to_string());
        wrong.extend((written != expected).then(|| format!("{text} in {to} is {written}")));
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn what_cannot_be_said_is_underlined() {
    for (from, marked, to, message) in [
        (D20, "2d6«e6»+1", Pcgen, "pcgen has no way to explode dice that show 6"),
        (D20, "1+4d6«k>2»", Foundry, "foundry has no way to keep dice above 2"),
        (Roll20, "2+«1d6/2»", D20, "d20 has no way to keep the fraction that this can have"),
        (D20, "«1d4-3»", Isometry, "isometry has no way to go below 0, as this can"),
        (Roll20, "«/gmroll» 1d20", D20, "d20 has no way to keep a roll as secret as this one is"),
        (
            Foundry,
            "«/sr» 1d20",
            Roll20,
            "roll20 has no way to keep a roll as secret as this one is",
        ),
        (
            D20,
            "4d6«rr1»e6",
            Roll20,
            "roll20 has no way to reroll dice that show 1 as often as needed and leave the dice of the next modifier alone",
        ),
    ] {
        let error = convert(from, &marked.replace(['«', '»'], ""), to).unwrap_err();
        let (text, span) = (error.text().unwrap(), error.span().unwrap());
        let found =
            format!("{}«{}»{}", &text[..span.start], &text[span.clone()], &text[span.end..]);
        assert_eq!(
            (&*found, error.message(), error.kind()),
            (marked, message, ErrorKind::Unsupported)
        );
    }
    assert!(convert(D20, "1d6", Scheme).unwrap_err().hint().unwrap().contains("compile"));
}

#[test]
fn what_is_lost_from_the_display_is_a_warning() {
    for (from, text, to, lost) in [
        (Roll20, "1d20cs>19", Foundry, "crits"),
        (Roll20, "3d6sd", D20, "highest down"),
        (Roll20, "3d6m", Foundry, "equal dice"),
        (Roll20, "1d6!!", Foundry, "shows these dice otherwise"),
        (Roll20, "1d20+?{Bonus|2}", Foundry, "`Bonus`"),
        (Roll20, "1d20 &{tracker}", Foundry, "tracker"),
        (Roll20, "1d20+@{base-str}", D20, "`base_str`"),
        (D20, "1d6 [fire]", Pcgen, "`fire`"),
        (D20, "1d6 # hit", Isometry, "comment"),
    ] {
        let (_, warnings) = Source::roll(text).convert(&mut plain(from), to).unwrap();
        assert!(
            warnings.len() == 1 && warnings[0].message().contains(lost),
            "{text}: {warnings:?}"
        );
    }
    let (_, warnings) = Source::roll("1d6+dex").convert(&mut plain(D20), Isometry).unwrap();
    assert_eq!(warnings[0].remedies(), [Remedy::Markers]);
}

#[test]
fn given_values_overrule_what_is_assumed_of_a_variable() {
    let mut engine = plain(Roll20);
    engine.set_text("half", "0.5");
    engine.set_var("n", -2);
    assert_eq!(
        Source::roll("1d6+@{half}").convert(&mut engine, D20).unwrap_err().kind(),
        ErrorKind::Unsupported
    );
    let (text, _) = Source::roll("10+[[@{n}+1]]d4").convert(&mut engine, Foundry).unwrap();
    let expected = chances(&mut engine, "10-1d4").unwrap();
    engine.set_dialect(Foundry);
    assert!(are_same(&chances(&mut engine, &text).unwrap(), &expected), "{text}");
}

#[test]
fn a_sheet_keeps_its_names_its_comments_and_its_odds() {
    let sheet = "# Ada\nstr: 3\nweapon:  1d8+str\n\ncrit: weapon*2 + 1d6e6\nhalf: 1d6/2\ntwice: half*2 + 1d4 # both\n";
    let expected =
        "# Ada\nstr: 3\nweapon:  1d8+@{str}\n\ncrit: (@{weapon})*2 + 1d6!\nhalf: floor(1d6/2)\n";
    let (text, _) = Source::lines("ada.dice", sheet).convert(&mut plain(D20), Roll20).unwrap();
    assert!(text.starts_with(expected), "{text}");
    let (back, _) = Source::lines("ada.dice", &text).convert(&mut plain(Roll20), Foundry).unwrap();
    assert!(back.contains("crit: (@weapon)*2 + 1d6x"), "{back}");
    for name in ["weapon", "crit", "half", "twice"] {
        let odds = [(D20, sheet), (Roll20, &text), (Foundry, &back)].map(|(dialect, sheet)| {
            let (mut engine, prefix) = (plain(dialect), format!("{name}:"));
            engine.load_sheet("ada.dice", sheet).unwrap();
            chances(&mut engine, sheet.lines().find_map(|line| line.strip_prefix(&prefix)).unwrap())
                .unwrap()
        });
        assert!(are_same(&odds[0], &odds[1]) && are_same(&odds[0], &odds[2]), "{name} in {text}");
    }
}

#[test]
fn a_sheets_pieces_of_rolls_are_put_in_and_its_names_are_mended() {
    let sheet = "name: Ada\nmode: kh1\nbase-str: 2\nattack: 2d20@{mode}+@{base-str}";
    let (text, warnings) =
        Source::lines("ada.dice", sheet).convert(&mut plain(Roll20), D20).unwrap();
    assert_eq!(text, "name: Ada\n# mode: kh1\nbase_str: 2\nattack: 2d20kh1+base_str");
    assert!(warnings.iter().any(|own| own.message().contains("base_str")), "{warnings:?}");
    let error = Source::lines("a.dice", "a: 1d6e6\nb: 1d6\nc: 1d6ro1")
        .convert(&mut plain(D20), Pcgen)
        .unwrap_err();
    assert_eq!((error.position(), error.hint()), (Some((1, 7)), Some("also at fault: line 3")));
}

#[test]
fn no_line_of_a_sheet_is_copied_to_where_it_means_something_else() {
    for (from, sheet, to, expected) in [
        (Roll20, "say: Hits for [[2d6ro<2]] damage", D20, "say: Hits for [[2d6ro<3]] damage"),
        (Roll20, "sneak: /sr 1d20 quietly", Foundry, "sneak: /br 1d20 # quietly"),
        (
            Roll20,
            "w: /w gm\ntypo: 5d10>8f\nlow: ro<2",
            Foundry,
            "# w: /w gm\n# typo: 5d10>8f\n# low: ro<2",
        ),
        (Foundry, "die: d6\nbless: +1d4\nplus: +2", Roll20, "die: d6\nbless: +1d4\nplus: +2"),
        (D20, "say: I hit for [[1d6e6]]", Roll20, "say: I hit for [[1d6!]]"),
    ] {
        assert_eq!(Source::lines("s", sheet).convert(&mut plain(from), to).unwrap().0, expected);
    }
    let sheet = Source::lines("s", "a: 1d6\nsneak: /sr 1d20 quietly");
    assert_eq!(sheet.convert(&mut plain(Roll20), D20).unwrap_err().position(), Some((2, 8)));
}

#[test]
fn a_message_is_told_from_a_roll_and_addressed_as_its_target_would() {
    for (from, text, to, expected) in [
        (Foundry, "Damage [[2d6x]]", Roll20, Some("Damage [[2d6!]]")),
        (Foundry, "[[/r 1d20x]] to hit", Roll20, Some("[[1d20!]] to hit")),
        (D20, "[[1d6e6]] to hit", Foundry, Some("[[1d6x]] to hit")),
        (Foundry, "1d20 + [[2]] + oops!", Roll20, None),
        (Roll20, "/w \"Sir Bob\" hi [[1d6]]", Foundry, Some("/w [Sir Bob] hi [[1d6]]")),
        (Foundry, "/w [Sir Bob] hi [[1d6]]", Roll20, Some("/w \"Sir Bob\" hi [[1d6]]")),
        (Foundry, "/gm hi [[1d6]]", Roll20, Some("/w gm hi [[1d6]]")),
        (Foundry, "/w [Ann, Bob] hi [[1d6]]", Roll20, None),
        (Foundry, "The guard rolls [[/br 1d20]]", Roll20, None),
        (Roll20, "/talktomyself\nHe lies [[1d20]]", Foundry, None),
    ] {
        assert_eq!(convert(from, text, to).ok().as_deref(), expected, "{text}");
    }
}

#[test]
fn one_output_of_a_program_can_be_picked() {
    let plain_ones = "output 1d4 named \"a\" output [highest 1 of 2d6] named \"b\"";
    let mixed = format!("function: f X:n {{ result: X }} output [f d6] named \"c\" {plain_ones}");
    let convert =
        |text, name| Source::program("p.anydice", text).pick(name).convert(&mut plain(D20), D20);
    for text in [plain_ones, &mixed] {
        assert_eq!(convert(text, "B").unwrap().0, "2d6kh1");
        assert!(convert(text, "c").unwrap_err().message().contains("no roll called `c` that"));
    }
}

#[test]
fn a_macro_keeps_its_words_and_its_secrets() {
    for (from, text, to, expected) in [
        (
            Roll20,
            "/em hits [[1d20+@{str}]] for [[2d6!]]\n/gmroll 3d6>4",
            Foundry,
            "/em hits [[1d20 + @str]] for [[2d6x]]\n/gmr 3d6cs>=4",
        ),
        (
            Roll20,
            "/w gm &{template:default} {{name=Axe}} {{hit=[[1d20ro1]]}}",
            Foundry,
            "/w gm name: Axe; hit: [[1d20r1]]",
        ),
        (Foundry, "Take [[2d6x]]{fire} damage", D20, "Take [[2d6e6 [fire]]] damage"),
    ] {
        assert_eq!(Source::message(text).convert(&mut plain(from), to).unwrap().0, expected);
    }
    for (from, text, to) in
        [(Foundry, "/w gm one [[1d4]]\ntwo [[1d4]]", Roll20), (Roll20, "!script [[1d4]]", Foundry)]
    {
        let converted = Source::message(text).convert(&mut plain(from), to).map(|(text, _)| text);
        let public = converted.map(|text| plain(to).message(&text).unwrap().to_string());
        assert_eq!(public.map_err(|error| error.kind()).unwrap_or_default(), "", "{text}");
    }
}

#[test]
fn calls_and_commands_are_kept() {
    let mut engine = plain(D20);
    ["dnd5e", "cthulhu", "shadowrun", "savage-worlds"]
        .into_iter()
        .for_each(|game| engine.load_game(game).unwrap());
    for text in ["great_weapon(2d6)+4", "CC(-1)<=60", "(sr6).hits+1", "sw8+1vs4"] {
        assert_eq!(Source::roll(text).convert(&mut engine, Foundry).unwrap().0, text);
    }
    engine.set_dialect(Roll20);
    assert_eq!(
        Source::roll("f([[2d6]], 2d6)").convert(&mut engine, D20).unwrap().0,
        "f(2d6+0, 2d6)"
    );
}

#[test]
fn an_error_offers_the_roll_in_the_dialect_at_hand() {
    let hint = |dialect, text| plain(dialect).total(text).unwrap_err().hint().map(str::to_owned);
    assert_eq!(hint(D20, "3d6!+2").as_deref(), Some("in d20, write 3d6e6+2"));
    assert_eq!(
        hint(Foundry, "2d6ro<3").as_deref(),
        Some("in foundry, write 2d6r<3 for what d20 means, or 2d6r<=3 for what roll20 means")
    );
}

#[test]
fn no_roll_is_too_long_or_too_deep_to_get_an_answer() {
    let nested = |open: &str, close: &str, times| {
        format!("{}1d6{}", open.repeat(times), close.repeat(times))
    };
    let texts = [
        format!("1d6{}", "*2//3".repeat(1900)),
        format!("1d6{}", "+1".repeat(4900)),
        format!("9d6{}", "kh9mi1".repeat(1500)),
        nested("x%(1+", ")", 40),
        nested("max(1,", ")", 60),
    ];
    for text in &texts {
        let source = Source::roll(text);
        for to in NOTATIONS {
            let kind = source.convert(&mut plain(D20), to).err().map(|error| error.kind());
            assert!(
                matches!(kind, None | Some(ErrorKind::Limit | ErrorKind::Unsupported)),
                "{text:.40}: {kind:?}"
            );
        }
        assert!(
            source.explain(&mut plain(D20)).map_or_else(
                |error| error.kind() == ErrorKind::Limit,
                |(text, _)| !text.is_empty()
            )
        );
    }
}
