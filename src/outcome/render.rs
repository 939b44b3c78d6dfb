//! The breakdown: walks the tree with the trace at hand, and does no arithmetic.

use std::fmt::Write;

use foldhash::HashMap;

use super::dice::{Die, dice_of};
use super::style::{Marks, Style};
use super::{Crit, Outcome};
use crate::dice::pool::{Happened, Pool, Shape};
use crate::dice::trace::Seen;
use crate::language::tag;
use crate::limits::deeper;
use crate::notation::Dialect;
use crate::notation::ast::{Ast, Id, Kind, Op, Sides};
use crate::notation::pasted::Plain;

struct Renderer<'a> {
    style: Style,
    /// The most dice of a pool, and the most pools of a term, to show.
    most: usize,
    text: &'a str,
    /// The pools of each node that rolled any, and whether that was a script's doing.
    pools: HashMap<Option<Id>, Vec<&'a Pool>>,
    values: HashMap<u16, String>,
    kept: HashMap<u16, &'a [bool]>,
    struck: bool,
    out: String,
}

/// What follows the expression.
fn ending(outcome: &Outcome, style: Style) -> String {
    let total = style.total(&outcome.total.to_string());
    match outcome.crit() {
        crit if crit == Crit::None || style == Style::Markdown => total,
        crit => {
            format!("{total} ({}{}{})", style.extreme(crit).0, crit.name(), style.extreme(crit).1)
        }
    }
}

pub(super) fn whole(outcome: &Outcome, style: Style, most: usize) -> String {
    let (pools, values, kept, out) = Default::default();
    let mut renderer = Renderer {
        style,
        most,
        text: outcome.roll.text(),
        pools,
        values,
        kept,
        struck: false,
        out,
    };
    for (entry, owner) in outcome.trace.entries.iter().zip(outcome.owners()) {
        renderer.pools.entry(owner).or_default().push(&entry.pool);
    }
    for note in &outcome.trace.notes {
        match &note.seen {
            Seen::Number(n) => drop(renderer.values.insert(note.tag, n.to_decimal())),
            Seen::Kept(kept) => drop(renderer.kept.insert(note.tag, kept)),
            Seen::Other => {}
        }
    }
    outcome.roll.ast().into_iter().for_each(|ast| renderer.node(ast, ast.root));
    renderer.script_pools(None);
    let Renderer { mut out, .. } = renderer;
    out = if out.is_empty() {
        ending(outcome, style)
    } else {
        format!("{} = {}", style.line(out.trim_start()), ending(outcome, style))
    };
    if let Some(comment) = outcome.comment().filter(|_| style != Style::Markdown) {
        let _ = write!(out, " # {}", style.escape(comment));
    }
    out
}

pub(super) fn within(outcome: &Outcome, style: Style, max_chars: usize) -> String {
    let fitting =
        |most| Some(whole(outcome, style, most)).filter(|line| line.chars().count() <= max_chars);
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
        let tail = format!("… = {}", ending(outcome, style));
        let Some(mut room) = max_chars.checked_sub(tail.chars().count()) else {
            return style.total(&outcome.total.to_string());
        };
        let escaped = style.line(&style.escape(outcome.roll.text().trim_start()));
        let head: String = escaped
            .chars()
            .take_while(|_| room.checked_sub(1).map(|left| room = left).is_some())
            .collect();
        format!("{}{tail}", head.trim_end_matches('\\'))
    })
}

fn symbol(op: Op, dialect: Dialect, style: Style) -> &'static str {
    match op {
        Op::Add => " + ",
        Op::Subtract => " - ",
        Op::Multiply => " * ",
        Op::Divide => " / ",
        Op::FloorDivide => " // ",
        Op::Modulo => " % ",
        Op::Power if dialect == Dialect::Roll20 && style == Style::Markdown => r" \*\* ",
        Op::Power if dialect == Dialect::Roll20 => " ** ",
        Op::Power => " ^ ",
        Op::Equal => " == ",
        Op::NotEqual => " != ",
        Op::Less => " < ",
        Op::Greater => " > ",
        Op::AtMost => " <= ",
        Op::AtLeast => " >= ",
        Op::Floor => " t",
        Op::Ceiling => " T",
    }
}

