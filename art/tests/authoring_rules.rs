//! The committed sheets obey our own rules. deskimp's tests hold them to the format's.

use std::sync::LazyLock;

use deskimp_art::CHARACTERS;
use deskimp_art::pipeline::export;
use deskimp_art::pipeline::sheet::{self, CELL_HEIGHT, CELL_WIDTH, Cell};
use image::{Rgba, RgbaImage};

/// Without a compositor, anything fainter is cut away.
const SOLID: u8 = 128;

static SHEETS: LazyLock<Vec<(&str, RgbaImage)>> = LazyLock::new(|| {
    let open = |character| image::open(export::sheet_path(character)).unwrap().into_rgba8();
    CHARACTERS.iter().map(|character| (character.id, open(character))).collect()
});

/// Fails with the name of every cell that breaks the rule.
fn assert_each_cell(rule: impl Fn(Option<Cell>, &RgbaImage) -> bool) {
    let mut broken = Vec::new();
    for (id, sheet) in SHEETS.iter() {
        for (row, column) in sheet::places() {
            if !rule(Cell::at(row, column), &sheet::crop(sheet, row, column)) {
                broken.push(format!("{id} {row}:{column}"));
            }
        }
    }
    assert!(broken.is_empty(), "broken in {}", broken.join(", "));
}

/// The left, top, right and bottom of the pixels with at least this alpha.
fn bounds(cell: &RgbaImage, alpha: u8) -> [u32; 4] {
    let drawn = cell.enumerate_pixels().filter(|(_, _, pixel)| pixel[3] >= alpha);
    drawn.fold([u32::MAX, u32::MAX, 0, 0], |[left, top, right, bottom], (x, y, _)| {
        [left.min(x), top.min(y), right.max(x), bottom.max(y)]
    })
}

fn gaze_cells(sheet: &RgbaImage) -> Vec<RgbaImage> {
    (0..16).map(|step| sheet::crop(sheet, 9 + step / 8, step % 8)).collect()
}

#[test]
fn sheets_are_small_enough_to_embed() {
    let size = |character| export::sheet_path(character).metadata().unwrap().len();
    let bytes: u64 = CHARACTERS.iter().map(size).sum();
    assert!(bytes < 7_000_000, "the sheets take {bytes} bytes");
}

#[test]
fn the_layout_has_the_formats_frame_counts_and_the_neutral_cell() {
    let used = |row| (0..8).filter(|&column| Cell::at(row, column).is_some()).count();
    assert_eq!(std::array::from_fn(|row| used(row as u32)), [7, 8, 8, 4, 5, 8, 6, 6, 6, 8, 8]);
    assert_eq!(Cell::at(0, 6), Some(Cell::Neutral));
}

#[test]
fn every_pose_fills_a_quarter_of_its_cell() {
    assert_each_cell(|cell, picture| {
        let visible = picture.pixels().filter(|pixel| pixel[3] > 0).count() as u32;
        cell.is_none() || visible >= CELL_WIDTH * CELL_HEIGHT / 4
    });
}

#[test]
fn no_art_touches_a_cells_edge() {
    assert_each_cell(|_, picture| {
        let [left, top, right, bottom] = bounds(picture, 1);
        left > 0 && top > 0 && right < CELL_WIDTH - 1 && bottom < CELL_HEIGHT - 1
    });
}

#[test]
fn the_middle_of_every_used_cell_takes_clicks() {
    let (x, y) = (CELL_WIDTH / 2, CELL_HEIGHT / 2);
    assert_each_cell(|cell, picture| {
        let solid_row = |y| (x - 16..x + 16).all(|x| picture.get_pixel(x, y)[3] >= SOLID);
        cell.is_none() || (y - 16..y + 16).all(solid_row)
    });
}

#[test]
fn neighbouring_gaze_cells_keep_their_size_and_baseline() {
    for (id, sheet) in SHEETS.iter() {
        let boxes: Vec<_> = gaze_cells(sheet).iter().map(|cell| bounds(cell, SOLID)).collect();
        let baseline = bounds(&sheet::crop(sheet, 0, 6), SOLID)[3];
        for (step, this) in boxes.iter().enumerate() {
            let next = boxes[(step + 1) % 16];
            let steady = this.iter().zip(next).all(|(a, b)| a.abs_diff(b) <= 4);
            assert!(steady, "{id} jumps after gaze {step}: {this:?} to {next:?}");
            assert_eq!(this[3], baseline, "{id} leaves the ground in gaze {step}");
        }
    }
}

#[test]
fn all_sixteen_gaze_cells_differ_visibly() {
    let differs =
        |(a, b): &(&Rgba<u8>, &Rgba<u8>)| a.0.iter().zip(b.0).any(|(a, b)| a.abs_diff(b) > 64);
    for (id, sheet) in SHEETS.iter() {
        let cells = gaze_cells(sheet);
        for first in 0..16 {
            for second in 0..first {
                let changed =
                    cells[first].pixels().zip(cells[second].pixels()).filter(differs).count();
                assert!(
                    changed > 1000,
                    "{id}: gazes {second} and {first} differ in {changed} pixels"
                );
            }
        }
    }
}
