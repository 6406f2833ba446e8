//! Loading pets' pictures: a still for every tile, and all the frames of the few pets that animate.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context as _, anyhow, ensure};
use deskimp_core::model::geometry::{self, Point, Size};
use deskimp_core::model::scene::Filter;
use deskimp_core::model::sprite::Sprite;
use deskimp_pets::gallery::{Cancelled, Galleries, GalleryListing};
use deskimp_pets::pet::catalog::Entry;
use deskimp_pets::pet::frames::{self, Frames};
use deskimp_pets::pet::grid::Grid;
use deskimp_pets::pet::manifest::Manifest;
use deskimp_pets::pet::row::Row;
use deskimp_pets::pet::sheet::DecodedImage;
use deskimp_pets::pet::{ManifestFile, Pet, Problem, sheet, thumbnail};
use deskimp_pets::workshop::collection::Collection;
use egui::{Color32, ColorImage, Context, Rect, TextureHandle, TextureOptions, Ui, Vec2};
use fast_image_resize::Resizer;
use image::RgbaImage;

use super::loader::{self, IsWanted, LoadKey, Loader};

/// The size of a still picture, which is half of a standard cell.
pub const STILL: Vec2 = Vec2::new(96.0, 104.0);
const MAX_STILLS: usize = 200;
const MAX_STILLS_ON_DISK: usize = 8192;
const MAX_ANIMATIONS: usize = 2;
/// The largest preview that is decoded, since a larger one would delay the others. A standard sheet
/// has 3.5 million pixels.
const MAX_PREVIEW_PIXELS: usize = 8_000_000;
/// The wait before a gallery's sheet is fetched, so that a passing pointer downloads nothing.
const HOVER_DELAY: Duration = Duration::from_millis(300);

/// Where a picture comes from: an installed pet, a gallery's listing, or a dropped collection.
#[derive(Clone)]
pub enum PictureSource {
    Pet(Arc<Entry>),
    Listed(Arc<Galleries>, Arc<GalleryListing>),
    /// The pet that has this index in the collection.
    Found(Arc<Collection>, usize),
}

impl PictureSource {
    /// The source's cache key. For an installed pet it is the entry's address in memory: an entry
    /// is replaced when its files change, and the cache holds the entry so that the address is not
    /// reused.
    pub fn key(&self) -> LoadKey {
        match self {
            Self::Pet(entry) => loader::key(Arc::as_ptr(entry)),
            Self::Listed(_, listing) => loader::key((listing.gallery, &listing.slug)),
            Self::Found(collection, index) => loader::key((Arc::as_ptr(collection), index)),
        }
    }

    /// Whether there is a sheet to animate, and not just a poster.
    pub fn can_move(&self) -> bool {
        match self {
            Self::Pet(entry) => entry.pet.is_ok(),
            Self::Listed(_, listing) => listing.preview.as_ref().is_some_and(|it| it.is_sheet),
            Self::Found(..) => true,
        }
    }

    /// Returns the pixels, and the pet that they are the sheet of. A gallery's poster has no pet.
    fn decode(&self, is_wanted: IsWanted) -> anyhow::Result<(Option<Pet>, DecodedImage)> {
        let (manifest, bytes) = match self {
            Self::Pet(entry) => {
                let pet = entry.pet.clone()?;
                let pixels = pet.decode()?;
                return Ok((Some(pet), pixels));
            }
            Self::Listed(galleries, listing) => {
                (None, galleries.download_preview(listing, &mut |_| go_on_if(is_wanted))?)
            }
            Self::Found(collection, index) => {
                let files = collection.files(&collection.pets[*index])?;
                (files.manifest, files.sheet.1)
            }
        };
        let pixels = decode_preview(&bytes)?;
        let describe = || {
            let manifest = match &manifest {
                Some((_, bytes)) => ManifestFile::decode(bytes)?.manifest,
                None => Manifest::parse("{}")?,
            };
            Pet::describe(&manifest, None, sheet::image_size(&pixels))
        };
        let pet = self.can_move().then(describe).transpose().map_err(|cause| anyhow!(cause))?;
        Ok((pet, pixels))
    }

    fn still(&self, bounds: Size, cache: &Path, is_wanted: IsWanted) -> anyhow::Result<Sprite> {
        let draw = || self.draw_still(bounds, is_wanted);
        let name = match self {
            Self::Pet(entry) => thumbnail::identity(entry),
            Self::Listed(_, listing) => loader::key(listing.preview.as_ref().map(|it| &it.url)),
            // It is shown only once, so it is not worth keeping.
            Self::Found(..) => return draw(),
        };
        thumbnail::cached(cache, MAX_STILLS_ON_DISK, name, bounds, draw)
    }

