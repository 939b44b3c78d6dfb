//! Messages, Roll20 macros, and text that would otherwise be lost.

use lambdice::Dialect::{self, D20, Foundry, Isometry, Pcgen, Roll20, Scheme};
use lambdice::Style::{Html, Markdown, Plain};
use lambdice::{Audience, Engine, Error, ErrorKind, Limits, MessageOutcome, Remedy};

fn engine(dialect: Dialect, texts: &[(&str, &str)]) -> Engine {
    let mut engine = Engine::new();
    engine.set_dialect(dialect);
    engine.set_seed(1);
    texts.iter().for_each(|(name, text)| engine.set_text(name, text));
    engine
}

#[track_caller]
fn sent(engine: &mut Engine, text: &str, faces: &[i64]) -> MessageOutcome {
    engine.set_faces(faces.to_vec());
    let message = engine.message(text).unwrap();
    engine.check_faces_used().unwrap();
    message
}

fn at_fault(error: &Error) -> &str {
    &error.text().unwrap()[error.span().unwrap()]
}

#[test]
fn every_dialect_has_inline_rolls_and_roll_commands() {
    for dialect in [D20, Pcgen, Isometry, Roll20, Foundry] {
        let message = sent(
            &mut engine(dialect, &[]),
            "I hit [[ 1d20+5 ]] for [[[2d6]]]!\r\n/r 1d4 fire\n/em bows",
            &[12, 3, 4, 2],
        );
        let comment = if dialect == Isometry { "fire" } else { "# fire" };
        assert_eq!(
            message.to_string(),
            format!("I hit 17 for [7]!\n1d4 (2) = 2 {comment}\n/em bows")
        );
        assert_eq!(message.rolls().len(), 3);
        assert_eq!(
            message.lines().map(|line| line.command()).collect::<Vec<_>>(),
            [None, Some("r"), Some("em")]
        );
    }
    assert_eq!(sent(&mut engine(Scheme, &[]), "[[(roll 2 6)]]", &[1, 2]).to_string(), "3");
    let mut foundry = engine(Foundry, &[("mod", "2")]);
    assert_eq!(
        sent(&mut foundry, "@mod [[/r 1d4+@mod]]\n/pr 1d4", &[1, 2]).to_string(),
        "@mod 3\n/pr 1d4 (2) = 2"
    );
}

