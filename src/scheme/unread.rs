//! Values that stand for what is not known yet, and how much of its arguments a primitive must know.
//!
//! Only a driver that explores makes them, and only it knows what their fields mean. The first field of a *number* is
//! an integer. A *vector* has one field, a *choice* among symbols or lists has two, and any other is a *list*. A choice
//! whose first field is an object is a *card*, which may be any value but a boolean or a procedure. Storing one or
//! passing it on needs nothing, and anything else stops the machine.

use foldhash::HashSet;
use smallvec::SmallVec;

use super::heap::Heap;
use super::runtime::Runtime;
use super::word::{Class, OBJECT, PAIR, Word};
use crate::base::error::{Error, ErrorKind};

/// How much of an argument decides what a primitive does.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Sight {
    Nothing,
    /// Which value a card has, and nothing of any other.
    Card,
    /// Which value a choice or a vector has, and nothing of any other.
    Choice,
    /// The value, but nothing that it holds.
    Top,
    /// The pairs of a list.
    Spine,
    /// Those, and the top of each item.
    Items,
    /// Those, and all of each item's car.
    Keys,
    All,
}

impl Sight {
    /// Of the argument at `place`, among so many. A primitive that is not named here sees all.
    pub fn of(primitive: &str, place: usize, arguments: usize) -> Sight {
        let is_last = place + 1 == arguments;
        match primitive {
            "cons"
            | "list"
            | "vector"
            | "values"
            | "%values->list"
            | "%record"
            | "not"
            | "boolean?"
            | "procedure?"
            | "%short?"
            | "%rolls?"
            | "%choice?"
            | "%capture"
            | "%resume"
            | "%set-register!"
            | "%same-lambda?"
            | "%unread"
            | "%unread?"
            | "%unread-field"
            | "%swap-unread-field!"
            | "%plainly"
            | "%wrong-guess"
            | "%ask-again"
            | "%become!"
            | "%small-integer?" => Sight::Nothing,
            "number?" | "string?" | "%record?" => Sight::Card,
            "symbol?" | "vector?" | "%unread-list?" | "%own-pair?" => Sight::Choice,
            "set-car!" | "set-cdr!" | "vector-set!" | "%set-field!" | "list-set!" | "append"
                if is_last =>
            {
                Sight::Nothing
            }
            "make-list" | "make-vector" if place == 1 => Sight::Nothing,
            "apply" if !is_last => Sight::Nothing,
            "car" | "cdr" | "pair?" | "null?" | "eq?" | "eqv?" | "set-car!" | "set-cdr!"
            | "vector-ref" | "vector-set!" | "vector-length" | "vector->list" | "vector-copy"
            | "vector-append" | "%field" | "%set-field!" => Sight::Top,
            // These fail if they come to an unread rest, which is then read.
            "list-tail" | "list-ref" | "caar" | "cadr" | "cdar" | "cddr" | "caddr" | "cdddr"
            | "cadddr" | "cddddr" => Sight::Top,
            "length" | "list?" | "reverse" | "append" | "apply" | "list-copy" | "list-set!"
            | "list->vector" | "%pooled" => Sight::Spine,
            "memq" | "memv" => Sight::Items,
            "assq" | "assv" | "%assoc" if is_last => Sight::Keys,
            _ => Sight::All,
        }
    }
}

/// How many objects a search passes before it starts to watch for cycles.
const UNWATCHED: usize = 256;

impl Heap {
    pub fn unread(&mut self, fields: &[Word]) -> Word {
        self.has_unread = true;
        self.object(Class::Unread, fields)
    }

    #[inline(always)]
    pub fn is_unread(&self, value: Word) -> bool {
        self.length(value, Class::Unread).is_some()
    }

    #[inline]
    pub fn is_unread_number(&self, value: Word) -> bool {
        self.is_unread(value) && self.word(value, 1).as_int().is_some()
    }

    #[inline]
    pub fn is_unread_list(&self, value: Word) -> bool {
        self.length(value, Class::Unread).is_some_and(|fields| fields > 2)
            && self.word(value, 1).as_int().is_none()
    }

    #[inline]
    pub fn is_choice(&self, value: Word) -> bool {
        self.length(value, Class::Unread) == Some(2)
    }

    #[inline]
    pub fn is_card(&self, value: Word) -> bool {
        self.is_choice(value) && self.word(value, 1).is_pointer()
    }

    /// Puts a value wherever a card lies next to another, as those of a vector do.
    pub fn replace_between_cards(&mut self, card: Word, value: Word) {
        let written: Vec<usize> = self.frozen.old_words.keys().copied().collect();
        for address in written.into_iter().chain(self.frozen.words..self.words.len()) {
            let is_card = |at: usize| self.words.get(at).is_some_and(|&own| self.is_card(own));
            if self.words[address] == card && (is_card(address + 1) || is_card(address - 1)) {
                self.words[address] = value;
            }
        }
    }

    /// The list of the items of an unread vector.
    pub fn unread_vector(&self, value: Word) -> Option<Word> {
        (self.length(value, Class::Unread) == Some(1)).then(|| self.word(value, 1))
    }