    fn draw_still(&self, bounds: Size, is_wanted: IsWanted) -> anyhow::Result<Sprite> {
        if let Self::Listed(galleries, listing) = self
            && let Some(bytes) =
                galleries.download_thumbnail(listing, &mut |_| go_on_if(is_wanted))?
        {
            let pixels = decode_preview(&bytes)?;
            let area = cell_in_thumbnail(sheet::image_size(&pixels));
            return shrink(&pixels, area, bounds).context("its picture is blank");
        }
        let (pet, pixels) = self.decode(is_wanted)?;
        let Some(pet) = pet else {
            let whole = geometry::Rect::at(Point::default(), sheet::image_size(&pixels));
            return shrink(&pixels, whole, bounds).context("its picture is blank");
        };
        let first = |cell| shrink(&pixels, pet.grid.cell_rect(cell), bounds);
        if let Some(sprite) = first(pet.animations[Row::Idle].frames[0].cell) {
            return Ok(sprite);
        }
        // The first idle cell is blank. Cutting all the frames is much slower, but skips blank ones.
        let frames = pet.cut_frames(&pixels, bounds.width)?;
        first(frames.animations[Row::Idle].frames[0].cell).context("its picture is blank")
    }

    fn frames(&self, width: i32, is_wanted: IsWanted) -> anyhow::Result<Frames> {
        if matches!(self, Self::Listed(..)) {
            std::thread::sleep(HOVER_DELAY);
            ensure!(is_wanted(), Cancelled);
        }
        let (pet, pixels) = self.decode(is_wanted)?;
        Ok(pet.context("it has only a poster")?.cut_frames(&pixels, width)?)
    }
}

/// Tells a download to stop once its picture is not wanted.
fn go_on_if(is_wanted: IsWanted) -> ControlFlow<()> {
    if is_wanted() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
}

fn decode_preview(bytes: &[u8]) -> anyhow::Result<DecodedImage> {
    let size = sheet::measure_bytes(bytes).map_err(|cause| anyhow!(cause))?;
    ensure!(size.area() <= MAX_PREVIEW_PIXELS, "its preview is too large");
    sheet::decode(bytes).map_err(|cause| anyhow!(cause))
}

/// The part of a thumbnail that shows the cell. petdex pads the cell to a square, with opaque bars.
fn cell_in_thumbnail(size: Size) -> geometry::Rect {
    let cell = Grid::V1.cell_rect(0);
    let bar = (size.width - (size.height * cell.width / cell.height).max(1)).max(0) / 2;
    geometry::Rect::new(bar, 0, size.width - 2 * bar, size.height)
}

/// Scales an area of the image down to fit `bounds`. `None` if the area is blank.
fn shrink(image: &RgbaImage, area: geometry::Rect, bounds: Size) -> Option<Sprite> {
    let (width, height) = (area.width as f32, area.height as f32);
    let scale = (bounds.width as f32 / width).min(bounds.height as f32 / height).min(1.0);
    let side = |length: f32| ((length * scale).round() as i32).max(1);
    let size = Size::new(side(width), side(height));
    let pixels = frames::crop(image, area);
    Sprite::new(size, &frames::resize(&mut Resizer::new(), pixels, area.size(), size))
}

/// A sprite that the window can draw.
pub struct SpriteTexture {
    texture: TextureHandle,
    size: Vec2,
    content: Rect,
}

impl SpriteTexture {
    fn new(ctx: &Context, sprite: &Sprite, filter: Filter) -> Self {
        let (size, content) = (sprite.size(), sprite.content());
        let image = ColorImage::from_rgba_premultiplied(
            [content.width as usize, content.height as usize],
            sprite.content_pixels().as_flattened(),
        );
        let mut options = TextureOptions::LINEAR;
        if filter == Filter::Crisp {
            options.magnification = egui::TextureFilter::Nearest;
        }
        let pair = |x: i32, y: i32| Vec2::new(x as f32, y as f32);
        Self {
            texture: ctx.load_texture("pet", image, options),
            size: pair(size.width, size.height),
            content: Rect::from_min_size(
                pair(content.x, content.y).to_pos2(),
                pair(content.width, content.height),
            ),
        }
    }

    /// Paints it centred in the area, as large as fits.
    pub fn paint(&self, ui: &Ui, area: Rect) {
        let scale = (area.size() / self.size).min_elem();
        let per_point = ui.pixels_per_point();
        let origin = ((area.center() - self.size * scale / 2.0) * per_point).round() / per_point;
        let target = (self.content * scale).translate(origin.to_vec2());
        let whole = Rect::from_min_max(egui::Pos2::ZERO, egui::pos2(1.0, 1.0));
        ui.painter().image(self.texture.id(), target, whole, Color32::WHITE);
    }
}

