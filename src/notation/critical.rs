//! The rules for the damage of a critical hit.

use super::ast::{Ast, Id, Kind, Op, Pick, Sides, Verb};
use super::lowering::meaning::{Percent, Quantities};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::limits::deeper;
use crate::number::Number;

/// What a critical hit does to a roll. The examples are of `2d6 + 3`.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, strum::IntoStaticStr, strum::VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
#[non_exhaustive]
pub enum CriticalRule {
    /// Each pool has twice the dice, and keeps or drops twice as many: `4d6 + 3`.
    #[default]
    DoubleDice,
    /// Each pool's highest total is added to it: `(2d6 + 12) + 3`.
    AddMax,
    /// Each pool counts twice: `(2d6 * 2) + 3`.
    DoubleRoll,
    /// All of it counts twice: `(2d6 + 3) * 2`.
    DoubleTotal,
}

impl std::str::FromStr for CriticalRule {
    type Err = Error;

    /// Reads a name such as `add-max`.
    fn from_str(name: &str) -> Result<CriticalRule> {
        crate::base::error::variant("a rule for critical hits", name)
    }
}

impl Ast {
    pub(super) fn make_critical(&mut self, rule: CriticalRule) -> Result<bool> {
        let terms = match rule {
            CriticalRule::DoubleDice => return self.double_dice(),
            CriticalRule::DoubleTotal => vec![self.root],
            CriticalRule::AddMax | CriticalRule::DoubleRoll => self.dice_terms()?,
        };
        for &id in &terms {
            let (op, other) = match rule {
                CriticalRule::AddMax => (Op::Add, self.highest(id)?),
                _ => (Op::Multiply, self.int(2, id)?),
            };
            let changed = Kind::Binary(op, self.as_term(id)?, other);
            self[id].kind = match id == self.root {
                true => changed,
                false => Kind::Round(self.add(changed, self[id].span)?),
            };
        }
        Ok(!terms.is_empty())
    }

    /// The terms that are dice, each with all of its modifiers.
    fn dice_terms(&self) -> Result<Vec<Id>> {
        let (view, mut pending, mut terms) = (self.view(), vec![self.root], Vec::new());
        let is_dice =
            |id: Id| matches!(self[id].kind, Kind::Dice(..)) || view.dice_call(id).is_some();
        while let Some(id) = pending.pop() {
            let base = self.modifiers(id).0;
            match &self[id].kind {
                _ if !self.walk(id).any(is_dice) => {}
                Kind::Table(..) => {}
                _ if is_dice(id) => terms.push(id),
                Kind::Modified(..) if view.is_pool(base) || self.keeps_dice(base) => terms.push(id),
                Kind::Modified(..) => pending.push(base),
                Kind::Call(..) if view.is_users_call(id) => {
                    let message =
                        "this rule for critical hits cannot change dice that are given to a script";
                    return Err(Error::new(ErrorKind::Unsupported, message)
                        .at(self[id].span)
                        .with_hint("use double-dice or double-total"));
                }
                Kind::Binary(op, ..) => {
                    let (first, links) = self.chain(id, *op);
                    pending.extend(links.iter().map(|&(_, right)| right).chain([first]));
                }
                kind => pending.extend(kind.children()),
            }
        }
        Ok(terms)
    }

    fn has_no_highest(&self, id: Id) -> Error {
        Error::new(ErrorKind::Unsupported, "add-max cannot tell the highest total of this")
            .at(self[id].span)
            .with_hint("use another rule for critical hits")
    }

    /// A term without dice, for what this one comes to if each die shows its highest face and sets off nothing more.
    fn highest(&mut self, id: Id) -> Result<Id> {
        let bare = self.bare(id);
        match self[bare].kind {
            _ if !self[id].draws => self.as_term(bare),
            _ if self.view().is_pool(id) => {
                let (count, face) = self.highest_dice(id)?;
                self.combined(Op::Multiply, count, face)
            }
            Kind::Inline(inner) => self.highest(inner),
            Kind::Binary(op @ (Op::Add | Op::Multiply), left, right) => {
                let (left, right) = (deeper(|| self.highest(left))?, self.highest(right)?);
                self.combined(op, left, right)
            }
            _ => Err(self.has_no_highest(id)),
        }
    }

