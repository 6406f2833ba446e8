//! PNG, WebP and JPEG files to and from 8-bit RGBA.
//!
//! Each format's own codec is called. `image`'s `load`, `write_to` and `DynamicImage` would compile
//! every codec again for each caller, with conversions between all of its pixel types.

use std::io::{BufRead, Cursor, Seek};

use deskimp_core::model::sprite::Sprite;
use image::codecs::jpeg::JpegDecoder;
use image::codecs::png::{PngDecoder, PngEncoder};
use image::codecs::webp::{WebPDecoder, WebPEncoder};
use image::{ImageDecoder, ImageResult, Limits, RgbaImage};

/// The most memory that a PNG may take besides its pixels. Its colour profile can inflate a
/// thousandfold.
const MAX_PNG_EXTRAS: u64 = 32 << 20;

/// Reads a PNG's header.
pub(super) fn open_png<R: BufRead + Seek>(file: R) -> ImageResult<PngDecoder<R>> {
    let mut limits = Limits::default();
    limits.max_alloc = Some(MAX_PNG_EXTRAS);
    PngDecoder::with_limits(file, limits)
}

/// Decodes a PNG, whatever its size. [`super::sheet`] checks strangers' files first.
pub fn decode_png(bytes: &[u8]) -> ImageResult<RgbaImage> {
    read_pixels(open_png(Cursor::new(bytes))?)
}

/// Decodes a WebP, or the first frame of an animated one.
pub(super) fn decode_webp(bytes: &[u8]) -> ImageResult<RgbaImage> {
    read_pixels(WebPDecoder::new(Cursor::new(bytes))?)
}

pub(crate) fn jpeg_size(bytes: &[u8]) -> ImageResult<(u32, u32)> {
    Ok(JpegDecoder::new(Cursor::new(bytes))?.dimensions())
}

pub(crate) fn decode_jpeg(bytes: &[u8]) -> ImageResult<RgbaImage> {
    read_pixels(JpegDecoder::new(Cursor::new(bytes))?)
}

/// Encodes an image that has at least one pixel.
pub fn encode_png(image: &RgbaImage) -> Vec<u8> {
    let mut bytes = Vec::new();
    image.write_with_encoder(PngEncoder::new(&mut bytes)).expect("our images fit in a PNG");
    bytes
}

/// Encodes a sprite as a PNG, with its transparent margins.
pub fn encode_sprite(sprite: &Sprite) -> Vec<u8> {
    let (width, height) = (sprite.size().width as u32, sprite.size().height as u32);
    let image = RgbaImage::from_raw(width, height, sprite.to_straight_rgba());
    encode_png(&image.expect("sized by the sprite"))
}

/// Encodes a lossless WebP.
pub(crate) fn encode_webp(image: &RgbaImage) -> Vec<u8> {
    let mut bytes = Vec::new();
    let done = image.write_with_encoder(WebPEncoder::new_lossless(&mut bytes));
    done.expect("our images fit in a WebP");
    bytes
}

fn read_pixels(decoder: impl ImageDecoder) -> ImageResult<RgbaImage> {
    let (size, colour) = (decoder.dimensions(), decoder.color_type());
    let mut samples = vec![0; decoder.total_bytes() as usize];
    decoder.read_image(&mut samples)?;
    if colour.bytes_per_pixel() > colour.channel_count() {
        let narrowed = |&sample| ((u32::from(u16::from_ne_bytes(sample)) + 128) / 257) as u8;
        samples = samples.as_chunks().0.iter().map(narrowed).collect();
    }
    Ok(widened(size, samples, colour.channel_count()))
}

/// Makes an image of 8-bit samples that are grey, grey with alpha, RGB or RGBA.
fn widened((width, height): (u32, u32), samples: Vec<u8>, channels: u8) -> RgbaImage {
    fn each<const N: usize>(samples: &[u8], widen: impl Fn([u8; N]) -> [u8; 4]) -> Vec<u8> {
        samples.as_chunks().0.iter().copied().map(widen).collect::<Vec<_>>().into_flattened()
    }
    let rgba = match channels {
        1 => each(&samples, |[grey]| [grey, grey, grey, 255]),
        2 => each(&samples, |[grey, alpha]| [grey, grey, grey, alpha]),
        3 => each(&samples, |[red, green, blue]| [red, green, blue, 255]),
        _ => samples,
    };
    RgbaImage::from_raw(width, height, rgba).expect("sized by the decoder")
}

#[cfg(test)]
mod tests {
    use image::ColorType::{L8, L16, La8, La16, Rgb8, Rgb16, Rgba8, Rgba16};
    use image::{ColorType, ImageFormat};

    use super::*;

    /// A file of varied pixels, and what `image` makes of it.
    fn sample(format: ImageFormat, colour: ColorType) -> (Vec<u8>, RgbaImage) {
        let count = 24 * 16 * u32::from(colour.bytes_per_pixel());
        let samples: Vec<_> = (0..count).map(|at| (at * at / 7) as u8).collect();
        let mut file = Cursor::new(Vec::new());
        image::write_buffer_with_format(&mut file, &samples, 24, 16, colour, format).unwrap();
        let expected = image::load_from_memory(file.get_ref()).unwrap().into_rgba8();
        (file.into_inner(), expected)
    }

    #[test]
    fn every_kind_of_pixel_becomes_the_rgba_that_image_gives() {
        for colour in [L8, La8, Rgb8, Rgba8, L16, La16, Rgb16, Rgba16] {
            let (file, expected) = sample(ImageFormat::Png, colour);
            assert!(decode_png(&file).unwrap() == expected, "PNG of {colour:?}");
        }
        for colour in [Rgb8, Rgba8] {
            let (file, expected) = sample(ImageFormat::WebP, colour);
            assert!(decode_webp(&file).unwrap() == expected, "WebP of {colour:?}");
        }
        for colour in [L8, Rgb8] {
            let (file, expected) = sample(ImageFormat::Jpeg, colour);
            assert_eq!(jpeg_size(&file).unwrap(), (24, 16));
            assert!(decode_jpeg(&file).unwrap() == expected, "JPEG of {colour:?}");
        }
    }

    #[test]
    fn encoding_loses_nothing() {
        let (_, image) = sample(ImageFormat::Png, Rgba8);
        assert!(decode_png(&encode_png(&image)).unwrap() == image);
        assert!(decode_webp(&encode_webp(&image)).unwrap() == image);
    }
}
