//! Following a growing file of JSON lines in bounded memory.

mod parser;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use deskimp_os::file_version::{FileIdentity, FileVersion};
use deskimp_os::text_file;
use serde_json::Value;

pub use self::parser::{TruncatingLineParser, is_cut, read_object, subject_text, uncut_start};

/// How much of a log's past an adapter reads, for the turn under way.
pub const RECENT_BYTES: u64 = 1 << 20;
const BLOCK: usize = 64 << 10;
/// How far back the start of a line is looked for.
const LONGEST_LOOK_BACK: u64 = 64 << 20;

/// A reading position in a file of JSON lines. It keeps no file open between reads.
#[derive(Debug)]
pub struct JsonlTail {
    path: PathBuf,
    identity: Option<FileIdentity>,
    offset: u64,
    line: TruncatingLineParser,
}

/// Whether a read could carry on from where the last one stopped.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TailProgress {
    Continued,
    /// The file was cut short or replaced. Nothing was read, and the tail is now at its end.
    Lost,
}

impl JsonlTail {
    /// Starts reading at `offset`. If that is inside a line, the rest of the line is skipped.
    pub fn at(path: &Path, offset: u64) -> Self {
        Self {
            path: path.to_owned(),
            identity: FileVersion::of(path).map(|version| version.identity),
            offset,
            line: TruncatingLineParser::default(),
        }
    }

    /// As [`Self::at`], but if `offset` is inside a line, reading starts with that whole line.
    pub fn at_line_of(path: &Path, offset: u64) -> Self {
        Self::at(path, line_start(path, offset).unwrap_or(offset))
    }

    /// Calls `each` with every object that has been completed since the last read.
    pub fn read(&mut self, each: impl FnMut(Value)) -> io::Result<TailProgress> {
        self.read_up_to(u64::MAX, each)
    }

    /// As [`Self::read`], but goes no further than the offset `end`.
    pub fn read_up_to(
        &mut self,
        end: u64,
        mut each: impl FnMut(Value),
    ) -> io::Result<TailProgress> {
        let mut file: File = text_file::open_limited(&self.path, u64::MAX)?;
        let length = file.metadata()?.len();
        let identity = FileVersion::of(&self.path).map(|version| version.identity);
        if length < self.offset || self.identity.is_some_and(|known| Some(known) != identity) {
            *self = Self::at(&self.path, length);
            return Ok(TailProgress::Lost);
        }
        self.identity = identity;
        file.seek(SeekFrom::Start(self.offset))?;
        let mut reader =
            BufReader::with_capacity(BLOCK, file.take(end.saturating_sub(self.offset)));
        loop {
            let chunk = reader.fill_buf()?;
            if chunk.is_empty() {
                return Ok(TailProgress::Continued);
            }
            self.line.feed(chunk, &mut each);
            let length = chunk.len();
            self.offset += length as u64;
            reader.consume(length);
        }
    }
}

/// The offset of the line that has the byte at `offset`.
fn line_start(path: &Path, offset: u64) -> Option<u64> {
    let mut file = text_file::open_limited(path, u64::MAX).ok()?;
    let (mut end, mut buffer) = (offset, vec![0; BLOCK]);
    while end > 0 {
        let start = end.saturating_sub(BLOCK as u64);
        if offset - start > LONGEST_LOOK_BACK {
            return None;
        }
        let block = &mut buffer[..(end - start) as usize];
        file.seek(SeekFrom::Start(start)).and_then(|_| file.read_exact(block)).ok()?;
        // `contains` is much faster than `rposition`.
        if block.contains(&b'\n') {
            return Some(start + block.iter().rposition(|&byte| byte == b'\n')? as u64 + 1);
        }
        end = start;
    }
    Some(0)
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::io::Write;

    use serde_json::json;

    use super::*;

    fn read(tail: &mut JsonlTail) -> (Vec<Value>, TailProgress) {
        let mut lines = Vec::new();
        let progress = tail.read(|line| lines.push(line)).unwrap();
        (lines, progress)
    }

    #[test]
    fn garbage_is_skipped_half_lines_wait_and_truncation_is_noticed() {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        let mut tail = JsonlTail::at(file.path(), 0);
        file.write_all(b"\xFF\"oops\n7\n{\"a\": 1}\r\n{\"b\":").unwrap();
        assert_eq!(read(&mut tail), (vec![json!({"a": 1})], TailProgress::Continued));
        file.write_all(b" 2}\n").unwrap();
        assert_eq!(read(&mut tail), (vec![json!({"b": 2})], TailProgress::Continued));
        fs::write(file.path(), "{}\n").unwrap();
        assert_eq!(read(&mut tail), (vec![], TailProgress::Lost));
    }

    #[test]
    fn a_tail_can_start_with_the_whole_line_that_its_offset_is_in() {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        let long = json!({"list": vec![7; 50_000]});
        write!(file, "{{}}\n{long}\n{{\"last\": 1}}\n").unwrap();
        let first_line = |offset| read(&mut JsonlTail::at_line_of(file.path(), offset)).0.remove(0);
        assert_eq!([0, 2].map(first_line), [json!({}), json!({})]);
        assert!([3, 4, 99_000].map(first_line).iter().all(|line| *line == long));
    }
}
