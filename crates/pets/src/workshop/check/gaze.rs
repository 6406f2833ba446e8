//! The check that a pet does not jump in size or position from one gaze direction to the next.

use image::RgbaImage;

use super::cells::SOLID;
use super::{CellFinding, Fault, FaultCode, Validator};
use crate::pet::grid::Grid;
use crate::workshop::{hatch, sheet};

const STEPS: usize = Grid::GAZE_DIRECTIONS;
/// The largest sudden change in height. In real pets a smooth turn stays under 6%, and visible
/// jumps are 9% or more.
const MAX_POP_PERCENT: i32 = 8;
/// The largest change in height of any kind. A real pet that bows its head loses up to 14% a step.
const MAX_STEP_PERCENT: i32 = 20;
/// How much the area must change with the height for that to be a change of size. A pet that only
/// lifts its ears or its head keeps its area, and one drawn 8% larger gains 17%.
const MIN_AREA_PERCENT: i32 = 12;
/// The same for the full height. No ear or horn adds this much.
const MIN_FULL_AREA_PERCENT: i32 = 21;
/// How many pixels the feet may move in a standard cell. In real pets they do not move at all.
const MAX_HOP: i32 = 6;

/// The character in one gaze cell, without loose sparkles.
#[derive(Clone, Copy)]
struct Figure {
    feet: i32,
    /// The height from the feet to the top of the head, without ears, horns and other thin parts.
    height: i32,
    full_height: i32,
    area: i32,
}

impl Figure {
    fn measure(cell: &RgbaImage) -> Option<Self> {
        let body = hatch::body(cell, SOLID)?;
        let (mut area, mut widths) = (0, Vec::new());
        // A line's width is that of its widest part, so that two ears don't add up to a head.
        for y in body.y..body.bottom() {
            let (mut run, mut widest) = (0, 0);
            for x in body.x..body.right() {
                let pixel = cell.get_pixel_checked(x as u32, y as u32);
                let is_solid = pixel.is_some_and(|pixel| pixel[3] >= SOLID);
                run = if is_solid { run + 1 } else { 0 };
                widest = widest.max(run);
                area += i32::from(is_solid);
            }
            widths.push(widest);
        }
        let usual = usual_width(widths.clone());
        let thin_lines = widths.iter().position(|width| width * 2 >= usual)?;
        let (height, full_height) = (body.height - thin_lines as i32, body.height);
        Some(Self { feet: body.bottom(), height, full_height, area })
    }
}

/// The median of the widths, in which a wide line counts for more than a narrow one.
fn usual_width(mut widths: Vec<i32>) -> i32 {
    widths.sort_unstable();
    let mut rest = widths.iter().sum::<i32>() / 2;
    let median = widths.into_iter().find(|width| {
        rest -= width;
        rest <= 0
    });
    median.unwrap_or(0)
}

pub fn faults(grid: Grid, image: &RgbaImage) -> Vec<Fault> {
    let Some(first) = grid.gaze_cell(0) else { return Vec::new() };
    let bodies: [Option<Figure>; STEPS] =
        std::array::from_fn(|step| Figure::measure(&sheet::cell(image, grid, first + step)));
    let pair = |step: usize| bodies[(step + STEPS - 1) % STEPS].zip(bodies[step % STEPS]);
    let finding = |step: usize, by: i32, what: String| {
        let before = ((step + STEPS - 1) % STEPS) as f32 * 360.0 / STEPS as f32;
        CellFinding::new(grid, first + step, by as usize, format!("{what} at {before}°"))
    };

    let pop = |step: usize, height: fn(Figure) -> i32, min_area_percent: i32| {
        let growth = |step| pair(step).map_or(0, |(before, this)| height(this) - height(before));
        let ((before, this), change) = (pair(step)?, growth(step));
        // A change that a neighbouring step shares is a movement, such as a bow, and not a jump.
        let trend = [step + STEPS - 1, step + 1].map(|other| growth(other) * change.signum());
        let sudden = change.abs() - trend[0].max(trend[1]).max(0);
        let (short, tall) = if change > 0 { (before, this) } else { (this, before) };
        let jumps = sudden * 100 > height(short) * MAX_POP_PERCENT
            || change.abs() * 100 > height(short) * MAX_STEP_PERCENT;
        let swells = (tall.area - short.area) * 100 > short.area * min_area_percent;
        let what = format!("a body {} px tall, beside {} px", height(this), height(before));
        (jumps && swells).then(|| finding(step, change.abs(), what))
    };
    let pops = (0..STEPS).filter_map(|step| {
        pop(step, |it| it.full_height, MIN_FULL_AREA_PERCENT)
            .or_else(|| pop(step, |it| it.height, MIN_AREA_PERCENT))
    });
    let hops = (0..STEPS).filter_map(|step| {
        let (before, this) = pair(step)?;
        let hop = (this.feet - before.feet).abs();
        let what = format!("feet at y = {}, beside {}", this.feet, before.feet);
        (hop * Grid::V2.cell.height > MAX_HOP * grid.cell.height).then(|| finding(step, hop, what))
    });
    let faults = [
        Fault::new(
            FaultCode::GazeSize,
            "the pet jumps in size between gaze cells",
            "scale them to match",
        )
        .found_in(pops),
        Fault::new(
            FaultCode::GazeBaseline,
            "the pet hops between gaze cells",
            "stand them on one line",
        )
        .found_in(hops),
    ];
    faults.into_iter().flatten().map(|fault| fault.stopping(&[Validator::Strict])).collect()
}
