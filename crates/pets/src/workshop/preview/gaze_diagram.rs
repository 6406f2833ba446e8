//! The gaze diagram: a compass rose with each gaze cell in the direction that it should look.

use std::f32::consts::TAU;

use deskimp_core::model::geometry::Point;
use deskimp_paint::canvas::Shapes;
use deskimp_paint::theme::Colour;

use super::BACKGROUND;
use super::contact_sheet::{ContactSheet, HEADING, PANEL, REMARK};
use crate::pet::grid::Grid;
use crate::workshop::sheet::NEUTRAL_CELL;

const STEPS: usize = Grid::GAZE_DIRECTIONS;
/// The diameter of the disc behind a cell. It covers a standard cell's corners.
const DISC: i32 = 284;
const RING_RADIUS: f32 = 770.0;
const LABEL_RADIUS: f32 = 572.0;
/// The compass points: how many steps apart, their length, and their lit and shaded colours. The
/// shortest come first, so that they are drawn underneath.
const POINTS: [(usize, f32, [Colour; 2]); 3] = [
    (1, 360.0, [[78, 74, 102, 255], [59, 56, 78, 255]]),
    (2, 425.0, [[98, 90, 140, 255], [73, 67, 108, 255]]),
    (4, 505.0, [[146, 126, 222, 255], [104, 84, 182, 255]]),
];
const POINT_BASE: f32 = 170.0;

pub fn draw(page: &mut ContactSheet, grid: Grid, centre: Point) {
    let towards = |step: f32, radius: f32| {
        let (sine, cosine) = (step * TAU / STEPS as f32).sin_cos();
        centre + Point::new((sine * radius).round() as i32, (-cosine * radius).round() as i32)
    };
    for (every, length, colours) in POINTS {
        for step in (0..STEPS).step_by(every).map(|step| step as f32) {
            for (side, colour) in [-1.0, 1.0].into_iter().zip(colours) {
                let base = towards(step + side * (0.5 + 0.15 * every as f32), POINT_BASE);
                page.canvas.polygon(&[centre, base, towards(step, length)], colour);
            }
        }
    }
    page.canvas.disc(centre, DISC + 24, PANEL);
    medallion(page, NEUTRAL_CELL, centre, "no neutral pose");
    for step in 0..STEPS {
        let Some(cell) = grid.gaze_cell(step) else { continue };
        medallion(page, cell, towards(step as f32, RING_RADIUS), "blank");
        let (label, pen) = match step % 4 {
            0 => (["up", "right", "down", "left"][step / 4].into(), HEADING),
            _ => (format!("{}°", step as f32 * 360.0 / STEPS as f32), REMARK),
        };
        page.lettering.centre(&mut page.canvas, &label, pen, towards(step as f32, LABEL_RADIUS));
    }
}

/// Draws one cell on a disc, or the text `if_blank` if the cell is empty.
fn medallion(page: &mut ContactSheet, cell: usize, centre: Point, if_blank: &str) {
    page.canvas.disc(centre, DISC, BACKGROUND);
    if !page.pose(cell, centre) {
        page.lettering.centre(&mut page.canvas, if_blank, HEADING, centre);
    }
}
