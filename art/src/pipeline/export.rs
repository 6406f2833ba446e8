//! Writes the generated files to their places in the repository.

use std::path::{Path, PathBuf};
use std::{fs, io};

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{DynamicImage, ImageResult, RgbaImage};

use super::{Character, contact, sheet};

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("")
}

pub fn sheet_path(character: &Character) -> PathBuf {
    repository().join(format!("assets/pets/{}/spritesheet.webp", character.id))
}

pub fn manifest_path(character: &Character) -> PathBuf {
    sheet_path(character).with_file_name("pet.json")
}

pub fn contact_sheet_path(character: &Character) -> PathBuf {
    repository().join(format!("docs/images/{}.png", character.id))
}

pub fn line_up_path() -> PathBuf {
    repository().join("docs/images/pets.png")
}

/// Each icon's path and side: the one that the program shows, then the packages'.
pub fn icons() -> impl Iterator<Item = (PathBuf, u32)> {
    let packaged = [16, 24, 32, 48, 64, 128, 256, 512]
        .map(|side| (repository().join(format!("packaging/icons/{side}.png")), side));
    [(repository().join("assets/icon.png"), 64)].into_iter().chain(packaged)
}

/// The text of `pet.json`.
pub fn manifest(character: &Character) -> String {
    let Character { id, display_name, description, .. } = character;
    format!(
        r#"{{
  "id": {id:?},
  "displayName": {display_name:?},
  "description": {description:?},
  "spriteVersionNumber": 2,
  "spritesheetPath": "spritesheet.webp"
}}
"#
    )
}

/// Writes a pet's manifest, sheet and contact sheet.
pub fn write_pet(character: &Character) -> ImageResult<()> {
    let sheet = sheet::draw_sheet(character);
    write(&sheet_path(character), &lossless_webp(&sheet)?)?;
    write(&manifest_path(character), manifest(character).as_bytes())?;
    write_png(&contact_sheet_path(character), contact::draw_contact_sheet(&sheet))
}

pub fn write_png(path: &Path, image: impl Into<DynamicImage>) -> ImageResult<()> {
    let mut png = Vec::new();
    let encoder =
        PngEncoder::new_with_quality(&mut png, CompressionType::Best, FilterType::Adaptive);
    image.into().write_with_encoder(encoder)?;
    Ok(write(path, &png)?)
}

fn lossless_webp(sheet: &RgbaImage) -> io::Result<Vec<u8>> {
    let mut config = webp::WebPConfig::new().expect("libwebp is linked statically");
    config.lossless = 1;
    // Otherwise the encoder may put any colour it likes under alpha 0.
    config.exact = 1;
    // In lossless mode, quality is effort.
    config.quality = 90.0;
    webp::Encoder::from_rgba(sheet, sheet.width(), sheet.height())
        .encode_advanced(&config)
        .map(|bytes| bytes.to_vec())
        .map_err(|error| io::Error::other(format!("cannot encode the sheet: {error:?}")))
}

fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    path.parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| fs::write(path, bytes))
        .map_err(|error| io::Error::new(error.kind(), format!("{}: {error}", path.display())))
}
