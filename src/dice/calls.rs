//! The record of a pool whose die is a procedure, as in `(roll 6 ability-score)`.
//!
//! Each call rolls dice of its own. If its result is dropped or rerolled, those dice are shown as dropped
//! too, its labels add nothing, and its notes and marks are lost.

use std::cmp::Reverse;
use std::sync::Arc;

use super::pool::{Call, Happened, Pool};
use super::record::{Record, Said};
use crate::base::sorting::Arrange;
use crate::scheme::value::Value;

fn less(a: &Value, b: &Value) -> Value {
    a.as_number().zip(b.as_number()).map_or(a.clone(), |(a, b)| Value::of_number(a.sub(&b)))
}

impl Record {
    /// Notes a call that began when there were so many entries and remarks, and the labels were as `before`.
    pub fn end_call(&mut self, entries: usize, remarks: usize, before: &[(Arc<str>, Value)]) {
        let (entries, remarks) = (entries..self.entries.len(), remarks..self.remarks.len());
        let added = |(at, (name, now)): (usize, &(Arc<str>, Value))| match before.get(at) {
            Some((_, old)) => (old != now).then(|| (name.clone(), less(now, old))),
            None => Some((name.clone(), now.clone())),
        };
        let labels: Vec<_> = self.labels.iter().enumerate().filter_map(added).collect();
        self.bytes += 2 * (size_of::<Call>() + size_of_val(&labels[..]));
        self.calls.push(Call { die: None, entries, remarks, labels });
        self.has_calls = true;
    }

    /// Gives the last `count` calls to the dice that they were for: those that the events from `event` on
    /// drew for, and then those from `die` on.
    pub fn assign_calls(&mut self, count: usize, pool: &mut Pool, event: usize, die: usize) {
        let mut calls = self.calls.split_off(self.calls.len().saturating_sub(count)).into_iter();
        let mut own = std::mem::take(&mut pool.extra().calls);
        let mut rerolled = foldhash::HashMap::default();
        for event in &pool.events()[event..] {
            if let Happened::Rerolled { .. } = event.what {
                rerolled.insert(event.die, own.len());
            }
            if !matches!(event.what, Happened::Clamped | Happened::Lowered) {
                own.extend(calls.next().map(|call| Call { die: Some(event.die), ..call }));
            }
        }
        own.extend(calls.zip(die..).map(|(call, die)| Call { die: Some(die), ..call }));
        for (at, call) in own.iter_mut().enumerate() {
            call.die = call.die.filter(|die| rerolled.get(die).is_none_or(|&last| last <= at));
        }
        pool.extra().calls = own;
    }

    /// Strikes out what the calls did whose dice no longer count.
    #[cold]
    pub fn strike_lost_calls(&mut self) {
        let mut lost = Vec::new();
        for entry in self.entries.iter().filter(|entry| !entry.rejected) {
            let is_kept = |die: usize| entry.pool.dice.get(die).is_some_and(|die| die.kept);
            let calls = entry.pool.extra.iter().flat_map(|extra| &extra.calls);
            lost.extend(calls.filter(|call| !call.die.is_some_and(is_kept)).cloned());
        }
        lost.arrange_by_key(|call| call.remarks.start);
        let mut done = 0;
        for Call { remarks, .. } in &lost {
            let rest = self.remarks.get_mut(remarks.start.max(done)..remarks.end);
            rest.into_iter().flatten().for_each(|remark| remark.said = Said::Lost);
            done = done.max(remarks.end);
        }
        lost.arrange_by_key(|call| (call.entries.start, Reverse(call.entries.end)));
        let mut done = 0;
        for Call { entries, labels, .. } in lost {
            // A call within one that is lost has been taken off with it.
            if entries.start < done {
                continue;
            }
            done = entries.end;
            self.reject(entries);
            for (name, added) in labels {
                let subtotal = self.labels.iter_mut().find(|(own, _)| *own == name);
                subtotal.into_iter().for_each(|(_, subtotal)| *subtotal = less(subtotal, &added));
            }
        }
        (self.has_calls, self.calls) = (false, Vec::new());
    }
}
