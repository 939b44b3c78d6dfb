//! `fold-faces` for every way that some pools can fall, calling the script's procedure once for each distinct step.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;
use smallvec::{SmallVec, smallvec};

use crate::base::error::{Error, ErrorKind, Result};
use crate::dice::shape::Shape;
use crate::dice::table::{Mode, Table};
use crate::language::drive::Machine;
use crate::odds::exact::arithmetic::budget::{Budget, search_cost};
use crate::odds::exact::arithmetic::numbering::Numbering;
use crate::odds::exact::arithmetic::weights::Weights;
use crate::odds::exact::pools::lattice::{Circuit, Fold};
use crate::odds::exact::pools::unrolled::{Automaton, Direction, Recipe};
use crate::scheme::value::Value;
use crate::scheme::vm::Stop;
use crate::scheme::vm::snapshot::Image;
use crate::scheme::word::Word;

/// A copy of the paused machine in which to call the procedure, and the values that it has given so far.
pub(crate) struct Folder {
    vm: Machine,
    combine: Word,
    /// Whether that is called for each die, and not for each face with its counts.
    by_die: bool,
    results: Numbering<Image>,
    image: Image,
    shape: Shape,
    face: Value,
    labels: Vec<Vec<Word>>,
    /// For each result so far and each label, the next result, or `UNKNOWN`.
    steps: Vec<Vec<u32>>,
    /// For each result so far, the next result after one die, if the fold goes by die.
    singles: HashMap<u32, u32>,
    /// Whether the procedure has drawn dice, failed or changed anything, so that it must be called in earnest.
    harmful: bool,
    /// Where to say which unread value it needed, if that was why.
    wanted: Rc<Cell<Option<Word>>>,
    value: i64,
    /// The steps taken so far, if they are wanted.
    taken: Option<HashMap<(u32, i64, u32), u32>>,
}

/// A fold as an automaton, and the value that each of its states stands for.
pub(crate) struct Tabulated {
    pub automaton: Arc<Automaton>,
    pub results: Vec<Rc<Image>>,
}

const UNKNOWN: u32 = u32::MAX;

impl Folder {
    pub fn new(
        paused: &Machine,
        (combine, by_die): (Word, bool),
        start: Word,
        wanted: Rc<Cell<Option<Word>>>,
        budget: &mut Budget,
    ) -> Result<Folder> {
        budget.spend(64 + paused.bytes() / 64)?;
        budget.fit(paused.bytes() / 96, 0)?;
        let mut vm = paused.fork_paused();
        // A procedure that rolls then pauses, and is seen to be harmful.
        Table::begin(&mut vm.rt, Mode::Exploring);
        vm.freeze(true);
        let (mut image, mut results) = (Image::default(), Numbering::default());
        vm.save_value(start, &mut image);
        results.number(&image, || image.bytes(), budget)?;
        Ok(Folder {
            vm,
            combine,
            by_die,
            results,
            image,
            shape: Shape::Mixed,
            face: 0.into(),
            labels: Vec::new(),
            steps: Vec::new(),
            singles: HashMap::default(),
            harmful: false,
            wanted,
            value: 0,
            taken: None,
        })
    }

    /// The distribution of the result, as images for the paused machine, unless the procedure is harmful.
    /// If there are lists of faces to go `first`, the start is a procedure that is called on each.
    pub fn fold(
        &mut self,
        recipes: &[Recipe],
        first: Option<Weights<Vec<i64>>>,
        shape: Shape,
        direction: Direction,
        budget: &mut Budget,
    ) -> Result<Option<Weights<Rc<Image>>>> {
        let mut circuit = Circuit::default();
        circuit.outputs = recipes.iter().map(|recipe| circuit.add(recipe)).collect();
        self.shape = shape;
        let starts = first.map_or(Ok(Weights::sure(0)), |lists| {
            lists.bind(budget, |budget, faces| {
                let start = self.call(0, budget, |this, start| {
                    let faces = faces
                        .iter()
                        .map(|&face| this.shape.face(face).import(&mut this.vm.rt.heap));
                    let faces = faces.collect::<Result<Vec<_>>>()?;
                    Ok(smallvec![start, this.vm.rt.heap.list(&faces)])
                });
                start.map(Weights::sure)
            })
        });
        match starts
            .and_then(|starts| circuit.lattice(budget)?.fold(Some(direction), starts, self, budget))
        {
            Err(_) if self.harmful => Ok(None),
            results => Ok(Some(results?.map(|result| self.results.all[result as usize].clone()))),
        }
    }

