//! String and bytevector ports, and the console.
//!
//! A script reaches nothing outside its engine: the console goes to the host, and standard input is empty.

use super::sequences::{Item, afford, overwrite, slice, view};
use super::strings::{string, text_between};
use super::truth;
use crate::base::error::Error;
use crate::scheme::datum::Sharing;
use crate::scheme::heap::{Blob, Port};
use crate::scheme::reader::Reader;
use crate::scheme::runtime::{Native, PARAMETERS, Res, Runtime, native};
use crate::scheme::word::Word;

pub(super) const TABLE: &[Native] = &[
    native("current-input-port", 0, 0, |rt, _| current(rt, INPUT)),
    native("current-output-port", 0, 0, |rt, _| current(rt, OUTPUT)),
    native("current-error-port", 0, 0, |rt, _| current(rt, ERROR)),
    native("port?", 1, 1, |rt, a| truth(state(rt, a[0]).is_some())),
    native("input-port?", 1, 1, |rt, a| truth(state(rt, a[0]).is_some_and(|port| port.input))),
    native("output-port?", 1, 1, |rt, a| truth(state(rt, a[0]).is_some_and(|port| !port.input))),
    native("textual-port?", 1, 1, |rt, a| truth(state(rt, a[0]).is_some_and(|port| port.textual))),
    native("binary-port?", 1, 1, |rt, a| truth(state(rt, a[0]).is_some_and(|port| !port.textual))),
    native("input-port-open?", 1, 1, |rt, a| {
        any_port(rt, a[0]).and_then(|port| truth(port.input && port.open))
    }),
    native("output-port-open?", 1, 1, |rt, a| {
        any_port(rt, a[0]).and_then(|port| truth(!port.input && port.open))
    }),
    native("close-port", 1, 1, |rt, a| close(rt, a[0], None)),
    native("close-input-port", 1, 1, |rt, a| close(rt, a[0], Some(true))),
    native("close-output-port", 1, 1, |rt, a| close(rt, a[0], Some(false))),
    native("open-input-string", 1, 1, |rt, a| {
        rt.text(a[0]).and_then(|text| open(rt, true, true, &text, Vec::new()))
    }),
    native("open-input-bytevector", 1, 1, |rt, a| {
        slice(rt, a[0], &[]).and_then(|bytes| open(rt, true, false, "", bytes))
    }),
    native("open-output-string", 0, 0, |rt, _| open(rt, false, true, "", Vec::new())),
    native("open-output-bytevector", 0, 0, |rt, _| open(rt, false, false, "", Vec::new())),
    native("get-output-string", 1, 1, |rt, a| {
        written(rt, a[0], true).and_then(|text| string(rt, &String::from_utf8_lossy(&text)))
    }),
    native("get-output-bytevector", 1, 1, |rt, a| {
        written(rt, a[0], false).map(|bytes| u8::build(&mut rt.heap, bytes))
    }),
    native("eof-object", 0, 0, |_, _| Ok(Word::EOF)),
    native("eof-object?", 1, 1, |_, a| truth(a[0] == Word::EOF)),
    native("read", 0, 1, read),
    native("read-char", 0, 1, |rt, a| next_char(rt, a, true)),
    native("peek-char", 0, 1, |rt, a| next_char(rt, a, false)),
    native("read-line", 0, 1, read_line),
    native("read-string", 1, 2, read_string),
    native("char-ready?", 0, 1, |rt, a| usable(rt, a.first(), true, true).map(|_| Word::TRUE)),
    native("read-u8", 0, 1, |rt, a| next_byte(rt, a, true)),
    native("peek-u8", 0, 1, |rt, a| next_byte(rt, a, false)),
    native("read-bytevector", 1, 2, |rt, a| {
        let bytes = rt.natural(a[0]).and_then(|count| take_bytes(rt, a.get(1), count))?;
        Ok(bytes.map_or(Word::EOF, |bytes| u8::build(&mut rt.heap, bytes)))
    }),
    native("read-bytevector!", 1, 4, read_into),
    native("u8-ready?", 0, 1, |rt, a| usable(rt, a.first(), true, false).map(|_| Word::TRUE)),
    native("display", 1, 2, |rt, a| match rt.heap.as_chars(a[0]) {
        Some(_) => rt.text(a[0]).and_then(|text| put_text(rt, a.get(1), &text)),
        None => rt
            .export(a[0])
            .map_err(Into::into)
            .and_then(|datum| put_text(rt, a.get(1), &format!("{datum:#}"))),
    }),
    native("write", 1, 2, |rt, a| write(rt, a, Sharing::Cycles)),
    native("write-simple", 1, 2, |rt, a| write(rt, a, Sharing::Cycles)),
    native("write-shared", 1, 2, |rt, a| write(rt, a, Sharing::All)),
    native("newline", 0, 1, |rt, a| put_text(rt, a.first(), "\n")),
    native("write-char", 1, 2, |rt, a| {
        char::from_value(rt, a[0]).and_then(|c| put_text(rt, a.get(1), c.encode_utf8(&mut [0; 4])))
    }),
    native("write-string", 1, 4, |rt, a| {
        text_between(rt, a[0], bounds(a)).and_then(|text| put_text(rt, a.get(1), &text))
    }),
    native("write-u8", 1, 2, |rt, a| {
        u8::from_value(rt, a[0]).and_then(|byte| put_bytes(rt, a.get(1), &[byte]))
    }),
    native("write-bytevector", 1, 4, |rt, a| {
        slice(rt, a[0], bounds(a)).and_then(|bytes| put_bytes(rt, a.get(1), &bytes))
    }),
    native("flush-output-port", 0, 1, |rt, a| {
        let textual = a.first().and_then(|&port| state(rt, port)).is_none_or(|port| port.textual);
        usable(rt, a.first(), false, textual).map(|_| Word::UNSPECIFIED)
    }),
];

