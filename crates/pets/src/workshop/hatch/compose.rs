//! Drawing the poses of every strip onto one sheet.

use deskimp_core::model::sprite::{premultiplied, straight};
use fast_image_resize::ResizeAlg;
use image::{RgbaImage, imageops};

use super::drawn::DrawnStrip;
use super::key::Cutout;
use super::layout::{self, CellPlacement, PlacedPose};
use super::pose::{SHARP, StripPose};
use super::scale::{self, NormalizedPose};
use super::strip::Strip;
use super::{gaze, parallel, poses};
use crate::pet::grid::Grid;
use crate::pet::row::Row;
use crate::workshop::sheet::{self, NEUTRAL_CELL};

const COLUMNS: usize = Grid::V2.columns as usize;
const GAZE_ROW: usize = Row::ALL.len();

/// Draws the sheet. `base` is a standard sheet that fills the rows with no strip, and sets the
/// scale and baseline. Returns `None` if neither `base` nor `drawn` has an idle pose.
pub fn compose(
    drawn: &[DrawnStrip],
    base: Option<&RgbaImage>,
    notes: &mut Vec<String>,
) -> Option<RgbaImage> {
    let base_pose = base.and_then(|base| pose_in(&sheet::cell(base, Grid::V2, 0), 32));
    let idle = drawn.iter().find(|drawn| drawn.strip == Strip::Row(Row::Idle));
    let reference = base_pose.as_ref().or(idle.map(|idle| &idle.poses[0]))?;
    let normalized = NormalizedPose::of(reference);
    let mut rows = vec![Vec::new(); Grid::V2.rows as usize];
    for (row, figures) in
        parallel::map(drawn, |DrawnStrip { strip, poses, is_pixel_art, .. }| {
            let measures = scale::measure(*strip, poses, &normalized);
            (strip.row(), layout::figures(*strip, poses, &measures, *is_pixel_art))
        })
    {
        rows[row] = figures;
    }
    let base_rows = base.map_or(0, |base| base.height() as usize / Grid::V2.cell.height as usize);
    if let Ok([right, left]) =
        rows.get_disjoint_mut([Row::RunningRight, Row::RunningLeft].map(|row| row as usize))
    {
        layout::match_runs(right, left);
    }
    mirror_missing(&mut rows, base_rows, notes);

    // The two gaze rows are one animation.
    let mut ring = rows.split_off(GAZE_ROW).concat();
    if ring.len() == Grid::GAZE_DIRECTIONS {
        let evened = gaze::even_out(&mut ring);
        notes.extend(
            (evened > 0).then(|| format!("evened out the size of {evened} of the gaze poses")),
        );
    }
    let has_gaze = !ring.is_empty() || base_rows > GAZE_ROW;
    let ring_row = GAZE_ROW
        + usize::from(
            ring.len() == COLUMNS && drawn.iter().any(|drawn| drawn.strip == Strip::GazeLeft),
        );
    rows.push(ring);
    let placement = match &base_pose {
        Some(pose) => CellPlacement {
            scale: 1.0,
            middle: pose.centre[0],
            baseline: pose.body.bottom().into(),
        },
        None => {
            let grain = idle.is_some_and(|idle| idle.is_pixel_art).then(|| reference.grain());
            let animations: Vec<_> = Strip::all().zip(rows.iter().map(Vec::as_slice)).collect();
            CellPlacement::fitting(&animations, grain)
        }
    };
    let mut placed = Vec::new();
    for (row, mut figures) in (0..GAZE_ROW).chain([ring_row]).zip(rows) {
        let middle = placement.stand(&mut figures);
        placed.extend((row * COLUMNS..).zip(figures).map(|(cell, figure)| (cell, figure, middle)));
    }

    let size = if has_gaze { Grid::V2 } else { Grid::V1 }.sheet_size();
    let mut image = RgbaImage::new(size.width as u32, size.height as u32);
    if let Some(base) = base {
        let used = Strip::all()
            .take(base_rows)
            .flat_map(|strip| (strip.row() * COLUMNS..).take(strip.pose_count()));
        used.for_each(|cell| put(&mut image, cell, &sheet::cell(base, Grid::V2, cell)));
    }
    for (cell, art) in parallel::map(&placed, |(cell, figure, middle)| {
        (*cell, draw(figure, *middle, placement.baseline))
    }) {
        put(&mut image, cell, &art);
    }
    if has_gaze {
        let own = base
            .filter(|_| idle.is_none() && base_rows > GAZE_ROW)
            .map(|base| sheet::cell(base, Grid::V2, NEUTRAL_CELL));
        let neutral = own
            .filter(|cell| sheet::bounds(cell, 128).is_some())
            .unwrap_or_else(|| sheet::cell(&image, Grid::V2, 0));
        put(&mut image, NEUTRAL_CELL, &neutral);
        avoid_pure_green(&mut image);
    }
    Some(image)
}

