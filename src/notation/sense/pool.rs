//! The sense of dice and their modifiers: where a pool comes from, the steps that change it in order, and how it is read.

use std::sync::Arc;

use super::bounds::{Bounds, Mode};
use super::{At, Is, Sense};
use crate::base::error::Span;
use crate::notation::ast::{Pick, Verb};
use crate::number::Number;

#[derive(Clone, PartialEq)]
pub(crate) struct Pool {
    pub source: Source,
    pub steps: Vec<Step>,
    pub labels: Vec<Arc<str>>,
    pub at: At,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Source {
    Dice(Dice),
    /// The totals of some rolls.
    Members(Vec<Sense>),
    /// The dice of several pools, each read as [`Reading::Dice`].
    Joined(Vec<Sense>),
    /// What a script gives.
    Call(Sense),
    /// A pool that is [shared](super::Meant::shared), or its dice that came from one of the pools that it joined.
    Shared(usize, Option<usize>),
}

#[derive(Clone, PartialEq)]
pub(crate) struct Dice {
    pub count: Sense,
    /// What a negative count would do, though none is expected.
    pub below_zero: BelowZero,
    pub faces: Faces,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum BelowZero {
    Fails,
    RollsNone,
    Subtracts,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Faces {
    /// From 1 to a size, and whether a size of 0 is no dice and no error.
    Size(Sense, bool),
    Listed(Vec<Sense>),
    /// Each die is a roll of its own.
    Rolled(Sense),
}

#[derive(Clone, PartialEq)]
pub(crate) struct Step {
    pub verb: Verb,
    /// It acts on the dice that any of these picks. A bound, or each place from 1, is a test for being equal.
    pub tests: Vec<Test>,
    /// The most dice that it rerolls or adds.
    pub cap: Option<Sense>,
    /// A reroll also applies to the dice that are added later, a drop is left out if there are too few dice, and a keep then fails.
    pub is_special: bool,
    pub at: At,
}

/// With no amount, a test for being equal is for the top face.
#[derive(Clone, PartialEq)]
pub(crate) struct Test {
    pub pick: Pick,
    pub amount: Option<Sense>,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Reading {
    Total,
    /// The pool itself, as a script gets it.
    Dice,
    /// The hits less the misses.
    Count(Vec<Test>, Vec<Test>),
    /// The sum of what each [die](Is::Die) is worth. Any roll in that is made once.
    Each(Sense),
    /// How many values so many dice show.
    Matches(Sense, Vec<Test>),
    /// The sum of the dice at these places from 1, of which one may come twice.
    Places(Vec<Sense>),
    /// The sum of the rows of a table that the dice pick.
    Table,
}

fn amounts(tests: &[Test]) -> impl Iterator<Item = &Sense> {
    tests.iter().filter_map(|test| test.amount.as_ref())
}

impl Reading {
    pub fn numbers(&self) -> Vec<&Sense> {
        match self {
            Reading::Count(hits, misses) => amounts(hits).chain(amounts(misses)).collect(),
            Reading::Each(worth) => vec![worth],
            Reading::Matches(size, tests) => amounts(tests).chain([size]).collect(),
            Reading::Places(places) => places.iter().collect(),
            Reading::Total | Reading::Dice | Reading::Table => Vec::new(),
        }
    }
}

impl Test {
    pub fn new(pick: Pick, amount: Sense) -> Test {
        Test { pick, amount: Some(amount) }
    }

    pub fn is_by_rank(&self) -> bool {
        matches!(self.pick, Pick::Highest | Pick::Lowest)
    }

    /// The same test of whole numbers, with `>=` or `<=` in place of `>` or `<`.
    pub fn inclusive(&self) -> Test {
        let Some(n) = &self.amount else { return self.clone() };
        match self.pick {
            Pick::Above => {
                Test::new(Pick::AtLeast, n.with("floor", &[]).plus(&Sense::int(1)).folded())
            }
            Pick::Below => {
                Test::new(Pick::AtMost, n.with("ceiling", &[]).plus(&Sense::int(-1)).folded())
            }
            _ => self.clone(),
        }
    }

    /// The whole numbers that it picks, from the first to the last.
    fn run(&self) -> Option<(i64, i64)> {
        let own = self.inclusive();
        let n = own.amount?.as_int().filter(|n| n.unsigned_abs() < 1 << 62)?;
        match own.pick {
            Pick::Equal => Some((n, n)),
            Pick::AtLeast => Some((n, i64::MAX)),
            Pick::AtMost => Some((i64::MIN, n)),
            _ => None,
        }
    }
}

/// The faces within some bounds that pass one of `tests` and none of `but`, as the fewest tests. A run in the middle must be short.
pub(crate) fn fewest(tests: &[Test], but: &[Test], face: &Bounds) -> Option<Vec<Test>> {
    let runs = |tests: &[Test]| tests.iter().map(Test::run).collect::<Option<Vec<_>>>();
    let (wanted, unwanted) = (runs(tests).filter(|_| face.is_whole)?, runs(but)?);
    let end = |n: &Number, otherwise| if let Number::Int(n) = n { *n } else { otherwise };
    let (first, last) = (end(&face.low, i64::MIN), end(&face.high, i64::MAX));
    let has = |runs: &[(i64, i64)], n: i64| runs.iter().any(|&(from, to)| (from..=to).contains(&n));
    let (mut found, mut from) = (Vec::<(i64, i64)>::new(), Some(first));
    while let Some(start) = from.filter(|&start| start <= last) {
        let edges =
            wanted.iter().chain(&unwanted).flat_map(|&(from, to)| [from.saturating_sub(1), to]);
        let stop = edges.filter(|&edge| edge >= start).fold(last, i64::min);
        match found.last_mut() {
            _ if !has(&wanted, start) || has(&unwanted, start) => {}
            Some((_, to)) if *to + 1 == start => *to = stop,
            _ => found.push((start, stop)),
        }
        from = stop.checked_add(1);
    }
    let (mut tests, test) = (Vec::new(), |pick, n| Test::new(pick, Sense::int(n)));
    for (from, to) in found {
        match () {
            _ if from == to => tests.push(test(Pick::Equal, from)),
            _ if from == first && to != i64::MAX => tests.push(test(Pick::AtMost, to)),
            _ if to == last && from != i64::MIN => tests.push(test(Pick::AtLeast, from)),
            _ if from.abs_diff(to) < 10 => tests.extend((from..=to).map(|n| test(Pick::Equal, n))),
            _ => return None,
        }
    }
    Some(tests)
}

impl Step {
    pub fn new(verb: Verb, tests: Vec<Test>, at: At) -> Step {
        Step { verb, tests, cap: None, is_special: false, at }
    }

    pub fn by_rank(verb: Verb, pick: Pick, amount: Sense, at: At) -> Step {
        Step::new(verb, vec![Test::new(pick, amount)], at)
    }

    /// Which end it keeps or drops, and how many dice, if it does just that.
    pub fn ranked(&self) -> Option<(Pick, &Sense)> {
        let [only] = &self.tests[..] else { return None };
        let is_ranked = only.is_by_rank() && matches!(self.verb, Verb::Keep | Verb::Drop);
        only.amount.as_ref().filter(|_| is_ranked).map(|amount| (only.pick, amount))
    }

    pub fn only_shows(&self) -> bool {
        matches!(self.verb, Verb::Crit | Verb::Fumble | Verb::SortUp | Verb::SortDown)
    }

    pub fn rerolls(&self) -> bool {
        matches!(self.verb, Verb::Reroll | Verb::RerollOnce)
    }

    pub fn explodes(&self) -> bool {
        matches!(
            self.verb,
            Verb::Explode
                | Verb::ExplodeOnce
                | Verb::ExplodeEach
                | Verb::Compound
                | Verb::Penetrate
        )
    }

    pub(super) fn may_fail(&self) -> bool {
        let is_bad = |n: &Sense| !(n.sure().is_whole && n.sure().is_natural());
        match self.verb {
            Verb::Keep if self.is_special => true,
            Verb::Keep | Verb::Drop => {
                self.tests.iter().any(|own| own.is_by_rank() && own.amount.iter().any(is_bad))
            }
            Verb::RerollOnce | Verb::ExplodeOnce | Verb::ExplodeEach => false,
            _ => !self.only_shows(),
        }
    }
}

impl Dice {
    pub fn size(&self) -> Option<&Sense> {
        if let Faces::Size(size, _) = &self.faces { Some(size) } else { None }
    }

    /// Its faces, if they are listed and are whole numbers.
    pub fn listed(&self) -> Option<Vec<i64>> {
        let Faces::Listed(faces) = &self.faces else { return None };
        faces.iter().map(Sense::as_int).collect()
    }

    pub fn is_fate(&self) -> bool {
        self.listed().is_some_and(|faces| faces == [-1, 0, 1])
    }
}

fn any_of(all: &[Sense], mode: Mode) -> Bounds {
    all.iter()
        .map(|own| own.bounds(mode).clone())
        .reduce(|a, b| a.or(&b))
        .unwrap_or(Bounds::between(0, 0))
}

impl Pool {
    pub fn new(source: Source, span: Span) -> Pool {
        Pool { source, steps: Vec::new(), labels: Vec::new(), at: At(span) }
    }

    pub fn with_steps(&self, steps: &[Step]) -> Pool {
        Pool { steps: steps.to_vec(), ..self.clone() }
    }

    /// The number that it is read as, inside its labels.
    pub fn read(mut self, reading: Reading, span: Span) -> Sense {
        let labels = std::mem::take(&mut self.labels).into_iter();
        let number = Sense::new(Is::Read(reading, self), span);
        labels.fold(number, |inner, label| Sense::new(Is::Labelled(label, inner), span))
    }

    pub fn dice(&self) -> Option<&Dice> {
        if let Source::Dice(dice) = &self.source { Some(dice) } else { None }
    }

    pub(super) fn draws(&self) -> bool {
        !matches!(self.source, Source::Members(_))
    }

    /// The top face of its die, unless that is rolled.
    pub fn top(&self) -> Option<Sense> {
        let dice = self.dice()?;
        dice.size()
            .filter(|size| !size.draws)
            .cloned()
            .or_else(|| dice.listed()?.into_iter().max().map(Sense::int))
    }

    pub fn is_top(&self, test: &Test) -> bool {
        test.pick == Pick::Equal && (test.amount.is_none() || test.amount == self.top())
    }

    pub(super) fn numbers(&self) -> Vec<&Sense> {
        let mut all: Vec<&Sense> = match &self.source {
            Source::Dice(Dice {
                count, faces: Faces::Size(one, _) | Faces::Rolled(one), ..
            }) => vec![count, one],
            Source::Dice(Dice { count, faces: Faces::Listed(faces), .. }) => {
                [count].into_iter().chain(faces).collect()
            }
            Source::Members(all) | Source::Joined(all) => all.iter().collect(),
            Source::Call(call) => vec![call],
            Source::Shared(..) => Vec::new(),
        };
        all.extend(self.steps.iter().flat_map(|step| amounts(&step.tests).chain(&step.cap)));
        all
    }

    /// How many dice it has after so many of its steps, and what each can show.
    pub fn shape(&self, steps: usize, mode: Mode) -> (Bounds, Bounds) {
        let (zero, one) = (Bounds::between(0, 0), Bounds::between(1, 1));
        let (mut size, new) = match &self.source {
            Source::Dice(dice) => {
                let count = dice.count.bounds(mode).max(&zero);
                match &dice.faces {
                    Faces::Size(size, may_be_none) => {
                        let size = size.bounds(mode);
                        let count = if *may_be_none {
                            count.times(&size.max(&zero).min(&one))
                        } else {
                            count
                        };
                        (count, Bounds { is_whole: true, ..one.or(&size.max(&one)) })
                    }
                    Faces::Listed(faces) => (count, any_of(faces, mode)),
                    Faces::Rolled(roll) => (count, roll.bounds(mode).clone()),
                }
            }
            Source::Members(all) => {
                (Bounds::between(all.len() as i64, all.len() as i64), any_of(all, mode))
            }
            Source::Joined(all) => {
                all.iter().fold((zero.clone(), one.clone()), |(size, face), own| {
                    let Is::Read(_, pool) = &own.bare().is else { return (size, face) };
                    let (more, other) = pool.shape(pool.steps.len(), mode);
                    (size.plus(&more), face.or(&other))
                })
            }
            Source::Call(_) | Source::Shared(..) => (Bounds::NATURAL, Bounds::ANY),
        };
        let mut face = new.clone();
        for step in &self.steps[..steps] {
            let amount = amounts(&step.tests).next().map_or(&Bounds::ANY, |own| own.bounds(mode));
            match (step.verb, step.ranked()) {
                (Verb::Keep, Some(_)) => size = size.min(amount).max(&zero),
                (Verb::Drop, Some(_)) => {
                    let left = size.plus(&amount.max(&zero).negated()).max(&zero);
                    size = if step.is_special { left.or(&size) } else { left };
                }
                (Verb::Keep | Verb::Drop | Verb::KeepPlaces, _) => size = size.or(&zero),
                (Verb::Minimum, _) => face = face.max(amount),
                (Verb::Maximum, _) => face = face.min(amount),
                (Verb::Compound, _) => face = face.plus(&new.times(&Bounds::NATURAL)),
                _ if step.rerolls() => face = face.or(&new),
                _ if step.explodes() => {
                    let less = Bounds::between(-i64::from(step.verb == Verb::Penetrate), 0);
                    (size, face) = (size.plus(&Bounds::NATURAL), face.or(&new.plus(&less)));
                }
                _ => {}
            }
        }
        (size, face)
    }

    /// How many dice it is sure to have after so many of its steps.
    pub fn size(&self, steps: usize) -> Option<i64> {
        if let Some(Number::Int(n)) = self.shape(steps, Mode::Sure).0.only() {
            Some(*n)
        } else {
            None
        }
    }

    /// What its dice can show after so many of its steps, or when they are rolled again.
    pub fn face(&self, steps: usize) -> Bounds {
        self.shape(steps, Mode::Sure).1.or(&self.shape(0, Mode::Sure).1)
    }

    /// The keep that does the same as one of its drops.
    pub fn drop_as_keep(&self, at: usize) -> Option<Step> {
        let step = &self.steps[at];
        let (pick, amount) = step
            .ranked()
            .filter(|_| step.verb == Verb::Drop && !step.is_special && !step.may_fail())?;
        let is_as_rolled = self.steps[..at].iter().all(Step::rerolls);
        let count = self.dice().map(|own| &own.count).filter(|count| is_as_rolled && !count.draws);
        let left = self.size(at).map(Sense::int).or(count.cloned())?.minus(amount);
        let left =
            if left.sure().is_natural() { left } else { left.with("max", &[&Sense::int(0)]) };
        let other = if pick == Pick::Highest { Pick::Lowest } else { Pick::Highest };
        Some(Step::by_rank(Verb::Keep, other, left.folded(), step.at))
    }

    /// The places that its steps from this one on keep, counted from 1, if they only keep and drop known numbers of dice.
    pub fn places(&self, from: usize) -> Option<Vec<i64>> {
        let mut places: Vec<i64> = (1..=self.size(from).filter(|&size| size <= 10_000)?).collect();
        for step in &self.steps[from..] {
            let index = |own: &Sense| usize::try_from(own.as_int()?).ok();
            if step.verb == Verb::KeepPlaces {
                let kept = amounts(&step.tests)
                    .map(|own| places.get(index(own)?.checked_sub(1)?).copied());
                let kept = kept.collect::<Option<Vec<_>>>()?;
                places.retain(|place| kept.contains(place));
                continue;
            }
            let (pick, amount) = step.ranked()?;
            let taken =
                index(amount).filter(|&n| n <= places.len() || !step.is_special)?.min(places.len());
            let cut = if pick == Pick::Lowest { taken } else { places.len() - taken };
            let above = places.split_off(cut);
            places =
                if (pick == Pick::Highest) == (step.verb == Verb::Keep) { above } else { places };
        }
        Some(places)
    }
}
