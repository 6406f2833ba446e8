//! Bytes kept in a file and mapped, so that only the parts in use take memory.
#![allow(unsafe_code)]

use std::io::{self, Write};
use std::path::Path;

use memmap2::Mmap;

/// Linux may cache what one write brings as a single block of up to 2 MB, which it then maps and
/// frees only as a whole.
const PIECE: usize = 64 << 10;

/// Maps a copy of `content`, in a file of this folder that no other program can open.
///
/// A file with a name is never mapped: if someone emptied it, reading it would end this process.
pub fn private_copy(folder: &Path, content: &[u8]) -> io::Result<Mmap> {
    let mut file = tempfile::tempfile_in(folder)?;
    content.chunks(PIECE).try_for_each(|piece| file.write_all(piece))?;
    // SAFETY: the file has no name on Unix and is not shared on Windows, so nothing changes it.
    unsafe { Mmap::map(&file) }
}