    /// The fold over one pool as a table, unless the procedure is harmful.
    pub fn tabulate(
        mut self,
        recipe: Recipe,
        shape: Shape,
        direction: Direction,
        budget: &mut Budget,
    ) -> Result<Option<Tabulated>> {
        self.taken = Some(HashMap::default());
        let steps = self.fold(&[recipe], None, shape, direction, budget)?.and(self.taken);
        let (states, results) = (self.results.all.len(), Vec::from_iter(self.results.all));
        Ok(steps.map(|steps| Tabulated {
            automaton: Arc::new(Automaton { direction, states, steps }),
            results,
        }))
    }

    pub fn bytes(&self) -> usize {
        self.results.bytes
    }

    /// The result after the dice of a label.
    #[inline(never)]
    fn next(&mut self, mut so_far: u32, label: usize, budget: &mut Budget) -> Result<u32> {
        let combine = |this: &mut Folder, so_far: Word| {
            let counts = if this.by_die { &[][..] } else { &this.labels[label] };
            let first = [this.combine, this.face.import(&mut this.vm.rt.heap)?];
            Ok(first.iter().chain(counts).chain([&so_far]).copied().collect())
        };
        if !self.by_die {
            return self.call(so_far, budget, combine);
        }
        for _ in 0..self.labels[label][0].as_int().unwrap_or(0) {
            budget.spend(1)?;
            so_far = match self.singles.get(&so_far) {
                Some(&known) => known,
                None => {
                    let next = self.call(so_far, budget, combine)?;
                    *self.singles.entry(so_far).or_insert(next)
                }
            };
        }
        Ok(so_far)
    }

    /// The result of a call, which is a procedure and its arguments that are made from an earlier result.
    fn call(
        &mut self,
        earlier: u32,
        budget: &mut Budget,
        make: impl FnOnce(&mut Folder, Word) -> Result<SmallVec<[Word; 8]>>,
    ) -> Result<u32> {
        self.vm.rewind();
        self.vm.rt.refuel();
        let earlier = self.vm.restore_value(&self.results.all[earlier as usize]);
        let (call, vm) = (make(self, earlier)?, &mut self.vm);
        let (steps, stop) = (vm.rt.steps_left(), vm.call(call[0], &call[1..]));
        budget.spend(
            4 + (steps - vm.rt.steps_left()) as usize / 2
                + std::mem::take(&mut vm.rt.heap.traffic) / 128,
        )?;
        match stop {
            Ok(Stop::Done(result)) if !vm.jumped && !vm.rt.heap.is_disturbed() => {
                vm.save_value(result, &mut self.image);
                // What numbering charges for its search is too little to keep a large fold within its time.
                budget.spend(3 * search_cost(self.results.all.len()))?;
                self.results.number(&self.image, || self.image.bytes(), budget)
            }
            Err(error) if !error.kind().is_catchable() => Err(error),
            stop => {
                if let Ok(Stop::Unread(attempt)) = stop {
                    self.wanted.set(Some(attempt.wanted));
                }
                self.harmful = true;
                Err(Error::new(ErrorKind::Unsupported, "the procedure does more than give a value"))
            }
        }
    }
}

impl Fold for Folder {
    type State = u32;

    fn enter(&mut self, value: i128, labels: &[impl AsRef<[u32]>]) {
        (self.value, self.face) = (value as i64, self.shape.face(value as i64));
        self.labels = labels
            .iter()
            .map(|counts| counts.as_ref().iter().map(|&count| Word::int(count.into())).collect())
            .collect();
        self.steps.clear();
        self.singles.clear();
    }

    #[inline]
    fn step(&mut self, &so_far: &u32, label: usize, budget: &mut Budget) -> Result<u32> {
        if self.steps.len() <= so_far as usize {
            budget.spend((so_far as usize - self.steps.len()) / 8)?;
            self.steps.resize(so_far as usize + 1, Vec::new());
        }
        if self.steps[so_far as usize].is_empty() {
            budget.spend(self.labels.len() / 16)?;
            budget.fit(self.steps.len() * (1 + self.labels.len() / 24) / 4, 0)?;
            self.steps[so_far as usize] = vec![UNKNOWN; self.labels.len()];
        }
        if self.steps[so_far as usize][label] == UNKNOWN {
            let next = self.next(so_far, label, budget)?;
            self.steps[so_far as usize][label] = next;
            if let Some(taken) = &mut self.taken {
                budget.hold(48)?;
                taken.insert(
                    (so_far, self.value, self.labels[label][0].as_int().unwrap_or(0) as u32),
                    next,
                );
            }
        }
        Ok(self.steps[so_far as usize][label])
    }
}
