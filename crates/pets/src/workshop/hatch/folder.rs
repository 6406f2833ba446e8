//! Finding the strips in a folder, and decoding them whatever they are called.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::bail;
use deskimp_os::text_file;
use image::ImageFormat;

use super::miscount::PICTURE_PREFIX;
use super::run_folder;
use super::strip::Strip;
use crate::pet::budget::MemoryBudget;
use crate::pet::folder::is_litter;
use crate::pet::sheet::{self, DecodedImage};
use crate::pet::{Problem, codec};

/// The memory budget for decoding strips. It is less than that for sheets, since the poses of
/// earlier strips stay in memory.
static STRIPS: MemoryBudget = MemoryBudget::new(190);
/// The memory that decoding a JPEG takes: the result, and a progressive JPEG's coefficients.
const JPEG_BYTES_PER_PIXEL: f64 = 10.0;
const REMEDY: &str = "save it again as a PNG, within 4096 px a side";

/// The pictures that may lie among the strips without a note: ours, and the skill's references.
const NOT_ROWS: [&str; 6] = [
    "character",
    "spritesheet",
    "base",
    "canonical-base",
    "look-cardinals",
    "look-anchors-approved",
];

/// Finds each strip's file, in or below `folder`, in sheet order. Without a base pet, every
/// animation must have a strip or a mirror image of one.
pub fn strips(
    folder: &Path,
    has_base: bool,
    notes: &mut Vec<String>,
) -> anyhow::Result<Vec<(Strip, PathBuf)>> {
    fs::read_dir(folder).map_err(|error| {
        Problem::new(folder, error.to_string(), "give a folder of strips, or start one with --init")
    })?;
    let mut found = Vec::new();
    let places = run_folder::strip_folders(folder)?;
    for place in &places {
        if place != folder {
            notes.push(format!("found strips in {}", place.display()));
        }
        found.extend(strips_in(place, notes)?);
    }
    found.sort_by_key(|(strip, _)| strip.row());
    found.dedup_by_key(|(strip, _)| *strip);
    let has = |strip: Strip| found.iter().any(|(own, _)| *own == strip);
    let is_missing = |&strip: &Strip| {
        matches!(strip, Strip::Row(_)) && !has(strip) && !strip.opposite().is_some_and(has)
    };
    let missing: Vec<_> = Strip::all().filter(is_missing).map(Strip::name).collect();
    let folder = places.first().map_or(folder, PathBuf::as_path).display();
    if found.is_empty() {
        bail!(
            "{folder}: it holds no strips, such as idle.png or look-row-9.png; --init writes the prompts for them"
        );
    } else if !has_base && !missing.is_empty() {
        bail!(
            "{folder}: it has no strip for {}; save each under that name, or take them from another pet with --from",
            missing.join(", ")
        );
    }
    Ok(found)
}

/// How many rows have a strip in this folder itself.
pub fn count_strips(folder: &Path) -> usize {
    let mut files = files_in(folder);
    files.retain(|file| Strip::named(&stem(file)).is_some() && is_meant_as_picture(file));
    Strip::all().filter(|&strip| files.iter().any(|file| is_named(file, strip))).count()
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut files: Vec<_> = paths.filter(|path| !is_litter(path) && path.is_file()).collect();
    files.sort();
    files
}

fn strips_in(folder: &Path, notes: &mut Vec<String>) -> anyhow::Result<Vec<(Strip, PathBuf)>> {
    let (files, mut found) = (files_in(folder), Vec::new());
    for strip in Strip::all() {
        let named = || files.iter().filter(|file| is_named(file, strip));
        let mut pictures = named().filter(|file| is_picture(file));
        match (pictures.next(), pictures.next()) {
            (Some(one), Some(other)) => {
                bail!(
                    "{} and {} are both the {} strip; keep one",
                    one.display(),
                    other.display(),
                    strip.name()
                )
            }
            (one, _) => {
                let meant = || named().find(|file| is_meant_as_picture(file));
                found.extend(one.or_else(meant).map(|file| (strip, file.clone())));
            }
        }
    }
    for file in &files {
        let stem = stem(file);
        let is_ours = stem.starts_with(PICTURE_PREFIX) || NOT_ROWS.contains(&&*stem);
        if Strip::named(&stem).is_none() && !is_ours && is_picture(file) {
            notes.push(format!("ignored {}, which is not named after a row", file.display()));
        }
    }
    Ok(found)
}

/// A file's name up to its first dot, in lower case. Browsers save names like `idle.png.webp`.
fn stem(file: &Path) -> String {
    file.file_prefix().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn is_named(file: &Path, strip: Strip) -> bool {
    Strip::named(&stem(file)) == Some(strip)
}

/// Whether a file is a picture, or is named as one. A damaged strip is reported and not skipped.
fn is_meant_as_picture(file: &Path) -> bool {
    ImageFormat::from_path(file).is_ok_and(can_be_a_strip) || is_picture(file)
}

fn is_picture(file: &Path) -> bool {
    format_of(file).is_some_and(can_be_a_strip)
}

fn format_of(file: &Path) -> Option<ImageFormat> {
    let mut head = [0; 16];
    fs::File::open(file).and_then(|mut file| file.read_exact(&mut head)).ok()?;
    image::guess_format(&head).ok()
}

/// Whether a strip may have this format. GIFs may not, since `preview` names them after the rows.
fn can_be_a_strip(format: ImageFormat) -> bool {
    format != ImageFormat::Gif
}

pub fn decode(file: &Path) -> Result<DecodedImage, Problem> {
    if let Some(ImageFormat::Png | ImageFormat::WebP) = format_of(file) {
        let decoded = sheet::decode_file_within(file, &STRIPS);
        return decoded.map_err(|problem| Problem { remedy: REMEDY, ..problem });
    }
    let bytes = text_file::read_bytes(file, sheet::MAX_BYTES)
        .map_err(|error| Problem::unreadable(file, &error))?;
    match image::guess_format(&bytes) {
        Ok(ImageFormat::Jpeg) => decode_jpeg(&bytes),
        _ => Err("it is not a PNG, a JPEG or a WebP".into()),
    }
    .map_err(|cause| Problem::new(file, cause, REMEDY))
}

fn decode_jpeg(bytes: &[u8]) -> Result<DecodedImage, String> {
    // The decoder would fill the rest with grey. A whole file ends after its last scan starts.
    let last = |marker: u8| bytes.windows(2).rposition(|pair| pair == [0xFF, marker]);
    if last(0xD9) <= last(0xDA) {
        return Err("the file is cut short".into());
    }
    let size = sheet::decoding(|| codec::jpeg_size(bytes))?;
    let memory = sheet::allowed_memory(size, JPEG_BYTES_PER_PIXEL, bytes.len() as u64, &STRIPS)?;
    let share = STRIPS.take(memory);
    Ok(DecodedImage { pixels: sheet::decoding(|| codec::decode_jpeg(bytes))?, share })
}