    /// The same for a count or a size.
    fn highest_quantity(&mut self, id: Id) -> Result<Id> {
        match self[id].kind.clone() {
            Kind::List(faces) => {
                let first = *faces.first().ok_or_else(|| self.has_no_highest(id))?;
                let top = Kind::Call("max".into(), faces.clone());
                match faces.iter().map(|&face| self.literal(face)).collect::<Option<Vec<_>>>() {
                    _ if self[id].draws => Err(self.has_no_highest(id)),
                    Some(all) => self.int(all.into_iter().max().unwrap_or(0), first),
                    None => self.add(top, self[id].span),
                }
            }
            _ => match self.highest(id)? {
                top if self.literal(top).is_some() => Ok(top),
                top if self.rules().meaning.quantities == Quantities::Strict => Ok(top),
                top => self.add(Kind::Call("round".into(), vec![top]), self[id].span),
            },
        }
    }

    /// How many dice of a pool count, and the highest value of one.
    fn highest_dice(&mut self, pool: Id) -> Result<(Id, Id)> {
        let (base, modifiers) = self.modifiers(self.bare(pool));
        let (mut count, mut face) = match (self[base].kind.clone(), self.view().dice_call(base)) {
            (Kind::Dice(count, sides), _) => {
                let count = match count {
                    Some(count) => self.highest_quantity(count),
                    None => self.int(1, base),
                };
                let face = match (sides, &self.rules().meaning.percent) {
                    (Sides::Number(sides) | Sides::Faces(sides), _) => self.highest_quantity(sides),
                    (Sides::Percent, Percent::Tens) => self.int(90, base),
                    (Sides::Percent, Percent::Hundred) => self.int(100, base),
                    (Sides::Fate | Sides::Coin, _) => self.int(1, base),
                };
                (count?, face?)
            }
            (_, Some(call)) => {
                let count = match call.keep.map(|keep| (keep, &self[keep].kind)) {
                    Some((keep, Kind::List(places))) => self.int(places.len() as i64, keep),
                    keep => self.highest_quantity(keep.map_or(call.count, |(keep, _)| keep)),
                };
                (count?, self.highest_quantity(call.sides)?)
            }
            _ => deeper(|| self.highest_dice(base))?,
        };
        for modifier in modifiers {
            let amount = match modifier.amount {
                Some(amount) if modifier.head.verb == Verb::KeepPlaces => {
                    self.int(self[amount].kind.children().len().max(1) as i64, amount)
                }
                Some(amount) => self.highest(amount),
                None => self.int(1, base),
            }?;
            match (modifier.head.verb, modifier.head.pick) {
                (Verb::Keep, Pick::Highest | Pick::Lowest) | (Verb::KeepPlaces, _) => {
                    count = self.combined(Op::Ceiling, count, amount)?
                }
                (Verb::Drop, Pick::Highest | Pick::Lowest) => {
                    let (left, none) =
                        (self.combined(Op::Subtract, count, amount)?, self.int(0, base)?);
                    count = self.combined(Op::Floor, left, none)?
                }
                (Verb::Keep | Verb::Drop, _) => return Err(self.has_no_highest(pool)),
                (Verb::Minimum, _) => face = self.combined(Op::Floor, face, amount)?,
                (Verb::Maximum, _) => face = self.combined(Op::Ceiling, face, amount)?,
                _ => {}
            }
        }
        Ok((count, face))
    }

    /// One term for an operator on two, worked out if both are written numbers. A floor is `max`, and a ceiling `min`.
    fn combined(&mut self, op: Op, left: Id, right: Id) -> Result<Id> {
        let known = self.literal(left).zip(self.literal(right)).and_then(|(a, b)| match op {
            Op::Add => a.checked_add(b),
            Op::Subtract => a.checked_sub(b),
            Op::Multiply => a.checked_mul(b),
            Op::Floor => Some(a.max(b)),
            _ => Some(a.min(b)),
        });
        let kind = match (known, op) {
            (Some(n), _) => Kind::Number(Number::Int(n)),
            (_, Op::Floor) => Kind::Call("max".into(), vec![left, right]),
            (_, Op::Ceiling) => Kind::Call("min".into(), vec![left, right]),
            _ => Kind::Round(self.add(Kind::Binary(op, left, right), self[left].span)?),
        };
        self.add(kind, self[left].span)
    }