// The keys under which `parameterize` binds the current ports.
const INPUT: Word = Word::int(0);
const OUTPUT: Word = Word::int(1);
const ERROR: Word = Word::int(2);

/// What a write to the console costs, since the host may make a system call for each.
const CONSOLE_STEPS: usize = 16;

#[derive(Clone, Copy)]
struct State {
    input: bool,
    textual: bool,
    open: bool,
}

fn port(rt: &Runtime, value: Word) -> Option<&Port> {
    if let Blob::Port(port) = rt.heap.blob(value)? { Some(port) } else { None }
}

/// Changes a port, unless it is one of the two that have no state.
fn change(rt: &mut Runtime, value: Word, change: impl FnOnce(&mut Port)) {
    if let Some(Blob::Port(port)) = rt.heap.blob_mut(value) {
        change(port);
    }
}

fn state(rt: &Runtime, value: Word) -> Option<State> {
    match value {
        Word::CONSOLE | Word::NO_INPUT => {
            Some(State { input: value == Word::NO_INPUT, textual: true, open: true })
        }
        _ => port(rt, value).map(|port| State {
            input: port.input,
            textual: port.textual,
            open: port.open,
        }),
    }
}

fn any_port(rt: &Runtime, value: Word) -> Res<State> {
    state(rt, value).ok_or_else(|| rt.expected("a port", value))
}

fn current(rt: &mut Runtime, key: Word) -> Res {
    let mut bindings = rt.registers[PARAMETERS];
    while let Some((binding, rest)) = rt.heap.pair(bindings) {
        match rt.heap.pair(binding) {
            Some((bound, port)) if bound == key => return Ok(port),
            _ => bindings = rest,
        }
        rt.charge(1)?;
    }
    Ok(if key == INPUT { Word::NO_INPUT } else { Word::CONSOLE })
}

