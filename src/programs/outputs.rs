//! Whether a script has outputs, found from its expanded code without running any of it.
//!
//! It has them if its top level can reach `output`, directly or through what it or an earlier script defines.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::base::error::Span;
use crate::base::sorting::Arrange;
use crate::language::{language, totalled};
use crate::scheme::ir::{Ir, Key, Lambda};

/// For each top-level variable, the others that its value mentions.
#[derive(Clone, Default)]
pub(crate) struct Mentions(Arc<HashMap<Key, Vec<Key>>>);

/// Stands among the keys for the primitive behind `output`.
const OUTPUT: &str = "\0output";

/// The forms of a script's top level, which may have been [`totalled`].
fn top_level(body: &Ir) -> Vec<&Ir> {
    match body {
        Ir::Block(block) if block.steps.iter().all(|(var, _)| var.is_none()) => {
            block.steps.iter().map(|(_, form)| form).chain([&block.last]).collect()
        }
        Ir::CallBuiltin(builtin, inner, _)
            if language().name(*builtin) == "result" && inner.len() == 1 =>
        {
            top_level(&inner[0])
        }
        _ => vec![body],
    }
}

fn mentioned(form: &Ir) -> impl Iterator<Item = Key> {
    let output = language().known("%output");
    form.walk().filter_map(move |ir| match ir {
        Ir::Global(key, _) => Some(key.clone()),
        Ir::CallBuiltin(builtin, ..) if *builtin == output => Some(OUTPUT.into()),
        _ => None,
    })
}

impl Mentions {
    /// Takes in the definitions and assignments of a script's top level.
    pub fn add(&mut self, body: &Ir) {
        for form in top_level(body) {
            if let Ir::Define(key, value) | Ir::SetGlobal(key, value, _) = form {
                let others = Arc::make_mut(&mut self.0).entry(key.clone()).or_default();
                if matches!(form, Ir::Define(..)) {
                    others.clear();
                }
                others.extend(mentioned(value));
                others.arrange_by(Ord::cmp);
                others.dedup();
            }
        }
    }

    /// The place of the last form of a script's top level that can name an output, if any can.
    pub fn last_to_name_an_output(&self, body: &Ir) -> Option<usize> {
        let (mut own, mut seen) = (Mentions::default(), HashSet::default());
        own.add(body);
        top_level(body).into_iter().rposition(|form| {
            let only_defines =
                matches!(form, Ir::Define(_, value) if matches!(**value, Ir::Lambda(_)));
            let mut pending: Vec<Key> = mentioned(form).filter(|_| !only_defines).collect();
            while let Some(key) = pending.pop() {
                if &*key == OUTPUT {
                    return true;
                }
                if seen.insert(key.clone()) {
                    let others = [&own, self].into_iter().filter_map(|all| all.0.get(&key));
                    pending.extend(others.flatten().cloned());
                }
            }
            false
        })
    }
}

/// Hands the forms after the one at this place to `%rest-of-script`. They run as usual if the script
/// has named an output by then. If it has not, they are its one roll.
pub(crate) fn defer_forms_after(place: usize, body: &mut Ir) {
    let has_rest = place + 1 < top_level(body).len();
    let (Ir::Block(block), true) = (body, has_rest) else { return };
    let rest = Ir::block(block.steps.split_off(place + 1), block.last.take(), false);
    let thunk =
        Lambda { name: None, own: None, params: Vec::new(), rest: false, body: totalled(rest) };
    let operands = vec![Ir::Lambda(Box::new(thunk))];
    block.last = Ir::CallBuiltin(language().known("%rest-of-script"), operands, Span::NONE);
}