    fn double_dice(&mut self) -> Result<bool> {
        let (mut pending, mut doubled) = (vec![self.root], false);
        while let Some(id) = pending.pop() {
            if let Some(call) = self.view().dice_call(id) {
                self.double(call.count)?;
                match call.keep {
                    Some(list) if matches!(self[list].kind, Kind::List(_)) => {
                        self[list].kind = Kind::List(self.double_places(list)?)
                    }
                    Some(keep) => self.double(keep)?,
                    None => {}
                }
                doubled = true;
                continue;
            }
            match self[id].kind {
                Kind::Dice(count, sides) => {
                    self[id].kind = Kind::Dice(Some(self.twice(count, id)?), sides);
                    doubled = true;
                }
                Kind::Modified(..) => {
                    let base = self.modifiers(id).0;
                    pending.push(base);
                    if self.keeps_dice(base) {
                        self.double_keeps(id)?;
                    }
                }
                Kind::Table(..) => {}
                ref kind => pending.extend(kind.children()),
            }
        }
        Ok(doubled)
    }

    /// Whether keeps on this node choose among dice, and not among totals.
    fn keeps_dice(&self, base: Id) -> bool {
        let view = self.view();
        let has_dice = |roll: Id| self.walk(roll).any(|id| matches!(self[id].kind, Kind::Dice(..)));
        view.is_pool(base)
            || matches!(&self[base].kind, Kind::Group(items) if view.meaning.groups_reach_dice && items.len() == 1 && has_dice(items[0]))
    }

    fn double_keeps(&mut self, mut id: Id) -> Result<()> {
        while let Kind::Modified(inner, mut modifier) = self[id].kind {
            match (modifier.head.verb, modifier.head.pick, modifier.amount) {
                (Verb::Keep | Verb::Drop, Pick::Highest | Pick::Lowest, amount) => {
                    modifier.amount = Some(self.twice(amount, id)?)
                }
                (Verb::KeepPlaces, _, Some(places)) => {
                    self[places].kind = Kind::Places(self.double_places(places)?)
                }
                _ => {}
            }
            (self[id].kind, id) = (Kind::Modified(inner, modifier), inner);
        }
        Ok(())
    }

    /// Twice a count, which is 1 if it is left out.
    fn twice(&mut self, count: Option<Id>, of: Id) -> Result<Id> {
        let Some(count) = count else { return self.int(2, of) };
        self.double(count).map(|()| count)
    }

    fn double(&mut self, id: Id) -> Result<()> {
        if let Some(n) = self.literal(id).and_then(|n| n.checked_mul(2)) {
            self[id].kind = Kind::Number(Number::Int(n));
            return Ok(());
        }
        let (span, two, old) = (self[id].span, self.int(2, id)?, self.copy(id)?);
        let is_forgiving = self.rules().meaning.quantities == Quantities::Forgiving;
        let is_signed = is_forgiving && !matches!(self[old].kind, Kind::Round(_) | Kind::Call(..));
        let count = match (&self.rules().meaning.quantities, &self[old].kind) {
            (Quantities::Strict, _) => self.bracketed(old),
            (_, &Kind::Round(inner)) => Kind::Call("round".into(), vec![inner]),
            _ => Kind::Call("round".into(), vec![old]),
        };
        let count = self.add(count, span)?;
        // Parentheses would take away the sign that a count gives its term.
        let twice = Kind::Binary(Op::Multiply, two, count);
        self[id].kind = if is_signed { twice } else { Kind::Round(self.add(twice, span)?) };
        Ok(())
    }

    /// The two places that each place becomes among twice the dice.
    fn double_places(&mut self, list: Id) -> Result<Vec<Id>> {
        let is_list = matches!(self[list].kind, Kind::List(_) | Kind::Places(_));
        let mut places = Vec::new();
        for place in if is_list { self[list].kind.children().to_vec() } else { vec![list] } {
            let Some(n) = self.literal(place).and_then(|n| n.checked_mul(2)) else {
                return Err(Error::new(
                    ErrorKind::Unsupported,
                    "a critical hit cannot double a computed place",
                )
                .at(self[place].span));
            };
            places.extend([self.int(n - 1, place)?, self.int(n, place)?]);
        }
        Ok(places)
    }
}