/// All of a pet's frames, and the textures of those that have been shown.
pub struct AnimationTextures {
    pub frames: Frames,
    shown: HashMap<usize, SpriteTexture>,
}

impl AnimationTextures {
    pub fn paint(&mut self, ui: &Ui, cell: usize, area: Rect) {
        if let Some(sprite) = self.frames.cell(cell) {
            let upload = || SpriteTexture::new(ui.ctx(), sprite, self.frames.filter);
            self.shown.entry(cell).or_insert_with(upload).paint(ui, area);
        }
    }
}

/// A source and its picture, which is `None` if it could not be loaded.
type LoadedPicture<T> = (PictureSource, Option<T>);
/// A function that is called when an installed pet's sheet fails to decode.
type OnDecodeError = Arc<dyn Fn(Arc<Entry>, Problem) + Send + Sync>;

/// The state of a tile's still picture.
pub enum StillPicture<'a> {
    Loading,
    Missing,
    Ready(&'a SpriteTexture),
}

/// The pictures that one page has loaded or is loading.
pub struct PictureCache {
    cache: PathBuf,
    on_decode_error: OnDecodeError,
    stills: Loader<LoadedPicture<SpriteTexture>>,
    animations: Loader<LoadedPicture<AnimationTextures>>,
}

impl PictureCache {
    /// `cache` is the folder for still pictures. Each of the `threads` holds a whole sheet as it
    /// works.
    pub fn new(
        cache: PathBuf,
        threads: usize,
        on_decode_error: impl Fn(Arc<Entry>, Problem) + Send + Sync + 'static,
    ) -> Self {
        let (stills, animations) =
            (Loader::new(threads, MAX_STILLS), Loader::new(1, MAX_ANIMATIONS));
        Self { cache, on_decode_error: Arc::new(on_decode_error), stills, animations }
    }

    pub fn still(&mut self, ctx: &Context, source: &PictureSource) -> StillPicture<'_> {
        let pixels = (STILL * ctx.pixels_per_point()).round();
        let bounds = Size::new(pixels.x as i32, pixels.y as i32);
        let key = loader::key((source.key(), bounds.width));
        let (source, ctx) = (source.clone(), ctx.clone());
        let (cache, on_decode_error) = (self.cache.clone(), Arc::clone(&self.on_decode_error));
        let loaded = self.stills.get(key, move |is_wanted| {
            let sprite = source.still(bounds, &cache, is_wanted);
            loaded(
                source,
                sprite.map(|it| SpriteTexture::new(&ctx, &it, Filter::Smooth)),
                &on_decode_error,
            )
        });
        match loaded {
            None => StillPicture::Loading,
            Some((_, None)) => StillPicture::Missing,
            Some((_, Some(picture))) => StillPicture::Ready(picture),
        }
    }

    /// Returns all of a pet's frames once they are loaded, and otherwise starts loading them.
    pub fn animation(
        &mut self,
        ctx: &Context,
        source: &PictureSource,
    ) -> Option<&mut AnimationTextures> {
        if !source.can_move() {
            return None;
        }
        let width = (2.0 * STILL.x * ctx.pixels_per_point()).round() as i32;
        let key = loader::key((source.key(), width));
        let (source, on_decode_error) = (source.clone(), Arc::clone(&self.on_decode_error));
        let (_, animation) = self.animations.get(key, move |is_wanted| {
            let frames = source.frames(width, is_wanted);
            loaded(
                source,
                frames.map(|frames| AnimationTextures { frames, shown: HashMap::new() }),
                &on_decode_error,
            )
        })?;
        animation.as_mut()
    }

    /// Whether any gallery's preview failed to load.
    pub fn has_failed_preview(&self) -> bool {
        self.stills.results().any(|loaded| {
            matches!(loaded, (PictureSource::Listed(_, listing), None) if listing.preview.is_some())
        })
    }

    pub fn retry_failed(&mut self) {
        self.stills.forget(|(_, picture)| picture.is_none());
        self.animations.forget(|(_, animation)| animation.is_none());
    }

    pub fn end_frame(&mut self, ctx: &Context) {
        self.stills.end_frame(ctx);
        self.animations.end_frame(ctx);
    }
}

/// Turns a job's result into a cache entry, and reports a damaged sheet. `None` if it was
/// cancelled.
fn loaded<T>(
    source: PictureSource,
    result: anyhow::Result<T>,
    on_decode_error: &OnDecodeError,
) -> Option<LoadedPicture<T>> {
    if let Err(error) = &result {
        if error.is::<Cancelled>() {
            return None;
        }
        tracing::debug!("no picture: {error:#}");
        if let (PictureSource::Pet(entry), Some(problem)) =
            (&source, error.downcast_ref::<Problem>())
        {
            on_decode_error(Arc::clone(entry), problem.clone());
        }
    }
    Some((source, result.ok()))
}
