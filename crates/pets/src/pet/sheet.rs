//! Reading a sheet's file. Its type is detected from its bytes, and its size is checked against the
//! limits before any decoding.

use std::fmt::Display;
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek, SeekFrom};
use std::ops::Deref;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;

use deskimp_core::model::geometry::Size;
use deskimp_os::text_file;
use image::{ColorType, ImageDecoder, ImageFormat, RgbaImage};

use super::budget::{BudgetShare, MemoryBudget};
use super::{Problem, codec, webp};

pub const MAX_BYTES: u64 = 32 << 20;
const MAX_SIDE: u32 = 8192;
const CUT_SHORT: &str = "the file is cut short";

/// The memory budget for decoding sheets. It fits an 8-bit PNG of the largest size, and with the
/// frames on screen and the program itself the total stays under 400 MB.
static SHEETS: MemoryBudget = MemoryBudget::new(320);

/// A picture's pixels, which count against a [`MemoryBudget`] until they are dropped.
#[derive(Debug)]
pub struct DecodedImage {
    pub pixels: RgbaImage,
    pub share: BudgetShare,
}

impl Deref for DecodedImage {
    type Target = RgbaImage;

    fn deref(&self) -> &RgbaImage {
        &self.pixels
    }
}

/// What a picture's header says about it.
struct ImageHeader {
    format: ImageFormat,
    size: Size,
    /// The most bytes that decoding it holds at once.
    memory: u64,
}

impl ImageHeader {
    /// The bytes that it takes to decode the picture, and to copy its pixels afterwards.
    fn share_bytes(&self) -> u64 {
        self.memory.max(12 * self.size.area() as u64)
    }
}

/// The problem to report for a sheet that can't be used.
pub fn damaged(path: &Path, cause: String) -> Problem {
    Problem::new(
        path,
        cause,
        "download it again, or export it as a PNG or WebP of 1536×1872 or 1536×2288",
    )
}

/// Returns a sheet's size in pixels. It reads only the two ends of the file.
pub fn measure(path: &Path) -> Result<Size, Problem> {
    inspect_file(path, &SHEETS).map(|header| header.size)
}

pub fn measure_bytes(bytes: &[u8]) -> Result<Size, String> {
    inspect(&mut Cursor::new(bytes), &SHEETS).map(|header| header.size)
}

pub fn image_size(image: &RgbaImage) -> Size {
    Size::new(image.width() as i32, image.height() as i32)
}

pub fn decode_file(path: &Path) -> Result<DecodedImage, Problem> {
    decode_file_within(path, &SHEETS)
}

/// Decodes a picture, first waiting for room in the budget.
pub fn decode_file_within(
    path: &Path,
    budget: &'static MemoryBudget,
) -> Result<DecodedImage, Problem> {
    let share = budget.take(inspect_file(path, budget)?.share_bytes());
    let bytes = text_file::read_bytes(path, MAX_BYTES)
        .map_err(|error| Problem::unreadable(path, &error))?;
    decode_within(&bytes, budget, Some(share)).map_err(|cause| damaged(path, cause))
}

pub fn decode(bytes: &[u8]) -> Result<DecodedImage, String> {
    decode_within(bytes, &SHEETS, None)
}

/// Decodes a picture. `held` is a share of the budget that the caller has already taken for it.
fn decode_within(
    bytes: &[u8],
    budget: &'static MemoryBudget,
    held: Option<BudgetShare>,
) -> Result<DecodedImage, String> {
    let mut header = inspect(&mut Cursor::new(bytes), budget)?;
    if header.format == ImageFormat::WebP {
        header.memory += decoding(|| webp::table_memory(bytes, header.size))?;
        budget.allow(header.memory).map_err(|cause| format!("with its code tables, {cause}"))?;
    }
    // The tables may need more than is held, and so may a file that changed during the wait.
    let needed = header.share_bytes();
    let share = held.filter(|share| share.covers(needed)).unwrap_or_else(|| budget.take(needed));
    let pixels = match header.format {
        ImageFormat::WebP => decoding(|| codec::decode_webp(bytes))?,
        _ => decoding(|| codec::decode_png(bytes))?,
    };
    Ok(DecodedImage { pixels, share })
}

fn inspect_file(path: &Path, budget: &MemoryBudget) -> Result<ImageHeader, Problem> {
    let file = text_file::open_limited(path, MAX_BYTES)
        .map_err(|error| Problem::unreadable(path, &error))?;
    inspect(&mut BufReader::new(file), budget).map_err(|cause| damaged(path, cause))
}

