//! Telling whoever typed a bad roll which dialects would take it, what it would mean there, and how to say that here.

use super::ast::{Ast, Kind, Modifier, Op, Verb};
use super::convert::{Converted, Target, sense_of};
use super::dialect::{Dialect, ReadOptions};
use super::dialects::rules;
use super::lower;
use super::lowering::procedure;
use super::names::{Lookup, Nobody, ROLL_ROOM};
use super::read::Reader;
use super::sense::raising::Known;
use super::sense::{sentences, words};
use crate::base::error::{Error, Remedy};
use crate::base::pasted::Plain;
use crate::base::text::{excerpt, listed};

/// Adds to an error the dialects in which the text would work, given which names have a meaning.
pub(crate) fn suggest_dialect(
    error: Error,
    text: &str,
    options: ReadOptions,
    is_known: &dyn Fn(&str) -> bool,
) -> Error {
    let fault = error.span().map_or(0, |span| span.start);
    // Another dialect that takes the faulty part for a comment has not understood it.
    let reads_fault = |ast: &Ast| {
        ast.comment.as_ref().is_none_or(|comment| fault + comment.len() < text.trim_end().len())
    };
    // After a space, `t7` is a target number in several bots, and no bound of PCGen's.
    let is_false_friend = |ast: &Ast| {
        text.get(..fault).is_some_and(|before| before.ends_with(' '))
            && ast.nodes.iter().any(|node| matches!(node.kind, Kind::Binary(Op::Floor | Op::Ceiling, _, bound) if ast[bound].span.start as usize == fault + 1))
    };
    let names_known = |ast: &Ast| {
        lower::user_names(ast).all(|(name, node)| {
            is_known(name) || text[node.span.range()].starts_with(['@', '?', '$'])
        })
    };
    let read = |&dialect: &Dialect| {
        let mut reader =
            Reader::new(ReadOptions { dialect, ..options }, Lookup::new(&Nobody, ROLL_ROOM), None);
        let ast = reader.read(text).ok()?.ast;
        (reads_fault(&ast) && names_known(&ast) && !is_false_friend(&ast)).then_some(ast)
    };
    let others: Vec<Ast> = Dialect::ALL.iter().filter_map(read).collect();
    // If its own dialect reads it too, the fault is in a script or a name.
    if text.is_empty()
        || error.remedies().contains(&Remedy::Message)
        || others.iter().any(|ast| ast.dialect == options.dialect)
    {
        return error;
    }
    let mut readings: Vec<(String, Vec<&str>)> = Vec::new();
    for ast in &others {
        let reading = reading(ast, text, fault);
        match readings.iter_mut().find(|(own, _)| *own == reading) {
            Some((_, dialects)) => dialects.push(ast.dialect.name()),
            None => readings.push((reading, vec![ast.dialect.name()])),
        }
    }
    let readings: Vec<_> = readings
        .iter()
        .map(|(reading, dialects)| format!("in {}, where {reading}", listed(dialects, "or")))
        .collect();
    if readings.is_empty() {
        return error;
    }
    let message = format!("{}; this roll works {}", error.message(), readings.join(", and "));
    // The list of all the modifiers says less than the very roll to write.
    let is_general = |hint: &&str| {
        rules(options.dialect, false).is_some_and(|own| own.lexicon.hints.modifiers == *hint)
    };
    let offer = own_words(&others, text, options, error.hint().filter(|hint| !is_general(hint)));
    let error = offer.into_iter().fold(error, Error::with_hint);
    others
        .iter()
        .map(|ast| Remedy::Dialect(ast.dialect.name()))
        .fold(error.with_message(message), Error::with_remedy)
}

/// How to write what the other dialects make of a text in the dialect at hand, if that has a way. It follows any other `advice`.
fn own_words(
    others: &[Ast],
    text: &str,
    options: ReadOptions,
    advice: Option<&str>,
) -> Option<String> {
    let target = Target::new(options.dialect);
    let (known, mut offers) = (
        Known { are_natural: target.is_natural(), ..Known::NOTHING },
        Vec::<(String, Vec<&str>)>::new(),
    );
    for ast in others {
        let converted = target.roll(ast, text, &known).ok();
        // An offer must be the same roll, and still look like it.
        let brackets = |text: &str| text.matches('(').count();
        let is_fit = |own: &Converted| {
            ast[ast.root].draws
                && own.warnings.is_empty()
                && !advice.is_some_and(|advice| advice.ends_with(&own.text))
                && own.text.len() <= 80
                && brackets(&own.text) <= brackets(text) + 2
                && (options.markers || !target.is_natural() || own.names.is_empty())
        };
        let Some(Converted { text, .. }) = converted.filter(is_fit) else { continue };
        match offers.iter_mut().find(|(own, _)| *own == text) {
            Some((_, dialects)) => dialects.push(ast.dialect.name()),
            None => offers.push((text, vec![ast.dialect.name()])),
        }
    }
    let offer = |(text, dialects): &(String, Vec<&str>)| match dialects.len() == others.len()
        && advice.is_none()
    {
        true => text.clone(),
        false => format!("{text} for what {} means", listed(dialects, "or")),
    };
    let offers: Vec<_> = offers.iter().map(offer).collect();
    let opening =
        advice.map_or_else(|| format!("in {},", options.dialect), |advice| format!("{advice}; or"));
    (!offers.is_empty()).then(|| format!("{opening} write {}", offers.join(", or ")))
}

/// What a tree makes of the part of its text that is at `fault`.
fn reading(ast: &Ast, text: &str, fault: usize) -> String {
    let mut modifiers = Vec::new();
    for node in &ast.nodes {
        match node.kind {
            Kind::Binary(op, left, right)
                if (ast[left].span.end..ast[right].span.start).contains(&(fault as u32))
                    && !text[fault..].starts_with(' ') =>
            {
                let symbol =
                    text[ast[left].span.end as usize..ast[right].span.start as usize].trim();
                let operand = excerpt(&text[ast[right].span.range()]);
                let name = procedure(op, &ast.rules().meaning).0;
                return format!(
                    "`{}` {}",
                    excerpt(&Plain::new(symbol).text),
                    words::does(&words::operation(name, &operand))
                );
            }
            Kind::Modified(_, modifier)
                if node.span.end as usize > fault && modifiers.len() < 3 =>
            {
                let written =
                    excerpt(&text[modifier.head.span.start as usize..node.span.end as usize]);
                modifiers.push(format!("`{written}` {}", effect(ast, text, &modifier)));
            }
            _ => {}
        }
    }
    if !modifiers.is_empty() {
        return modifiers.join(" and ");
    }
    let words = sense_of(ast, &Known::NOTHING).map(|meant| sentences::explain(&meant, &|_| None));
    match words {
        Ok(words) if words.len() <= 100 && !words.contains('\n') => {
            format!("it means \"{}\"", words.trim_end_matches('.'))
        }
        _ => "it is a roll of several steps".to_owned(),
    }
}

/// What a modifier does, by the words that `explain` has for it.
fn effect(ast: &Ast, text: &str, modifier: &Modifier) -> String {
    let (verb, amount) = (
        modifier.head.verb,
        modifier.amount.map(|amount| excerpt(&text[ast[amount].span.range()])),
    );
    let means_top = matches!(
        verb,
        Verb::Explode | Verb::ExplodeEach | Verb::Compound | Verb::Penetrate | Verb::Success
    );
    let n = amount.as_deref().or((!means_top).then_some("1"));
    words::does(&words::action(verb, &words::picked(modifier.head.pick, n), n.unwrap_or_default()))
}
