//! Small pictures of pets, cached on disk because each costs a whole decode.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use deskimp_core::model::geometry::{Point, Rect, Size};
use deskimp_core::model::sprite::{CLEAR, Sprite};
use deskimp_os::private;
use fast_image_resize::Resizer;

use super::catalog::Entry;
use super::frames::{crop, resize};
use super::row::Row;
use super::{codec, sheet};

const SIZE: Size = Size::new(48, 48);
const MAX_CACHED: usize = 64;

/// `None` if the pet has nothing to show.
pub fn load(entry: &Entry, cache: &Path) -> Option<Sprite> {
    cached(cache, MAX_CACHED, identity(entry), SIZE, || draw(entry).ok_or(())).ok()
}

/// Changes whenever the pet's first frame may have.
pub fn identity(entry: &Entry) -> u64 {
    let mut hasher = DefaultHasher::new();
    (&entry.name, &entry.folder, entry.sheet_stamp()).hash(&mut hasher);
    if let Ok(pet) = &entry.pet {
        let first = pet.animations[Row::Idle].frames[0].cell;
        (pet.embedded_sheet().len(), pet.grid.columns, pet.grid.rows, first).hash(&mut hasher);
    }
    hasher.finish()
}

/// A picture within `bounds`, drawn only if the folder lacks it. The folder is emptied when it
/// holds `most` pictures.
pub fn cached<E>(
    cache: &Path,
    most: usize,
    identity: u64,
    bounds: Size,
    draw: impl FnOnce() -> Result<Sprite, E>,
) -> Result<Sprite, E> {
    let path = cache.join(format!("{identity:016x}-{}.png", bounds.width));
    let stored = sheet::decode_file(&path).ok().and_then(|image| {
        let size = sheet::image_size(&image);
        let fits = size.width <= bounds.width && size.height <= bounds.height;
        Sprite::new(size, &fits.then(|| crop(&image, Rect::at(Point::default(), size)))?)
    });
    if let Some(picture) = stored {
        return Ok(picture);
    }
    let picture = draw()?;
    if let Err(error) = store(&picture, &path, cache, most) {
        tracing::warn!("cannot write {}: {error}", path.display());
    }
    Ok(picture)
}

/// The first idle frame, without its margins, centred in a square.
fn draw(entry: &Entry) -> Option<Sprite> {
    let pet = entry.pet.as_ref().ok()?;
    let area = pet.grid.cell_rect(pet.animations[Row::Idle].frames[0].cell);
    let pixels = crop(&pet.decode().ok()?.pixels, area);
    let frame = Sprite::new(area.size(), &pixels)?;
    let content = frame.content().size();
    let side = content.width.max(content.height);
    let mut square = vec![CLEAR; Size::new(side, side).area()];
    let (left, top) =
        (((side - content.width) / 2) as usize, ((side - content.height) / 2) as usize);
    let rows = frame.content_pixels().chunks_exact(content.width as usize);
    for (target, row) in square.chunks_exact_mut(side as usize).skip(top).zip(rows) {
        target[left..left + row.len()].copy_from_slice(row);
    }
    Sprite::new(SIZE, &resize(&mut Resizer::new(), square, Size::new(side, side), SIZE))
}

fn store(thumbnail: &Sprite, path: &Path, cache: &Path, most: usize) -> anyhow::Result<()> {
    if fs::read_dir(cache).is_ok_and(|files| files.count() >= most) {
        fs::remove_dir_all(cache)?;
    }
    Ok(private::write(path, &codec::encode_sprite(thumbnail))?)
}
