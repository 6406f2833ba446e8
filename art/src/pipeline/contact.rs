//! The pictures in the docs: the pets at the default size, on a light and a dark desktop.

use image::imageops::{self, FilterType};
use image::{DynamicImage, RgbImage, Rgba, RgbaImage};

use super::sheet::{self, CELL_HEIGHT, CELL_WIDTH};

const WIDTH: u32 = 112;
const HEIGHT: u32 = WIDTH * CELL_HEIGHT / CELL_WIDTH;
const PADDING: u32 = 4;
const LIGHT: Rgba<u8> = Rgba([0xf0, 0xf0, 0xf0, 0xff]);
const DARK: Rgba<u8> = Rgba([0x20, 0x21, 0x28, 0xff]);

/// The row and column of one telling frame for each state.
const STATES: [(u32, u32); 8] = [(0, 0), (7, 0), (6, 0), (8, 0), (5, 0), (3, 0), (4, 2), (1, 0)];

/// One picture in a strip: the sheet, the row and the column.
type Place<'a> = (&'a RgbaImage, u32, u32);

pub fn draw_contact_sheet(sheet: &RgbaImage) -> RgbImage {
    let states = || STATES.iter().map(|&(row, column)| (sheet, row, column)).collect();
    let gazes = |row| (0..8).map(|column| (sheet, row, column)).collect();
    draw_strips(&[(states(), LIGHT), (states(), DARK), (gazes(9), LIGHT), (gazes(10), DARK)])
}

/// Every pet side by side, at rest and at work.
pub fn draw_line_up(sheets: &[RgbaImage]) -> RgbImage {
    let in_row = |row| sheets.iter().map(|sheet| (sheet, row, 0)).collect();
    draw_strips(&[(in_row(0), LIGHT), (in_row(7), DARK)])
}

fn draw_strips(strips: &[(Vec<Place>, Rgba<u8>)]) -> RgbImage {
    let (step_x, step_y) = (WIDTH + 2 * PADDING, HEIGHT + 2 * PADDING);
    let (width, height) = (strips[0].0.len() as u32 * step_x, strips.len() as u32 * step_y);
    let mut page = RgbaImage::from_fn(width, height, |_, y| strips[(y / step_y) as usize].1);
    for (strip, (places, background)) in (0..).zip(strips) {
        for (slot, &(sheet, row, column)) in (0..).zip(places) {
            // Flattening before shrinking keeps transparent black out of the edges.
            let mut cell = RgbaImage::from_pixel(CELL_WIDTH, CELL_HEIGHT, *background);
            imageops::overlay(&mut cell, &sheet::crop(sheet, row, column), 0, 0);
            let small = imageops::resize(&cell, WIDTH, HEIGHT, FilterType::CatmullRom);
            let (x, y) = (slot * step_x + PADDING, strip * step_y + PADDING);
            imageops::replace(&mut page, &small, x.into(), y.into());
        }
    }
    sheet::posterize(&mut page, 8);
    DynamicImage::from(page).into_rgb8()
}
