//! What the tests share: above all, seeded generators of rolls and scripts.

#![allow(dead_code, reason = "each test file uses some of these")]

mod lists;

use lambdice::{Dialect, Engine, Error, Flaw, Result, Source, Value};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

pub const NOTATIONS: [Dialect; 5] =
    [Dialect::D20, Dialect::Pcgen, Dialect::Isometry, Dialect::Roll20, Dialect::Foundry];

/// Runs a file as `lambdice run` does.
pub fn run_emitted(engine: &mut Engine, scheme: &str) -> Result<Value> {
    Ok(Source::program("roll.scm", scheme).run(engine)?.0)
}

/// The errors that checking a file finds.
pub fn errors_in(engine: &mut Engine, name: &str, text: &str) -> Vec<Error> {
    let error = |flaw| if let Flaw::Error(error) = flaw { Some(error) } else { None };
    Source::any(name, text).check(engine).into_iter().filter_map(error).collect()
}

pub fn engine(dialect: Dialect, seed: u64) -> Engine {
    let mut engine = Engine::new();
    engine.set_dialect(dialect);
    engine.set_seed(seed);
    engine.set_markers(true);
    engine.set_var("dex", 3);
    engine.set_text("gear.axe", "1d4+dex");
    engine.set_text("die", "d4");
    engine.set_text("loot", "1|Rope,2|-2");
    engine.set_var("total", 2);
    engine
}

pub struct Generator {
    rng: Xoshiro256PlusPlus,
    /// The most dice in a pool, and the most sides on a die.
    size: (usize, usize),
}

/// For each `<rule>` of a dialect, the ways to write it. The first few hold no deeper roll.
type Rules = &'static [(&'static str, usize, &'static [&'static str])];

const D20: Rules = &[
    (
        "roll",
        3,
        &[
            "<dice>",
            "<dice>",
            "<atom>",
            "<roll>+<roll>",
            "<roll> - <roll>",
            "<roll>*<roll>",
            "(<roll>)/<n>",
            "(<roll>)//(<roll>)",
            "(<roll>)%<n>",
            "-<roll>",
            "(<roll>) >= <roll>",
            "(<roll>) != <roll>",
            "(<roll>, <roll>, <atom>)<keep>",
            "(<dice>)<keep>",
            "(<roll>)[fire]",
            "max(<roll>, <roll>)",
            "round((<roll>)/2)",
            "abs(<roll>)",
            "pow(<dice>, 2)",
            "(1d2)d<sides><mod>",
            "gear.axe*<roll>",
        ],
    ),
    ("atom", 4, &["<n>", "0.5", "dex", "total"]),
    (
        "dice",
        7,
        &[
            "<count>d<sides>",
            "d<sides>",
            "<count>d<sides><mod>",
            "<count>d<sides><mod>",
            "<count>d<sides><mod><mod>",
            "<count>d<sides><mod><mod><mod>",
            "<count>dF<keep>",
        ],
    ),
    ("keep", 2, &["k<pick>", "p<pick>"]),
    (
        "mod",
        9,
        &[
            "<keep>", "<keep>", "<keep>", "rr<pick>", "ro<pick>", "ra<pick>", "e<pick>", "mi<n>",
            "ma<n>",
        ],
    ),
    ("pick", 6, &["<n>", "h<n>", "l<n>", "h1", "><n>", "<<n>"]),
];