/// The port given, or else the current one, which must be open and of this kind.
fn usable(rt: &mut Runtime, given: Option<&Word>, input: bool, textual: bool) -> Res {
    let value = given
        .map_or_else(|| current(rt, if input { INPUT } else { OUTPUT }), |&given| Ok(given))?;
    match state(rt, value).filter(|port| port.input == input && port.textual == textual) {
        Some(port) if port.open => Ok(value),
        Some(_) => Err(Error::value("this port is closed").into()),
        None => {
            let (content, direction) = (
                if textual { "textual" } else { "binary" },
                if input { "input" } else { "output" },
            );
            Err(rt.expected(&format!("a {content} {direction} port"), value))
        }
    }
}

/// The optional start and end that follow a sequence and a port.
fn bounds(args: &[Word]) -> &[Word] {
    args.get(2..).unwrap_or_default()
}

fn open(rt: &mut Runtime, input: bool, textual: bool, text: &str, bytes: Vec<u8>) -> Res {
    rt.afford(256 + text.len())?;
    Ok(rt.heap.add(Blob::Port(Box::new(Port {
        input,
        textual,
        open: true,
        fold_case: false,
        text: text.into(),
        at: 0,
        bytes,
    }))))
}

fn close(rt: &mut Runtime, value: Word, input: Option<bool>) -> Res {
    let actual = any_port(rt, value)?.input;
    if input.is_some_and(|input| input != actual) {
        return Err(rt.expected(if actual { "an output port" } else { "an input port" }, value));
    }
    change(rt, value, |port| port.open = false);
    Ok(Word::UNSPECIFIED)
}

fn written(rt: &mut Runtime, value: Word, textual: bool) -> Res<Vec<u8>> {
    let Some(sink) = port(rt, value).filter(|port| !port.input && port.textual == textual) else {
        return Err(rt.expected(
            if textual { "a string output port" } else { "a bytevector output port" },
            value,
        ));
    };
    let length = sink.bytes.len();
    afford::<u8>(rt, length)?;
    Ok(port(rt, value).map(|port| port.bytes.clone()).unwrap_or_default())
}

fn append(rt: &mut Runtime, value: Word, bytes: &[u8]) -> Res {
    rt.afford(bytes.len())?;
    change(rt, value, |port| port.bytes.extend_from_slice(bytes));
    rt.heap.grew(bytes.len());
    Ok(Word::UNSPECIFIED)
}

fn put_bytes(rt: &mut Runtime, given: Option<&Word>, bytes: &[u8]) -> Res {
    usable(rt, given, false, false).and_then(|port| append(rt, port, bytes))
}

fn put_text(rt: &mut Runtime, given: Option<&Word>, text: &str) -> Res {
    let port = usable(rt, given, false, true)?;
    rt.charge(text.len() / 4 + if port == Word::CONSOLE { CONSOLE_STEPS } else { 1 })?;
    if port != Word::CONSOLE {
        return append(rt, port, text.as_bytes());
    }
    rt.print(text)?;
    Ok(Word::UNSPECIFIED)
}

fn write(rt: &mut Runtime, args: &[Word], sharing: Sharing) -> Res {
    let datum = rt.export_with(args[0], sharing)?;
    put_text(rt, args.get(1), &datum.to_string())
}

/// What a textual input port has yet to read.
fn unread(rt: &Runtime, value: Word) -> &str {
    port(rt, value).map_or("", |port| &port.text[port.at..])
}

fn next_char(rt: &mut Runtime, args: &[Word], advance: bool) -> Res {
    let value = usable(rt, args.first(), true, true)?;
    let Some(c) = unread(rt, value).chars().next() else { return Ok(Word::EOF) };
    if advance {
        change(rt, value, |port| port.at += c.len_utf8());
    }
    Ok(Word::char(c))
}

/// Reads `length` bytes as a string, and passes over `skip` more.
fn take_text(rt: &mut Runtime, value: Word, length: usize, skip: usize) -> Res {
    let text = unread(rt, value)[..length].to_owned();
    change(rt, value, |port| port.at += length + skip);
    string(rt, &text)
}

