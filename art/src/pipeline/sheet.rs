//! The layout of a v2 sheet, and its assembly.

use image::{RgbaImage, imageops};

use super::Character;
use super::canvas::Drawing;

pub const CELL_WIDTH: u32 = 192;
pub const CELL_HEIGHT: u32 = 208;
pub const COLUMNS: u32 = 8;
pub const ROWS: u32 = 11;

/// What a cell shows. An animation carries its frame number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell {
    Idle(usize),
    Neutral,
    RunRight(usize),
    RunLeft(usize),
    Wave(usize),
    Jump(usize),
    Failed(usize),
    Waiting(usize),
    Working(usize),
    Review(usize),
    /// Degrees clockwise from straight up.
    Gaze(f32),
}

impl Cell {
    /// What belongs at a place in the grid, or `None` where the sheet must stay empty.
    pub fn at(row: u32, column: u32) -> Option<Self> {
        let frame = column as usize;
        Some(match (row, column) {
            (0, 0..6) => Self::Idle(frame),
            (0, 6) => Self::Neutral,
            (1, _) => Self::RunRight(frame),
            (2, _) => Self::RunLeft(frame),
            (3, 0..4) => Self::Wave(frame),
            (4, 0..5) => Self::Jump(frame),
            (5, _) => Self::Failed(frame),
            (6, 0..6) => Self::Waiting(frame),
            (7, 0..6) => Self::Working(frame),
            (8, 0..6) => Self::Review(frame),
            (9 | 10, _) => Self::Gaze(((row - 9) * COLUMNS + column) as f32 * 22.5),
            _ => return None,
        })
    }
}

/// Every row and column, in reading order.
pub fn places() -> impl Iterator<Item = (u32, u32)> {
    (0..ROWS).flat_map(|row| (0..COLUMNS).map(move |column| (row, column)))
}

pub fn draw_sheet(character: &Character) -> RgbaImage {
    let mut sheet = RgbaImage::new(COLUMNS * CELL_WIDTH, ROWS * CELL_HEIGHT);
    for (row, column) in places() {
        if let Some(cell) = Cell::at(row, column) {
            let (x, y) = (column * CELL_WIDTH, row * CELL_HEIGHT);
            imageops::replace(&mut sheet, &draw_cell(character, cell, 1), x.into(), y.into());
        }
    }
    posterize(&mut sheet, 5);
    sheet
}

/// Rounds each channel to a multiple of `step`. Cel colours hide it, and the file shrinks a lot.
pub fn posterize(image: &mut RgbaImage, step: u32) {
    let level = |value: u8| ((u32::from(value) + step / 2) / step * step).min(255) as u8;
    for pixel in image.pixels_mut() {
        pixel.0 = if level(pixel[3]) == 0 { [0; 4] } else { pixel.0.map(level) };
    }
}

pub fn draw_cell(character: &Character, cell: Cell, zoom: u32) -> RgbaImage {
    let mut canvas = Drawing::new(CELL_WIDTH, CELL_HEIGHT, zoom, character.ink);
    (character.draw)(&mut canvas, cell);
    canvas.finish()
}

/// One cell of a finished sheet.
pub fn crop(sheet: &RgbaImage, row: u32, column: u32) -> RgbaImage {
    let (x, y) = (column * CELL_WIDTH, row * CELL_HEIGHT);
    imageops::crop_imm(sheet, x, y, CELL_WIDTH, CELL_HEIGHT).to_image()
}
