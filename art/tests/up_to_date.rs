//! The committed files are what the generator draws today.

use std::path::Path;

use deskimp_art::pipeline::{contact, export, sheet};
use deskimp_art::{CHARACTERS, draw_icon};
use image::{DynamicImage, Rgba};

const REMEDY: &str = "is stale: run `cargo run -p deskimp-art --example draw`";

/// Sines round differently between platforms, which moves an edge's coverage a little.
fn assert_matches(path: &Path, drawn: impl Into<DynamicImage>) {
    let (committed, drawn) = (image::open(path).unwrap().into_rgba8(), drawn.into().into_rgba8());
    assert_eq!(committed.dimensions(), drawn.dimensions(), "{} {REMEDY}", path.display());
    let differs =
        |(a, b): &(&Rgba<u8>, &Rgba<u8>)| a.0.iter().zip(b.0).any(|(a, b)| a.abs_diff(b) > 9);
    let changed = committed.pixels().zip(drawn.pixels()).filter(differs).count();
    assert!(changed <= 50, "{} {REMEDY} ({changed} pixels differ)", path.display());
}

#[test]
fn sheets_and_contact_sheets_match_the_source() {
    let sheets: Vec<_> = CHARACTERS.iter().map(sheet::draw_sheet).collect();
    assert_matches(&export::line_up_path(), contact::draw_line_up(&sheets));
    for (character, sheet) in CHARACTERS.iter().zip(sheets) {
        assert_matches(&export::contact_sheet_path(character), contact::draw_contact_sheet(&sheet));
        assert_matches(&export::sheet_path(character), sheet);
    }
}

#[test]
fn manifests_match_the_source() {
    for character in CHARACTERS {
        let path = export::manifest_path(character);
        // Git may check text out with CRLF line ends.
        let committed = std::fs::read_to_string(&path).unwrap().replace('\r', "");
        assert_eq!(committed, export::manifest(character), "{} {REMEDY}", path.display());
    }
}

#[test]
fn the_icons_match_the_source() {
    for (path, side) in export::icons() {
        assert_matches(&path, draw_icon(side));
    }
}
