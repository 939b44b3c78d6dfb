//! The breakdown, written from the result tree. It does no arithmetic.

use std::fmt::{self, Write};

use super::crit::Crit;
use super::dice::{Histories, Pool, pools};
use super::style::{Marks, Part, Style, UNMARKED};
use super::tree::{Node, NodeKind};
use crate::base::limits::deeper;
use crate::dice::pool::{Die, Event, Happened, Shape};
use crate::dice::record::Record;
use crate::notation::ast::{Kind, Sides};
use crate::notation::game_commands::pieces;
use crate::number::Number;
use crate::scheme::syntax::Syntax;
use crate::scheme::value::Value;

/// All that a breakdown shows.
pub(super) struct Breakdown<'a> {
    pub text: &'a str,
    pub tree: Option<Node<'a>>,
    /// The pools that the text says nothing of.
    pub loose: Vec<Pool<'a>>,
    /// The record of a roll in Scheme. It has no tree, and may have too many pools to list them again.
    pub script: Option<&'a Record>,
    pub total: &'a Value,
    pub crit: Crit,
    /// Whether a script has said which that is.
    pub is_marked: bool,
    pub comment: Option<&'a str>,
    pub notes: Vec<&'a str>,
}

/// A face that is a list of symbols, as a player reads it.
fn symbols(face: &Value) -> Option<String> {
    let datum = face.datum();
    let names = datum.items()?.iter().map(Syntax::name).collect::<Option<Vec<_>>>()?;
    Some(if names.is_empty() { "blank".to_owned() } else { names.join("+") })
}

/// A string that is written a few characters at a time, which is quicker done without a call to copy each few.
pub(super) struct Piecemeal(pub String);

impl Write for Piecemeal {
    #[inline]
    fn write_str(&mut self, text: &str) -> fmt::Result {
        match text.len() {
            ..=4 => text.chars().for_each(|c| self.0.push(c)),
            _ => self.0.push_str(text),
        }
        Ok(())
    }
}

/// Takes so many characters, and then fails.
struct Bounded {
    text: String,
    room: usize,
}

impl Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.room = self.room.checked_sub(text.chars().count()).ok_or(fmt::Error)?;
        self.text.push_str(text);
        Ok(())
    }
}

impl Breakdown<'_> {
    /// Writes it with at most `most` dice of a pool, and pools of a term.
    #[inline]
    pub fn write(
        &self,
        style: Style,
        most: usize,
        total: &str,
        out: &mut dyn Write,
    ) -> fmt::Result {
        Renderer::new(style, Some(most), out).marked(style.part(Part::Roll), |this| {
            self.tree.iter().try_for_each(|tree| this.node(tree))?;
            let scripted = self.script.into_iter().flat_map(|record| pools(None, record, []));
            this.script_pools(self.loose.iter().copied().chain(scripted.map(|(_, pool)| pool)))?;
            this.put(if this.is_at_start { "" } else { " = " })?;
            this.put(total)?;
            this.put(&self.verdict(style))?;
            let Some(comment) = self.comment.filter(|_| style != Style::Markdown) else {
                return Ok(());
            };
            this.put(" ")?;
            this.marked(style.part(Part::Comment), |this| {
                this.put("# ").and_then(|()| this.put(&style.escape(comment)))
            })
        })
    }

    fn verdict(&self, style: Style) -> String {
        if self.crit == Crit::None || (style == Style::Markdown && !self.is_marked) {
            return String::new();
        }
        let (before, after) = style.extreme(self.crit);
        format!(" ({before}{}{after})", self.crit.name())
    }

    pub fn within(&self, style: Style, max_chars: usize) -> String {
        let length = |text: &str| text.chars().count();
        let mut lengths = self.notes.iter().map(|note| length(&style.note(note)));
        let wanted =
            lengths.try_fold(0, |sum, own| Some(sum + own).filter(|&sum| sum <= max_chars / 2));
        let mut text = self.line_within(style, max_chars - wanted.unwrap_or(max_chars / 2));
        let mut room = max_chars.saturating_sub(length(&text));
        for note in &self.notes {
            let line = style.note(note);
            let Some(left) = room.checked_sub(length(&line)) else {
                return text + &style.note_within(note, room);
            };
            (room, text) = (left, text + &line);
        }
        text
    }

    fn line_within(&self, style: Style, max_chars: usize) -> String {
        let written = self.total.text();
        // A total that would crowd out all else gets half the room.
        let total = Some(style.total(&written)).filter(|total| total.chars().count() <= max_chars);
        let total = total.unwrap_or_else(|| style.total_within(&written, max_chars / 2));
        if total == "…" {
            return style.total_within(&written, max_chars);
        }
        let fitting = |most| {
            let mut out = Bounded { text: String::new(), room: max_chars };
            self.write(style, most, &total, &mut out).ok().map(|()| out.text)
        };
        if let Some(line) = fitting(max_chars) {
            return line;
        }
        let (mut best, mut range) = (None, 0..max_chars);
        while !range.is_empty() {
            let most = range.start + range.len() / 2;
            match fitting(most) {
                Some(line) => (best, range.start) = (Some(line), most + 1),
                None => range.end = most,
            }
        }
        best.unwrap_or_else(|| {
            let tail = format!("… = {total}{}", self.verdict(style));
            let Some(room) = max_chars.checked_sub(tail.chars().count()) else {
                return style.total_within(&written, max_chars);
            };
            let escaped = style.escape(self.text.trim_start());
            format!("{}{tail}", style.cut(&style.line(&escaped), room))
        })
    }
}

