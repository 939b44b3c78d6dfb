//! Each limit at and just over its edge, on a thread with a 2 MiB stack.

use crate::common::{errors_in, run_emitted};
use lambdice::Dialect::{self, D20, Isometry, Pcgen, Roll20, Scheme};
use lambdice::{Engine, ErrorKind, Export, Limits, Result, Source, Style, Value};

const NOTATIONS: [Dialect; 4] = [D20, Pcgen, Isometry, Roll20];
const FILE_BYTES: usize = 16 << 20;

fn on_small_stack(test: impl FnOnce(&mut Engine) + Send + 'static) {
    let run = || {
        let mut engine = Engine::new();
        engine.set_seed(1);
        test(&mut engine);
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(run).unwrap().join().unwrap();
}

#[track_caller]
fn int(result: Result<Value>) -> i64 {
    result.unwrap().as_i64().unwrap()
}

/// Checks that the work ends at a limit whose message has `name` in it, and that the engine works afterwards.
#[track_caller]
fn is_over<T>(engine: &mut Engine, name: &str, work: impl FnOnce(&mut Engine) -> Result<T>) {
    let Err(error) = work(engine) else { panic!("expected the limit of {name}") };
    assert!(
        error.kind() == ErrorKind::Limit && error.message().contains(name),
        "expected the limit of {name}, got: {error}"
    );
    assert_eq!(int(engine.eval("(apply + (roll \"2d1\") (map square '(1 2)))")), 7);
}

#[track_caller]
fn roll_is_over(engine: &mut Engine, name: &str, text: &str) {
    for lenient in [true, false] {
        engine.set_lenient(lenient);
        is_over(engine, name, |engine| engine.roll(text));
        is_over(engine, name, |engine| engine.total(text));
    }
}

/// Takes a roll through every stage that walks it.
#[track_caller]
fn works(engine: &mut Engine, text: &str, total: i64) {
    let roll = engine.compile(text).unwrap();
    let outcome = engine.roll(&roll).unwrap();
    assert_eq!(
        (outcome.total().as_i64(), int(engine.total(text))),
        (Some(total), total),
        "{text:.40}"
    );
    assert!(outcome.render(Style::Markdown).ends_with(&format!("`{total}`")));
    assert!(outcome.render_within(Style::Plain, 50).chars().count() <= 50);
    assert_eq!(int(run_emitted(engine, &Export::new().roll(&roll).unwrap())), total, "{text:.40}");
    assert!(Export::new().standalone(true).roll(&roll).unwrap().contains("(import"));
    assert_eq!(int(engine.eval_sexp(&roll.to_lexpr().unwrap())), total, "{text:.40}");
}

fn nest(open: &str, middle: &str, close: &str, depth: usize) -> String {
    [&open.repeat(depth), middle, &close.repeat(depth)].concat()
}

#[test]
fn a_roll_has_at_most_10_000_bytes() {
    on_small_stack(|engine| {
        for dialect in NOTATIONS {
            engine.set_dialect(dialect);
            let text = format!("10{}", "+1".repeat(4999));
            works(engine, &text, 5009);
            roll_is_over(engine, "10,000 bytes", &format!("{text}0"));
            roll_is_over(engine, "10,000 bytes", &"é".repeat(5001));
        }
        is_over(engine, "10,000 bytes", |engine| {
            engine.eval("(guard (e (#t 0)) (roll (make-string 10001 #\\1)))")
        });
    });
}

#[test]
fn a_roll_nests_100_deep() {
    on_small_stack(|engine| {
        let everywhere = NOTATIONS.into_iter().flat_map(|dialect| {
            [(dialect, "(", ")"), (dialect, "(", ")d1"), (dialect, "1*(0+", ")")]
        });
        let own = [
            (D20, "(", ",)kh1"),
            (D20, "max(0,", ")[a]"),
            (D20, "-(-", ")"),
            (Pcgen, "roll(\"", "\")"),
            (Pcgen, "roll(", ",1,1,0,0)"),
            (Pcgen, "1d[", "]"),
            (Pcgen, "1^", ""),
            (Roll20, "[[", "]]"),
            (Roll20, "{", ",0}k1"),
            (Roll20, "{1*", "}>1"),
            (Roll20, "?{x|", "}"),
            (Roll20, "1d1k(", ")"),
        ];
        for (dialect, open, close) in everywhere.chain(own) {
            engine.set_dialect(dialect);
            works(engine, &nest(open, "1d1", close, 100), 1);
            for depth in [101, 9990 / (open.len() + close.len())] {
                roll_is_over(engine, "100 deep", &nest(open, "1d1", close, depth));
            }
        }
    });
}

#[test]
fn a_flat_chain_is_not_nesting() {
    on_small_stack(|engine| {
        let everywhere = NOTATIONS
            .into_iter()
            .flat_map(|dialect| ["-0+0", "*1/1", "%2", "+0d6"].map(|link| (dialect, link)));
        let own = [
            (D20, "//1"),
            (D20, "!=0"),
            (D20, ">0"),
            (D20, "kh1pl0"),
            (D20, "mi1"),
            (D20, "[a]"),
            (Pcgen, "/1"),
            (Pcgen, "m1"),
            (Roll20, "k1s"),
            (Roll20, "r2"),
        ];
        for (dialect, link) in everywhere.chain(own) {
            engine.set_dialect(dialect);
            works(engine, &format!("1d1{}", link.repeat(9997 / link.len())), 1);
        }
        engine.set_dialect(D20);
        works(engine, &format!("{}1d1", "-".repeat(9997)), -1);
        works(
            engine,
            &(0..1700).fold("1d1".to_owned(), |text, label| format!("{text}[{label}]")),
            1,
        );
        works(engine, &format!("({})kh2", "1,".repeat(4990)), 2);
    });
}

#[test]
fn a_die_has_at_most_10_to_the_18_sides() {
    on_small_stack(|engine| {
        for dialect in NOTATIONS {
            engine.set_dialect(dialect);
            engine.set_faces([10_i64.pow(18); 10]);
            assert_eq!(
                engine.total("10d1000000000000000000").unwrap().to_string(),
                "10000000000000000000"
            );
            engine.set_seed(1);
            for text in ["1d1000000000000000001", "1d(1000000000000000000*1000)"] {
                roll_is_over(engine, "sides", text);
            }
        }
    });
}

#[test]
fn a_file_has_at_most_16_mib() {
    on_small_stack(|engine| {
        let script = format!("7 ;{}", "x".repeat(FILE_BYTES - 3));
        assert_eq!(int(engine.load("big.scm", &script)), 7);
        assert!(errors_in(engine, "big.scm", &script).is_empty());
        let script = script + "x";
        is_over(engine, "16 MiB", |engine| engine.load("big.scm", &script));
        is_over(engine, "16 MiB", |engine| {
            errors_in(engine, "big.scm", &script).pop().map_or(Ok(()), Err)
        });

        let rolls = format!("7\n#{}", "x".repeat(FILE_BYTES - 3));
        assert_eq!(Source::lines("big.dice", &rolls).inspect(engine).unwrap().iter().count(), 1);
        is_over(engine, "16 MiB", |engine| {
            Source::lines("big.dice", &(rolls + "x")).inspect(engine)
        });
        engine.set_dialect(Scheme);
        roll_is_over(engine, "16 MiB", &script);
    });
}

#[test]
fn a_script_nests_1_000_deep() {
    on_small_stack(|engine| {
        engine.set_dialect(Scheme);
        for open in ["(+ 0 ", "(let* () ", "(if #f 0 ", "(and 1 ", "(begin "] {
            // The `()` of the innermost `let*` is a level too.
            let depth = 1000 - usize::from(open.contains("()"));
            works(engine, &nest(open, "1", ")", depth), 1);
            roll_is_over(engine, "1,000 deep", &nest(open, "1", ")", depth + 1));
        }
        for (open, close) in [("(", ")"), ("#(", ")"), ("'", ""), ("`", "")] {
            assert!(
                engine
                    .eval(&format!("(quote {})", nest(open, "1", close, 999)))
                    .unwrap()
                    .to_string()
                    .contains('1')
            );
            for depth in [1000, 1_000_000] {
                is_over(engine, "1,000 deep", |engine| {
                    engine.eval(&format!("(quote {})", nest(open, "1", close, depth)))
                });
            }
        }
    });
}

#[test]
fn a_long_script_is_not_a_deep_one() {
    on_small_stack(|engine| {
        for (head, item, tail) in [
            ("", "0 ", "1"),
            ("(length (list '(", "0 ", ")))"),
            ("(or ", "#f ", "1)"),
            ("(cond ", "(#f 0) ", "(else 1))"),
            ("(let* (", "(x 1) ", ") x)"),
        ] {
            assert_eq!(int(engine.eval(&[head, &item.repeat(10_000), tail].concat())), 1, "{head}");
        }
    });
}

#[test]
fn data_of_any_depth_is_compared_and_collected() {
    on_small_stack(|engine| {
        engine.eval("(define (deep n) (do ((n n (- n 1)) (x 1 (list x))) ((= n 0) x)))").unwrap();
        assert_eq!(
            engine.eval("(equal? (deep 200000) (deep 200000))").unwrap().as_bool(),
            Some(true)
        );
        assert_eq!(engine.eval("(deep 1000)").unwrap().to_string(), nest("(", "1", ")", 1000));
        is_over(engine, "1,000 deep", |engine| engine.eval("(deep 1001)"));
        is_over(engine, "1,000 deep", |engine| engine.eval("(write (deep 200000))"));
        assert_eq!(engine.eval("(iota 200000)").unwrap().as_list().unwrap().len(), 200_000);
        is_over(engine, "10,000 items", |engine| engine.eval("(iota 200000)")?.to_lexpr());
    });
}

#[test]
fn an_evaluation_draws_at_most_100_000_dice() {
    on_small_stack(|engine| {
        for dialect in NOTATIONS {
            engine.set_dialect(dialect);
            works(engine, "100000d1", 100_000);
            for text in ["100001d1", "50000d1+50001d1", "99999999999999999999999d6"] {
                roll_is_over(engine, "100,000 dice", text);
            }
        }
        engine.set_dialect(D20);
        works(engine, "50000d1ro1", 50_000);
        for text in ["50000d1ro1+1d1", "1d1000000000000e>1", "1d1000000000000rr>1"] {
            roll_is_over(engine, "100,000 dice", text);
        }
        engine.set_limits(Limits::default().with_dice(10));
        assert_eq!(int(engine.total("10d1")), 10);
        roll_is_over(engine, "10 dice", "11d1");
        is_over(engine, "10 dice", |engine| engine.eval("(+ (roll \"6d1\") (roll \"5d1\"))"));
    });
}

/// The least setting in a range with which a roll works, given that it works with the highest.
fn least(mut range: std::ops::Range<u64>, mut works: impl FnMut(u64) -> bool) -> u64 {
    while !range.is_empty() {
        let middle = range.start.midpoint(range.end);
        if works(middle) { range.end = middle } else { range.start = middle + 1 }
    }
    range.end
}

#[test]
fn steps_are_counted_exactly_and_afresh() {
    on_small_stack(|engine| {
        engine.eval("(define (spin n) (if (> n 0) (spin (- n 1)) 0))").unwrap();
        assert_eq!(int(engine.total("spin(1000000)")), 0);
        roll_is_over(engine, "10,000,000 steps", "spin(10000001)");

        let roll = engine.compile("spin(20000)").unwrap();
        let mut with = |steps| {
            engine.set_limits(Limits::default().with_steps(steps));
            engine.total(&roll).is_ok()
        };
        let needed = least(1..1_000_000, &mut with);
        assert!((20_000..200_000).contains(&needed), "{needed}");
        assert_eq!([needed, needed, needed - 1].map(with), [true, true, false]);
        is_over(engine, "steps", |engine| engine.total(&roll));
    });
}

#[test]
fn memory_counts_what_the_engine_holds_and_not_its_garbage() {
    on_small_stack(|engine| {
        let bytes = |mib: usize| format!("(bytevector-length (make-bytevector {}))", mib << 20);
        engine.set_limits(Limits::default().with_steps(u64::MAX));
        assert_eq!(int(engine.eval(&bytes(63))), 63 << 20);
        is_over(engine, "64 MiB", |engine| engine.eval(&bytes(64)));

        engine.set_limits(Limits::default().with_memory(4 << 20));
        assert_eq!(int(engine.eval("(do ((n 0 (+ n 1))) ((= n 200) n) (make-vector 10000))")), 200);
        engine.eval("(define held (make-bytevector 3000000))").unwrap();
        assert!(engine.memory_used() > 3_000_000);
        is_over(engine, "4 MiB", |engine| engine.eval("(define more (make-bytevector 3000000))"));
        engine.eval("(set! held #f)").unwrap();
        assert_eq!(int(engine.eval(&bytes(3))), 3 << 20);
    });
}

#[test]
fn runaways_end_at_a_limit_that_no_handler_sees() {
    on_small_stack(|engine| {
        let runaways = [
            ("steps", "(let loop () (loop))"),
            ("steps", "(let loop () (guard (e (#t (loop))) (raise 1)))"),
            ("steps", "(let loop () (eval 1 (interaction-environment)) (loop))"),
            ("steps", "(let loop () (roll \"1+1\") (loop))"),
            ("steps", "(let loop ((n 3)) (loop (* n n)))"),
            ("steps", "(let loop ((n 1/3)) (loop (+ 1/7 (* n n))))"),
            (
                "steps",
                "(eval '(let-syntax () (define-syntax m (syntax-rules () ((_) (m)))) (m)) (interaction-environment))",
            ),
            (
                "steps",
                "(let () (define-syntax m (syntax-rules () ((_ x ...) (m x ... x ...)))) (m 1))",
            ),
            ("deep", "(let () (define-syntax m (syntax-rules () ((_ x) (list (m x))))) (m 1))"),
            ("memory", "(let down () (+ 1 (down)))"),
            ("memory", "(let loop ((x '())) (loop (cons 1 x)))"),
            ("memory", "(let loop ((x '(1))) (loop (append x x)))"),
            ("memory", "(let loop ((s \"a\")) (loop (string-append s s)))"),
            (
                "memory",
                "(let loop () (display \"a line of output, again and again and again\") (loop))",
            ),
            ("memory", "(expt 7 (expt 10 12))"),
            ("memory", "(make-vector 10000000000)"),
            ("memory", "(make-string 10000000000)"),
            ("memory", "(map - '#0=(1 . #0#))"),
            ("dice", "(let loop () (roll 100 6) (loop))"),
            ("sides", "(roll 1 (expt 10 19))"),
        ];
        engine.eval("(define seen #f)").unwrap();
        for (name, script) in runaways {
            // With less memory, it is sure to run out before the steps do.
            engine.set_limits(if name == "memory" {
                Limits::default().with_memory(8 << 20)
            } else {
                Limits::default()
            });
            is_over(engine, name, |engine| {
                engine.eval(&format!("(guard (e (#t (set! seen #t))) {script})"))
            });
            assert_eq!(engine.eval("seen").unwrap().as_bool(), Some(false), "{script}");
        }
        // Written out, this is a tree of 2^100 leaves.
        is_over(engine, "limit", |engine| {
            engine.eval("(do ((n 0 (+ n 1)) (x 1 (cons x x))) ((= n 100) x))")
        });
        roll_is_over(engine, "limit", "pow(9, pow(9, 9))");
    });
}

#[test]
fn circular_lists_are_written_compared_or_refused() {
    on_small_stack(|engine| {
        engine.eval("(define ring (list 1 2)) (set-cdr! (cdr ring) ring)").unwrap();
        assert_eq!(engine.eval("ring").unwrap().to_string(), "#0=(1 2 . #0#)");
        assert_eq!(engine.eval("(equal? ring '#0=(1 2 1 2 . #0#))").unwrap().as_bool(), Some(true));
        for call in [
            "length",
            "apply +",
            "total",
            "roll 1",
            "list-copy",
            "reverse",
            "member 3",
            "list->vector",
        ] {
            let error = engine.eval(&format!("({call} ring)")).unwrap_err();
            assert!(
                error.kind() == ErrorKind::Value && error.message().contains("circular"),
                "{call}: {error}"
            );
        }
    });
}

#[test]
fn a_million_requests_leave_no_more_than_a_thousand() {
    on_small_stack(|engine| {
        engine.eval("(define (knot n) (let ((x (list n))) (set-cdr! x x) (car x)))").unwrap();
        let attack = engine.compile("1d20+knot(5)").unwrap();
        let request = |engine: &mut Engine, n: u32| {
            match n % 100 {
            0 => assert!(engine.roll(&format!("4d6kh3 [label {n}] + {n}")).is_ok()),
            1 => assert!(engine.roll(&format!("1d20+name_{n}+call_{n}(1)")).is_err()),
            2 => assert!(engine.total(&format!("{n}d+")).is_err()),
            3 => assert!(engine.total(&format!("{n}00001d6")).is_err()),
            4 => assert!(engine.eval(&format!("(letrec ((v (vector 'symbol-{n} 0)) (f (lambda () f v))) (vector-set! v 1 f) (display {n}))")).is_ok()),
            5 => assert!(engine.load("bad.scm", &format!("(define lost-{n} (list {n})) (unbound-{n})")).is_err()),
            6 => {
                engine.set_dialect(Scheme);
                assert!(engine.roll(&format!("(define own-{n} (list 1)) (set-cdr! own-{n} own-{n}) (roll \"1d{n}\")")).is_ok());
                engine.set_dialect(D20);
            }
            7..20 => assert!(engine.total(&format!("1d{n}+1")).is_ok()),
            _ => assert!(engine.total(&attack).is_ok()),
        }
        };
        (0..1_000).for_each(|n| request(engine, n));
        let early = engine.memory_used();
        (1_000..1_000_000).for_each(|n| request(engine, n));
        let late = engine.memory_used();
        assert!(late <= early, "{early} bytes grew to {late}");
    });
}

#[test]
fn an_engine_that_a_script_has_filled_works_and_can_be_emptied() {
    on_small_stack(|engine| {
        let script =
            "(define held '()) (define (grow) (set! held (cons 0 held)) (grow)) (define (one) 1)";
        engine.set_limits(Limits::default().with_memory(4 << 20));
        engine.eval(script).unwrap();
        is_over(engine, "4 MiB", |engine| engine.roll("grow()"));
        assert_eq!(int(engine.total("one()+1d1")), 2);
        engine.eval("(define held '())").unwrap();
        assert!(engine.memory_used() < 1 << 20);
    });
}

#[test]
fn short_rolls_that_each_keep_a_little_meet_the_memory_limit() {
    on_small_stack(|engine| {
        engine.set_limits(Limits::default().with_memory(4 << 20));
        engine
            .eval("(define held '()) (define (save) (set! held (cons (iota 100) held)) 1)")
            .unwrap();
        let error = (0..10_000).find_map(|_| engine.total("save()").err()).unwrap();
        assert!(error.message().contains("4 MiB") && engine.memory_used() < 8 << 20, "{error}");
        engine.set_var("dex", 2);
        assert_eq!(int(engine.total("1d1+dex")), 3);
        engine.eval("(set! held '())").unwrap();
        assert_eq!(int(engine.total("save()")), 1);
    });
}
