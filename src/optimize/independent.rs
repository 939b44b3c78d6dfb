//! Finding the parts of a program that exact odds should solve by themselves.
//!
//! A call that rolls dice is solved once for each set of values of its variables. So a part that rolls several
//! times, and uses fewer variables than the code around it, is worth a procedure of its own.

use foldhash::{HashMap, HashSet};

use crate::scheme::builtins::Language;
use crate::scheme::ir::{Block, Ir, Key, Var, VarInfo};

/// Larger parts are left alone, which keeps rewriting linear.
pub(super) const MOST_NODES: usize = 1000;

/// The top-level procedures that are known to roll nothing.
pub(super) struct Steady(HashSet<Key>);

fn rolls(language: &Language, ir: &Ir) -> bool {
    matches!(ir, Ir::CallBuiltin(builtin, ..) | Ir::Builtin(builtin) | Ir::Fallback { builtin, .. } if matches!(language.name(*builtin), "roll" | "deal"))
}

impl Steady {
    pub fn of(language: &Language, program: &Ir) -> Steady {
        let definitions = program.walk().filter_map(|ir| {
            if let Ir::Define(key, value) = ir { Some((key, value)) } else { None }
        });
        let (mut steady, mut users, mut rolling) =
            (HashSet::default(), HashMap::<&Key, Vec<&Key>>::default(), Vec::new());
        for (key, value) in definitions {
            steady.insert(key.clone());
            for ir in value.walk() {
                match ir {
                    Ir::Global(used, _) => users.entry(used).or_default().push(key),
                    _ => rolling.extend(rolls(language, ir).then_some(key)),
                }
            }
        }
        rolling.extend(users.keys().filter(|key| !steady.contains(**key)));
        while let Some(key) = rolling.pop() {
            steady.remove(key);
            rolling.extend(users.remove(key).unwrap_or_default());
        }
        Steady(steady)
    }

    /// How many places in an expression may roll dice. It is 0 for one that is too large to look through.
    pub fn rolls(&self, language: &Language, ir: &Ir) -> usize {
        let mut places = 0;
        for (seen, ir) in ir.walk().enumerate() {
            places += usize::from(match ir {
                _ if seen > MOST_NODES => return 0,
                Ir::Call(items, _) => {
                    matches!(&items[0], Ir::Global(key, _) if !self.0.contains(key))
                }
                _ => rolls(language, ir),
            });
        }
        places
    }
}

/// The variables that an expression uses and does not bind.
pub(super) fn free_variables(ir: &Ir) -> HashSet<Var> {
    let (mut used, mut bound) = (HashSet::default(), Vec::new());
    for ir in ir.walk() {
        match ir {
            Ir::Local(var, _) | Ir::SetLocal(var, _) => drop(used.insert(*var)),
            Ir::Lambda(lambda) | Ir::Loop(lambda, ..) => {
                bound.extend(lambda.params.iter().chain(&lambda.own))
            }
            Ir::Block(block) => bound.extend(block.steps.iter().filter_map(|(var, _)| *var)),
            Ir::Cond(clauses, _) => bound.extend(clauses.iter().filter_map(|clause| clause.bind)),
            _ => {}
        }
    }
    bound.iter().for_each(|var: &Var| _ = used.remove(var));
    used
}

/// Whether an expression is arithmetic on these variables and on numbers, which cannot fail if they are numbers too.
fn is_sum(language: &Language, ir: &Ir, free: &HashSet<Var>) -> bool {
    ir.walk().all(|part| match part {
        Ir::Local(var, _) => free.contains(var),
        Ir::CallBuiltin(builtin, operands, _) => {
            !operands.is_empty()
                && matches!(language.name(*builtin), "+" | "-" | "*" | "min" | "max")
        }
        _ => part.as_int().is_some(),
    })
}

/// Visits each `min` or `max` of the variables around an expression. Those have fewer values than the variables do.
pub(super) fn each_bound(
    language: &Language,
    ir: &mut Ir,
    free: &HashSet<Var>,
    visit: &mut impl FnMut(&mut Ir),
) {
    match ir {
        Ir::CallBuiltin(builtin, ..)
            if matches!(language.name(*builtin), "min" | "max") && is_sum(language, ir, free) =>
        {
            visit(ir)
        }
        _ => ir.each_child(|child| {
            crate::base::limits::deeper(|| each_bound(language, child, free, visit))
        }),
    }
}

/// Moves bindings that serve only the next one into its value, so that the whole is one expression.
pub(super) fn gather(block: &mut Block, vars: &[VarInfo]) {
    let plain = |block: &Block| {
        block.steps.len() < 32
            && block.steps.iter().all(|(var, value)| {
                var.is_some_and(|var| !vars[var].boxed()) && !matches!(value, Ir::Lambda(_))
            })
    };
    while plain(block)
        && let Ir::Block(inner) = &mut block.last
        && plain(inner)
    {
        block.steps.append(&mut inner.steps);
        (block.last, block.parallel) = (inner.last.take(), false);
    }
    if !plain(block) {
        return;
    }
    let mut at = 1;
    while at < block.steps.len() {
        let uses = |var: Var, steps: &[(Option<Var>, Ir)]| {
            steps
                .iter()
                .flat_map(|(_, value)| value.walk().take(MOST_NODES))
                .filter(|ir| matches!(ir, Ir::Local(used, _) if *used == var))
                .count()
        };
        let serves = |&index: &usize| {
            block.steps[index]
                .0
                .is_some_and(|var| uses(var, &block.steps[index + 1..=at]) == vars[var].uses)
        };
        let first = (0..at).rev().take_while(serves).last().unwrap_or(at);
        let inner: Vec<_> = block.steps.drain(first..at).collect();
        let value = &mut block.steps[first].1;
        *value = Ir::block(inner, value.take(), false);
        at = first + 1;
    }
}
