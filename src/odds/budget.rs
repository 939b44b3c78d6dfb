//! What solving one question may cost. Work is paid for before it is done, so a hopeless question is refused at once.

use dashu_int::UBig;
use dashu_int::ops::BitTest;

use crate::error::{Error, Result};
use crate::limits::{Interrupt, size};
use crate::number::product_cost;
use crate::text::grouped;

pub(super) struct Budget {
    pub steps: u64,
    pub memory: u64,
    pub spent: u64,
    /// The bytes that are being kept.
    pub held: u64,
    pub interrupt: Interrupt,
}

pub(super) fn words(n: &UBig) -> usize {
    n.bit_len() / 64 + 1
}

fn refusal(what: String) -> Error {
    Error::limit(format!(
        "exact odds for this are over the limit of {what}; `sim` can estimate them"
    ))
    .with_hint("run `lambdice sim` with the same roll")
}

impl Budget {
    pub fn spend(&mut self, steps: usize) -> Result<()> {
        self.spent = self.spent.saturating_add(steps as u64);
        if self.spent > self.steps {
            Err(refusal(format!("{} steps", grouped(self.steps))))
        } else {
            self.interrupt.check()
        }
    }

    /// Pays for `count` products of numbers of these sizes in words, each added to a sum.
    pub fn multiply(&mut self, count: usize, a: usize, b: usize) -> Result<()> {
        self.spend(count.saturating_mul(2 + a.saturating_add(b) / 16 + product_cost(a, b)))
    }

    /// Fails unless `count` numbers of this size in words would fit for a while.
    pub fn fit(&self, count: usize, words: usize) -> Result<()> {
        let bytes = count.saturating_mul(words.saturating_mul(8).saturating_add(64));
        if self.held.saturating_add(bytes as u64) > self.memory {
            Err(refusal(format!("{} of memory", size(self.memory))))
        } else {
            Ok(())
        }
    }

    pub fn hold(&mut self, bytes: usize) -> Result<()> {
        self.held += bytes as u64;
        self.fit(0, 0)
    }

    /// `base` to a power, paid for.
    pub fn power(&mut self, base: &UBig, exponent: usize) -> Result<UBig> {
        let size = base.bit_len().saturating_sub(1).saturating_mul(exponent) / 48 + 1;
        self.multiply(1, size, size)?;
        Ok(base.pow(exponent))
    }
}