fn read_line(rt: &mut Runtime, args: &[Word]) -> Res {
    let value = usable(rt, args.first(), true, true)?;
    let text = unread(rt, value);
    match text.find(['\n', '\r']) {
        Some(end) => {
            let ending = if text[end..].starts_with("\r\n") { 2 } else { 1 };
            take_text(rt, value, end, ending)
        }
        None if text.is_empty() => Ok(Word::EOF),
        None => {
            let end = text.len();
            take_text(rt, value, end, 0)
        }
    }
}

fn read_string(rt: &mut Runtime, args: &[Word]) -> Res {
    let (count, value) = (rt.natural(args[0])?, usable(rt, args.get(1), true, true)?);
    let text = unread(rt, value);
    if text.is_empty() && count > 0 {
        return Ok(Word::EOF);
    }
    let end = text.char_indices().nth(count).map_or(text.len(), |(end, _)| end);
    take_text(rt, value, end, 0)
}

fn read(rt: &mut Runtime, args: &[Word]) -> Res {
    /// What reading can cost for each byte of text.
    const STEPS: usize = 8;
    const BYTES: usize = 16;

    let value = usable(rt, args.first(), true, true)?;
    // A datum's length is not known until it is read, so the reader sees only as much as could be paid for.
    let (text, steps) = (unread(rt, value), usize::try_from(rt.steps_left()).unwrap_or(usize::MAX));
    let most = (steps / STEPS).min(rt.limits.memory_bytes() / BYTES).min(text.len());
    let window = (0..=most).rev().find(|&end| text.is_char_boundary(end)).unwrap_or(0);
    let mut reader = Reader::new(&text[..window]);
    reader.fold_case = port(rt, value).is_some_and(|port| port.fold_case);
    let datum = reader.read();
    let (length, fold_case) = (reader.offset(), reader.fold_case);
    if window < text.len()
        && (length == window || datum.as_ref().is_err_and(crate::scheme::reader::is_unfinished))
    {
        return Err(if most == steps / STEPS {
            rt.limits.too_many_steps()
        } else {
            rt.limits.too_much_memory()
        }
        .into());
    }
    // A fault may have been found by looking through all the rest.
    rt.charge(8 + STEPS * length + if datum.is_err() { window / 8 } else { 0 })?;
    change(rt, value, |port| (port.at, port.fold_case) = (port.at + length, fold_case));
    let before = rt.heap.bytes();
    let value = datum?.map_or(Ok(Word::EOF), |datum| rt.heap.import(&datum))?;
    rt.charge((rt.heap.bytes() - before) / 8)?;
    Ok(value)
}

fn next_byte(rt: &mut Runtime, args: &[Word], advance: bool) -> Res {
    let value = usable(rt, args.first(), true, false)?;
    let Some(&byte) = port(rt, value).and_then(|port| port.bytes.get(port.at)) else {
        return Ok(Word::EOF);
    };
    if advance {
        change(rt, value, |port| port.at += 1);
    }
    Ok(byte.to_value())
}

/// Up to `count` bytes, or `None` if some are wanted and none are left.
fn take_bytes(rt: &mut Runtime, given: Option<&Word>, count: usize) -> Res<Option<Vec<u8>>> {
    let value = usable(rt, given, true, false)?;
    let length = port(rt, value).map_or(0, |port| count.min(port.bytes.len() - port.at));
    afford::<u8>(rt, length)?;
    let bytes = port(rt, value).map(|port| port.bytes[port.at..][..length].to_vec());
    change(rt, value, |port| port.at += length);
    Ok(bytes.filter(|_| length > 0 || count == 0))
}

fn read_into(rt: &mut Runtime, args: &[Word]) -> Res {
    let range = rt.range(bounds(args), view::<u8>(rt, args[0])?.len())?;
    let Some(bytes) = take_bytes(rt, args.get(1), range.len())? else { return Ok(Word::EOF) };
    overwrite(rt, args[0], range.start, bytes.iter().copied()).map(|_| Word::count(bytes.len()))
}
