//! A disk cache of cut frames. With it, starting needs no decoding, and frames that are never shown
//! take no memory.
//!
//! A file starts with four-byte numbers: 1 for pixel art or else 0, then the x, y, width and height
//! of each cell's content. The cells' pixels follow, and then an eight-byte checksum. Everything
//! else that the frames depend on is in the file's name.

use std::cmp::Reverse;
use std::fs::{self, DirEntry};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use deskimp_core::model::geometry::Rect;
use deskimp_core::model::scene::Filter;
use deskimp_core::model::sprite::{SharedBytes, Sprite};
use deskimp_os::{mapped, private, text_file};

use super::Pet;
use super::catalog::Entry;
use super::frames::{self, Frames};

/// The format's version. Raise it whenever the layout changes, or the way that frames are cut.
const FORMAT: u32 = 2;
/// Enough for two sizes of each pet on screen.
const MAX_FILES: usize = 16;
/// The sizes of frames, in bytes, that are cached. Smaller ones are quick to cut again, and larger
/// ones would waste disk space.
const WORTH_KEEPING: std::ops::Range<usize> = 256 << 10..32 << 20;
/// The largest file that is read, with room for the header and the checksum.
const MAX_BYTES: u64 = WORTH_KEEPING.end as u64 + (8 << 10);

/// Loads cached frames. Returns `None` unless they were stored whole, from the same sheet.
pub fn load(folder: &Path, entry: &Entry, width: i32) -> Option<Frames> {
    let pet = entry.pet.as_ref().ok()?;
    let stored = text_file::read_bytes(&path(folder, entry, width)?, MAX_BYTES).ok()?;
    let (content, _) =
        stored.split_last_chunk().filter(|(content, sum)| checksum(content) == **sum)?;
    let file = Arc::new(mapped::private_copy(folder, content).ok()?);
    let shared: SharedBytes = file.clone();
    let (numbers, _) = file.as_chunks::<4>();
    let (header, _) = numbers.split_at_checked(1 + 4 * pet.grid.cell_count())?;
    let filter = if header[0] == [0; 4] { Filter::Smooth } else { Filter::Crisp };
    let (mut cells, mut offset) = (Vec::new(), size_of_val(header));
    for place in header[1..].as_chunks::<4>().0 {
        let [x, y, width_of_content, height] = place.map(i32::from_le_bytes);
        if width_of_content == 0 {
            cells.push(None);
            continue;
        }
        let content = Rect::new(x, y, width_of_content, height);
        let sprite = Sprite::in_file(frames::cut_size(pet.grid, width), content, &shared, offset)?;
        offset += size_of_val(sprite.content_pixels());
        cells.push(Some(Arc::new(sprite)));
    }
    (offset == file.len()).then(|| frames::from_cells(pet, width, cells, |_| filter).ok())?
}

/// Caches the frames, and returns them as [`load`] would. The caller should use those instead.
pub fn store(folder: &Path, entry: &Entry, frames: &Frames) -> Option<Frames> {
    let cells = || (0..frames.grid.cell_count()).map(|index| frames.cell(index));
    let pixels = || cells().flatten().map(|sprite| sprite.content_pixels().as_flattened());
    if !WORTH_KEEPING.contains(&pixels().map(<[u8]>::len).sum()) {
        return None;
    }
    let places = cells().map(|cell| cell.map_or(Rect::default(), |sprite| sprite.content()));
    let numbers = std::iter::once(i32::from(frames.filter == Filter::Crisp))
        .chain(places.flat_map(|Rect { x, y, width, height }| [x, y, width, height]));
    let header: Vec<_> = numbers.flat_map(i32::to_le_bytes).collect();
    let mut bytes = Vec::from_iter([&header[..]].into_iter().chain(pixels())).concat();
    bytes.extend(checksum(&bytes));

    make_room(folder);
    let path = path(folder, entry, frames.cut_width)?;
    if let Err(error) = private::write(&path, &bytes) {
        tracing::debug!("cannot write {}: {error}", path.display());
    }
    drop(bytes);
    load(folder, entry, frames.cut_width)
}

/// The widths that this pet is stored at, the latest first.
pub fn widths(folder: &Path, entry: &Entry) -> Vec<i32> {
    let Some(prefix) = entry.pet.as_ref().ok().map(|pet| prefix(entry, pet)) else {
        return Vec::new();
    };
    let width = |file: DirEntry| file.file_name().to_str()?.strip_prefix(&prefix)?.parse().ok();
    latest_first(folder).into_iter().filter_map(width).filter(|&width| width > 0).collect()
}

fn checksum(content: &[u8]) -> [u8; 8] {
    let mut hasher = DefaultHasher::new();
    hasher.write(content);
    hasher.finish().to_le_bytes()
}

fn path(folder: &Path, entry: &Entry, width: i32) -> Option<PathBuf> {
    let pet = entry.pet.as_ref().ok()?;
    Some(folder.join(format!("{}{}", prefix(entry, pet), frames::cut_size(pet.grid, width).width)))
}

/// The start of a pet's cache files' names: a hash of all that the frames depend on but the width.
fn prefix(entry: &Entry, pet: &Pet) -> String {
    let mut hasher = DefaultHasher::new();
    (FORMAT, env!("CARGO_PKG_VERSION"), entry.sheet_stamp(), pet.embedded_sheet())
        .hash(&mut hasher);
    (pet.grid.columns, pet.grid.rows, Vec::from_iter(pet.animations.cells())).hash(&mut hasher);
    format!("{:016x}-", hasher.finish())
}

fn latest_first(folder: &Path) -> Vec<DirEntry> {
    let mut files: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().collect();
    files.sort_by_cached_key(|file| Reverse(file.metadata().and_then(|it| it.modified()).ok()));
    files
}

/// Removes the oldest files, so that one more fits.
fn make_room(folder: &Path) {
    // Windows refuses to remove a file that is in use. It is removed another time.
    latest_first(folder)
        .iter()
        .skip(MAX_FILES - 1)
        .for_each(|file| drop(fs::remove_file(file.path())));
}
