//! Making the line of a reply within what its request has left of time and memory.

use std::io::{self, Write};

use serde::Serialize;

use super::json::write_line;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::interrupt::{Interrupt, check_time};
use crate::base::limits::size;
use crate::base::platform::Instant;

/// The bytes between two looks at the clock.
const SLICE: usize = 64 << 10;

pub(super) struct Bounded {
    bytes: Vec<u8>,
    room: usize,
    deadline: Option<Instant>,
    interrupt: Interrupt,
    next_look: usize,
    fault: Option<Error>,
}

impl Bounded {
    pub fn new(room: usize, deadline: Option<Instant>, interrupt: Interrupt) -> Bounded {
        Bounded { bytes: Vec::new(), room, deadline, interrupt, next_look: SLICE, fault: None }
    }

    pub fn line(mut self, object: &impl Serialize) -> Result<Vec<u8>> {
        match write_line(&mut self, object) {
            Ok(()) => Ok(self.bytes),
            Err(error) => Err(self
                .fault
                .unwrap_or_else(|| Error::new(ErrorKind::Internal, error.to_string()))),
        }
    }

    #[cold]
    fn look(&mut self, length: usize) -> Result<()> {
        if length > self.room {
            let room = size(self.room as u64 >> 20 << 20);
            let message =
                format!("the reply is over the {room} that the limit on memory leaves for it");
            return Err(Error::limit(message).with_hint("ask for less at a time"));
        }
        self.next_look = (length + SLICE).min(self.room);
        check_time(self.deadline).and_then(|()| self.interrupt.check())
    }
}

impl Write for Bounded {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let length = self.bytes.len() + bytes.len();
        if length > self.next_look
            && let Err(fault) = self.look(length)
        {
            self.fault = Some(fault);
            return Err(io::ErrorKind::Other.into());
        }
        self.bytes.extend_from_slice(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_reply_stops_at_its_deadline() {
        let line = |deadline| {
            Bounded::new(usize::MAX, deadline, Interrupt::default()).line(&vec![0; SLICE])
        };
        assert_eq!(line(None).unwrap().len(), 2 * SLICE + 2);
        assert_eq!(line(Some(Instant::now())).unwrap_err().kind(), ErrorKind::Interrupted);
    }
}
