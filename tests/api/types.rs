//! The public types keep their traits and their names.

use std::borrow::Cow;
use std::collections::HashSet;
use std::fmt::{Debug, Display};
use std::hash::Hash;

use lambdice::{
    Argument, Crit, Dialect, Die, Engine, Error, ErrorKind, Estimate, Export, Interrupt, Limits,
    Odds, OddsOptions, Outcome, Pool, Probability, Returned, Roll, Rollable, SimOptions, Source,
    Style, Value, lexpr, printable,
};

#[test]
fn types_keep_their_traits() {
    fn shared<T: Clone + Debug + Send + Sync + Unpin>() {}
    fn key<T: Copy + Debug + Eq + Hash + Send + Sync>() {}
    fn setting<T: Copy + Debug + Default + Send + Sync>() {}
    fn shown<T: Display>() {}
    fn engine<T: Default + Debug + Send>() {}
    fn error<T: std::error::Error + 'static>() {}
    fn ordered<T: Ord + Hash>() {}
    fn rollable<T: Rollable + ?Sized>() {}
    fn passed<T: Argument + Returned>() {}
    fn argument<T: Argument>() {}

    shared::<(Roll, Source, Outcome, Die, Value, Error, Export, Interrupt, Odds, Estimate)>();
    shared::<(Pool<'_>, Probability<'_>)>();
    key::<(Crit, Dialect, ErrorKind, Style)>();
    setting::<(Limits, OddsOptions, SimOptions, Dialect)>();
    shown::<Outcome>();
    shown::<Dialect>();
    shown::<Probability<'_>>();
    engine::<Engine>();
    engine::<(Export, Interrupt)>();
    error::<Error>();
    ordered::<Value>();
    rollable::<str>();
    rollable::<String>();
    rollable::<Roll>();
    passed::<i64>();
    passed::<f64>();
    passed::<bool>();
    passed::<String>();
    passed::<Value>();
    passed::<lexpr::Value>();
    argument::<Vec<Vec<i64>>>();
    assert_eq!(Dialect::default(), Dialect::D20);
}

#[test]
fn names_are_the_same() {
    use ErrorKind::{Interrupted, Limit, Replay, Syntax, Unbound, Unsupported};
    let kinds = [Syntax, Unbound, ErrorKind::Value, Limit, Replay, Interrupted, Unsupported];
    let names = ["syntax", "unbound", "value", "limit", "replay", "interrupted", "unsupported"];
    assert_eq!(kinds.map(ErrorKind::name), names);
    assert_eq!([Crit::None, Crit::Crit, Crit::Fail].map(Crit::name), ["none", "crit", "fail"]);

    let all: &[Dialect] = Dialect::ALL;
    let dialects =
        [Dialect::D20, Dialect::Pcgen, Dialect::Isometry, Dialect::Roll20, Dialect::Scheme];
    for (dialect, name) in
        dialects.into_iter().zip(["d20", "pcgen", "isometry", "roll20", "scheme"])
    {
        let parsed: lambdice::Result<Dialect> = name.parse();
        assert_eq!((parsed.unwrap(), dialect.name()), (dialect, name));
        assert!(all.contains(&dialect));
    }
    let games: HashSet<&'static str> = Engine::games().collect();
    for game in "blades cthulhu dnd5e fate ironsworn savage-worlds shadowrun vampire".split(' ') {
        assert!(games.contains(game), "{game}");
        Engine::new().load_game(game).unwrap();
    }
    let safe: Cow<'_, str> = printable("a\n");
    assert_eq!(safe, "a\\n");
}
