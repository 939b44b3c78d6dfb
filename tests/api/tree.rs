//! The result tree, and the styles that are written on it.

use crate::common::{Generator, NOTATIONS};
use lambdice::Dialect::{self, D20, Foundry, Roll20, Scheme};
use lambdice::{Crit, Engine, Node, NodeKind, Outcome, Style};

#[track_caller]
fn rolled(dialect: Dialect, text: &str, faces: &[i64]) -> Outcome {
    let mut engine = crate::common::engine(dialect, 0);
    engine.eval("(define (smite n) (roll n 8))").unwrap();
    engine.set_faces(faces.to_vec());
    let outcome = engine.roll(text).unwrap();
    engine.check_faces_used().unwrap();
    outcome
}

#[test]
fn every_node_has_its_span_and_value() {
    let text = "-(1d6+dex) * max(smite(1), 2) [holy] + (3, 2d4kh1)kl1";
    let outcome = rolled(D20, text, &[4, 7, 2, 1]);
    let describe = |node: &Node<'_>| {
        let value = node.value().map(ToString::to_string).unwrap_or_default();
        format!("{} {} = {value}", node.kind().name(), &text[node.span().unwrap()])
    };
    let tree = outcome.tree();
    assert_eq!(
        tree.walk()
            .filter(|node| node.kind() != NodeKind::Number)
            .map(describe)
            .collect::<Vec<_>>(),
        [
            &*format!("operator {text} = -47"),
            "operator -(1d6+dex) * max(smite(1), 2) [holy] = -49",
            "operator -(1d6+dex) = -7",
            "brackets (1d6+dex) = 7",
            "operator 1d6+dex = 7",
            "dice 1d6 = 4",
            "variable dex = 3",
            "label max(smite(1), 2) [holy] = 7",
            "call max(smite(1), 2) = 7",
            "call smite(1) = 7",
            "group (3, 2d4kh1)kl1 = 2",
            "dice 2d4kh1 = 2",
            "modifier kh1 = ",
            "modifier kl1 = ",
        ]
    );
    assert_eq!(tree.operators(), ["+"]);
    assert_eq!(tree.walk().filter(|node| !node.kept()).count(), 1);
    assert_eq!(tree.walk().map(|node| node.pools().len()).sum::<usize>(), 3);
    let script = rolled(Scheme, "(roll 1 6)", &[2]);
    assert_eq!((script.tree().kind(), script.tree().pools().len()), (NodeKind::Script, 1));
}

#[test]
fn each_term_is_worth_what_its_text_gives_with_its_dice() {
    for dialect in NOTATIONS {
        let (mut generator, mut compared) = (Generator::new(7, (3, 6)), 0);
        for seed in 0..400 {
            let text = generator.roll(dialect, 3);
            let Ok(outcome) = crate::common::engine(dialect, seed).roll(&text) else { continue };
            let tree = outcome.tree();
            assert_eq!(tree.value(), Some(outcome.total()), "{text}");
            assert_eq!(
                tree.walk().map(|node| node.pools().len()).sum::<usize>(),
                outcome.pools().count(),
                "{text}"
            );
            // The first term of a roll draws the first dice.
            let Some(first) = tree
                .children()
                .first()
                .filter(|_| tree.operators().len() + 1 == tree.children().len())
            else {
                continue;
            };
            // A query's text can run on past a term.
            if text.contains("?{") {
                continue;
            }
            let alone = crate::common::engine(dialect, seed).total(&text[first.span().unwrap()]);
            if let (NodeKind::Operator, Ok(alone), true) =
                (tree.kind(), alone, first.value().is_none_or(|value| value.is_integer()))
            {
                assert_eq!(first.value(), Some(&alone), "{text}");
                compared += 1;
            }
        }
        assert!(compared > 30, "only {compared} in {dialect}");
    }
}

#[test]
fn dice_and_members_say_how_they_were_counted() {
    let letter = |success, failure| match (success, failure) {
        (true, _) => 's',
        (_, true) => 'f',
        _ => '.',
    };
    for (dialect, text, faces, expected) in [
        (Roll20, "4d10>8f1", &[8, 1, 9, 4][..], "sfs."),
        (Roll20, "3d6k2>(dex+1)", &[4, 5, 6], ".ss"),
        (Roll20, "{3d20+5}>21", &[20, 15, 16], "s.s"),
        (Roll20, "4d6mt", &[2, 3, 2, 5], "s.s."),
        (Foundry, "3d6cs", &[6, 5, 6], "s.s"),
        (Foundry, "3d6cs>3df", &[6, 1, 3], "sff"),
        (Foundry, "3d6odd", &[1, 2, 3], "s.s"),
        (Foundry, "2d6sf<3", &[2, 3], "f."),
        (Foundry, "3d6cf<3", &[2, 3, 1], "f.f"),
        // The total adds the face of a die that was drawn after the count.
        (Foundry, "3d6cs<=2r1", &[1, 3, 6, 2], "..."),
        (Foundry, "3d6cs<=2r1", &[1, 2, 6, 1], ".s."),
        (Foundry, "2d6cs>=5x6", &[6, 1, 5], "s.."),
        (Roll20, "4d6m", &[2, 3, 2, 5], "s.s."),
        (Roll20, "2d6>(1d2+1d2)", &[3, 4, 2, 2], ".s.."),
        (Roll20, "3d6>(-dex+7)", &[3, 4, 6], ".ss"),
        (Roll20, "smite(3)>5", &[5, 4, 8], "s.s"),
        (Foundry, "(1d2)d6cs>(1d4)", &[2, 4, 1, 1], ".s.."),
    ] {
        let outcome = rolled(dialect, text, faces);
        let marks: String = outcome
            .pools()
            .flat_map(|pool| pool.dice())
            .map(|die| letter(die.success(), die.failure()))
            .collect();
        assert_eq!(marks, expected, "{text}");
    }
    let outcome = rolled(Roll20, "{1d6, 2d6, 1}>5f1", &[2, 3, 4]);
    let marks: String = outcome.tree().children()[..3]
        .iter()
        .map(|node| letter(node.success(), node.failure()))
        .collect();
    assert_eq!(marks, ".sf");
    assert_eq!(
        rolled(Roll20, "3d6sd", &[2, 6, 4]).pools().next().unwrap().sorted(),
        Some(vec![1, 2, 0])
    );
}

