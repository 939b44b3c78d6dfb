//! Every answer that a dice primitive could get, and how to give one to the machine.

use std::sync::Arc;

use super::cloud::Cloud;
use super::pools::{Pools, faces, merged, picks};
use super::weights::Weights;
use crate::dice::change::{Change, Reading};
use crate::dice::natives::number_list;
use crate::dice::pool::{Pool, Rerolls, Shape};
use crate::dice::question::Question;
use crate::dice::selector::{Clause, Selector};
use crate::dice::table::Table;
use crate::error::{Error, Result};
use crate::number::Number;
use crate::scheme::heap::{Blob, Foreign, Heap};
use crate::scheme::value::Value;
use crate::scheme::vm::{Stop, Vm};

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Answer {
    Number(i128),
    Values(Vec<i64>),
    Pool(Box<Cloud>),
    /// The values that a predicate holds for, if it is only a predicate.
    Among(Option<Vec<i64>>),
    Failure(String),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Reply {
    pub answer: Answer,
    /// What the pool that was asked about has turned out to be, for whatever else can reach it.
    pub learnt: Option<Arc<Cloud>>,
}

impl From<Answer> for Reply {
    fn from(answer: Answer) -> Reply {
        Reply { answer, learnt: None }
    }
}

pub(super) fn cloud_at(heap: &Heap, value: Value) -> Option<Cloud> {
    heap.as_foreign::<Cloud>(value)
        .map(|cloud| Cloud::clone(&cloud))
        .or_else(|| Some(Cloud::of(&*heap.as_foreign::<Pool>(value)?)))
}

fn object(cloud: &Cloud) -> Arc<dyn Foreign> {
    cloud
        .certain()
        .map_or_else(|| Arc::new(cloud.clone()) as Arc<dyn Foreign>, |pool| Arc::new(pool))
}

impl Reply {
    /// Resumes a machine that has paused about `subject`.
    pub fn give(&self, vm: &mut Vm<Table>, subject: Value) -> Result<Stop> {
        if let Some((blob, learnt)) =
            self.learnt.as_ref().and_then(|learnt| Some((vm.rt.heap.blob_mut(subject)?, learnt)))
        {
            *blob = Blob::Foreign(object(learnt));
        }
        let value = match &self.answer {
            Answer::Number(n) => vm.rt.heap.number((*n).into()),
            Answer::Values(values) => {
                number_list(&mut vm.rt, values.iter().map(|&value| Number::Int(value)))
                    .map_err(|signal| signal.into_error())?
            }
            Answer::Pool(cloud) => {
                let object = object(cloud);
                vm.rt.afford(object.bytes())?;
                vm.rt.heap.foreign(object)
            }
            Answer::Among(Some(values)) => {
                vm.rt.heap.foreign(Arc::new(Selector::from(Clause::Among(values[..].into()))))
            }
            Answer::Among(None) => Value::FALSE,
            Answer::Failure(message) => return vm.fail(Error::value(message)),
        };
        vm.resume(value)
    }
}

impl Pools {
    /// The answer to a question that has only one, and that tells the program nothing about any die.
    pub(super) fn at_once(
        &mut self,
        question: &Question,
        heap: &Heap,
        subject: Value,
    ) -> Result<Option<Answer>> {
        Ok(Some(match question {
            Question::Outcomes { fresh: Some((count, shape)), changes, reading: None }
                if changes.is_empty() =>
            {
                Answer::Pool(Box::new(self.fresh(*count, shape)?))
            }
            Question::Joined => {
                let parts = heap
                    .pair(subject)
                    .into_iter()
                    .flat_map(|(first, second)| [first, second])
                    .filter_map(|part| cloud_at(heap, part));
                let joined = parts
                    .flat_map(|part| part.blocks)
                    .fold(Cloud::empty(Shape::Mixed, Rerolls::default()), |all, (count, law)| {
                        all.with(count, &law)
                    });
                Answer::Pool(Box::new(joined))
            }
            Question::Values { faces } => {
                let Some(cloud) = cloud_at(heap, subject) else { return Ok(None) };
                let fresh = faces.then(|| self.law(&cloud.shape)).transpose()?;
                let laws = cloud.blocks.iter().map(|(_, law)| law).chain(&fresh);
                let mut values: Vec<i64> =
                    laws.flat_map(|law| law.items.iter().map(|(value, _)| *value as i64)).collect();
                values.sort_unstable();
                values.dedup();
                Answer::Values(values)
            }
            _ => return Ok(None),
        }))
    }

    /// If the program can still reach the pool afterwards, it is `shared`, and what is learnt must stay true of it.
    pub(super) fn replies(
        &mut self,
        question: &Question,
        subject: Option<Cloud>,
        shared: bool,
    ) -> Result<Weights<Reply>> {
        let cloud = match (question, subject) {
            (Question::Outcomes { fresh: Some((count, shape)), .. }, _) => {
                self.fresh(*count, shape)?
            }
            (_, Some(cloud)) if shared && cloud.certain().is_none() => {
                return self.narrowed(cloud, question)?.bind(self, |this, learnt| {
                    let answers = this.answers(question, learnt.clone())?;
                    let learnt = Some(Arc::new(learnt));
                    Ok(answers.map(|answer| Reply { answer, learnt: learnt.clone() }))
                });
            }
            (_, cloud) => cloud.ok_or_else(|| Error::value("expected a pool"))?,
        };
        Ok(self.answers(question, cloud)?.map(Reply::from))
    }

    /// The pool, told apart just finely enough that the question depends on nothing more in it.
    fn narrowed(&mut self, cloud: Cloud, question: &Question) -> Result<Weights<Cloud>> {
        if let Question::Outcomes { changes, reading: Some(reading), .. } = question
            && let mut reading = reading.clone()
            && changes.is_empty()
            && reading.aim(&cloud.shape).is_ok()
            && let Reading::Score(hit, miss) = &reading
            && !(hit.by_rank() || miss.by_rank())
        {
            return self.settle(cloud)?.bind(self, |this, plain| {
                this.split(&plain, picks(hit))?
                    .bind(this, |this, part| this.split(&part, picks(miss)))
            });
        }
        self.expand(&cloud)
    }

    fn answers(&mut self, question: &Question, cloud: Cloud) -> Result<Weights<Answer>> {
        match question {
            Question::Outcomes { changes, reading, .. } => {
                self.outcomes(cloud, changes, reading.as_ref())
            }
            _ => Ok(merged(self.settle(cloud)?).map(|settled| Answer::Pool(Box::new(settled)))),
        }
    }

    fn outcomes(
        &mut self,
        cloud: Cloud,
        changes: &[Change],
        reading: Option<&Reading>,
    ) -> Result<Weights<Answer>> {
        if let Some((change, rest)) = changes.split_first() {
            return merged(self.change(cloud, change)?).bind(self, |this, branch| match branch {
                Ok(changed) => this.outcomes(changed, rest, reading),
                Err(message) => Ok(Weights::sure(Answer::Failure(message))),
            });
        }
        let failure = |error: Error| Answer::Failure(error.message().to_owned());
        let Some(mut reading) = reading.cloned() else {
            return Ok(Weights::sure(Answer::Pool(Box::new(cloud))));
        };
        if let Err(error) = reading.aim(&cloud.shape) {
            return Ok(Weights::sure(failure(error)));
        }
        Ok(match &reading {
            Reading::Total => self.score(&cloud, None)?.map(Answer::Number),
            Reading::Faces => faces(&cloud, &mut self.budget)?.map(Answer::Values),
            Reading::Score(hit, miss) if hit.by_rank() || miss.by_rank() => {
                merged(faces(&cloud, &mut self.budget)?.map(|faces| {
                    Pool::showing(Shape::Mixed, faces, Rerolls::default())
                        .score(hit, miss)
                        .map_or_else(failure, |score| Answer::Number(score.into()))
                }))
            }
            Reading::Score(hit, miss) => self
                .score(
                    &cloud,
                    Some(&|value| i128::from(picks(hit)(value)) - i128::from(picks(miss)(value))),
                )?
                .map(Answer::Number),
        })
    }
}