const PCGEN: Rules = &[
    (
        "roll",
        3,
        &[
            "<dice>",
            "<call>",
            "<n>",
            "<roll>+<roll>",
            "<roll>-<roll>",
            "(<roll>)*1.5",
            "(<roll>)/<n>",
            "(<roll>)%<n>",
            "(<dice>)^2",
            "roll(\"<dice>+<n>t<n>\")",
            "roll(\"<dice>T<n>\")",
            "min(<roll>, dex)",
            "floor((<roll>)/2)",
            "roll((1d3)/2, <sides>, top(1))",
            "roll(\"(<dice>)/2\")*var(\"dex\")",
            "if(<roll> >= <n>, <roll>, gear.axe)",
            "(<roll> != 2 && <roll> || <n> < 2)",
            "sqrt(pow(<dice>, 2))",
        ],
    ),
    (
        "dice",
        6,
        &[
            "<count>d<sides>",
            "<count>d<sides><mod>",
            "3d<sides><mod><mod>",
            "<count>d[1,1,5]",
            "<count>dF",
            "(1d2)d<sides>/2",
        ],
    ),
    ("mod", 6, &["/1", "/2", "\\2", "|1,3", "m<n>", "M<n>"]),
    (
        "call",
        5,
        &[
            "roll(<count>,<sides>)",
            "roll(3,<sides>,[1,3])",
            "roll(2,[2,3],[2,2,1])",
            "roll(2,[2,3],[2])",
            "roll(3,<sides>,reroll(1),top(2))",
            "roll(2,<sides>,1,1,<n>)",
        ],
    ),
];

const ISOMETRY: Rules = &[
    (
        "roll",
        2,
        &[
            "<dice>",
            "<n>",
            "<roll>+<roll>",
            "<roll>-<roll>",
            "<roll>*<roll>",
            "<roll>/<roll>",
            "<roll>%<roll>",
            "(<roll>)",
            "(-<roll>)",
            "($dex)d<sides>>@total",
        ],
    ),
    (
        "dice",
        5,
        &[
            "<count>d<sides>",
            "D<sides>",
            "<count>d<sides>><n>",
            "<count>d<sides><<n>",
            "(1d2)d<sides>>(1d2)",
        ],
    ),
];

const ROLL20: Rules = &[
    (
        "roll",
        4,
        &[
            "<dice>",
            "<dice>",
            "<dice><count-of>",
            "<atom>",
            "<roll>+<roll>",
            "<roll>-<roll>",
            "(<roll>)*<roll>",
            "(<roll>)/<n>",
            "(<roll>)%<n>",
            "{<roll>, <roll>}<keep>",
            "{<roll>, <dice>}<count-of>",
            "{<dice>+<dice>}<keep>",
            "{<dice>-<dice>+<n>}<keep>",
            "{<dice>}<count-of>",
            "{<dice>*2+[[1d2]]}<count-of>",
            "{<dice>+1}<keep><count-of>",
            "[[1d2]]d<sides>",
            "ceil((<roll>)/2)[cold]",
            "(<dice>)**2",
            "2d<sides>k[[1d2]]",
            "(1d3-2)d(1d3-1)",
            "{<n>+d0}<count-of>",
            "[first]<dice>+1e1",
            "<count>@{DIE}<mod>",
            "?{Roll|1d3+1}*?{Mode|Low,1|High,2d4}",
            "<dice>mt",
            "3d<sides>mt2><n>",
            "2t[loot]",
            "[[1d3-2]]d<sides><mod>",
            "{[[1d3-2]]d<sides>+<dice>}<keep>",
        ],
    ),
    ("atom", 4, &["<n>", "@{dex}", "?{Bonus|2}", "?{dex|1}"]),
    (
        "dice",
        7,
        &[
            "<count>d<sides>",
            "<count>d<sides><mod>",
            "<count>d<sides><mod><mod>",
            "<count>d<sides><bang><mod>",
            "<count>d<sides><mod><bang><point>",
            "<count>d<sides><bang><keep>",
            "<count>dF<keep>",
        ],
    ),
    ("mod", 7, &["<keep>", "<keep>", "r<point>", "ro<point>", "r1", "cs<point>", "sa"]),
    ("bang", 3, &["!", "!!", "!p"]),
    ("keep", 4, &["k<n>", "kl<n>", "dl1", "dh<n>"]),
    ("count-of", 3, &["><n>", "=<n>", "><n>f<point>"]),
    ("point", 3, &["<n>", "><n>", "<<n>"]),
];

