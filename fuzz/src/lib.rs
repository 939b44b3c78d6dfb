//! What must hold for any text at all. A panic here is a finding, and so is a timeout.

use lambdice::internal::is_unfinished;
use lambdice::{
    Dialect, Engine, Error, ErrorKind, Export, Flaw, Limits, OddsOptions, Outcome, Roll, Source,
    Style,
};

const SEED: u64 = 5;
/// The value of every variable that has none.
const VARIABLE: i64 = 3;

/// An engine with limits low enough for thousands of runs a second.
fn small_engine() -> Engine {
    let mut engine = Engine::new();
    engine.set_limits(Limits::default().with_dice(300).with_steps(20_000).with_memory(1 << 20));
    engine.set_seed(SEED);
    engine
}

fn small_budget() -> OddsOptions {
    OddsOptions::default().with_steps(30_000).with_memory(1 << 22).with_epsilon(0.01)
}

fn check_line(line: &str) {
    assert!(!line.contains(char::is_control), "a control character in {line:?}");
}

/// An error prints as one clean line, and points at whole characters of its text.
fn check_error(error: &Error) {
    check_line(&error.to_string());
    if let (Some(span), Some(text)) = (error.span(), error.text()) {
        assert!(text.get(span).is_some(), "a span outside the text: {error:?}");
        assert!(error.position().is_some());
    }
}

fn check_outcome(outcome: &Outcome, text: &str) {
    check_line(&outcome.render(Style::Plain));
    check_line(&outcome.render(Style::Markdown));
    check_line(&outcome.render(Style::Ansi).replace('\x1b', ""));
    check_line(&outcome.render(Style::Html));
    for style in [Style::Markdown, Style::Html] {
        let capped = outcome.render_within(style, 150);
        assert!(capped.chars().count() <= 150, "over its cap: {capped}");
    }
    let tree = outcome.tree();
    assert!(tree.value() == Some(outcome.total()), "the root is not the total");
    for span in tree.walk().filter_map(|node| node.span()) {
        assert!(text.get(span).is_some(), "a node outside the text");
    }
    for span in outcome.pools().filter_map(|pool| pool.span()) {
        assert!(text.get(span).is_some(), "a pool outside the text");
    }
}

/// A roll, its total alone, its exported Scheme and its odds agree, with and without comments.
pub fn notation(dialect: Dialect, text: &str) {
    for comments in [false, true] {
        let mut engine = small_engine();
        engine.set_dialect(dialect);
        engine.set_comments(comments);
        engine.set_markers(true);
        match engine.compile(text).and_then(|roll| compare_paths(&mut engine, &roll)) {
            // Comments can only change the reading of text that fails without them.
            Ok(()) => return,
            Err(error) => check_error(&error),
        }
    }
}

const NOTATIONS: [Dialect; 5] =
    [Dialect::D20, Dialect::Pcgen, Dialect::Isometry, Dialect::Roll20, Dialect::Foundry];

/// An engine for a dialect, with as much of a sheet as is well formed.
fn with_sheet(dialect: Dialect, sheet: &str) -> Engine {
    let mut engine = small_engine();
    engine.set_dialect(dialect);
    engine.set_markers(true);
    for line in sheet.lines() {
        engine.load_sheet("fuzz.dice", line).err().iter().for_each(check_error);
    }
    engine
}

/// A roll that uses a sheet means one thing however it is run, and so does what is made from it.
pub fn sheet(text: &str) {
    let (sheet, last) = text.rsplit_once('\n').unwrap_or(("", text));
    let changes = [
        |roll: &Roll| Ok(roll.clone()),
        Roll::advantage,
        Roll::critical,
        |roll: &Roll| roll.rewrite(|term| term.children().is_empty().then(|| "{}+1".into())),
    ];
    for dialect in NOTATIONS {
        let mut engine = with_sheet(dialect, sheet);
        let roll = engine.compile(last).and_then(|roll| changes[text.len() % changes.len()](&roll));
        roll.and_then(|roll| compare_paths(&mut engine, &roll)).err().iter().for_each(check_error);
    }
}

/// A message is rolled or refused, its words stay text, and it fits a length. A blank line ends its sheet.
pub fn message(text: &str) {
    let (sheet, text) = text.split_once("\n\n").unwrap_or(("", text));
    for dialect in [Dialect::Roll20, Dialect::ALL[text.len() % Dialect::ALL.len()]] {
        let mut engine = with_sheet(dialect, sheet);
        engine.queries(text).err().iter().for_each(check_error);
        let Ok(message) = engine.message(text).inspect_err(check_error) else { continue };
        message.warnings().iter().for_each(check_error);
        message.render(Style::Markdown).lines().for_each(check_line);
        let html = message.render(Style::Html);
        let tags = ["<span class=", "</span>", "<del class=", "</del>", "<br>"];
        let is_ours = |(at, _)| tags.iter().any(|tag| html[at..].starts_with(tag));
        assert!(html.match_indices('<').all(is_ours), "markup in {html}");
        assert!(message.render_within(Style::Markdown, 60).chars().count() <= 60);
    }
}

