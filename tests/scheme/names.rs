//! Every standard name follows one rule, whether it is Scheme's or the dice library's.

use lambdice::Engine;

/// Procedures of R7RS, of the dice library and of the list library.
const NAMES: [&str; 7] = ["max", "length", "total", "count", "chance", "deal", "take"];

fn value(engine: &mut Engine, scheme: &str) -> String {
    engine.eval(scheme).unwrap_or_else(|error| panic!("{scheme}: {error}")).to_string()
}

#[test]
fn a_definition_holds_in_all_of_its_script_and_in_later_ones() {
    for name in NAMES.into_iter().chain(["odds", "output", "unless"]) {
        let mut engine = Engine::new();
        let script = format!("(define (f) ({name} 1 2 3)) (define ({name} a b c) 'own) (f)");
        assert_eq!(value(&mut engine, &script), "own");
        assert_eq!(value(&mut engine, &format!("(apply {name} '(1 2 3))")), "own");
    }
}

#[test]
fn a_later_script_changes_no_earlier_one() {
    for name in NAMES {
        let mut engine = Engine::new();
        value(&mut engine, &format!("(define (f) (procedure? {name}))"));
        assert_eq!(value(&mut engine, &format!("(define {name} 5) (f)")), "#t");
    }
    let mut engine = Engine::new();
    value(&mut engine, "(define (f) (take (list (max 1 2) 3) 1))");
    assert_eq!(value(&mut engine, "(define take 0) (define max 0) (f)"), "(2)");
}

#[test]
fn assigning_a_name_at_the_top_level_defines_it() {
    for name in NAMES {
        let script =
            format!("(define (add n) (set! {name} (+ {name} n))) (set! {name} 1) (add 2) {name}");
        assert_eq!(value(&mut Engine::new(), &script), "3");
        let error = Engine::new().eval(&format!("(define (f) (set! {name} 1)) (f)")).unwrap_err();
        assert_eq!(error.message(), format!("`{name}` is a standard procedure, not a variable"));
    }
    let mut engine = Engine::new();
    engine.set_var("count", 2);
    assert_eq!(value(&mut engine, "(set! count (+ count 1)) count"), "3");
    let wrapped = "(let ((old max)) (set! max (lambda (a b) (+ 10 (old a b))))) (max 1 2)";
    assert_eq!(value(&mut Engine::new(), wrapped), "12");
}

#[test]
fn a_hosts_variable_hides_a_name_where_that_is_not_called() {
    let mut engine = Engine::new();
    for name in NAMES.into_iter().chain(["odds"]) {
        value(&mut engine, &format!("(define (f) (set! {name} (+ {name} 1)) (* {name} 2))"));
        engine.set_var(name, 3);
        assert_eq!(engine.total("f()").unwrap().as_i64(), Some(8), "{name}");
    }
    let called = "(list (count 1 (roll count 1)) (apply max (map total (list 1 total))))";
    assert_eq!(value(&mut engine, called), "(3 3)");
}