    /// Whether a word from an earlier state of this heap is an unread value now.
    pub fn is_still_unread(&self, value: Word) -> bool {
        value.address() < self.words.len() && self.is_unread(value)
    }

    /// The third of the first few items of a list that is an unread number or a choice.
    pub fn third_roll(&self, list: Word) -> Option<Word> {
        let pairs = std::iter::successors(self.pair(list), |&(_, rest)| self.pair(rest));
        let is_roll = |item| self.is_unread_number(item) || self.is_choice(item);
        pairs.take(8).map(|(item, _)| item).filter(|&item| is_roll(item)).nth(2)
    }

    pub fn has_rolls(&self, list: Word) -> bool {
        self.third_roll(list).is_some()
    }

    /// The first unread value that is in sight.
    #[inline]
    pub fn first_unread(&mut self, value: Word, sight: Sight) -> Option<Word> {
        match sight {
            Sight::Nothing => None,
            Sight::Card => self.is_card(value).then_some(value),
            Sight::Choice => {
                (self.is_choice(value) || self.unread_vector(value).is_some()).then_some(value)
            }
            Sight::Top => self.is_unread(value).then_some(value),
            _ if self.may_hold_unread(value) => self.search(value, sight),
            _ => None,
        }
    }

    #[inline]
    fn may_hold_unread(&self, value: Word) -> bool {
        (value.is(PAIR) || value.is(OBJECT))
            && (value.address() >= self.frozen.words
                || self.frozen.has_unread
                || self.is_disturbed())
    }

    fn search(&mut self, value: Word, sight: Sight) -> Option<Word> {
        let mut pending = SmallVec::<[(Word, Sight); 8]>::new();
        let (mut next, mut seen, mut passed) = (Some((value, sight)), None::<HashSet<_>>, 0);
        while let Some((value, sight)) = next.take().or_else(|| pending.pop()) {
            if !self.may_hold_unread(value) {
                continue;
            }
            if self.is_unread(value) {
                return Some(value);
            }
            passed += 1;
            self.traffic += if passed > UNWATCHED { 256 } else { 16 };
            if sight == Sight::Top
                || (passed > UNWATCHED
                    && !seen.get_or_insert_default().insert((value, sight as u8)))
            {
                continue;
            }
            if let Some((item, rest)) = self.pair(value) {
                let inner = match (sight, self.pair(item)) {
                    (Sight::All, _) => (item, sight),
                    (Sight::Keys, Some((key, _))) => (key, Sight::All),
                    (Sight::Keys | Sight::Items, _) => (item, Sight::Top),
                    _ => (Word::NIL, Sight::Top),
                };
                next = Some((rest, sight));
                if inner.0.is_pointer() {
                    pending.extend(next.replace(inner));
                }
            } else if sight == Sight::All {
                let classes = [Class::Vector, Class::Values, Class::Condition];
                let fields = classes.into_iter().find_map(|class| self.fields(value, class));
                let fields = fields.unwrap_or_default();
                pending.extend(fields.iter().rev().map(|&field| (field, sight)));
                self.traffic += 8 * fields.len();
            }
        }
        None
    }
}

impl<H> Runtime<H> {
    /// The first unread value that is in sight of some operands, given how much is seen of each.
    #[inline]
    pub fn first_needed(
        &mut self,
        operands: &[Word],
        sight: impl Fn(usize) -> Sight,
    ) -> Option<Word> {
        let (heap, mut placed) = (&mut self.heap, operands.iter().enumerate());
        let traffic = heap.traffic;
        let found = placed.find_map(|(place, &operand)| {
            operand.is_pointer().then(|| heap.first_unread(operand, sight(place)))?
        });
        // The search is part of the run, which may make any number of them before it stops.
        self.fuel -= (std::mem::replace(&mut heap.traffic, traffic) - traffic) as i64 / 64;
        found
    }

    /// Whether a primitive may not be run on some operands as they are.
    #[inline(never)]
    pub fn is_in_doubt(&mut self, primitive: &str, operands: &[Word]) -> bool {
        self.first_needed(operands, |place| Sight::of(primitive, place, operands.len())).is_some()
            || (primitive == "apply" && self.heap.has_rolls(operands[operands.len() - 1]))
    }
}

/// The error for what could tell a stand-in from the list that it stands for. No program catches it.
#[cold]
pub(crate) fn stand_in_met() -> Error {
    Error::new(ErrorKind::Unsupported, STAND_IN_MET)
}

pub(crate) const STAND_IN_MET: &str = "a list is needed just as it is";

/// The first items of a list, and what follows them.
pub(crate) fn spine(heap: &mut Heap, mut rest: Word) -> (Vec<Word>, Word) {
    let mut items = Vec::new();
    // A list with more pairs than the heap has is circular.
    while let Some((item, next)) = heap.pair(rest).filter(|_| items.len() < heap.bytes() / 16) {
        items.push(item);
        rest = next;
    }
    heap.traffic += 16 * items.len();
    (items, rest)
}
