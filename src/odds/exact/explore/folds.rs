//! The answers to `fold-faces`.

use std::rc::Rc;
use std::sync::Arc;

use super::Explorer;
use super::answers::Given;
use super::fold_steps::{Folder, Tabulated};
use crate::base::error::Result;
use crate::dice::shape::Shape;
use crate::odds::exact::arithmetic::weights::Weights;
use crate::odds::exact::pools::replies::Replier;
use crate::odds::exact::pools::unrolled::{Direction, Probe, Recipe};
use crate::odds::exact::pools::views::{Leaves, Subject};
use crate::scheme::vm::snapshot::Image;
use crate::scheme::word::Word;

/// A pool is listed if it has no more ways to fall than this for each result of a fold.
const MOST_WAYS_EACH: usize = 32;

impl Explorer<'_> {
    pub(super) fn fold(
        &mut self,
        about: Word,
        (upward, by_die): (bool, bool),
        subjects: &[Subject],
        leaves: &Leaves,
        shared: &[bool],
    ) -> Result<Weights<Given>> {
        let direction = if upward { Direction::Up } else { Direction::Down };
        let replier = &mut self.known.replier;
        if replier.tied(&subjects.iter().collect::<Vec<_>>(), leaves, shared).is_some() {
            let learnt = match subjects {
                [subject] => {
                    self.fold_and_learn(about, (direction, by_die), subject, leaves, shared)?
                }
                _ => None,
            };
            return Ok(learnt.unwrap_or_else(|| Weights::sure(Given::Unfolded)));
        }
        let heap = &self.vm.rt.heap;
        let mut folder = Folder::new(
            &self.vm,
            (heap.word(about, 0), by_die),
            heap.word(heap.word(about, 1), 0),
            self.known.wanted.clone(),
            &mut replier.solver.budget,
        )?;
        let mut harmless = true;
        let cases = replier
            .collapse_all(subjects, leaves)?
            .bind(&mut replier.solver, |solver, pools| solver.in_common(pools))?;
        let results = cases.bind(&mut replier.solver, |solver, (mut recipes, shape)| {
            let first = recipes.pop_if(|_| by_die && subjects.len() == 2);
            let first = first.map(|recipe| solver.faces(&recipe)).transpose()?;
            let results = match harmless {
                true => folder.fold(&recipes, first, shape, direction, &mut solver.budget)?,
                false => None,
            };
            harmless = results.is_some();
            Ok(results.map_or_else(
                || Weights::sure(Given::Unfolded),
                |results| results.map(|result| Given::Folded(result, Leaves::new())),
            ))
        })?;
        replier.solver.budget.release(folder.bytes());
        Ok(if harmless { results } else { Weights::sure(Given::Unfolded) })
    }

    /// A fold over a pool that is read before or after it. Its result becomes a fact about that pool.
    fn fold_and_learn(
        &mut self,
        about: Word,
        (direction, by_die): (Direction, bool),
        subject: &Subject,
        leaves: &Leaves,
        shared: &[bool],
    ) -> Result<Option<Weights<Given>>> {
        let Some((leaf, probe, left)) = self.known.replier.as_probe(subject, leaves) else {
            return Ok(None);
        };
        let pool = self.known.replier.registry.get(leaves[leaf]);
        let Some(table) = self.tabulated(about, (direction, by_die), left, &pool.shape)? else {
            return Ok(None);
        };
        // What tells so much of a pool is slower to remember than its faces are.
        if by_die && pool.recipe.multisets() < (MOST_WAYS_EACH * table.results.len()) as f64 {
            return Ok(None);
        }
        let probe = Arc::new(Probe { automaton: Some(table.automaton.clone()), ..probe });
        let Replier { solver, registry } = &mut self.known.replier;
        let Weights { items, total } =
            solver.observe(&pool, &probe, shared.get(leaf) == Some(&true))?;
        let given = |((state, learnt), weight): ((i128, Option<_>), _)| {
            let mut leaves = leaves.clone();
            if let Some(learnt) = learnt {
                leaves[leaf] = registry.number(learnt, &mut solver.budget)?;
            }
            Ok((Given::Folded(table.results[state as usize].clone(), leaves), weight))
        };
        Ok(Some(
            Weights { items: items.into_iter().map(given).collect::<Result<_>>()?, total }.merged(),
        ))
    }

    /// The table of a fold. Every state that asks for the same fold gets the same one, so that what is worked out from it is too.
    fn tabulated(
        &mut self,
        about: Word,
        (direction, by_die): (Direction, bool),
        recipe: Recipe,
        shape: &Shape,
    ) -> Result<Option<Rc<Tabulated>>> {
        let wanted = self.known.wanted.clone();
        let (vm, budget) = (&mut self.vm, self.known.budget());
        let (combine, start) =
            (vm.rt.heap.word(about, 0), vm.rt.heap.word(vm.rt.heap.word(about, 1), 0));
        let (call, mut image) = (
            vm.rt.heap.list(&[
                combine,
                start,
                Word::bool(direction == Direction::Up),
                Word::bool(by_die),
            ]),
            Image::default(),
        );
        // What the state's caller holds, such as the pool, has no bearing on the fold.
        let kept = std::mem::take(&mut vm.kept);
        vm.save(true, call, &mut image, &mut []);
        vm.kept = kept;
        let key = (image, recipe, shape.clone());
        if let Some(table) = self.folds.get(&key) {
            return Ok(Some(table.clone()));
        }
        let folder = Folder::new(vm, (combine, by_die), start, wanted, budget)?;
        let table = folder.tabulate(key.1.clone(), shape.clone(), direction, budget)?.map(Rc::new);
        if let Some(table) = &table
            && table.results.iter().all(|result| vm.outlasts_rewind(result))
        {
            budget.hold(key.0.bytes())?;
            self.folds.insert(key, table.clone());
        }
        Ok(table)
    }
}
