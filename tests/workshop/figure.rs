//! Generated pets that obey the authoring rules, for tests to spoil one way at a time.

use std::path::Path;

use image::{Rgba, RgbaImage};
use serde_json::Value;
use testkit::home::Home;
use testkit::test_pet;

pub const FRAMES: [u32; 11] = [6, 8, 8, 4, 5, 8, 6, 6, 6, 8, 8];
pub const V1: &str = r#"{"spritesheetPath": "spritesheet.png"}"#;
pub const V2: &str = r#"{"spriteVersionNumber": 2, "spritesheetPath": "spritesheet.png"}"#;

/// A `[left, top, width, height]` in one cell.
pub fn paint(sheet: &mut RgbaImage, (row, column): (u32, u32), area: [u32; 4], colour: [u8; 4]) {
    let [left, top, width, height] = area;
    for (x, y) in (top..top + height).flat_map(|y| (left..left + width).map(move |x| (x, y))) {
        sheet.put_pixel(column * 192 + x, row * 208 + y, Rgba(colour));
    }
}

/// A head on a body, in place of whatever the cell held.
pub fn stand(sheet: &mut RgbaImage, cell: (u32, u32), height: u32, feet: u32, colour: [u8; 4]) {
    paint(sheet, cell, [0, 0, 192, 208], [0; 4]);
    paint(sheet, cell, [76, feet - height, 40, 30], colour);
    paint(sheet, cell, [56, feet - height + 30, 80, height - 30], colour);
}

pub fn colour((row, column): (u32, u32)) -> [u8; 4] {
    let [red, green, blue] = test_pet::colour(column, row, 200);
    [red, green, blue, 255]
}

pub fn used_cells(rows: u32) -> impl Iterator<Item = (u32, u32)> {
    let frames = |row| (0..FRAMES[row as usize]).map(move |column| (row, column));
    (0..rows).flat_map(frames).chain((rows == 11).then_some((0, 6)))
}

pub fn sheet(rows: u32) -> RgbaImage {
    let mut sheet = RgbaImage::new(1536, 208 * rows);
    used_cells(rows).for_each(|cell| stand(&mut sheet, cell, 110, 190, colour(cell)));
    sheet
}

/// What `check --json` prints, whatever its exit code.
pub fn report(home: &Home, pet: impl AsRef<Path>, flags: &[&str]) -> Value {
    let output = home.deskimp(&["check", "--json"]).args(flags).arg(pet.as_ref()).output().unwrap();
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
}

/// The report on an installed pet that has these two files.
pub fn judged(manifest: &str, sheet: &RgbaImage) -> Value {
    let home = Home::new();
    test_pet::write(&home.pet("pip"), manifest, sheet);
    report(&home, "pip", &[])
}

/// Sorted, and without the one that every v2 has.
pub fn codes(report: &Value) -> Vec<&str> {
    let faults = report["faults"].as_array().unwrap().iter();
    let mut codes: Vec<_> = faults.map(|fault| fault["code"].as_str().unwrap()).collect();
    codes.retain(|&code| code != "cli-v2");
    codes.sort_unstable();
    codes
}
