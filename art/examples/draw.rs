//! Regenerates the built-in pets, or enlarges some cells for whoever is drawing them.
//!
//! It is an example because `cargo install --git` refuses a repository with two programs.

use std::error::Error;
use std::path::Path;
use std::process::ExitCode;

use deskimp_art::pipeline::sheet::{self, CELL_HEIGHT, CELL_WIDTH, COLUMNS, Cell};
use deskimp_art::pipeline::{Character, contact, export};
use deskimp_art::{CHARACTERS, draw_icon};
use image::{RgbaImage, imageops};

const USAGE: &str = "usage: draw [PET | zoom PET OUT.png ROW:COLUMN...]";

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let outcome = match arguments.as_slice() {
        [] => regenerate(),
        [pet] => character(pet).and_then(|it| Ok(export::write_pet(it)?)),
        [verb, pet, out, places @ ..] if verb == "zoom" && !places.is_empty() => {
            zoom(pet, out.as_ref(), places)
        }
        _ => {
            eprintln!("{USAGE}");
            return ExitCode::from(2);
        }
    };
    if let Err(error) = outcome {
        eprintln!("draw: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn regenerate() -> Result<(), Box<dyn Error>> {
    CHARACTERS.iter().try_for_each(export::write_pet)?;
    let sheets: Vec<_> = CHARACTERS.iter().map(sheet::draw_sheet).collect();
    export::write_png(&export::line_up_path(), contact::draw_line_up(&sheets))?;
    for (path, side) in export::icons() {
        export::write_png(&path, draw_icon(side))?;
    }
    Ok(())
}

fn character(id: &str) -> Result<&'static Character, Box<dyn Error>> {
    let found = CHARACTERS.iter().find(|character| character.id == id);
    Ok(found.ok_or(format!("there is no pet called {id}"))?)
}

/// Draws the cells side by side, three times life size.
fn zoom(pet: &str, out: &Path, places: &[String]) -> Result<(), Box<dyn Error>> {
    const ZOOM: u32 = 3;
    let character = character(pet)?;
    let mut strip = RgbaImage::new(CELL_WIDTH * ZOOM * places.len() as u32, CELL_HEIGHT * ZOOM);
    for (slot, place) in (0..).zip(places) {
        let cell = parse_cell(place).ok_or(format!("{place} is not a used cell's ROW:COLUMN"))?;
        let picture = sheet::draw_cell(character, cell, ZOOM);
        imageops::replace(&mut strip, &picture, (slot * CELL_WIDTH * ZOOM).into(), 0);
    }
    Ok(export::write_png(out, strip)?)
}

fn parse_cell(place: &str) -> Option<Cell> {
    let (row, column) = place.split_once(':')?;
    Cell::at(row.parse().ok()?, column.parse().ok().filter(|&column| column < COLUMNS)?)
}
