//! Reading and writing zips.
//!
//! A zip is untrusted, so it is never unpacked. No name in it becomes a path on the disk, and only
//! the entries that are asked for are inflated, into memory.

use std::collections::BTreeMap;
use std::io::{self, Cursor, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use deskimp_core::model::text::one_line;
use zip::read::{ArchiveOffset, Config};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::pet::Problem;
use crate::pet::folder::{self, relative_inside};

/// The most files and folders in a zip, or in a folder that is searched for pets.
pub const MAX_ENTRIES: usize = 50_000;
/// The most that is read to list a zip. The list takes several times as much memory.
const MAX_LIST_BYTES: u64 = 16 << 20;
/// The end records lie within this many bytes of a zip's end.
const TAIL_BYTES: u64 = 66 << 10;
const MAX_LINK_BYTES: u64 = 4096;
const MAX_LINKS_IN_A_ROW: usize = 8;
const DISTRUST: &str = "a pet needs no such thing, so get it from somewhere else";
const REPACK: &str = "zip the pet's two files by themselves";
const FETCH_AGAIN: &str = "download it again";

/// A file or a download, which can be read in any order.
pub trait Seekable: Read + Seek + Send {}
impl<T: Read + Seek + Send> Seekable for T {}

pub fn is_zip(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK")
}

/// Zips a pet's two files. The same files always make the same zip.
pub fn write(files: [(&str, &[u8]); 2]) -> io::Result<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::DEFAULT.unix_permissions(0o644);
    for (name, content) in files {
        // The sheet is compressed already, and the manifest is small.
        zip.start_file(name, options.compression_method(CompressionMethod::Stored))?;
        zip.write_all(content)?;
    }
    Ok(zip.finish()?.into_inner())
}

/// Whether a file is a zip that lists a manifest or a sheet, even if it would not install.
pub fn holds_pet(path: &Path) -> bool {
    let Some(zip) = list_file(path) else { return false };
    let paths: Vec<_> = zip.file_names().flatten().map(|name| PathBuf::from(&*name)).collect();
    folder::holds_pet(&paths)
}

/// How many entries a file has, if it is a zip.
pub fn entry_count(path: &Path) -> Option<usize> {
    list_file(path).map(|zip| zip.len())
}

/// An open zip, none of whose entries has a path that leads outside it.
pub struct ZipFiles {
    origin: PathBuf,
    zip: ZipArchive<RationedReader>,
    /// The zip's files and links, without its folders.
    pub entries: BTreeMap<PathBuf, ZipEntry>,
}

/// What a zip's directory says of one file.
pub struct ZipEntry {
    index: usize,
    is_link: bool,
    /// Whether its name is UTF-8. Any other name can't be shown.
    pub is_utf8: bool,
    pub size: u64,
    pub checksum: u32,
}

impl ZipFiles {
    /// Lists a zip's files. `origin` names the zip in errors. A path that leads outside rejects the
    /// whole zip, since only a hostile one has it.
    pub fn open(origin: &Path, content: Box<dyn Seekable>) -> Result<Self, Problem> {
        let zip = list(origin, content)?;
        if zip.has_duplicate_names() {
            return Err(Problem::new(origin, "two of its entries have one name", REPACK));
        }
        let mut entries = BTreeMap::new();
        for index in 0..zip.len() {
            let entry = zip.by_index_data(index).map_err(|error| damaged(origin, error))?;
            // Many tools write UTF-8 names without saying so. Names in other encodings only need to
            // differ.
            let (name, is_utf8) = match str::from_utf8(entry.name_raw()) {
                Ok(name) => (name.to_owned(), true),
                Err(_) => (entry.name_raw().iter().copied().map(char::from).collect(), false),
            };
            let Some(path) = entry_path(&name) else {
                return Err(faulty(origin, &name, "leads outside the pet's folder", DISTRUST));
            };
            let (is_link, size, checksum) = (entry.is_symlink(), entry.size(), entry.crc32());
            let entry = ZipEntry { index, is_link, is_utf8, size, checksum };
            if !name.ends_with(['/', '\\']) && entries.insert(path, entry).is_some() {
                return Err(faulty(origin, &name, "is there twice", REPACK));
            }
        }
        Ok(Self { origin: origin.to_owned(), zip, entries })
    }

    /// The file that a path leads to, through any links. `None` if that is not in the zip.
    pub fn resolve(&mut self, path: &Path) -> Option<PathBuf> {
        let mut path = path.to_owned();
        for _ in 0..=MAX_LINKS_IN_A_ROW {
            if !self.entries.get(&path)?.is_link {
                return Some(path);
            }
            let target = String::from_utf8(self.inflate(&path, MAX_LINK_BYTES).ok()?).ok()?;
            if target.starts_with(['/', '\\']) {
                return None;
            }
            path = entry_path(&format!("./{}/{target}", path.parent()?.display()))?;
        }
        None
    }

