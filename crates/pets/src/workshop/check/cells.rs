//! The authoring rules that are about pixels.

use std::collections::HashSet;

use deskimp_core::model::geometry::{Point, Rect};
use image::{RgbaImage, imageops};

use super::key_colour::{self, KeyTraces};
use super::rim::Silhouette;
use super::{CellFinding, Fault, FaultCode, Validator, gaze};
use crate::pet::grid::Grid;
use crate::pet::{Animations, Pet};
use crate::workshop::sheet::{self, NEUTRAL_CELL};

const MIN_VISIBLE: usize = 50;
const MAX_COVERAGE_PERCENT: usize = 95;
/// The least alpha that counts towards the pet's size. A glow or a shadow is fainter.
pub const SOLID: u8 = 128;

/// What was measured in one cell.
pub struct CellStats {
    pub index: usize,
    pub is_used: bool,
    pub visible: usize,
    pub solid: Option<Rect>,
    pub keys: KeyTraces,
    hidden: usize,
    on_edge: usize,
}

impl CellStats {
    fn measure(image: &RgbaImage, index: usize, is_used: bool) -> Self {
        let inside = Rect::new(0, 0, image.width() as i32, image.height() as i32).grown(-1);
        let (mut visible, mut hidden, mut on_edge) = (0, 0, 0);
        for (x, y, pixel) in image.enumerate_pixels() {
            visible += usize::from(pixel[3] > 0);
            hidden += usize::from(sheet::hides_colour(pixel.0));
            let point = Point::new(x as i32, y as i32);
            on_edge += usize::from(pixel[3] >= SOLID && !inside.contains(point));
        }
        let (solid, keys) = (sheet::bounds(image, SOLID), KeyTraces::measure(image));
        Self { index, is_used, visible, solid, keys, hidden, on_edge }
    }
}

/// The measurements of every cell in a sheet.
pub struct SheetStats {
    pub grid: Grid,
    pub all: Vec<CellStats>,
}

impl SheetStats {
    fn measure(pet: &Pet, image: &RgbaImage) -> Self {
        let (grid, used) = (pet.grid, used_cells(pet));
        let measure = |index| {
            CellStats::measure(&sheet::cell(image, grid, index), index, used.contains(&index))
        };
        Self { grid, all: (0..grid.cell_count()).map(measure).collect() }
    }

    /// Makes a finding for each cell where `count` gives a number of pixels. `what` describes them.
    fn findings(
        &self,
        what: &str,
        count: impl Fn(&CellStats) -> Option<usize>,
    ) -> impl Iterator<Item = CellFinding> {
        self.all.iter().filter_map(move |cell| {
            let pixels = count(cell)?;
            Some(CellFinding::new(self.grid, cell.index, pixels, format!("{pixels} px {what}")))
        })
    }
}

/// Checks a sheet's pixels against the authoring rules.
pub fn faults(pet: &Pet, image: &RgbaImage) -> Vec<Fault> {
    let (grid, cells) = (pet.grid, SheetStats::measure(pet, image));
    let area = grid.cell.area();
    let rule =
        |code, message: &str, fix| Fault::new(code, message, fix).stopping(&[Validator::Strict]);
    let clear_it = "make the background transparent";
    if cells.all.iter().all(|cell| cell.visible == area) {
        return vec![rule(FaultCode::NoAlpha, "no pixel of the sheet is transparent", clear_it)];
    }

    let is_neutral = |cell: &CellStats| grid.version() == 2 && cell.index == NEUTRAL_CELL;
    let is_empty = |cell: &CellStats| cell.is_used && cell.visible < MIN_VISIBLE.min(area / 16);
    let is_full =
        |cell: &CellStats| cell.is_used && cell.visible * 100 > area * MAX_COVERAGE_PERCENT;
    let visible_in = |test: &dyn Fn(&CellStats) -> bool| {
        let findings = cells.findings("visible", |cell| test(cell).then_some(cell.visible));
        findings.collect::<Vec<_>>().into_iter()
    };
    let too_few = format!("a frame has under {MIN_VISIBLE} visible pixels");
    let too_many = format!("a frame covers over {MAX_COVERAGE_PERCENT}% of its cell");
    let faults = [
        rule(FaultCode::EmptyCell, &too_few, "draw it, or repeat the frame before it")
            .found_in(visible_in(&|cell| is_empty(cell) && !is_neutral(cell))),
        rule(
            FaultCode::NoNeutral,
            "the neutral pose is missing",
            "copy a front-facing idle frame there",
        )
        .found_in(visible_in(&|cell| is_empty(cell) && is_neutral(cell))),
        rule(FaultCode::OpaqueCell, &too_many, clear_it).found_in(visible_in(&is_full)),
        rule(FaultCode::UnusedCell, "there is art in a cell that never plays", "erase it")
            .found_in(visible_in(&|cell| !cell.is_used && cell.visible > 0)),
        rule(FaultCode::HiddenColour, "transparent pixels hold colour", "set them to 0, 0, 0, 0")
            .fixable(true)
            .found_in(cells.findings("affected", |cell| Some(cell.hidden).filter(|&n| n > 0))),
        Fault::new(
            FaultCode::CellEdge,
            "art touches its cell's edge",
            "if it is cut off, move or shrink it",
        )
        .found_in(cells.findings("on the edge", |cell| {
            (cell.is_used && cell.on_edge > 0 && !is_full(cell)).then_some(cell.on_edge)
        })),
    ];
    let faults = faults.into_iter().flatten();
    faults.chain(key_colour::faults(&cells)).chain(gaze::faults(grid, image)).collect()
}

/// Removes the rim from each cell in which [`faults`] reports one.
pub fn remove_rims(pet: &Pet, image: &mut RgbaImage) {
    let cells = SheetStats::measure(pet, image);
    for (stats, key) in key_colour::rims(&cells) {
        let mut cell = sheet::cell(image, pet.grid, stats.index);
        let cleaned = Silhouette::of(&cell).without_rim(key);
        cell.copy_from_slice(cleaned.as_flattened());
        let place = pet.grid.cell_rect(stats.index);
        imageops::replace(image, &cell, place.x.into(), place.y.into());
    }
}

/// The cells that should have art in them.
fn used_cells(pet: &Pet) -> HashSet<usize> {
    let grid = pet.grid;
    let mut used: HashSet<_> = pet.animations.cells().collect();
    // The authoring rules use the standard frames, whatever animations the manifest has.
    if grid == Grid::V1 || grid == Grid::V2 {
        used.extend(Animations::standard().cells());
    }
    used.extend((0..Grid::GAZE_DIRECTIONS).filter_map(|direction| grid.gaze_cell(direction)));
    used.extend((grid.version() == 2).then_some(NEUTRAL_CELL));
    used
}