/// A template loads or is refused. A roll then means one thing, whatever the order that the templates came in.
pub fn commands(text: &str) {
    let (templates, last) = text.rsplit_once('\n').unwrap_or(("CC{a}<={b}", text));
    let script = |(at, template): (usize, &str)| {
        let holes: Vec<_> = template
            .split(['{', '}'])
            .skip(1)
            .step_by(2)
            .filter(|hole| matches!(*hole, "a" | "b" | "c"))
            .collect();
        let template = template.replace('\\', "\\\\").replace('"', "\\\"");
        format!("(define-command \"{template}\" (+ {at} (total (roll 1 4)) {}))", holes.join(" "))
    };
    let (mut forward, mut backward) = (small_engine(), small_engine());
    let mut scripts: Vec<_> = templates.split('\n').take(12).enumerate().map(script).collect();
    // Scripts of one name would replace each other's commands, so each is named by its own text.
    scripts.retain(|script| forward.load(script, script).inspect_err(check_error).is_ok());
    for script in scripts.iter().rev() {
        backward.load(script, script).expect("it loaded before");
    }
    let dialect = [Dialect::D20, Dialect::Roll20, Dialect::Foundry][text.len() % 3];
    forward.set_dialect(dialect);
    backward.set_dialect(dialect);
    let rolled = forward.roll(last).inspect_err(check_error);
    if rolled.as_ref().is_err_and(|error| error.kind() == ErrorKind::Limit) {
        return;
    }
    let total =
        rolled.inspect(|outcome| check_outcome(outcome, last)).map(|own| own.total().clone()).ok();
    assert_eq!(backward.total(last).ok(), total, "the order of loading matters");
    let Some(total) = total else { return };
    let scheme = forward.compile(last).and_then(|roll| forward.export().roll(&roll));
    let mut reader = Engine::new();
    reader.set_seed(SEED);
    let rerun = scheme.and_then(|scheme| reader.eval(&(scripts.concat() + &scheme)));
    assert_eq!(rerun.as_ref().ok(), Some(&total), "the export differs: {rerun:?}");
}

/// However totals are written, a table has a fault or has one row for each roll of its dice.
pub fn ranges(text: &str) {
    let line = |(at, cell): (usize, &str)| format!("\"{}\"\trow {at}\n", cell.replace('"', "\"\""));
    let file: String = text.split('\n').enumerate().map(line).collect();
    table_file("fuzz.csv", &file);
    let mut engine = small_engine();
    let is_sound = errors_in(&mut engine, "fuzz.csv", &file).is_empty();
    if is_sound
        && engine.load("fuzz.csv", &file).is_ok()
        && let Ok(odds) = engine.odds("table(\"fuzz\")", &small_budget())
    {
        assert!(
            odds.errors().all(|(message, _)| !message.contains("has no row")),
            "a gap was missed"
        );
    }
}

/// A file of tables is read or refused.
pub fn tables(text: &str) {
    ["fuzz.md", "fuzz.csv"].into_iter().for_each(|name| table_file(name, text));
}

/// The Scheme that a file compiles to rolls just what the file does.
fn table_file(name: &str, text: &str) {
    let rolled = |name: &str, text: &str| {
        let mut engine = small_engine();
        engine.set_limits(engine.limits().with_steps(200_000));
        Source::program(name, text).open(&mut engine, |engine, rolls| {
            rolls.warnings().for_each(check_error);
            let each =
                rolls.iter().map(|(_, roll)| engine.roll(roll).map(|own| own.render(Style::Html)));
            each.collect::<Result<Vec<_>, _>>()
        })
    };
    errors_in(&mut small_engine(), name, text).iter().for_each(check_error);
    let Ok(expected) = rolled(name, text).inspect_err(check_error) else { return };
    expected.iter().for_each(|html| check_line(html));
    let exported = Source::program(name, text).export(&mut Engine::new(), &Export::new());
    let (scheme, _) = exported.expect("it was rolled");
    match rolled("fuzz.scm", &scheme) {
        Err(error) if error.kind() == ErrorKind::Limit => {}
        again => assert_eq!(again.ok(), Some(expected), "the export differs: {scheme}"),
    }
}