#[test]
fn one_budget_holds_for_the_whole_request() {
    let mut engine = engine(D20, &[]);
    engine.set_limits(Limits::default().with_dice(10));
    assert_eq!(engine.message("[[6d6]] [[5d6]]").unwrap_err().kind(), ErrorKind::Limit);
    assert_eq!(engine.roll_times("4d6", 3).unwrap_err().kind(), ErrorKind::Limit);
    assert_eq!(engine.roll_times("5d6", 2).unwrap().len(), 2);
    assert!(engine.message("[[6d6]] [[4d6]]").is_ok());
    assert_eq!(engine.message(&"[[1]]".repeat(1001)).unwrap_err().kind(), ErrorKind::Limit);
    assert_eq!(engine.roll_times("1", usize::MAX).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn a_template_gives_its_fields_in_order() {
    let texts = [
        ("whisper", "/w gm"),
        ("name", "Ada"),
        ("attack", "[[1d20+@{STR}[str] &{tracker}]]"),
        ("str", "3"),
    ];
    let text = "@{whisper} &{template:hit} {{name=@{Name} ^{swings}}}\n {{a=b=@{attack}}} {{flag}} {{again=$[[0]]}}";
    let public = sent(&mut engine(Roll20, &[]), "/r &{template:a} {{b=[[ [x] 1d6]]}}", &[2]);
    assert_eq!(public.to_string(), "/r\nb: 2");
    let message = sent(&mut engine(Roll20, &texts), text, &[9]);
    let line = message.lines().next().unwrap();
    assert_eq!(line.render(Plain), "/w gm\nname: Ada ^{swings}\na: b=12\nflag\nagain: 12");
    assert_eq!((line.command(), line.template()), (Some("w"), Some("hit")));
    assert_eq!(line.fields(Plain).nth(1), Some(("a".into(), "b=12".into())));
    assert_eq!(message.rolls()[0].to_string(), "1d20 (9) + str (3) [str] = 12");
}

#[test]
fn inline_rolls_can_be_repeated() {
    let mut engine = engine(Roll20, &[]);
    let message =
        sent(&mut engine, "[[ [[1d20]] + [[1d4]] ]] = $[[0]] + $[[1]], and [[$[[2]]*2]]", &[9, 2]);
    assert_eq!((&*message.to_string(), message.rolls().len()), ("11 = 9 + 2, and 22", 2));
    assert_eq!(at_fault(&engine.message("[[1]] $[[1]]").unwrap_err()), "$[[1]]");
    assert_eq!(engine.message("[[$[[0]]]]").unwrap_err().kind(), ErrorKind::Syntax);
}

#[test]
fn queries_nest_by_entities_and_offer_their_choices() {
    let text = "?{Do|Hit, &{template:a&#125; {{x=[[1d6+?{Bonus&#124;1&#125;]]&#125;&#125;|Run&#44; fast,runs}";
    let mut engine = engine(Roll20, &[]);
    let queries = engine.queries(text).unwrap();
    assert_eq!(queries.iter().map(|query| query.prompt()).collect::<Vec<_>>(), ["Do", "Bonus"]);
    assert_eq!(
        queries[0].choices().map(|(label, _)| label).collect::<Vec<_>>(),
        ["Hit", "Run, fast"]
    );
    assert_eq!(sent(&mut engine, text, &[4]).to_string(), "x: 5");
    engine.set_text("Bonus", "1d4");
    assert_eq!(sent(&mut engine, text, &[4, 3]).to_string(), "x: 7");
    engine.clear_vars();
    engine.set_text("Do", "Run, fast");
    assert!(engine.queries(text).unwrap()[0].is_answered());
    assert_eq!(sent(&mut engine, text, &[]).to_string(), "runs");

    engine.set_text("Level", "2");
    assert_eq!(
        sent(&mut engine, "[[?{Level|1,1d6|2,2d6}]] [[?{G|{1d4,3}kh1}]]", &[1, 2, 1]).to_string(),
        "3 3"
    );
    engine.set_text("Loop", "?{Loop}");
    assert!(engine.message("?{Loop}").unwrap_err().message().contains("refers to itself"));
}

#[test]
fn tables_show_their_items() {
    let mut engine = engine(Roll20, &[("loot", "Sword|Gold,2|5")]);
    let message = sent(&mut engine, "[[2t[loot]]] [[1t[Loot]+1]]\n/r 1t[loot]", &[3, 1, 4, 2]);
    assert_eq!(message.to_string(), "Gold, Sword 6\n1t[loot] (Gold) = 0");
    let odds = engine.odds("1t[loot]", &Default::default()).unwrap();
    assert_eq!(odds.chance(|total| total.as_i64() == Some(5)).to_string(), "1/4");
}

#[test]
fn errors_point_into_the_text_as_given() {
    let mut engine =
        engine(Roll20, &[("name", "Ada the Long-Named"), ("bad", "1d6+*"), ("loop", "1+@{LOOP}")]);
    for (text, fault, message) in [
        ("@{name} hits [[1d20 +* 2]]", "*", "a number or dice must follow `+`, not `*`"),
        (
            "@{name} hits [[2+@{bad}]]",
            "@{bad}",
            "in `bad`, which is `1d6+*`: a number or dice must follow `+`, not `*`",
        ),
        ("@{name} hits [[1d20+@{dex}]]", "@{dex}", "`dex` is not defined"),
        ("@{name} and @{friend}", "@{friend}", "`friend` is not defined"),
        ("@{name} hits [[1]é]]", "]", "`]` has no meaning here"),
        ("@{name} hits [[1/0]]", "1/0", "division by zero"),
        ("[[@{loop}]]", "@{loop}", "`loop` refers to itself: loop -> loop"),
    ] {
        let error = engine.message(text).unwrap_err();
        assert_eq!((error.text(), at_fault(&error), error.message()), (Some(text), fault, message));
    }
    engine.clear_vars();
    let message = sent(&mut engine, "&{noerror}[[1+@{dex}]]?{Notes|} [[1d6", &[]);
    assert_eq!((&*message.to_string(), message.warnings().len()), ("1 [[1d6", 3));
}

#[test]
fn a_whole_macro_as_one_roll_points_to_messages() {
    for text in [
        "&{template:default} {{a=[[1d6]]}}",
        "/em hits for [[1d6]]",
        "Ada hits for [[1d6]]",
        "@{button}",
    ] {
        let error = engine(Roll20, &[("button", "&{template:a} {{b=1}}")]).roll(text).unwrap_err();
        assert!(error.remedies().contains(&Remedy::Message), "{text}");
    }
    assert_eq!(engine(Roll20, &[]).roll("[[1d4]]d6 +").unwrap_err().remedies(), []);
}

#[test]
fn what_an_author_wrote_stays_text_and_fits() {
    let mut engine = engine(Roll20, &[("name", "<b>*@all*</b>"), ("t", "<i>")]);
    let message = sent(
        &mut engine,
        "# @{name} [[1t[t]]]\n&{template:x} {{<k>=a\n> b}}\n/r 1d6 [<u>] # <s>",
        &[1, 3],
    );
    let html = message.render(Html);
    assert!(!["<b>", "<i>", "<k>", "<u>", "<s>"].iter().any(|tag| html.contains(tag)), "{html}");
    assert_eq!(
        message.render(Markdown),
        "\\# \\<b>\\*@\u{200b}all\\*\\</b> `<i>`\n\\<k>: a\n\\> b\n1d6 (3) [\\<u>] = `3` \\<s>"
    );
    engine.set_seed(1);
    let message = engine.message("a & b [[10**100]] and more\n/r 200d6\nthe end").unwrap();
    for (style, cap) in
        [Plain, Markdown, Html].into_iter().flat_map(|style| (0..400).map(move |cap| (style, cap)))
    {
        assert!(message.render_within(style, cap).chars().count() <= cap, "{style:?} {cap}");
    }
    assert!(message.render_within(Plain, 300).ends_with("the end"));
}

#[test]
fn text_that_would_be_lost_gets_a_warning() {
    for (dialect, text, fault) in [
        (D20, "1d6 fire + 2d6 cold", "2d6"),
        (D20, "6#4d6kh3", "4d6kh3"),
        (Pcgen, "1d6 # and d%", "d%"),
        (Foundry, "1d6 # or 4dF.", "4dF"),
        (Roll20, "3 attacks for [[1d20+5]]", "[[1d20+5]]"),
        (Roll20, "1d20 #adv + 5", "#adv"),
        (Roll20, "1d20#my-bonus-2", "#my-bonus"),
    ] {
        let mut engine = engine(dialect, &[]);
        engine.set_comments(true);
        let outcome = engine.roll(text).unwrap();
        assert_eq!(outcome.warnings().map(at_fault).collect::<Vec<_>>(), [fault]);
        assert!(!outcome.is_forgiven());
    }
    let message = engine(Roll20, &[("mod", "3")]).message("[[1d20 @{mod}]] [[1d6 fire]]").unwrap();
    assert_eq!(message.warnings().iter().map(at_fault).collect::<Vec<_>>(), ["@{mod}"]);
    for text in ["1d20 # +1 sword", "1d20 #attack", "1d20 # 2nd dodge, 3 days", "1d20 #two-handed"]
    {
        assert!(engine(Roll20, &[]).compile(text).unwrap().warnings().is_empty(), "{text}");
    }
}

#[test]
fn an_answer_that_no_query_used_gets_a_warning() {
    let warned = |engine: &mut Engine| {
        let roll = "1d20+?{Bonus?|0}+@{dex}";
        let warnings = engine.compile(roll).unwrap().warnings().len();
        assert_eq!(engine.message(&format!("[[{roll}]]")).unwrap().warnings().len(), warnings);
        warnings
    };
    let mut engine = engine(Roll20, &[("dex", "1"), ("Bonus?", "2")]);
    engine.load_sheet("sheet", "str: 1").unwrap();
    assert_eq!(warned(&mut engine), 0);
    engine.set_var("Mod", 5);
    assert_eq!(warned(&mut engine), 1);
    ["a", "b", "c"].iter().for_each(|name| engine.set_var(name, 1));
    assert_eq!(warned(&mut engine), 0);
    engine.set_var("bonus", 5);
    assert_eq!(warned(&mut engine), 1);
}

#[test]
fn markdown_keeps_a_commands_words_and_decodes_no_entity() {
    let message = sent(&mut engine(D20, &[]), "/r 1d20 to *hit*\nR&D &copy; &#64;", &[12]);
    assert_eq!(message.render(Markdown), "1d20 (12) = `12` to \\*hit\\*\nR&D \\&copy; \\&#64;");
}

#[test]
fn arithmetic_that_a_comment_swallows_gets_a_warning() {
    let mut engine = engine(Roll20, &[("a", "1d6 # fire"), ("loot", "1|2")]);
    let mut count = |text| engine.message(text).unwrap().warnings().len();
    assert_eq!(
        ["[[@{a}+5]]", "[[1d6 \\ fire + 5]]", "[[1d6 # level 3]]"].map(&mut count),
        [1, 1, 0]
    );
    assert_eq!(count("[[1t[loot]+?{B|0}]] [[@{a}]]"), 0);
    assert_eq!(at_fault(&engine.compile("@{a}+5").unwrap().warnings()[0]), "+5");
}

#[test]
fn a_slip_in_a_macro_is_named() {
    let mut engine = engine(Roll20, &[("M", "Adv"), ("blank", "")]);
    let mut hint = |text| engine.message(text).unwrap_err().hint().unwrap().to_owned();
    assert_eq!(
        hint("?{M|Normal,[[1d20]]|Advantage,[[2d20kh1]]}"),
        "the choices are Normal, Advantage"
    );
    assert_eq!(hint("[[3d6+@{blank}]]"), "`blank` is empty");
    let error = engine.message("/r 1d20 [[1d6]] more").unwrap_err();
    assert!(!error.remedies().contains(&Remedy::Message));
}

#[test]
fn advantage_on_a_count_is_the_better_count() {
    for (dialect, text) in [(Foundry, "1d20cs<=10"), (Roll20, "1d20<10")] {
        let mut engine = engine(dialect, &[]);
        let roll = engine.compile(text).unwrap().advantage().unwrap();
        let odds = engine.odds(&roll, &Default::default()).unwrap();
        assert_eq!(odds.mean(), Some(0.75), "{text}");
    }
}

#[test]
fn an_answer_that_is_a_value_and_another_label_gets_a_warning() {
    let text = "[[?{Slot|1,3|2,4|3,5}]]";
    for (answer, total, warns) in [("2", "4", false), ("5", "5", false), ("3", "3", true)] {
        let mut engine = engine(Roll20, &[("Slot", answer)]);
        let message = sent(&mut engine, text, &[]);
        assert_eq!((&*message.to_string(), message.warnings().len()), (total, usize::from(warns)));
        assert_eq!(engine.compile(text).unwrap().warnings().len(), usize::from(warns));
    }
}

#[test]
fn a_roll_command_may_share_its_line_with_a_template() {
    let mut engine = engine(Roll20, &[]);
    let message = sent(&mut engine, "/r 1d20+5 &{template:x} {{harm=[[1d4]]}}", &[2, 3]);
    assert_eq!(message.to_string(), "1d20 (2) + 5 = 7\nharm: 3");
    assert!(sent(&mut engine, "/r &{template:x} {{die=1d6}}", &[]).rolls().is_empty());
}

#[test]
fn a_name_may_hold_attributes() {
    let mut engine = engine(Roll20, &[("n", "0"), ("r_0_name", "Axe"), ("r_0_harm", "1d6")]);
    let text = "@{r_@{n}_name} hits for [[@{r_@{n}_harm}]]";
    assert_eq!(sent(&mut engine, text, &[4]).to_string(), "Axe hits for 4");
    assert_eq!(engine.message("@{r_@{row}_name}").unwrap_err().message(), "`row` is not defined");
}

#[test]
fn a_missing_attribute_does_not_end_a_query() {
    let text = "[[?{A|x,?{B&#124;1&#125;|y,@{z}}]]";
    assert_eq!(sent(&mut engine(Roll20, &[]), text, &[]).to_string(), "1");
    let error = engine(Roll20, &[("A", "y")]).message(text).unwrap_err();
    assert!(error.message().contains("`z` is not defined"), "{error}");
}

#[test]
fn arithmetic_in_the_words_of_a_roll_command_gets_a_warning() {
    for (text, warnings) in [("/r 1d20 fire + 5", 1), ("/r 1d20 with a +1 sword", 0)] {
        assert_eq!(sent(&mut engine(Roll20, &[]), text, &[7]).warnings().len(), warnings, "{text}");
    }
}

#[test]
fn a_modifier_that_would_be_ignored_or_misread_is_refused() {
    for (dialect, text, fault) in [
        (Roll20, "3t[loot]k1", "3t[loot]"),
        (Roll20, "3t[loot]>6", "3t[loot]"),
        (Roll20, "{1t[loot]+1d6}k1", "1t[loot]"),
        (Foundry, "3d6max", "max"),
        (Foundry, "4dFcs-1", "cs-1"),
    ] {
        let error = engine(dialect, &[("loot", "5|7|9")]).roll(text).unwrap_err();
        assert_eq!((error.kind(), at_fault(&error)), (ErrorKind::Syntax, fault));
    }
    let mut engine = engine(Roll20, &[("loot", "5|7|9")]);
    assert_eq!(sent(&mut engine, "[[{1t[loot], 1t[loot]}k1]]", &[1, 3]).to_string(), "9");
}

#[test]
fn each_line_and_roll_has_its_audience() {
    for (dialect, text, lines, rolls) in [
        (
            Roll20,
            "/gr 1d1\n/SR 1d1\n/supersecretroll 1d1\n/r 1d1",
            "gm; blind; blind; all",
            "gm 0; blind 1; blind 2; all 3",
        ),
        (Roll20, "!ammo {{\n[[1d1]]\n}}\nhi", "none; all", "none 0"),
        (
            Roll20,
            "a\n/talktomyself\n/gmroll 1d1\n/talktomyself off\n[[1]]",
            "all; self; self; self; all",
            "self 2; all 4",
        ),
        (Roll20, "/w \"Sir Bob\" [[1]]\nhi", "whisper to Sir Bob; all", "whisper to Sir Bob 0"),
        (
            Roll20,
            "&{noerror} /w gm&{template:a} {{b=[[1]]}}\n{{c=2}}",
            "whisper to gm",
            "whisper to gm 0",
        ),
        (Roll20, "[[/gr 1d1]] [[$[[0]]+1]] [[2]]", "all", "gm 0; gm 0; all 0"),
        (Roll20, "/r sneak", "gm", "gm 0"),
        (Roll20, "[[/sr 1d1]] [[/gr $[[0]]+1]]", "all", "blind 0; blind 0"),
        (Roll20, "/talktomyself\n/sr 1d1", "self; blind", "blind 1"),
        (
            Roll20,
            "\u{200b}/gr 1d1\n\u{feff} /w gm [[1]]",
            "gm; whisper to gm",
            "gm 0; whisper to gm 1",
        ),
        (Roll20, "&{template:a} /w gm {{b=[[1]]}}", "whisper to gm", "whisper to gm 0"),
        (Foundry, "/talktomyself\n[[1]]", "self; self", "self 1"),
        (Foundry, "/sr 1d1\n[[/gmr 1]] [[/r 1]]", "self; all", "self 0; gm 1; all 1"),
        (
            Foundry,
            "/w gm a\n\n[[/br 1]]\n/r 1d1",
            "whisper to gm; whisper to gm",
            "blind 0; whisper to gm 1",
        ),
        (
            D20,
            "/whisper Bob [[1]]\n/gmroll [[1]]\n!r [[1]]",
            "whisper to Bob; gm; all",
            "whisper to Bob 0; gm 1; all 2",
        ),
    ] {
        let message = engine(dialect, &[("sneak", "/gmroll 1d1")]).message(text).unwrap();
        let of_lines: Vec<_> = message.lines().map(|line| line.audience().to_string()).collect();
        let of_roll = |roll: &lambdice::Outcome| {
            format!("{} {}", roll.audience(), roll.roll().line().unwrap())
        };
        let of_rolls: Vec<_> = message.rolls().iter().map(of_roll).collect();
        assert_eq!((&*of_lines.join("; "), &*of_rolls.join("; ")), (lines, rolls), "{text}");
    }
}

#[test]
fn nothing_that_is_left_open_takes_in_a_secret_line() {
    for (dialect, text) in [
        (Roll20, "&{template:a} {{hit=[[1]]}\n/w gm &{template:a} {{dc=15}}"),
        (Roll20, "&{template:a} {{hit\r\n!api 15"),
        (Roll20, "/w Ann {{a\n/w Bob 15}}"),
        (Roll20, "[[1d4\n/w gm [[15]]]]"),
        (Foundry, "[[/check wis\n/w gm the DC is [[15]]]]"),
    ] {
        let message = engine(dialect, &[]).message(text).unwrap();
        let ann = Audience::named("whisper", Some("Ann")).unwrap();
        assert!(!message.render_for(&ann, Plain, None).contains("15"), "{text}");
        assert!(message.render_for(&Audience::Nobody, Plain, None).contains("15"), "{text}");
    }
}

#[test]
fn a_name_in_quotes_is_one_name() {
    let message = engine(Roll20, &[]).message("/w \"Bob, the Bold\" psst").unwrap();
    let sees = |name| {
        let reader = Audience::named("whisper", Some(name)).unwrap();
        message.render_for(&reader, Plain, None).contains("psst")
    };
    assert_eq!(["Bob", "bob, the bold", "\"Bob, the Bold\""].map(sees), [false, true, true]);
}

#[test]
fn a_view_has_only_what_all_of_its_audience_may_see() {
    let text =
        "open [[1]]\n/gr 2\n/sr 3\n/w GM [[4]]\n/w Ann [[5]]\n!api [[6]]\n/talktomyself\n[[7]]";
    let message = engine(Roll20, &[]).message(text).unwrap();
    assert_eq!([message.to_string(), message.render_within(Plain, 99)], ["open 1", "open 1"]);
    for (name, to, expected) in [
        ("all", None, "1"),
        ("gm", None, "124"),
        ("blind", None, "1234"),
        ("self", None, "12457"),
        ("whisper", Some("ann"), "15"),
        ("whisper", Some("ann, bob"), "1"),
        ("none", None, "1234567"),
    ] {
        let view = message.render_for(&Audience::named(name, to).unwrap(), Plain, None);
        let mut seen: Vec<char> = view.chars().filter(char::is_ascii_digit).collect();
        seen.dedup();
        assert_eq!(String::from_iter(seen), expected, "{name}");
    }
    let blind = sent(&mut engine(Foundry, &[]), "The guard rolls [[/br 1d20]]", &[20]);
    for style in [Plain, Markdown, Html] {
        assert_eq!(blind.render(style), "The guard rolls ???");
        assert_eq!(blind.lines().next().unwrap().render(style), "The guard rolls ???");
    }
}

#[test]
fn a_repeat_counts_within_its_line_and_has_the_odds_of_its_roll() {
    let mut engine = engine(Roll20, &[]);
    let text = "[[1d20]]\n[[1d6]] again $[[0]], and [[$[[0]]*2]]";
    assert_eq!(sent(&mut engine, text, &[5, 2]).to_string(), "5\n2 again 2, and 4");
    assert!(engine.message("[[1d20]]\n$[[0]]").is_err());
    for (text, expected) in [
        ("[[9]]\n[[1d2]] [[$[[0]]+1d2*10]]", "11:1/4 12:1/4 21:1/4 22:1/4"),
        ("[[1d2]] [[$[[0]]+$[[0]]]]", "2:1/2 4:1/2"),
        ("[[ [[1d2]]*10 + 1d2 ]] [[$[[1]] - 10*$[[0]] ]]", "1:1/2 2:1/2"),
        ("[[1d2-2]] [[$[[0]]d1 + $[[0]] ]]", "-2:1/2 0:1/2"),
    ] {
        let message = engine.compile_message(text).unwrap();
        let roll = message.rolls().last().unwrap();
        let odds = engine.odds(roll, &Default::default()).unwrap();
        let listed: Vec<_> = odds.outcomes().map(|(value, p)| format!("{value}:{p}")).collect();
        assert_eq!((&*listed.join(" "), roll.variables()), (expected, vec![]), "{text}");
    }
}

#[test]
fn a_template_shows_only_the_last_field_of_each_key() {
    let text = "&{template:a} [[1d20]] {{a=1}} {{b=$[[1]]}} words [[1d4]] {{a=$[[0]]}}";
    assert_eq!(sent(&mut engine(Roll20, &[]), text, &[15, 3]).to_string(), "a: 15\nb: 3");
}

#[test]
fn foundrys_brackets_may_have_a_label_or_no_roll() {
    let mut engine = engine(Foundry, &[("dex", "2")]);
    let labelled = sent(&mut engine, "lasts [[/r 1d4+1]]{a while}", &[3]);
    assert_eq!(labelled.to_string(), "lasts 4 [a while]");
    assert_eq!(labelled.rolls()[0].labels().next(), Some(("a while", &4.into())));
    let text = "[[check 15 wis]] [[/damage 2d6 fire]] [[lookup @name]] [[Goblin]]";
    let message = sent(&mut engine, &format!("{text} [[d6+dex]] [[dex]]"), &[2]);
    assert_eq!((message.to_string(), message.warnings().len()), (format!("{text} 4 2"), 4));
    assert!(engine.message("[[1d6+]]").is_err() && engine.message("[[str + 1d6]]").is_err());
}

#[test]
fn inline_rolls_keep_their_marks_and_stay_apart_from_markdown() {
    let shown =
        |text, faces: &[i64], style| sent(&mut engine(Roll20, &[]), text, faces).render(style);
    assert_eq!(shown("[[1d20+5]] [[1d20]]", &[20, 7], Markdown), "**`25`** `7`");
    assert_eq!(shown("[[1d20]]ft", &[1], Markdown), "**`1`\u{200b}**ft");
    assert_eq!(
        shown("[[1d20]]", &[1], Html),
        r#"<span class="fail"><span class="total">1</span></span>"#
    );
    assert_eq!(shown("[[1]][[2]][[1d20]][[1d20]]", &[20, 1], Markdown), "`12`**`201`**");
    assert_eq!(shown("Attack\n-\n+\n1.", &[], Markdown), "Attack\n\\-\n\\+\n1\\.");
}
