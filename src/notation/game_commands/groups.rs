//! Where each bracket of a text closes, found in one pass.

use foldhash::HashMap;

#[derive(Clone, Copy, Default)]
pub(super) struct Group {
    /// The offset after its closing bracket.
    pub end: usize,
    /// Whether it has a comma of its own, and so is a list and no roll.
    pub has_comma: bool,
    pub has_dice: bool,
}

/// The groups of a text, by where they open. One that is never closed is left out.
pub(super) fn groups(text: &str, has_inline_rolls: bool) -> HashMap<usize, Group> {
    let (bytes, mut all, mut at) = (text.as_bytes(), HashMap::default(), 0);
    let mut open: Vec<(usize, Group)> = Vec::new();
    while at < bytes.len() {
        let (start, rest) = (at, &bytes[at..]);
        let is_double = has_inline_rolls && matches!(rest, [b'[', b'[', ..] | [b']', b']', ..]);
        at += 1 + usize::from(is_double);
        match (rest, open.last_mut()) {
            ([b'(' | b'{', ..], _) => open.push((start, Group::default())),
            ([b'[', ..], _) if is_double => open.push((start, Group::default())),
            // A label or a quoted text may hold anything.
            ([mark @ (b'[' | b'"'), inside @ ..], _) => {
                let closes = |byte: &u8| *byte == if *mark == b'[' { b']' } else { b'"' };
                at += inside.iter().position(closes).map_or(inside.len(), |length| length + 1);
            }
            ([b')' | b'}' | b']', ..], Some(&mut (start, group))) => {
                all.insert(start, Group { end: at, ..group });
                open.pop();
                open.last_mut().into_iter().for_each(|(_, outer)| outer.has_dice |= group.has_dice);
            }
            ([b',', ..], Some((_, group))) => group.has_comma = true,
            ([b'd' | b'D', b'0'..=b'9' | b'%' | b'(' | b'F', ..], Some((_, group))) => {
                group.has_dice |= !bytes[start - 1].is_ascii_alphabetic();
            }
            _ => {}
        }
    }
    all
}