#[test]
fn the_marks_add_up_to_the_count() {
    let pools = ["6d6", "(1d4)d6", "5dF", "smite(4)", "{1d6, 2d4, 3, 1d6/2}", "{1d4, 1d4, 1d4}"];
    let counts = [
        (Roll20, &[">3", "<dex", ">(1d4)f1", "=2f<3", "k2>2", "d1>(1d3+1)f<(1d2)"][..]),
        (Foundry, &["cs>3", "cs<dex", "cs>=(1d4)", "cs>2df<4", "cs>3df", "kh2cs>2df=1", "odd"]),
    ];
    for (dialect, counts) in counts {
        for text in
            pools.iter().flat_map(|pool| counts.iter().map(move |own| [pool, *own].concat()))
        {
            let mut engine = crate::common::engine(dialect, 1);
            engine.eval("(define (smite n) (roll n 8))").unwrap();
            let text = text.replace("dex", "@{dex}");
            for _ in 0..20 {
                let Ok(outcome) = engine.roll(&text) else {
                    // Only whole numbers are odd.
                    assert!(text.ends_with("/2}odd"), "{text}");
                    continue;
                };
                let tree = outcome.tree();
                let dice = outcome.pools().flat_map(|pool| pool.dice());
                let marks = (dice.map(|die| (die.success(), die.failure())))
                    .chain(tree.walk().map(|node| (node.success(), node.failure())));
                let sum: i64 = marks.map(|(hit, miss)| i64::from(hit) - i64::from(miss)).sum();
                assert_eq!(outcome.total().as_i64(), Some(sum), "{outcome}");
            }
        }
    }
}

#[test]
fn a_dropped_member_counts_for_nothing() {
    for (dialect, text, faces, kept, crit) in [
        (D20, "(1d20, 1d20)kl1", &[20, 3][..], &[false, true][..], Crit::None),
        (D20, "(1d20, 1d20)kl1", &[20, 1], &[false, true], Crit::Fail),
        (D20, "((1d20+1, 2)kh1 * 2, smite(1))kl1", &[20, 3], &[false, true], Crit::None),
        (D20, "(1d20+1)p21", &[20], &[false], Crit::None),
        (Roll20, "{1d6,2d6}k1", &[1, 5, 6], &[false, true, true], Crit::None),
        (Foundry, "{1d20, 10}kh", &[1], &[false], Crit::None),
    ] {
        let outcome = rolled(dialect, text, faces);
        assert_eq!(
            outcome.pools().flat_map(|pool| pool.dice()).map(|die| die.kept()).collect::<Vec<_>>(),
            kept,
            "{text}"
        );
        assert_eq!(outcome.crit(), crit, "{text}");
    }
    let outcome = rolled(D20, "((1d6 [fire] + 1) [fire], 1d8 [cold])kh1 + 2 [fire]", &[3, 7]);
    assert_eq!(
        outcome.labels().map(|(label, sum)| format!("{label} {sum}")).collect::<Vec<_>>(),
        ["fire 2", "cold 7"]
    );
}

#[test]
fn html_has_classes_and_no_markup_of_a_strangers() {
    let html = rolled(Roll20, "2d6r1k1>5 [<b>&] # \"x\"", &[1, 6, 2]).render(Style::Html);
    assert_eq!(
        html.replace("<span class=\"", "<").replace("\">", ">").replace("</span>", "</>"),
        "<roll>2d6r1k1&gt;5 <pool>(<del class=\"dropped><die><fail><del class=\"rerolled>1</del></></>, <die>2</></del>, \
         <success><die><crit>6</></></>)</> <label>[&lt;b&gt;&amp;]</> = <total>1</> <comment># &quot;x&quot;</></>"
    );
    assert!(!rolled(Scheme, "\"<i>\"", &[]).render(Style::Html).contains("<i>"));
}

#[test]
fn a_length_holds_even_for_a_huge_total() {
    let outcome = Engine::new().roll("pow(10, 5000) + 1d1 [a&b]").unwrap();
    for style in [Style::Plain, Style::Ansi, Style::Markdown, Style::Html] {
        for cap in 0..300 {
            let line = outcome.render_within(style, cap);
            assert!(line.chars().count() <= cap, "{cap}: {line}");
            assert_eq!(line.matches("<span").count(), line.matches("</span>").count(), "{line}");
        }
    }
    assert!(outcome.render_within(Style::Plain, 80).ends_with("000… (5,001 digits)"));
}