impl Renderer<'_> {
    fn put(&mut self, text: impl std::fmt::Display) {
        let _ = write!(self.out, "{text}");
    }

    fn marked(&mut self, (before, after): Marks, inside: impl FnOnce(&mut Self)) {
        self.put(before);
        inside(self);
        self.put(after);
    }

    /// Strikes something out if it was dropped, unless what it is in has been.
    fn unless_kept(&mut self, kept: bool, inside: impl FnOnce(&mut Self)) {
        if kept || self.struck {
            return inside(self);
        }
        self.struck = true;
        self.marked(self.style.dropped(), inside);
        self.struck = false;
    }

    fn node(&mut self, ast: &Ast, id: Id) {
        // A lone number that modifiers acted on is its own only member.
        let lone = !matches!(ast[id].kind, Kind::Set(_) | Kind::Group(_))
            && self.kept.get(&tag(id)) == Some(&&[false][..]);
        deeper(|| {
            self.unless_kept(!lone, |this| {
                this.term(ast, id);
                this.rolled(ast, id);
            });
        });
    }

    fn items(
        &mut self,
        ast: &Ast,
        id: Id,
        items: &[Id],
        (open, separator, close): (&str, &str, &str),
    ) {
        let kept = self
            .kept
            .get(&tag(id))
            .copied()
            .filter(|_| matches!(ast[id].kind, Kind::Set(_) | Kind::Group(_)));
        self.put(open);
        for (index, &item) in items.iter().enumerate() {
            self.put(if index == 0 { "" } else { separator });
            self.unless_kept(kept.and_then(|kept| kept.get(index)) != Some(&false), |this| {
                this.node(ast, item)
            });
        }
        self.put(close);
    }

    /// A count, a size or a modifier's number. A name would run into the letters beside it.
    fn touching(&mut self, ast: &Ast, id: Id) {
        match ast[id].kind {
            Kind::Variable(_) | Kind::Query(..) => self.items(ast, id, &[id], ("(", "", ")")),
            _ => self.node(ast, id),
        }
    }

    /// A node without the dice that it rolled.
    fn term(&mut self, ast: &Ast, id: Id) {
        match &ast[id].kind {
            Kind::Number(n) => self.put(n.to_decimal()),
            Kind::Nothing => self.put(0),
            Kind::Variable(name) | Kind::Query(name, _) => {
                self.put(self.style.escape(name));
                match (&ast[id].kind, self.values.get(&tag(id)).cloned()) {
                    (Kind::Query(_, Some(default)), _) if self.has_dice(ast, *default) => {
                        self.items(ast, id, &[*default], (" (", "", ")"))
                    }
                    (_, Some(value)) => self.put(format_args!(" ({value})")),
                    _ => {}
                }
            }
            Kind::Call(name, arguments) => {
                self.put(self.style.escape(name));
                self.items(ast, id, arguments, ("(", ", ", ")"));
            }
            Kind::Dice(count, sides) => {
                match count {
                    Some(count) => self.touching(ast, *count),
                    None => self.put(1),
                }
                self.put('d');
                match sides {
                    Sides::Number(sides) | Sides::Faces(sides) => self.touching(ast, *sides),
                    Sides::Percent => self.put('%'),
                    Sides::Fate => self.put('F'),
                }
            }
            Kind::Modified(..) => {
                let (base, modifiers) = ast.modifiers(id);
                let has_dice = matches!(ast[base].kind, Kind::Dice(..));
                if has_dice {
                    self.term(ast, base)
                } else {
                    self.node(ast, base)
                }
                for modifier in modifiers {
                    let word = Plain::new(&self.text[modifier.head.span.range()]).text;
                    self.put(if ast.dialect == Dialect::Pcgen {
                        word.into_owned()
                    } else {
                        word.to_lowercase()
                    });
                    modifier.amount.into_iter().for_each(|amount| self.touching(ast, amount));
                }
                if has_dice {
                    self.rolled(ast, base);
                }
            }
            Kind::Labelled(..) => {
                let (inner, labels) = ast.labels(id);
                self.node(ast, inner);
                self.put(' ');
                labels
                    .into_iter()
                    .for_each(|label| self.put(format_args!("[{}]", self.style.escape(label))));
            }
            Kind::Signed(..) => {
                let (inner, signs) = ast.signs(id);
                signs
                    .iter()
                    .rev()
                    .for_each(|&sign| self.put(symbol(sign, ast.dialect, self.style).trim()));
                self.node(ast, inner);
            }
            Kind::Binary(op, ..) => {
                let (first, links) = ast.chain(id, *op);
                self.node(ast, first);
                for (op, right) in links {
                    self.put(symbol(op, ast.dialect, self.style));
                    self.node(ast, right);
                }
            }
            Kind::Round(inner) => self.items(ast, id, &[*inner], ("(", "", ")")),
            Kind::Inline(inner) => self.items(ast, id, &[*inner], ("[[", "", "]]")),
            Kind::Quoted(inner) => self.items(ast, id, &[*inner], ("\"", "", "\"")),
            Kind::Set(items) => {
                self.items(ast, id, items, ("(", ", ", if items.len() == 1 { ",)" } else { ")" }))
            }
            Kind::Group(items) => self.items(ast, id, items, ("{", ", ", "}")),
            Kind::List(items) => self.items(ast, id, items, ("[", ", ", "]")),
            Kind::Places(items) => self.items(ast, id, items, ("", ",", "")),
        }
    }

    /// Whether any dice within a node were rolled.
    fn has_dice(&self, ast: &Ast, id: Id) -> bool {
        ast[id].draws
            && self
                .pools
                .keys()
                .flatten()
                .any(|&owner| ast[id].span.range().contains(&ast[owner].span.range().start))
    }

    /// The dice that a node rolled.
    fn rolled(&mut self, ast: &Ast, id: Id) {
        if matches!(&ast[id].kind, Kind::Call(name, _) if ast.dialect != Dialect::Pcgen || !name.eq_ignore_ascii_case("roll"))
        {
            return self.script_pools(Some(id));
        }
        let pools = self.pools.get(&Some(id)).cloned().unwrap_or_default();
        self.some_of(&pools, "", |this, pool| this.pool(pool));
    }

    /// Pools that a script rolled, which the text says nothing of.
    fn script_pools(&mut self, owner: Option<Id>) {
        let Some(pools) = self.pools.get(&owner).cloned() else { return };
        self.put(" {");
        self.some_of(&pools, ", ", |this, pool| {
            match &pool.shape {
                Shape::Faces(faces) if **faces == [-1, 0, 1] => this.put("dF"),
                Shape::Faces(faces) => this.put(format_args!("d[{} faces]", faces.len())),
                shape => this.put(shape),
            }
            this.pool(pool);
        });
        self.put('}');
    }

    /// As many items as there is room for.
    fn some_of<T>(&mut self, items: &[T], separator: &str, mut each: impl FnMut(&mut Self, &T)) {
        let shown = if separator.is_empty() { self.most.max(1) } else { self.most };
        for (index, item) in items.iter().enumerate().take(shown.saturating_add(1)) {
            self.put(if index == 0 { "" } else { separator });
            if index < shown { each(self, item) } else { self.put('…') }
        }
    }

    fn pool(&mut self, pool: &Pool) {
        let mut dice = dice_of(pool);
        match pool.extra.as_ref().and_then(|extra| extra.ascending) {
            Some(true) => dice.sort_by_key(Die::value),
            Some(false) => dice.sort_by_key(|die| std::cmp::Reverse(die.value())),
            None => {}
        }
        self.marked((" (", ")"), |this| {
            this.some_of(&dice, ", ", |this, die| {
                this.unless_kept(die.kept(), |this| this.die(pool, die))
            })
        });
    }

    /// Each face that a die had before a reroll, and then its last.
    fn die(&mut self, pool: &Pool, die: &Die) {
        let mut lives: Vec<_> = die
            .history
            .split_inclusive(|event| matches!(event.what, Happened::Rerolled { .. }))
            .collect();
        if die.history.last().is_none_or(|event| matches!(event.what, Happened::Rerolled { .. })) {
            lives.push(&[]);
        }
        self.some_of(&lives, ", ", |this, events| {
            let (value, exploded, marks) = match events.last().map(|event| (event.old, event.what))
            {
                Some((old, Happened::Rerolled { exploded })) => {
                    (old, exploded, this.style.rerolled(this.struck))
                }
                _ => (die.value(), die.now.exploded, super::style::UNMARKED),
            };
            // Avrae marks a 1 on any die. Only a clamp can put one on its tens die.
            let crit =
                if value == 1 && !pool.shape.has(1) { Crit::Fail } else { Crit::of(pool, value) };
            this.marked(this.style.extreme(crit), |this| {
                this.marked(marks, |this| {
                    this.put(events.first().map_or(value, |event| event.old));
                    let after = events.iter().skip(1).map(|event| event.old).chain([value]);
                    let changes: Vec<_> =
                        events.iter().map(|event| event.what).zip(after).collect();
                    this.some_of(&changes, "", |this, &(what, after)| match what {
                        Happened::Rerolled { .. } => {}
                        Happened::Clamped => this.put(format_args!(" -> {after}")),
                        Happened::Lowered => this.put("-1"),
                        Happened::Added(face) => this.put(format_args!("!+{face}")),
                        Happened::Discarded(face) => this
                            .marked(this.style.rerolled(this.struck), |this| {
                                this.put(format_args!("({face})"))
                            }),
                    });
                    this.put(
                        if exploded
                            && !changes.iter().any(|(what, _)| matches!(what, Happened::Added(_)))
                        {
                            "!"
                        } else {
                            ""
                        },
                    );
                });
            });
        });
    }
}
