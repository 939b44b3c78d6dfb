//! What a bot or a tabletop needs from an engine: its own dice, auditing, stopping, and house scripts.

use std::time::Duration;

use crate::common::{Generator, NOTATIONS, engine};
use lambdice::{Dialect, Engine, ErrorKind, Limits, OddsOptions, SimOptions, Turn};

const FOREVER: &str = "(let again () (again))";

fn tireless() -> Engine {
    let mut engine = engine(Dialect::Scheme, 0);
    engine.set_limits(Limits::default().with_steps(u64::MAX));
    engine
}

#[test]
fn draws_replay_to_the_same_outcome() {
    for dialect in NOTATIONS.into_iter().chain([Dialect::Scheme]) {
        let mut generator = Generator::new(5, (4, 6));
        for seed in 0..200 {
            let (mut engine, text) = (engine(dialect, seed), generator.roll(dialect, 2));
            let Ok(outcome) = engine.roll(&text) else { continue };
            engine.set_faces(outcome.draws().to_vec());
            assert_eq!(engine.roll(&text).unwrap().to_string(), outcome.to_string());
            engine.check_faces_used().unwrap();
        }
    }
}

#[test]
fn a_suspended_roll_repeats_no_effect() {
    let mut engine = Engine::new();
    engine
        .eval("(define calls 0) (define (hit) (set! calls (+ calls 1)) (explode 6 (roll 2 6)))")
        .unwrap();
    let Turn::Wants(wanted) = engine.start("hit() + 1").unwrap() else { panic!() };
    assert_eq!((wanted.count(), wanted.sides()), (2, 6));
    for wrong in [vec![7, 1], vec![1]] {
        assert_eq!(engine.resume(wrong).unwrap_err().kind(), ErrorKind::Replay);
    }
    assert!(matches!(engine.resume([6, 2]), Ok(Turn::Wants(wanted)) if wanted.count() == 1));
    let Turn::Done(outcome) = engine.resume([3]).unwrap() else { panic!() };
    assert_eq!((outcome.total().as_i64(), outcome.draws()), (Some(12), &[6, 2, 3][..]));
    assert_eq!(engine.eval("calls").unwrap().as_i64(), Some(1));
    assert!(engine.resume([3]).is_err());
}

#[test]
fn another_roll_abandons_a_suspended_one() {
    let mut engine = Engine::new();
    engine.start("1d6").unwrap();
    assert_eq!(engine.total("3d1").unwrap().as_i64(), Some(3));
    assert_eq!(engine.resume([2]).unwrap_err().kind(), ErrorKind::Replay);
}

#[test]
fn a_callback_rolls_the_dice_that_are_wanted() {
    let mut engine = Engine::new();
    engine.on_dice(|wanted| Ok(vec![wanted.sides() as i64; wanted.count()]));
    assert_eq!(engine.total("4d6kh3 + 2d20").unwrap().as_i64(), Some(58));
    assert_eq!(engine.roll("1d6e6").unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn a_saved_stream_goes_on_where_it_was() {
    let mut first = engine(Dialect::D20, 9);
    first.total("3d6").unwrap();
    let mut second = Engine::new();
    second.set_stream(first.save_stream().unwrap());
    assert_eq!(second.total("9d1000").unwrap(), first.total("9d1000").unwrap());
}

#[test]
fn a_deadline_stops_every_kind_of_work() {
    let mut engine = tireless();
    engine.set_deadline(Some(Duration::from_millis(1)));
    assert_eq!(engine.total(FOREVER).unwrap_err().kind(), ErrorKind::Interrupted);
    assert!(engine.odds("1", &OddsOptions::default()).is_err());
    assert!(engine.simulate("1", &SimOptions::default(), |_| {}).is_err());
    engine.set_deadline(None);
    assert_eq!(engine.total("1").unwrap().as_i64(), Some(1));
}

#[test]
fn a_cancellation_between_calls_lasts_until_it_is_reset() {
    let mut engine = Engine::new();
    engine.interrupt().cancel();
    for _ in 0..2 {
        assert_eq!(engine.roll("1d6").unwrap_err().kind(), ErrorKind::Interrupted);
    }
    engine.interrupt().reset();
    assert!(engine.roll("1d6").is_ok());
}

#[test]
fn a_polled_callback_stops_a_roll() {
    let (mut engine, mut polls) = (tireless(), 0..);
    engine.on_poll(move || polls.next() >= Some(3));
    assert_eq!(engine.total(FOREVER).unwrap_err().kind(), ErrorKind::Interrupted);
}

#[test]
fn replacing_a_script_replaces_its_macros_and_drops_the_rest() {
    let script = |n| {
        format!("(define (base) {n}) (define-syntax both (syntax-rules () ((_) (+ (base) {n}))))")
    };
    let mut engine = Engine::new();
    engine.load("house.scm", &(script(1) + "(define (old) 5)")).unwrap();
    let roll = engine.compile("both()").unwrap();
    assert_eq!(engine.total(&roll).unwrap().as_i64(), Some(2));
    assert!(engine.replace("house.scm", "(car 1)").is_err());
    assert_eq!(engine.total("old()").unwrap().as_i64(), Some(5));
    engine.replace("house.scm", &script(10)).unwrap();
    assert_eq!(engine.total(&roll).unwrap().as_i64(), Some(20));
    assert_eq!(engine.total("old()").unwrap_err().kind(), ErrorKind::Unbound);
}

#[test]
fn a_failed_roll_in_a_fork_leaves_no_trace() {
    let mut engine = Engine::new();
    engine
        .eval("(define luck (vector 3)) (define (spend) (vector-set! luck 0 0) (car 1))")
        .unwrap();
    assert!(engine.fork().roll("spend()").is_err());
    assert_eq!(engine.fork().eval("(vector-ref luck 0)").unwrap().as_i64(), Some(3));
}

#[test]
fn an_export_starts_with_the_engines_scripts_and_variables() {
    let mut engine = engine(Dialect::D20, 4);
    engine.load("house.scm", "(define (twice n) (* 2 (total n)))").unwrap();
    let roll = engine.compile("twice(1d100) + dex").unwrap();
    let mut reader = Engine::new();
    reader.eval(&engine.export().standalone(true).seed(4).roll(&roll).unwrap()).unwrap();
    assert_eq!(reader.take_output(), format!("{}\n", engine.total(&roll).unwrap()));
}