const FOUNDRY: Rules = &[
    (
        "roll",
        4,
        &[
            "<dice>",
            "<dice><count-of>",
            "<dice><count-of><mod>",
            "<atom>",
            "<roll> + <roll>",
            "<roll> - <roll>",
            "(<roll>)*<roll>",
            "(<roll>)/<n>",
            "{<roll>, <roll>}<keep>",
            "{<roll>, <dice>}cs<test>",
            "(1d3-2)d(1d3-1)<keep>",
            "<count>@die<mod>",
            "<count>dcc0",
            "@{dex}d2<count-of>",
            "clamp(sign(<roll>), 0, trunc(<roll>))[fire]",
        ],
    ),
    ("atom", 3, &["<n>", "@dex", "2dc"]),
    (
        "dice",
        5,
        &[
            "<count>d<sides>",
            "<count>d<sides><mod>",
            "<count>d<sides><mod>",
            "<count>d<sides><mod><keep>",
            "<count>df<keep>",
        ],
    ),
    (
        "mod",
        10,
        &[
            "<keep>", "r<test>", "rr1", "x", "xo<test>", "x2>=<n>", "xo1<<n>", "r1<=<n>",
            "rr2<<n>", "min<n>",
        ],
    ),
    ("keep", 4, &["k<n>", "kl", "d<n>", "dh"]),
    (
        "count-of",
        9,
        &[
            "cs",
            "cs<test>",
            "cf<test>",
            "even",
            "df<test>",
            "cs<test>df<test>",
            "cs><n>df",
            "sf<(@dex)",
            "ms<test>",
        ],
    ),
    ("test", 4, &["<n>", "><n>", "<<n>", ">=<n>"]),
];

/// Expressions with the numbers `K`, `N` and `H`, and the dice `D`.
const ANYDICE: Rules = &[
    (
        "roll",
        3,
        &[
            "<pool>",
            "<number>",
            "<items>",
            "(<roll>) <op> (<roll>)",
            "(<roll>) <op> <pool>",
            "-(<roll>)",
            "!(<roll>)",
            "(<roll>)^K",
            "[absolute <roll>]",
            "[highest of <roll> and <roll>]",
            "[lowest of <roll> and <pool>]",
            "[highest <number> of <pool>]",
            "[lowest d2 of <pool>]",
            "[middle <n> of <pool>]",
            "<items>@<pool>",
            "<number>@<pool>",
            "[count <items> in <pool>]",
            "[<pool> contains <number>]",
            "[explode <pool>]",
            "[highest K of <pool> and <pool>]",
            "[maximum of <pool>]",
            "#<pool>",
        ],
    ),
    (
        "pool",
        6,
        &[
            "(<number>d<sides>)",
            "(d<sides>)",
            "(3d<sides>)",
            "(2d<items>)",
            "D",
            "(2d<number>)",
            "(2d(<roll>))",
            "((d3-2)d<sides>)",
            "(Nd(<roll>))",
        ],
    ),
    ("number", 6, &["<n>", "<count>", "K", "N", "H", "(K-<n>)"]),
    ("items", 6, &["{1,2}", "{2..3}", "{3,1}", "{-1,0:2,K}", "{1,1}", "{4}"]),
    ("op", 10, &["+", "-", "*", "/", "=", "!=", ">", "<=", "&", "|"]),
];

