//! An outcome in as little JSON as will hold it, which `lib/packed.ts` unpacks.
//!
//! It is `[total, text, crit, comment, draws, pools, expr, rest]`, where `rest` has those members of the protocol's
//! object that are not as usual. Writing and parsing that object whole would take most of the time of a roll.

use lambdice::internal::{Answer, Request, Rolled};
use lambdice::{Audience, Die, Pool, Value};

#[derive(Default)]
struct Packer(Vec<u8>);

impl Packer {
    fn raw(&mut self, json: &str) -> &mut Packer {
        self.0.extend_from_slice(json.as_bytes());
        self
    }

    fn int(&mut self, n: i64) -> &mut Packer {
        self.raw(itoa::Buffer::new().format(n))
    }

    fn text(&mut self, text: Option<&str>) -> &mut Packer {
        // A vector takes whatever is written to it.
        let _ = serde_json::to_writer(&mut self.0, &text);
        self
    }

    fn value(&mut self, value: &Value) -> &mut Packer {
        match value.as_i64() {
            Some(n) => self.int(n),
            None => self.raw(&serde_json::to_string(value).unwrap_or_default()),
        }
    }

    fn list<T>(
        &mut self,
        all: impl IntoIterator<Item = T>,
        each: impl Fn(&mut Packer, T),
    ) -> &mut Packer {
        self.raw("[");
        for (at, item) in all.into_iter().enumerate() {
            each(self.raw(if at > 0 { "," } else { "" }), item);
        }
        self.raw("]")
    }

    fn ints(&mut self, all: &[i64]) -> &mut Packer {
        self.list(all, |out, &n| _ = out.int(n))
    }

    /// Its value and its flags, and then its rolls and its face if the flags say so.
    fn die(&mut self, die: Die) {
        let has_rolls = die.rolls() != [die.value()];
        let (kept, face) = (die.kept(), die.face());
        let flags = [
            kept,
            die.exploded(),
            die.rerolled(),
            die.clamped(),
            die.success(),
            die.failure(),
            has_rolls,
            face.is_some(),
        ];
        self.int(die.value())
            .raw(",")
            .int(flags.iter().rev().fold(0, |all, &own| 2 * all + i64::from(own)));
        if has_rolls {
            self.raw(",").ints(die.rolls());
        }
        face.inspect(|face| _ = self.raw(",").value(face));
    }

    /// `[span, sides, label, dice, faces, sorted]`, with 0 for what it lacks.
    fn pool(&mut self, pool: Pool<'_>) {
        self.raw("[");
        match pool.span() {
            Some(span) => self.ints(&[span.start as i64, span.end as i64]),
            None => self.raw("null"),
        };
        self.raw(",").raw(itoa::Buffer::new().format(pool.sides())).raw(",").text(pool.label());
        self.raw(",").list(pool.dice(), Packer::die);
        let sorted =
            pool.sorted().map(|all| all.into_iter().map(|at| at as i64).collect::<Vec<_>>());
        for all in [pool.faces(), sorted.as_deref()] {
            match all {
                Some(all) => self.raw(",").ints(all),
                None => self.raw(",0"),
            };
        }
        self.raw("]");
    }

    /// `expr` is null where it is the text that was given.
    fn outcome(&mut self, rolled: &Rolled, request: &Request, given: &str) -> lambdice::Result<()> {
        let (outcome, detail) = (&rolled.outcome, request.detail());
        self.raw("[").value(outcome.total()).raw(",").text(Some(&detail.text_of_roll(outcome)));
        self.raw(",\"").raw(outcome.crit().name()).raw("\",").text(outcome.comment());
        self.raw(",").ints(outcome.draws()).raw(",").list(outcome.pools(), Packer::pool);
        self.raw(",").text(Some(outcome.roll().text()).filter(|own| *own != given));
        let unusual = [
            ("fields", outcome.total().fields().next().is_some()),
            ("notes", outcome.notes().next().is_some()),
            ("labels", outcome.labels().next().is_some()),
            ("audience", *outcome.audience() != Audience::All),
            ("to", outcome.audience().to().is_some()),
            ("line", outcome.roll().line().is_some()),
            ("tree", detail.tree),
            ("warnings", outcome.warnings().next().is_some()),
            ("forgiven", outcome.is_forgiven()),
            ("name", rolled.name.is_some()),
        ];
        let mut before = ",{";
        for (name, _) in unusual.into_iter().filter(|(_, is_unusual)| *is_unusual) {
            let member = rolled.member(name).unwrap_or_default();
            self.raw(std::mem::replace(&mut before, ",")).text(Some(name)).raw(":").raw(&member);
        }
        if request.save {
            let saved = Answer::Roll(rolled.clone()).save()?;
            self.raw(std::mem::replace(&mut before, ",")).raw("\"saved\":").text(Some(&saved));
        }
        self.raw(if before == "," { "}]" } else { "]" });
        Ok(())
    }
}

/// A list of outcomes.
pub fn packed(all: &[Rolled], request: &Request, given: &str) -> lambdice::Result<String> {
    let mut out = Packer(Vec::with_capacity(256));
    out.raw("[");
    for (at, rolled) in all.iter().enumerate() {
        out.raw(if at > 0 { "," } else { "" }).outcome(rolled, request, given)?;
    }
    out.raw("]");
    Ok(String::from_utf8(out.0).unwrap_or_default())
}
