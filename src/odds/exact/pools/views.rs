//! The pool that a question is about: a tree of views over *leaves*, each of which is one pool in the heap.

use std::rc::Rc;
use std::sync::Arc;

use foldhash::fast::RandomState;
use indexmap::map::{Entry, IndexMap};
use smallvec::SmallVec;

use super::unrolled::UnrolledPool;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::limits::deeper;
use crate::dice::change::Change;
use crate::dice::handle::{self, Unrolled, View};
use crate::dice::pool::Pool;
use crate::odds::exact::arithmetic::budget::Budget;
use crate::scheme::heap::{Blob, Foreign, Heap};
use crate::scheme::word::Word;

/// Gives each distinct unrolled pool a number, which is all that a heap holds of it.
#[derive(Default)]
pub(crate) struct Registry {
    /// Each pool, and what stands for it in a heap.
    all: IndexMap<Rc<UnrolledPool>, Arc<dyn Foreign>, RandomState>,
}

impl Registry {
    pub fn number(&mut self, pool: UnrolledPool, budget: &mut Budget) -> Result<Unrolled> {
        budget.spend(pool.cost())?;
        let place = match self.all.entry(Rc::new(pool)) {
            Entry::Occupied(known) => return Ok(Unrolled(known.index() as u32)),
            Entry::Vacant(place) => place,
        };
        let (number, pool) = (Unrolled(place.index() as u32), place.key());
        let object: Arc<dyn Foreign> = match pool.certain().filter(|_| !pool.hides_undealt()) {
            Some(values) => {
                budget.fit(pool.recipe.size().unwrap_or(0) / 4, 0)?;
                Arc::new(Pool::showing(pool.shape.clone(), values, pool.rerolls.clone()))
            }
            None => Arc::new(number),
        };
        // A die that many pools have in common is paid for by whoever made it.
        let own = |block: &super::unrolled::Block| {
            32 + if Arc::strong_count(&block.die) == 1 { 160 + block.die.bytes() } else { 0 }
        };
        budget.hold_to_the_end(
            size_of::<UnrolledPool>()
                + 400
                + pool.recipe.blocks().map(own).sum::<usize>()
                + 32 * pool.facts.len()
                + 16 * pool.certain().map_or(0, Iterator::count),
        )?;
        place.insert(object);
        Ok(number)
    }

    pub fn get(&self, number: Unrolled) -> Rc<UnrolledPool> {
        self.all.keys()[number.0 as usize].clone()
    }

    pub fn object(&self, number: Unrolled) -> Arc<dyn Foreign> {
        self.all[number.0 as usize].clone()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Subject {
    /// By its place among the leaves.
    Leaf(usize),
    View(View, Vec<Subject>),
}

/// What each leaf is.
pub(crate) type Leaves = SmallVec<[Unrolled; 4]>;

/// The heap's objects that are the leaves of some subjects.
pub(crate) type Objects = SmallVec<[Word; 4]>;

impl Subject {
    /// Reads a pool from a heap, adding its leaves to those found so far.
    pub fn read(
        heap: &Heap,
        pool: Word,
        objects: &mut Objects,
        budget: &mut Budget,
    ) -> Result<Subject> {
        let pool = handle::unwrap(heap, pool).0;
        let Some((view, parts)) = handle::view(heap, pool) else {
            let known = objects.iter().position(|&object| object == pool);
            objects.extend(known.is_none().then_some(pool));
            return Ok(Subject::Leaf(known.unwrap_or(objects.len() - 1)));
        };
        budget.spend(16 + parts.len() * (1 + objects.len() / 16))?;
        let parts = parts.iter().map(|&part| deeper(|| Subject::read(heap, part, objects, budget)));
        Ok(Subject::View(view.clone(), parts.collect::<Result<_>>()?))
    }

    pub fn changed(self, changes: &[Change]) -> Subject {
        match self {
            _ if changes.is_empty() => self,
            Subject::View(View::Changed(earlier), parts) => {
                Subject::View(View::Changed([&earlier[..], changes].concat()), parts)
            }
            _ => Subject::View(View::Changed(changes.to_vec()), vec![self]),
        }
    }

    /// This subject and every one inside it.
    pub fn walk(&self) -> impl Iterator<Item = &Subject> {
        let mut pending = SmallVec::<[&Subject; 8]>::from_elem(self, 1);
        std::iter::from_fn(move || {
            pending.pop().inspect(|subject| {
                if let Subject::View(_, parts) = subject {
                    pending.extend(parts)
                }
            })
        })
    }

    /// Its leaves, each as often as it is used.
    pub fn leaves(&self) -> impl Iterator<Item = usize> + '_ {
        self.walk().filter_map(
            |subject| if let Subject::Leaf(leaf) = subject { Some(*leaf) } else { None },
        )
    }

    /// The leaf whose kind of die it has, unless it is a join.
    pub fn origin(&self) -> Option<usize> {
        match self {
            Subject::Leaf(leaf) => Some(*leaf),
            Subject::View(View::Joined, _) => None,
            Subject::View(_, parts) => parts.last()?.origin(),
        }
    }

    /// Puts it in a heap, given the objects for its leaves.
    pub fn write(&self, heap: &mut Heap, objects: &[Word]) -> Word {
        match self {
            Subject::Leaf(leaf) => objects[*leaf],
            Subject::View(view, parts) => {
                let parts: Vec<Word> = parts.iter().map(|part| part.write(heap, objects)).collect();
                view.clone().of(heap, &parts)
            }
        }
    }
}

/// What the objects of a heap are.
pub(crate) fn identify(
    heap: &Heap,
    objects: &[Word],
    registry: &mut Registry,
    budget: &mut Budget,
) -> Result<Leaves> {
    let identify = |&object: &Word| match (heap.peek::<Unrolled>(object), heap.peek::<Pool>(object))
    {
        (Some(&number), _) => Ok(number),
        (_, Some(pool)) => budget
            .spend(pool.dice.len())
            .and_then(|()| registry.number(UnrolledPool::of(pool), budget)),
        _ => Err(Error::new(ErrorKind::Internal, "a question about dice has no pool")),
    };
    objects.iter().map(identify).collect()
}

/// Makes the objects what their leaves have turned out to be, and adds objects for new leaves.
pub(crate) fn learn(
    heap: &mut Heap,
    objects: &mut Objects,
    leaves: &[Unrolled],
    registry: &Registry,
) {
    for (place, &leaf) in leaves.iter().enumerate() {
        match objects.get(place) {
            Some(&object) if heap.peek::<Unrolled>(object).is_some_and(|old| *old != leaf) => {
                heap.blob_mut(object)
                    .into_iter()
                    .for_each(|blob| *blob = Blob::Foreign(registry.object(leaf)));
            }
            Some(_) => {}
            None => objects.push(heap.foreign(registry.object(leaf))),
        }
    }
}
