//! What the pet and a reply window say to each other, one line of JSON for each message.
//!
//! The pet sends an [`Opening`]. The window then sends the text, as a string, and the pet answers with
//! an [`Outcome`]. After a failure the window may send again.

use std::io::{self, BufRead, Read, Write};

use deskimp_core::behavior::ReplyHeading;
use deskimp_core::model::geometry::Rect;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// The longest prompt fits, however its characters are escaped.
const MAX_MESSAGE_BYTES: u64 = 128 << 10;

/// What the window shows, and where it opens.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Opening {
    pub heading: ReplyHeading,
    /// The pet and its cards, in logical pixels.
    pub beside: Option<Rect>,
    /// The pet's work area.
    pub within: Option<Rect>,
}

/// Whether the text has reached the agent, or why not.
pub type Outcome = Result<(), String>;

pub fn send(writer: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    writer.write_all(&line)
}

/// Waits for the next message. Returns `None` once the other side has closed the channel.
pub fn receive<T: DeserializeOwned>(reader: &mut impl BufRead) -> io::Result<Option<T>> {
    let mut line = Vec::new();
    reader.take(MAX_MESSAGE_BYTES).read_until(b'\n', &mut line)?;
    match line.last() {
        None => Ok(None),
        Some(b'\n') => Ok(Some(serde_json::from_slice(&line)?)),
        Some(_) => Err(io::Error::other("a message is too long, or was cut short")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ask::LONGEST_PROMPT;

    #[test]
    fn the_longest_texts_arrive_whole_and_in_order() {
        let texts = ["\u{1}", "🎉", "\n"].map(|text| text.repeat(LONGEST_PROMPT));
        let mut wire = Vec::new();
        texts.iter().for_each(|text| send(&mut wire, text).unwrap());
        let mut wire = &wire[..];
        let received = std::iter::from_fn(|| receive::<String>(&mut wire).unwrap());
        assert_eq!(received.collect::<Vec<_>>(), texts);
    }

    #[test]
    fn a_message_that_is_cut_short_or_endless_is_an_error() {
        assert!(receive::<String>(&mut &b"\"yes\""[..]).is_err());
        assert!(receive::<String>(&mut io::BufReader::new(io::repeat(b' '))).is_err());
    }
}
