//! Outcomes as one short string, which `lib/packed.ts` unpacks. Writing and parsing JSON would take longer than the roll.
//!
//! The string is a run of items, each an integer or a text. An item starts with a number, six bits to a character,
//! lowest first, with 64 added to all but the last. If that is even, its half is the integer, with the sign in the
//! lowest bit. If it is odd, its half is the length of the text that follows, in UTF-16.

use lambdice::internal::{Answer, Request, Rolled};
use lambdice::{Audience, Crit, Die, Pool, Value};

struct Packer(String);

impl Packer {
    fn head(&mut self, mut n: u64) {
        while n >= 64 {
            self.0.push(char::from(64 | (n as u8 & 63)));
            n >>= 6;
        }
        self.0.push(char::from(n as u8 & 63));
    }

    fn count(&mut self, n: usize) {
        self.head(4 * n as u64);
    }

    /// One that is too large for JavaScript to put together is JSON.
    fn int(&mut self, n: i64) {
        match n.unsigned_abs() {
            size if size < 1 << 50 => self.head(4 * size + 2 * u64::from(n < 0)),
            _ => self.text(&format!("[{n}]")),
        }
    }

    fn ints(&mut self, all: &[i64]) {
        self.count(all.len());
        all.iter().for_each(|&n| self.int(n));
    }

    fn text(&mut self, text: &str) {
        let length = if text.is_ascii() { text.len() } else { text.encode_utf16().count() };
        self.head(2 * length as u64 + 1);
        self.0.push_str(text);
    }

    /// What is missing is 0.
    fn any_text(&mut self, text: Option<&str>) {
        match text {
            Some(text) => self.text(text),
            None => self.count(0),
        }
    }

    fn value(&mut self, value: &Value) {
        match value.as_i64() {
            Some(n) => self.int(n),
            None => self.text(&crate::listed(Some(value))),
        }
    }

    /// Its value and its flags, and then its rolls and its face if the flags say so.
    fn die(&mut self, die: &Die) {
        let (has_rolls, face) = (die.rolls() != [die.value()], die.face());
        let flags = [
            die.kept(),
            die.exploded(),
            die.rerolled(),
            die.clamped(),
            die.success(),
            die.failure(),
            has_rolls,
            face.is_some(),
        ];
        self.int(die.value());
        self.count(flags.iter().rev().fold(0, |all, &own| 2 * all + usize::from(own)));
        if has_rolls {
            self.ints(die.rolls());
        }
        face.into_iter().for_each(|face| self.value(face));
    }

    /// A span that is missing ends at 0.
    fn pool(&mut self, pool: &Pool<'_>) {
        let (span, dice) = (pool.span().unwrap_or_default(), pool.dice());
        self.count(span.start);
        self.count(span.end);
        self.int(i64::try_from(pool.sides()).unwrap_or(i64::MAX));
        self.any_text(pool.label());
        self.ints(pool.faces().unwrap_or_default());
        self.count(dice.len());
        dice.iter().for_each(|die| self.die(die));
        let sorted = pool.sorted();
        self.count(sorted.is_some().into());
        sorted.into_iter().flatten().for_each(|place| self.count(place));
    }

    /// Its `expr` is left out if that is the text that was given, and so is each member that is as usual.
    fn outcome(&mut self, rolled: &Rolled, request: &Request, given: &str) -> lambdice::Result<()> {
        let (outcome, detail) = (&rolled.outcome, request.detail());
        self.any_text(Some(outcome.roll().text()).filter(|own| *own != given));
        self.value(outcome.total());
        self.count(match outcome.crit() {
            Crit::Crit => 1,
            Crit::Fail => 2,
            _ => 0,
        });
        self.any_text(outcome.comment());
        self.text(&detail.text_of_roll(outcome));
        for (label, subtotal) in outcome.labels() {
            self.text(label);
            self.value(subtotal);
        }
        self.count(0);
        for pool in outcome.pools() {
            self.count(1);
            self.pool(&pool);
        }
        self.count(0);
        self.ints(outcome.draws());
        let unusual = [
            (
                "fields",
                outcome.total().as_i64().is_none() && outcome.total().fields().next().is_some(),
            ),
            ("notes", outcome.notes().next().is_some()),
            ("audience", *outcome.audience() != Audience::All),
            ("to", outcome.audience().to().is_some()),
            ("line", outcome.roll().line().is_some()),
            ("tree", detail.tree),
            ("warnings", outcome.warnings().next().is_some()),
            ("forgiven", outcome.is_forgiven()),
            ("name", rolled.name.is_some()),
        ];
        for (name, _) in unusual.into_iter().filter(|(_, is_unusual)| *is_unusual) {
            self.text(name);
            self.text(&format!("[{}]", rolled.member(name).unwrap_or_default()));
        }
        if request.save {
            self.text("saved");
            self.value(&Answer::Roll(rolled.clone()).save()?.into());
        }
        self.count(0);
        Ok(())
    }
}

pub fn packed(all: &[Rolled], request: &Request, given: &str) -> lambdice::Result<String> {
    let mut out = Packer(String::with_capacity(256));
    all.iter().try_for_each(|rolled| out.outcome(rolled, request, given))?;
    Ok(out.0)
}