/// An AnyDice program is answered or refused, and the Scheme that it compiles to draws the same.
pub fn anydice(text: &str) {
    let drawn = |engine: &mut Engine, text: &str| {
        let outputs = engine.outputs("fuzz", text)?;
        outputs.iter().map(|output| engine.total(output.roll())).collect::<Result<Vec<_>, _>>()
    };
    let (mut engine, mut plain) = (small_engine(), Engine::new());
    engine.set_dialect(Dialect::AnyDice);
    errors_in(&mut engine, "fuzz", text).iter().for_each(check_error);
    let Ok(expected) = drawn(&mut engine, text).inspect_err(check_error) else { return };
    let Ok(scheme) = engine.compile(text).and_then(|roll| Export::new().roll(&roll)) else {
        return;
    };
    plain.set_seed(SEED);
    assert_eq!(drawn(&mut plain, &scheme).ok(), Some(expected), "the export differs: {scheme}");
}

fn compare_paths(engine: &mut Engine, roll: &Roll) -> Result<(), Error> {
    let (roll, text) = (roll.clone(), roll.text());
    roll.warnings().iter().for_each(check_error);
    let (mut reader, queries) = (Engine::new(), engine.queries(text).unwrap_or_default());
    for name in roll.variables() {
        // Giving it a value would make a macro of what was a comment.
        if text.to_lowercase().contains(&format!("#{}", name.to_lowercase())) {
            return Ok(());
        }
        // An answer that is spliced in makes another roll, so queries with defaults keep them.
        if queries.iter().all(|query| query.prompt() != name || query.default().is_none()) {
            let value = engine.var(name).unwrap_or(VARIABLE.into());
            engine.set_var(name, value);
        }
        engine.var(name).into_iter().for_each(|value| reader.set_var(name, value));
    }

    let rolled = engine.roll(&roll);
    match &rolled {
        Ok(outcome) => check_outcome(outcome, text),
        // The paths need not spend the same steps and memory.
        Err(error) if error.kind() == ErrorKind::Limit => return Err(error.clone()),
        Err(error) => check_error(error),
    }
    let expected = rolled.as_ref().ok().map(Outcome::total);

    engine.set_limits(Limits::default());
    engine.set_seed(SEED);
    let total = engine.total(&roll);
    assert_eq!(total.as_ref().ok(), expected, "the total alone differs: {total:?}");

    let scheme = Export::new().roll(&roll);
    reader.set_seed(SEED);
    let rerun = scheme
        .clone()
        .and_then(|scheme| Ok(Source::program("roll.scm", &scheme).run(&mut reader)?.0));
    assert_eq!(rerun.as_ref().ok(), expected, "the export differs: {rerun:?} from {scheme:?}");

    Source::roll(text).explain(engine).err().iter().for_each(check_error);
    for to in NOTATIONS {
        match Source::roll(text).convert(engine, to) {
            Ok((_, warnings)) => warnings.iter().for_each(check_error),
            Err(error) => check_error(&error),
        }
    }

    // Solving is slow, so only some lengths get it.
    if text.len().is_multiple_of(4)
        && let Ok(odds) = engine.odds(&roll, &small_budget())
    {
        let possible = match expected {
            Some(total) => odds.outcomes().any(|(value, _)| value == total),
            None => odds.errors().next().is_some(),
        };
        assert!(possible || odds.unresolved() > 0.0, "the odds rule out {expected:?}");
    }
    Ok(())
}

fn errors_in(engine: &mut Engine, name: &str, text: &str) -> Vec<Error> {
    let error = |(Flaw::Error(error) | Flaw::Warning(error) | Flaw::Forgiven(error))| error;
    Source::program(name, text).check(engine).into_iter().map(error).collect()
}

/// Checking a script gives well-placed errors, and has one if the script is cut short.
pub fn reader(text: &str) {
    let errors = errors_in(&mut small_engine(), "fuzz.scm", text);
    errors.iter().for_each(check_error);
    assert!(!(is_unfinished(text) && errors.is_empty()), "unfinished, yet it passes");
}

/// Whatever a script does, it stops, and dice text means the same afterwards.
pub fn eval(text: &str) {
    let mut engine = small_engine();
    if text.len() % 4 == 2 {
        engine.set_dialect(Dialect::Scheme);
        engine.odds(text, &small_budget()).err().iter().for_each(check_error);
        engine.set_dialect(Dialect::D20);
    }
    // Some lengths also run the collector at every chance. That takes quadratic
    // time, so they get fewer steps.
    if text.len() % 4 == 1 {
        engine.set_gc_stress(true);
        engine.set_limits(engine.limits().with_steps(1_500));
    }
    match engine.load("fuzz.scm", text) {
        Ok(value) => drop(std::hint::black_box(value.to_string())),
        Err(error) => check_error(&error),
    }
    engine.set_gc_stress(false);
    // The script's definitions may rightly fill the small heap.
    engine.set_limits(Limits::default());
    engine.set_faces([2, 6, 1, 5]);
    let outcome = engine.roll("max(4d6kh3, 2) + 1").expect("the engine still rolls");
    assert_eq!(outcome.total().as_i64(), Some(14));
}
