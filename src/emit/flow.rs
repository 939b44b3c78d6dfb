//! What can be told about a program's values before it runs.

use foldhash::{HashMap, HashSet};

use crate::base::limits::deeper;
use crate::language::language;
use crate::scheme::ir::{Ir, Key, Program, Var};
use crate::scheme::syntax::{Kind, Syntax};

/// Makes each name that could be a variable of the host's or a standard one whichever it is.
pub(super) fn settle_names(ir: &mut Ir, is_variable: &impl Fn(&Key) -> bool) {
    match ir {
        Ir::Fallback { key, span, .. } if is_variable(key) => *ir = Ir::Global(key.clone(), *span),
        Ir::Fallback { builtin, .. } => *ir = Ir::Builtin(*builtin),
        _ => ir.each_child(|child| deeper(|| settle_names(child, is_variable))),
    }
}

pub(super) type Globals<'a> = HashMap<&'a Key, Vec<&'a Ir>>;

/// Every expression that each top-level variable is given.
pub(super) fn global_values<'a>(programs: impl Iterator<Item = &'a Program>) -> Globals<'a> {
    let mut values = Globals::default();
    for ir in programs.flat_map(|program| program.body.walk()) {
        if let Ir::Define(key, value) | Ir::SetGlobal(key, value, _) = ir {
            values.entry(key).or_default().push(value);
        }
    }
    values
}

/// Follows values back to where they are made, as far as that is plain.
pub(super) struct Flow<'a> {
    locals: HashMap<Var, Vec<&'a Ir>>,
    globals: &'a Globals<'a>,
}

/// The most expressions that are looked at for one value.
const REACH: usize = 200;

impl<'a> Flow<'a> {
    pub fn new(program: &'a Program, globals: &'a Globals<'a>) -> Flow<'a> {
        let mut locals = HashMap::<Var, Vec<&Ir>>::default();
        for ir in program.body.walk() {
            match ir {
                Ir::SetLocal(var, value) => locals.entry(*var).or_default().push(value),
                Ir::Block(block) => block.steps.iter().for_each(|(var, value)| {
                    var.iter().for_each(|&var| locals.entry(var).or_default().push(value))
                }),
                Ir::Loop(lambda, inits, _) => {
                    for (&var, init) in lambda.params.iter().zip(inits) {
                        locals.entry(var).or_default().push(init);
                    }
                }
                Ir::Call(items, _) => {
                    let Ir::Global(key, _) = &items[0] else { continue };
                    // Another program numbers its variables apart.
                    let own = |value: &&&Ir| {
                        program.body.walk().take(10 * REACH).any(|ir| std::ptr::eq(ir, **value))
                    };
                    let lambdas = globals.get(key).into_iter().flatten().filter_map(|value| {
                        if let Ir::Lambda(lambda) = value { Some((value, lambda)) } else { None }
                    });
                    for (_, lambda) in
                        lambdas.filter(|(value, _)| items[1..].iter().any(is_text) && own(value))
                    {
                        for (&var, value) in lambda.params.iter().zip(&items[1..]) {
                            locals.entry(var).or_default().push(value);
                        }
                    }
                }
                _ => {}
            }
        }
        Flow { locals, globals }
    }

    /// Whether an expression may give a string or a symbol, as the operands of a roll of dice text are.
    pub fn may_be_text(&self, ir: &'a Ir) -> bool {
        let (mut pending, mut seen) = (vec![(ir, true)], HashSet::default());
        while let Some((ir, is_here)) = pending.pop().filter(|_| seen.len() < REACH) {
            let mut follow = |values: &mut dyn Iterator<Item = &'a Ir>, is_here| {
                pending.extend(values.map(|value| (value, is_here)))
            };
            match ir {
                _ if !seen.insert(std::ptr::from_ref(ir)) => {}
                _ if is_text(ir) => return true,
                Ir::Local(var, _) if is_here => {
                    follow(&mut self.locals.get(var).into_iter().flatten().copied(), true)
                }
                Ir::Global(key, _) => {
                    follow(&mut self.globals.get(key).into_iter().flatten().copied(), false)
                }
                Ir::Call(items, _) => {
                    let Ir::Global(key, _) = &items[0] else { continue };
                    let body = |value: &&'a Ir| {
                        if let Ir::Lambda(lambda) = *value { Some(&lambda.body) } else { None }
                    };
                    follow(
                        &mut self.globals.get(key).into_iter().flatten().filter_map(body),
                        false,
                    );
                }
                Ir::Cond(clauses, otherwise) => follow(
                    &mut clauses.iter().map(|clause| &clause.body).chain([&**otherwise]),
                    is_here,
                ),
                Ir::Or(items) => follow(&mut items.iter(), is_here),
                Ir::And(items) => follow(&mut items.last().into_iter(), is_here),
                Ir::Block(block) => follow(&mut [&block.last].into_iter(), is_here),
                _ => {}
            }
        }
        false
    }
}

fn is_text(ir: &Ir) -> bool {
    match ir {
        Ir::Const(Syntax { kind, .. }) => matches!(kind, Kind::String(_) | Kind::Ident(_)),
        Ir::CallBuiltin(builtin, ..) => {
            let name = language().name(*builtin);
            name.ends_with("->string")
                || name.ends_with("->symbol")
                || matches!(
                    name,
                    "string"
                        | "make-string"
                        | "substring"
                        | "string-append"
                        | "string-copy"
                        | "string-map"
                        | "string-upcase"
                        | "string-downcase"
                        | "string-foldcase"
                        | "get-output-string"
                )
        }
        _ => false,
    }
}