/// Scripts that give a number, with the state `v` (a vector), `g` (a global) and `p` (a pool) to share and change.
const SCHEME: Rules = &[
    (
        "roll",
        1,
        &["(define g 0) (define v (vector 1 2))
        (define (sum n) (if (<= n 0) 0 (+ (total (roll 1 2)) (sum (- n 1)))))
        (define (gap a b) (- (apply + a) (length b)))
        (define (bump! box) (set-car! box (+ (car box) (total (roll 1 2)))) box)
        (let* ((p (roll 2 2)) (p <pool>) (x <number>)) (list x <number> g (vector-ref v 0)))"],
    ),
    (
        "pool",
        2,
        &[
            "(roll <count> <sides>)",
            "(roll 2 '(0 1 1))",
            "(keep-top 2 <pool>)",
            "(keep odd? <pool>)",
            "(drop (lowest 1) <pool>)",
            "(reroll-once (lambda (n) (< n 2)) (roll 2 <sides>))",
            "(clamp 2 #f <pool>)",
            "(join (roll 1 2) <pool>)",
            "(keep (lambda (n) (= 1 (total (roll 1 2)))) <pool>)",
            "p",
            "(join <pool> <pool>)",
            "(join (keep-top 1 (join <pool> (roll 1 3))) (roll 1 2))",
            "(keep (lambda (n) (> (quotient 4 (- n 1)) 2)) <pool>)",
            "(reroll-once (lambda (n) (set! g (+ g 1)) (= n g)) <pool>)",
            "(reroll-once (lowest 1) <pool>)",
            "(explode-once 2 <pool>)",
            "(keep-indices '(0 1) <pool>)",
            "(drop-top 1 <pool>)",
            "(deal 2 '(1 1 2 5))",
            "(roll 2 (lambda () <number>))",
            "(roll 2 (weighted '((2 1) (2 3))))",
            "(roll 2 (odds (* 2 (total (roll 1 2)))))",
            "(cancel <pool> <pool>)",
            "(roll 1 <die>)",
            "(let ((rolled (roll 2 <die>))) <effect> (<redraw> rolled))",
            "(<redraw> (roll 1 <die>))",
            "(deal 2 <deck>)",
            "(deal 1 (undealt (deal 1 <deck>)))",
            "(list-ref <pools> (- (sum 1) 1))",
            "(apply join <pools>)",
        ],
    ),
    (
        "die",
        4,
        &[
            "(lambda () (+ g (sum 1)))",
            "(lambda () (roll 1 (+ 1 (vector-ref v 0))))",
            "(lambda () (set! g (+ g 1)) (min g (sum 1)))",
            "(lambda () (if (= (sum 1) 1) 1 (count 1 p)))",
        ],
    ),
    ("member", 3, &["(sum 1)", "(+ g (sum 1))", "(roll 1 2)"]),
    ("effect", 3, &["(set! g (+ g 1))", "(vector-set! v 0 (sum 1))", "(set! g g)"]),
    (
        "redraw",
        4,
        &[
            "reroll-once 1",
            "explode-once (at-most 2)",
            "reroll-once odd?",
            "reroll-once (lambda (n) (set! g n) #t)",
        ],
    ),
    ("deck", 3, &["'(5 9 5 7)", "'(1 2 1 2)", "'(0 -1 3 0 -1)"]),
    (
        "pools",
        2,
        &[
            "(list (roll 1 2) p (roll 1 3))",
            "(map (lambda (n) (roll 1 n)) '(2 3 2))",
            "(list <pool> <pool>)",
        ],
    ),
    (
        "number",
        7,
        &[
            "(total p)",
            "(count 1 p)",
            "(count (at-least 2) p)",
            "(count even? p)",
            "(sum 2)",
            "(roll \"1d3\")",
            "g",
            "(total <pool>)",
            "(+ <number> <number>)",
            "(if (> <number> 2) <number> <number>)",
            "(begin (set! g (+ g <number>)) g)",
            "(length (faces <pool>))",
            "(begin (vector-set! v 0 <number>) (vector-ref v 0))",
            "(let ((box (list <number>))) (if (eq? (bump! box) box) (car box) 99))",
            "(let ((n 0)) (for-each (lambda (face) (set! n (+ n face <number>))) '(1 2)) n)",
            "(total (keep-bottom 1 p))",
            "(let ((n (sum 1))) (+ n (gap (faces (roll n 2)) (cons <number> (faces p)))))",
            "(call/cc (lambda (k) (+ 1 (if (odd? (sum 1)) (k <number>) 0))))",
            "(guard (e (#t 7)) (quotient 6 (- <number> 2)))",
            "(quotient 6 (- <number> 2))",
            "(apply + (map (lambda (n) (* n (sum 1))) '(1 2)))",
            "(roll (string-append (number->string (sum 1)) \"d2\"))",
            "(let ((s (make-string 1 #\\a))) (string-set! s 0 (integer->char (+ 48 (sum 1)))) (+ (sum 1) (string->number s)))",
            "(count (lambda (n) (set! g (+ g n)) (> g 2)) p)",
            "(guard (e (#t -1)) (total <pool>))",
            "(count (lambda (n) (< (quotient 2 (- n 2)) 0)) <pool>)",
            "(length (sets <pool>))",
            "(longest-straight <pool>)",
            "(mean (odds (+ (sum 1) <number>)))",
            "(pair-off > <pool> <pool>)",
            "(fold-faces (lambda (face m n sum) (+ (* 2 sum) (* face m) n)) 0 <pool> <pool>)",
            "(fold-faces-down (lambda (face n sum) (set! g (+ g n)) (+ sum <number>)) 0 p)",
            "(count 'hit (roll 2 '(hit miss (hit hit))))",
            "(count '(3 1) <pool>)",
            "(successes (above 1) '(hit 1) (roll 2 '(hit (2 hit) (hit 1) 1)))",
            "(total (deal 1 (undealt (deal 2 '(1 2 2 3)))))",
            "(total (keep-top 1 (group <number> <number>)))",
            "(total (keep-top 1 (group <member> <member> <member>)))",
            "(count 2 (map (lambda (n) <member>) '(1 2)))",
            "(total (keep-top 1 (map total <pools>)))",
            "(car (undealt (deal 2 <deck>)))",
            "(cadr (undealt (deal 1 <deck>)))",
            "(if (eq? (string->symbol (number->string (sum 1))) (string->symbol (number->string (sum 1)))) 1 0)",
        ],
    ),
];

impl Generator {
    pub fn new(seed: u64, size: (usize, usize)) -> Generator {
        Generator { rng: Xoshiro256PlusPlus::seed_from_u64(seed), size }
    }

    /// A roll that is mostly valid, nested about `depth` deep.
    pub fn roll(&mut self, dialect: Dialect, depth: usize) -> String {
        let rules = match dialect {
            Dialect::D20 => D20,
            Dialect::Pcgen => PCGEN,
            Dialect::Isometry => ISOMETRY,
            Dialect::Roll20 => ROLL20,
            Dialect::Foundry => FOUNDRY,
            Dialect::AnyDice => ANYDICE,
            _ => SCHEME,
        };
        self.expand(rules, "roll", depth)
    }

    /// A script that keeps rolls in variables and lists, and uses them more than once.
    pub fn script_with_lists(&mut self, depth: usize) -> String {
        self.expand(lists::RULES, "script", depth + 1)
    }

    fn expand(&mut self, rules: Rules, name: &str, depth: usize) -> String {
        let (dice, sides) = self.size;
        let Some((_, shallow, ways)) = rules.iter().find(|(own, ..)| *own == name) else {
            return self
                .rng
                .random_range(match name {
                    "count" => 0..=dice,
                    "sides" => 2..=sides,
                    _ => 1..=sides,
                })
                .to_string();
        };
        let mut rest =
            ways[self.rng.random_range(0..if depth == 0 { *shallow } else { ways.len() })];
        let mut text = String::new();
        while let Some((at, _)) =
            rest.match_indices('<').find(|(at, _)| rest[at + 1..].starts_with(char::is_alphabetic))
        {
            let (inner, after) = rest[at + 1..].split_once('>').unwrap();
            text = text + &rest[..at] + &self.expand(rules, inner, depth.saturating_sub(1));
            rest = after;
        }
        text + rest
    }
}