impl fmt::Display for Node<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        Renderer::new(Style::Plain, None, out).node(self)
    }
}

struct Renderer<'a> {
    style: Style,
    most: usize,
    /// Whether to write what was rolled, and not only the notation.
    shows_dice: bool,
    struck: bool,
    is_at_start: bool,
    depth: usize,
    out: &'a mut dyn Write,
}

impl<'r> Renderer<'r> {
    /// It shows at most `dice` dice of a pool, or without that only the notation.
    fn new(style: Style, dice: Option<usize>, out: &'r mut dyn Write) -> Renderer<'r> {
        let (most, shows_dice) = (dice.unwrap_or(0), dice.is_some());
        Renderer { style, most, shows_dice, struck: false, is_at_start: true, depth: 0, out }
    }
    #[inline]
    fn put(&mut self, text: &str) -> fmt::Result {
        if text.is_empty() {
            return Ok(());
        }
        self.is_at_start = false;
        self.out.write_str(text)
    }

    fn show(&mut self, value: impl fmt::Display) -> fmt::Result {
        self.is_at_start = false;
        write!(self.out, "{value}")
    }

    #[inline]
    fn int(&mut self, n: i64) -> fmt::Result {
        self.put(itoa::Buffer::new().format(n))
    }

    fn marked(
        &mut self,
        (before, after): Marks,
        inside: impl FnOnce(&mut Self) -> fmt::Result,
    ) -> fmt::Result {
        if before.is_empty() && after.is_empty() {
            return inside(self);
        }
        self.out.write_str(before)?;
        inside(self)?;
        self.out.write_str(after)
    }

    /// Strikes something out if it was dropped, unless what it is in has been.
    fn unless_kept(
        &mut self,
        kept: bool,
        inside: impl FnOnce(&mut Self) -> fmt::Result,
    ) -> fmt::Result {
        if kept || self.struck || !self.shows_dice {
            return inside(self);
        }
        self.struck = true;
        self.marked(self.style.dropped(), inside)?;
        self.struck = false;
        Ok(())
    }

    #[inline]
    fn node(&mut self, node: &Node<'_>) -> fmt::Result {
        let write = |this: &mut Self| {
            this.unless_kept(!node.is_struck, |this| {
                this.marked(this.style.counted(node.mark), |this| this.term(node))
            })
        };
        self.depth += 1;
        let is_unmarked = !(node.is_struck || node.mark.success || node.mark.failure);
        let result = match self.depth.is_multiple_of(8) {
            false if is_unmarked => self.term(node),
            _ => deeper(|| write(self)),
        };
        self.depth -= 1;
        result
    }

    #[inline]
    fn items(
        &mut self,
        items: &[Node<'_>],
        (open, separator, close): (&str, &str, &str),
    ) -> fmt::Result {
        self.put(open)?;
        for (index, item) in items.iter().enumerate() {
            self.put(if index == 0 { "" } else { separator })?;
            self.node(item)?;
        }
        self.put(close)
    }

    /// A count, a size or a modifier's number. A name would run into the letters beside it.
    #[inline]
    fn touching(&mut self, node: &Node<'_>) -> fmt::Result {
        let is_loose = matches!(node.kind(), NodeKind::Variable | NodeKind::Named | NodeKind::Dice)
            || matches!(node.syntax, Kind::Binary(..));
        if is_loose {
            self.items(std::slice::from_ref(node), ("(", "", ")"))
        } else {
            self.node(node)
        }
    }

    #[inline]
    fn name(&mut self, node: &Node<'_>) -> fmt::Result {
        self.word(node.words[0])
    }

    #[inline]
    fn word(&mut self, word: &str) -> fmt::Result {
        let mut name = self.style.escape(word);
        if self.is_at_start && self.style == Style::Markdown {
            name = self.style.line(&format!("{name} ")).trim_end().to_owned().into();
        }
        self.marked(self.style.part(Part::Name), |this| this.put(&name))
    }

    #[inline]
    fn term(&mut self, node: &Node<'_>) -> fmt::Result {
        let first_modifier =
            node.children.iter().position(|child| child.kind() == NodeKind::Modifier);
        let (parts, modifiers) =
            node.children.split_at(first_modifier.unwrap_or(node.children.len()));
        match node.syntax {
            _ if node.kind() == NodeKind::Modified => self.items(parts, ("", "", ""))?,
            _ if node.kind() == NodeKind::Modifier => {
                self.put(&self.style.symbol(node.words[0]))?;
                for (index, number) in parts.iter().enumerate() {
                    self.put(&self.style.symbol(if index == 0 { "" } else { node.words[1] }))?;
                    self.touching(number)?;
                }
            }
            _ if node.kind() == NodeKind::Script => {}
            Kind::Number(Number::Int(n)) => self.int(*n)?,
            Kind::Number(n) => self.put(&n.to_decimal())?,
            Kind::Nothing | Kind::Modified(..) => self.put("0")?,
            Kind::Variable(_) | Kind::Query(..) => {
                self.name(node)?;
                let has_dice =
                    parts.iter().flat_map(Node::walk).any(|inner| !inner.pools.is_empty());
                match node.unrounded.as_ref().or(node.value()).filter(|_| self.shows_dice) {
                    Some(_) if has_dice => self.items(parts, (" (", "", ")"))?,
                    Some(value) if value.as_f64().is_some() => {
                        self.put(" (")?;
                        value.as_i64().map(|n| self.int(n)).unwrap_or_else(|| self.show(value))?;
                        self.put(")")?
                    }
                    _ => {}
                }
            }
            Kind::Call(..) if node.kind() == NodeKind::Command => {
                for (index, piece) in pieces(node.words[0]).into_iter().enumerate() {
                    if !piece.is_empty() {
                        self.word(piece)?;
                    }
                    parts.get(index).into_iter().try_for_each(|hole| self.touching(hole))?;
                }
            }
            Kind::Truth(is_true) => self.show(is_true)?,
            Kind::Text(text) => self.put(&self.style.escape(&format!("\"{text}\"")))?,
            Kind::Option(..) => {
                self.name(node)?;
                self.items(parts, ("=", "", ""))?;
            }
            Kind::Field(..) => {
                self.items(parts, ("", "", "."))?;
                self.name(node)?;
            }
            Kind::Named(..) | Kind::Call(..) => {
                self.name(node)?;
                self.items(
                    parts,
                    (if node.kind() == NodeKind::Call { "(" } else { " (" }, ", ", ")"),
                )?;
            }
            Kind::Table(..) => {
                parts.iter().try_for_each(|count| self.touching(count))?;
                self.show(format_args!("t[{}]", self.style.escape(node.words[0])))?;
            }
            Kind::Dice(_, sides) => {
                match node.count() {
                    Some(count) => self.touching(count)?,
                    None => self.put("1")?,
                }
                self.put(match sides {
                    Sides::Number(_) | Sides::Faces(_) => "d",
                    Sides::Percent => "d%",
                    Sides::Fate => "dF",
                    Sides::Coin => "dc",
                })?;
                node.sides().into_iter().try_for_each(|sides| self.touching(sides))?;
            }
            Kind::Labelled(..) => {
                self.items(parts, ("", "", " "))?;
                for label in &node.words {
                    self.marked(self.style.part(Part::Label), |this| {
                        this.show(format_args!("[{}]", this.style.escape(label)))
                    })?;
                }
            }
            Kind::Signed(..) => {
                node.words.iter().try_for_each(|sign| self.put(sign))?;
                self.items(parts, ("", "", ""))?;
            }
            Kind::Binary(..) => {
                self.node(&parts[0])?;
                for (symbol, operand) in node.words.iter().zip(&parts[1..]) {
                    self.put(" ")?;
                    self.put(&self.style.symbol(symbol))?;
                    // A letter touches its number, as in `t10`.
                    self.put(if symbol.starts_with(char::is_alphabetic) { "" } else { " " })?;
                    self.node(operand)?;
                }
            }
            Kind::Round(_) => self.items(parts, ("(", "", ")"))?,
            Kind::Inline(_) => self.items(parts, ("[[", "", "]]"))?,
            Kind::Quoted(_) => {
                self.items(parts, (&self.style.symbol("\""), "", &self.style.symbol("\"")))?
            }
            Kind::Set(_) => {
                self.items(parts, ("(", ", ", if parts.len() == 1 { ",)" } else { ")" }))?
            }
            Kind::Group(_) => self.items(parts, ("{", ", ", "}"))?,
            Kind::List(_) => self.items(parts, ("[", ", ", "]"))?,
            Kind::Places(_) => self.items(parts, ("", ",", ""))?,
        }
        modifiers.iter().try_for_each(|modifier| self.term(modifier))?;
        match node.kind() {
            _ if !self.shows_dice => Ok(()),
            NodeKind::Call | NodeKind::Command if !node.rolls_dice => {
                self.script_pools(node.pools.iter().copied())
            }
            _ => self.some_of(node.pools.iter(), "", Self::pool),
        }
    }

    /// Pools that a script rolled, which the text says nothing of.
    fn script_pools<'a>(&mut self, pools: impl Iterator<Item = Pool<'a>>) -> fmt::Result {
        let mut pools =
            pools.filter(|own| own.name.is_none() || !own.pool.dice.is_empty()).peekable();
        if pools.peek().is_none() {
            return Ok(());
        }
        self.put(if self.is_at_start { "{" } else { " {" })?;
        self.some_of(pools, ", ", |this, pool| {
            if let Some(name) = pool.name {
                let label = this.style.part(Part::Label);
                this.marked(label, |this| this.put(&this.style.escape(name)))?;
                // The name of a special die says more than the number of its faces.
                if pool.pool.shape.listed().is_some() {
                    return this.pool(&pool);
                }
                this.put(" ")?;
            }
            match &pool.pool.shape {
                Shape::Faces(faces) if **faces == [-1, 0, 1] => this.put("dF")?,
                shape if shape.is_deck() => this.put("cards")?,
                shape if shape.is_called() => this.put("rolls")?,
                shape if shape.listed().is_some() => {
                    this.show(format_args!("d[{} faces]", shape.sides()))?
                }
                shape => this.show(shape)?,
            }
            this.pool(&pool)
        })?;
        self.put("}")
    }

    /// As many items as there is room for.
    fn some_of<T>(
        &mut self,
        items: impl Iterator<Item = T>,
        separator: &str,
        mut each: impl FnMut(&mut Self, T) -> fmt::Result,
    ) -> fmt::Result {
        let shown = if separator.is_empty() { self.most.max(1) } else { self.most };
        for (index, item) in items.enumerate().take(shown.saturating_add(1)) {
            self.put(if index == 0 { "" } else { separator })?;
            if index < shown { each(self, item)? } else { self.put("…")? }
        }
        Ok(())
    }

    #[inline]
    fn pool(&mut self, pool: &Pool<'_>) -> fmt::Result {
        let (histories, sorted, dice) = (Histories::new(pool.pool), pool.sorted(), &pool.pool.dice);

        let order = (0..dice.len()).map(|at| sorted.as_ref().map_or(at, |sorted| sorted[at]));
        self.put(" ")?;
        self.marked(self.style.part(Part::Pool), |this| {
            this.put("(")?;
            this.some_of(order, ", ", |this, at| {
                this.unless_kept(dice[at].kept, |this| {
                    let marks = this.style.counted(pool.marks.get(at).copied().unwrap_or_default());
                    this.marked(marks, |this| this.die(pool, &dice[at], histories.of(at)))
                })
            })?;
            this.put(")")
        })
    }

    /// Each face that a die had before a reroll, and then its last.
    #[inline]
    fn die(&mut self, pool: &Pool<'_>, die: &Die, history: &[Event]) -> fmt::Result {
        if history.is_empty() && self.style == Style::Plain && pool.face(die.value).is_none() {
            return self
                .int(die.value)
                .and_then(|()| self.put(if die.exploded { "!" } else { "" }));
        }
        let is_reroll = |event: &Event| matches!(event.what, Happened::Rerolled { .. });
        let last = history.last().is_none_or(is_reroll).then_some(&[][..]);
        self.some_of(history.split_inclusive(is_reroll).chain(last), ", ", |this, events| {
            let (value, exploded, marks) = match events.last().map(|event| (event.old, event.what))
            {
                Some((old, Happened::Rerolled { exploded })) => {
                    let marks = match this.style.rerolled(this.struck) {
                        // After a word, the mark would read as one of its letters.
                        (before, "r") if pool.face(old).is_some() => (before, "(r)"),
                        (before, "r\x1b[22m") if pool.face(old).is_some() => {
                            (before, "(r)\x1b[22m")
                        }
                        marks => marks,
                    };
                    (old, exploded, marks)
                }
                _ => (die.value, die.exploded, UNMARKED),
            };
            let crit = match value {
                _ if this.style == Style::Plain || !pool.is_dice() => Crit::None,
                // Avrae marks a 1 on any die. Only a clamp can put one on its tens die.
                1 if !pool.pool.shape.has(1) && !pool.pool.shape.is_called() => Crit::Fail,
                _ => Crit::of(pool.pool, value),
            };
            this.marked(this.style.part(Part::Die), |this| {
                this.marked(this.style.extreme(crit), |this| {
                    this.marked(marks, |this| this.life(pool, events, value, exploded))
                })
            })
        })
    }

    /// One face that was drawn, and what was done to it until it came to `value`.
    #[inline]
    fn life(
        &mut self,
        pool: &Pool<'_>,
        events: &[Event],
        value: i64,
        exploded: bool,
    ) -> fmt::Result {
        let first = events.first().map_or(value, |event| event.old);
        match pool.face(first) {
            Some(face) => {
                let words = pool.name.and_then(|_| symbols(&face));
                let text = words.or_else(|| face.as_str().map(str::to_owned));
                self.put(&self.style.escape(&text.unwrap_or_else(|| face.to_string())))?
            }
            None => self.int(first)?,
        }
        let after = events.iter().skip(1).map(|event| event.old).chain([value]);
        self.some_of(events.iter().zip(after), "", |this, (event, after)| match event.what {
            Happened::Rerolled { .. } => Ok(()),
            Happened::Clamped => this.show(format_args!(" {} {after}", this.style.symbol("->"))),
            Happened::Lowered => this.put("-1"),
            Happened::Added(face) => this.show(format_args!("!+{face}")),
            Happened::Discarded(face) => this.marked(this.style.rerolled(this.struck), |this| {
                this.show(format_args!("({face})"))
            }),
        })?;
        let is_compounded = events.iter().any(|event| matches!(event.what, Happened::Added(_)));
        self.put(if exploded && !is_compounded { "!" } else { "" })
    }
}