    /// Inflates one of the `entries`, reading at most one byte more than the size that it claims.
    pub fn inflate(&mut self, path: &Path, limit: u64) -> Result<Vec<u8>, Problem> {
        let origin = &self.origin;
        let fault = |fault: &str, remedy| faulty(origin, &path.to_string_lossy(), fault, remedy);
        let ZipEntry { index, size, .. } = self.entries[path];
        let listed = self.zip.by_index_data(index).map_err(|error| damaged(origin, error))?;
        if listed.encrypted() {
            let remedy = "unzip it with its password, and install the folder";
            return Err(fault("is encrypted", remedy));
        }
        if !matches!(listed.compression(), CompressionMethod::Stored | CompressionMethod::Deflated)
        {
            let remedy = "unzip it yourself, and install the folder";
            return Err(fault("is compressed in a rare way", remedy));
        }
        if size > limit {
            let cause = format!("is larger than the limit of {} MB", limit >> 20);
            return Err(fault(&cause, "make it smaller"));
        }
        let entry = self.zip.by_index(index).map_err(|error| damaged(origin, error))?;
        let mut bytes = Vec::new();
        match entry.take(size + 1).read_to_end(&mut bytes) {
            Ok(length) if length as u64 == size => Ok(bytes),
            Ok(_) => Err(fault("is damaged (it is not the size it claims)", FETCH_AGAIN)),
            Err(error) => Err(fault(&format!("is damaged ({error})"), FETCH_AGAIN)),
        }
    }
}

/// An entry's name as a relative path, or `None` if it leads outside the zip. A colon is harmless
/// except after a drive's letter, and repositories have names such as `a.png:Zone.Identifier`.
fn entry_path(name: &str) -> Option<PathBuf> {
    let has_drive = matches!(name.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic());
    relative_inside(&name.replace(':', "-")).filter(|_| !has_drive)
}

/// A reader that fails once it has read its ration of bytes.
struct RationedReader {
    content: Box<dyn Seekable>,
    ration: Arc<AtomicU64>,
}

impl Read for RationedReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let left = self.ration.load(Ordering::Relaxed);
        if left == 0 {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let length = self.content.read(buffer)?;
        self.ration.store(left.saturating_sub(length as u64), Ordering::Relaxed);
        Ok(length)
    }
}

impl Seek for RationedReader {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.content.seek(position)
    }
}

fn list_file(path: &Path) -> Option<ZipArchive<RationedReader>> {
    list(path, Box::new(deskimp_os::text_file::open_limited(path, u64::MAX).ok()?)).ok()
}

/// Reads a zip's directory, unless it is too large.
fn list(
    origin: &Path,
    mut content: Box<dyn Seekable>,
) -> Result<ZipArchive<RationedReader>, Problem> {
    let limit = |count: u64| {
        let cause = format!("it has {count} entries, and the limit is {MAX_ENTRIES}");
        if count > MAX_ENTRIES as u64 { Err(Problem::new(origin, cause, REPACK)) } else { Ok(()) }
    };
    // Check the count first, since the library reserves memory for as many entries as are claimed.
    // Only zip64 can claim over 65,535.
    limit(zip64_count(&mut *content).map_err(|error| damaged(origin, error))?)?;
    let ration = Arc::new(AtomicU64::new(MAX_LIST_BYTES));
    let reader = RationedReader { content, ration: Arc::clone(&ration) };
    // With a known offset, the library reads only the end records that were just checked.
    let zip = ZipArchive::with_config(Config { archive_offset: ArchiveOffset::Known(0) }, reader);
    if ration.swap(u64::MAX, Ordering::Relaxed) == 0 {
        let cause = format!("its list of files is over the limit of {} MB", MAX_LIST_BYTES >> 20);
        return Err(Problem::new(origin, cause, REPACK));
    }
    let zip = zip.map_err(|error| damaged(origin, error))?;
    limit(zip.len() as u64).map(|()| zip)
}

/// The most entries that any zip64 end record claims, or 0 if there is none.
fn zip64_count(content: &mut dyn Seekable) -> io::Result<u64> {
    let length = content.seek(SeekFrom::End(0))?;
    content.seek(SeekFrom::Start(length.saturating_sub(TAIL_BYTES)))?;
    let mut tail = Vec::new();
    content.read_to_end(&mut tail)?;
    let mut most = 0;
    for locator in tail.array_windows::<16>().filter(|bytes| bytes.starts_with(b"PK\x06\x07")) {
        let start = u64::from_le_bytes(locator.as_chunks().0[1]);
        let mut record = [0; 40];
        if start > length.saturating_sub(record.len() as u64) {
            continue;
        }
        content.seek(SeekFrom::Start(start))?;
        content.read_exact(&mut record)?;
        if !record.starts_with(b"PK\x06\x06") {
            continue;
        }
        // The library also reserves memory for the record itself, whose length it takes from here.
        let claimed = u64::from_le_bytes(record[4..].as_chunks().0[0]);
        if claimed > TAIL_BYTES {
            return Err(io::Error::other("its end record is too long"));
        }
        most = most.max(u64::from_le_bytes(record.as_chunks().0[4]));
    }
    Ok(most)
}

fn faulty(origin: &Path, entry: &str, fault: &str, remedy: &'static str) -> Problem {
    Problem::new(origin, format!("its entry \"{}\" {fault}", one_line(entry, 120)), remedy)
}

fn damaged(origin: &Path, error: impl std::fmt::Display) -> Problem {
    Problem::new(origin, format!("the zip is damaged or cut short ({error})"), FETCH_AGAIN)
}