/// Reads a picture's header, and checks it against the limits.
fn inspect(file: &mut (impl BufRead + Seek), budget: &MemoryBudget) -> Result<ImageHeader, String> {
    let (format, length) = whole_file_format(file).map_err(|error| match error.kind() {
        io::ErrorKind::UnexpectedEof => CUT_SHORT.into(),
        _ => error.to_string(),
    })?;
    let ((width, height), bytes_per_pixel) = match format {
        ImageFormat::WebP => decoding(|| webp_header(file))?,
        _ => decoding(|| png_header(file))?,
    };
    let memory = allowed_memory((width, height), bytes_per_pixel, length, budget)?;
    Ok(ImageHeader { format, size: Size::new(width as i32, height as i32), memory })
}

/// Returns the memory that decoding a picture takes, or says which limit the picture exceeds.
pub fn allowed_memory(
    (width, height): (u32, u32),
    bytes_per_pixel: f64,
    file_length: u64,
    budget: &MemoryBudget,
) -> Result<u64, String> {
    if width.max(height) > MAX_SIDE {
        return Err(format!("it is {width}×{height}, and the limit is {MAX_SIDE} px a side"));
    }
    // Both we and the decoder may hold the file.
    let memory = (f64::from(width * height) * bytes_per_pixel) as u64 + 2 * file_length;
    budget
        .allow(memory)
        .map(|()| memory)
        .map_err(|cause| format!("it is {width}×{height}: {cause}"))
}

/// Returns a PNG's size, and the bytes that decoding it holds for each pixel.
fn png_header(file: impl BufRead + Seek) -> image::ImageResult<((u32, u32), f64)> {
    let decoder = codec::open_png(file)?;
    let bytes_per_pixel = match decoder.color_type() {
        ColorType::Rgba8 => 4,
        converted => converted.bytes_per_pixel() + 4,
    };
    Ok((decoder.dimensions(), bytes_per_pixel.into()))
}

/// As [`png_header`], for a WebP. Its decoder has buffers that no limit in `image` covers.
///
/// The header does not tell the size of the code tables, so [`decode_within`] adds them.
fn webp_header(file: impl BufRead + Seek) -> Result<((u32, u32), f64), image_webp::DecodingError> {
    let mut decoder = image_webp::WebPDecoder::new(file)?;
    let bytes_per_pixel = match (decoder.is_lossy(), decoder.has_alpha()) {
        // The result, a canvas, a frame and its planes.
        _ if decoder.is_animated() => 15.0,
        // The result, the YUV planes, and the alpha plane, which is first decoded as RGBA.
        (true, true) => 10.5,
        // The result and its transforms.
        (false, true) => 4.75,
        // RGB and RGBA at once.
        (_, false) => 7.75,
    };
    Ok((decoder.dimensions(), bytes_per_pixel))
}

/// Returns the file's format and length, and leaves `file` at its start. It fails if the file is
/// incomplete, as during a download or a sync.
fn whole_file_format(file: &mut (impl Read + Seek)) -> io::Result<(ImageFormat, u64)> {
    let mut head = [0; 12];
    file.read_exact(&mut head)?;
    let length = file.seek(SeekFrom::End(0))?;
    let (format, is_whole) = match head {
        [b'R', b'I', b'F', b'F', a, b, c, d, b'W', b'E', b'B', b'P'] => {
            (ImageFormat::WebP, length >= u64::from(u32::from_le_bytes([a, b, c, d])) + 8)
        }
        [0x89, b'P', b'N', b'G', ..] => {
            // Some tools append data after the end marker.
            let mut tail = Vec::new();
            file.seek(SeekFrom::Start(length.saturating_sub(4096)))?;
            file.read_to_end(&mut tail)?;
            (ImageFormat::Png, tail.windows(4).any(|bytes| bytes == b"IEND"))
        }
        _ => return Err(io::Error::other("it is neither a PNG nor a WebP")),
    };
    if !is_whole {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    file.rewind()?;
    Ok((format, length))
}

/// Runs a decoder and turns a panic into an error, since sheets come from strangers.
pub fn decoding<T, E: Display>(work: impl FnOnce() -> Result<T, E>) -> Result<T, String> {
    match panic::catch_unwind(AssertUnwindSafe(work)) {
        Ok(result) => result.map_err(|error| format!("the image is damaged ({error})")),
        Err(_) => Err("the image is damaged".into()),
    }
}