/// Draws one strip's cells, as large as they fit.
pub fn frames(drawn: &DrawnStrip) -> Vec<RgbaImage> {
    let DrawnStrip { strip, poses, is_pixel_art, .. } = drawn;
    let measures = scale::measure(*strip, poses, &NormalizedPose::of(&poses[0]));
    let mut figures = layout::figures(*strip, poses, &measures, *is_pixel_art);
    let placement =
        CellPlacement::fitting(&[(*strip, &figures)], is_pixel_art.then(|| poses[0].grain()));
    let middle = placement.stand(&mut figures);
    figures.iter().map(|figure| draw(figure, middle, placement.baseline)).collect()
}

/// The pose in a sheet's cell, ignoring pixels fainter than `min_alpha`.
pub fn pose_in(cell: &RgbaImage, min_alpha: u8) -> Option<StripPose> {
    let pixels = cell
        .pixels()
        .map(|pixel| premultiplied(if pixel[3] < min_alpha { [0; 4] } else { pixel.0 }))
        .collect();
    poses::whole(&Cutout { width: cell.width() as usize, pixels, is_pixel_art: false })
}

/// Fills each row that has no strip with the mirror image of its opposite.
fn mirror_missing(rows: &mut [Vec<PlacedPose>], base_rows: usize, notes: &mut Vec<String>) {
    for strip in Strip::all().skip(base_rows) {
        let Some(opposite) = strip.opposite() else { continue };
        let source = &rows[opposite.row()];
        if !rows[strip.row()].is_empty() || source.is_empty() {
            continue;
        }
        let mut note = format!("{} is the mirror image of {}", strip.name(), opposite.name());
        rows[strip.row()] = if let Strip::Row(_) = strip {
            source.iter().map(PlacedPose::mirrored).collect()
        } else {
            note += ", whose last pose stands in for its first";
            gaze::other_half(source)
        };
        notes.push(note);
    }
}

/// Draws one pose into a cell.
fn draw(figure: &PlacedPose, middle: f64, baseline: f64) -> RgbaImage {
    let size = Grid::V2.cell;
    let from = [figure.anchor, figure.pose.body.bottom().into()];
    let to = [
        if figure.is_mirrored { f64::from(size.width) - middle } else { middle },
        baseline - figure.lift,
    ];
    let filter = if figure.is_pixel_art { ResizeAlg::Nearest } else { SHARP };
    let mut pixels = figure.pose.draw(size, figure.scale, from, to, filter);
    if figure.is_mirrored {
        pixels.chunks_mut(size.width as usize).for_each(<[_]>::reverse);
    }
    let bytes = pixels.into_iter().map(straight).collect::<Vec<_>>().into_flattened();
    RgbaImage::from_raw(size.width as u32, size.height as u32, bytes).expect("it is one cell")
}

fn put(image: &mut RgbaImage, cell: usize, art: &RgbaImage) {
    let area = Grid::V2.cell_rect(cell);
    imageops::replace(image, art, area.x.into(), area.y.into());
}

/// Dulls bright green pixels just enough to pass the authoring rules, which take bright green for
/// leftover background even in a green character.
fn avoid_pure_green(image: &mut RgbaImage) {
    const KEY: [f32; 3] = [0.0, 255.0, 0.0];
    let (width, height) = image.dimensions();
    for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
        let pixel = image[(x, y)];
        if pixel[1] < 150 || pixel[0] > 100 || pixel[2] > 100 {
            continue;
        }
        let near = |at: u32, side: u32| at.saturating_sub(2)..side.min(at + 3);
        let is_edge = near(y, height).any(|y| near(x, width).any(|x| image[(x, y)][3] < 16));
        let least = if is_edge { 98.0 } else { 38.0 };
        // Subtracting one from green gives a pixel of exactly the key colour a direction to move
        // in.
        let offset = [0, 1, 2].map(|i| f32::from(pixel[i]) - KEY[i] - f32::from(i == 1));
        let distance = offset.iter().map(|part| part * part).sum::<f32>().sqrt();
        if distance < least {
            (0..3).for_each(|i| {
                image[(x, y)][i] = (KEY[i] + offset[i] * least / distance).round() as u8
            });
        }
    }
}
