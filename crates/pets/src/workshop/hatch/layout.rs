//! Bringing every pose to one scale and one baseline, inside its cell.

use deskimp_core::model::geometry::Size;

use super::pose::StripPose;
use super::scale::{StripScale, weighted_median};
use super::strip::Strip;
use crate::pet::grid::Grid;
use crate::pet::row::Row;

const WIDTH: f64 = Grid::V2.cell.width as f64;
const HEIGHT: f64 = Grid::V2.cell.height as f64;
const MARGIN: f64 = 4.0;
/// The room that a row may use if it must. Art that touches the edge of its cell looks cut.
const FULL_WIDTH: f64 = WIDTH - 2.0;
/// The least that the standing pose fills of the room within the margins, however high the jump.
/// OpenAI's hatch-pet skill fills 99% of it, and so leaves no room to jump.
const SMALLEST_FOR_A_JUMP: f64 = 0.91;
/// The most that a row is shrunk so that the rest of the pet need not be. It is too little to see.
const UNSEEN_SHRINK: f64 = 0.97;
/// The same for a run, which has no standing pose to compare, and plays only while the pet moves.
const UNSEEN_SHRINK_OF_RUN: f64 = 0.94;
/// The most that the two runs differ in height if they are the same run at two sizes.
const LARGEST_RUN_GAP: f64 = 1.15;
/// The lift that the top of a jump keeps, in cell pixels, even if its poses must shrink for it.
const LOWEST_JUMP: f64 = 12.0;
/// The most that a pose in the air is shrunk to keep that lift.
const SMALLEST_IN_THE_AIR: f64 = 0.85;
/// The most that a run may bob, as a share of the pose's height. More means a crooked strip.
const HIGHEST_STRIDE: f64 = 0.08;

/// A pose with its scale and position in a cell. Lengths are in the reference pose's pixels until
/// [`CellPlacement::stand`] is called.
#[derive(Clone)]
pub struct PlacedPose<'a> {
    pub pose: &'a StripPose,
    pub scale: f64,
    /// The x in the strip that is placed at the cell's middle.
    pub anchor: f64,
    pub lift: f64,
    pub is_mirrored: bool,
    pub is_pixel_art: bool,
}

/// The scale and position of the reference pose in a cell.
#[derive(Clone, Copy)]
pub struct CellPlacement {
    pub scale: f64,
    pub middle: f64,
    pub baseline: f64,
}

/// Brings a strip's poses to the reference pose's scale, and sets each one's height off the ground.
pub fn figures<'a>(
    strip: Strip,
    poses: &'a [StripPose],
    measures: &StripScale,
    is_pixel_art: bool,
) -> Vec<PlacedPose<'a>> {
    let scale = 1.0 / measures.size;
    let figure = |(pose, &anchor): (&'a StripPose, &f64)| {
        let lift = match strip {
            Strip::Row(Row::Jumping) => f64::from(pose.lift),
            Strip::Row(Row::RunningLeft | Row::RunningRight) => {
                f64::from(pose.lift).min(HIGHEST_STRIDE * f64::from(pose.body.height))
            }
            _ => 0.0,
        };
        PlacedPose { pose, scale, anchor, lift: lift * scale, is_mirrored: false, is_pixel_art }
    };
    poses.iter().zip(&measures.anchors).map(figure).collect()
}

/// Makes the two runs equally tall, by shrinking the taller.
pub fn match_runs<'a>(right: &mut [PlacedPose<'a>], left: &mut [PlacedPose<'a>]) {
    if right.is_empty() || left.is_empty() {
        return;
    }
    let height = |run: &[PlacedPose]| {
        let heights = run.iter().map(|one| (f64::from(one.pose.body.height) * one.scale, 1.0));
        weighted_median(heights.collect())
    };
    let ratio = height(right) / height(left);
    let (taller, gap) = if ratio > 1.0 { (right, ratio) } else { (left, 1.0 / ratio) };
    if gap < LARGEST_RUN_GAP {
        taller.iter_mut().for_each(|figure| figure.resize(1.0 / gap));
    }
}

impl PlacedPose<'_> {
    pub fn mirrored(&self) -> Self {
        Self { is_mirrored: !self.is_mirrored, ..*self }
    }

    /// Whether it is further off the ground than a run's stride takes it.
    fn is_in_the_air(&self) -> bool {
        self.lift > 1.01 * HIGHEST_STRIDE * f64::from(self.pose.body.height) * self.scale
    }

    fn resize(&mut self, by: f64) {
        self.scale *= by;
        self.lift *= by;
    }

    /// How far it reaches left and right of its anchor, and above and below its feet.
    fn reach(&self) -> [f64; 4] {
        let (bounds, feet) = (self.pose.bounds, self.pose.body.bottom());
        let mut sides =
            [self.anchor - f64::from(bounds.x), f64::from(bounds.right()) - self.anchor];
        if self.is_mirrored {
            sides.reverse();
        }
        [sides[0], sides[1], f64::from(feet - bounds.y), f64::from(bounds.bottom() - feet)]
            .map(|length| length * self.scale)
    }
}

fn reach(figures: &[PlacedPose]) -> [f64; 4] {
    [0, 1, 2, 3].map(|side| figures.iter().map(|figure| figure.reach()[side]).fold(0.0, f64::max))
}

/// Shrinks each pose in the air that is too tall to leave the ground, as one with raised arms is.
fn make_room_to_jump(figures: &mut [PlacedPose], ceiling: f64) {
    let highest = figures.iter().map(|figure| figure.lift).fold(0.0, f64::max);
    for figure in figures.iter_mut().filter(|one| one.is_in_the_air() && !one.is_pixel_art) {
        let lift = figure.lift * (LOWEST_JUMP / highest).min(1.0);
        figure.scale *= ((ceiling - lift) / figure.reach()[2]).clamp(SMALLEST_IN_THE_AIR, 1.0);
    }
}

impl CellPlacement {
    /// The placement for these animations, whose first pose is the standing one. Everything fits
    /// as it was drawn if the pet is then large enough. Otherwise the jump is lowered, and a row
    /// that is too wide or tall shrinks a little before the whole pet does. For pixel art, squares
    /// of side `grain` stay a whole number of pixels.
    pub fn fitting(animations: &[(Strip, &[PlacedPose])], grain: Option<usize>) -> Self {
        let below = animations.iter().map(|(_, figures)| reach(figures)[3]).fold(0.0, f64::max);
        let (across, room) = (WIDTH - 2.0 * MARGIN, HEIGHT - 2.0 * MARGIN);
        let (mut as_drawn, mut largest) = (f64::MAX, f64::MAX);
        for &(strip, figures) in animations.iter().filter(|(_, figures)| !figures.is_empty()) {
            let [left, right, mut above, _] = reach(figures);
            let top = figures.iter().map(|one| one.reach()[2] + one.lift).fold(0.0, f64::max);
            as_drawn = as_drawn.min(across / (left + right)).min(room / (top + below));
            if strip == Strip::Row(Row::Jumping) && grain.is_none() {
                let grounded = figures.iter().filter(|figure| !figure.is_in_the_air());
                let tallest = grounded.map(|figure| figure.reach()[2]).fold(0.0, f64::max);
                above = tallest.max(above * SMALLEST_IN_THE_AIR);
            }
            let shrink = match grain {
                Some(_) => 1.0,
                None if strip.is_run() => UNSEEN_SHRINK_OF_RUN,
                None => UNSEEN_SHRINK,
            };
            let fits = (FULL_WIDTH / (left + right)).min((HEIGHT - MARGIN - 2.0) / (above + below));
            largest = largest.min(fits / shrink);
        }
        let standing = &animations[0].1[0];
        let Size { width, height } = standing.pose.bounds.size();
        let filling = (across / f64::from(width)).min(room / f64::from(height)) / standing.scale;
        let wanted = (filling * SMALLEST_FOR_A_JUMP).min(largest);
        let mut scale = as_drawn.max(wanted);
        if let Some(grain) = grain.map(|grain| grain as f64).filter(|grain| grain * scale >= 1.0) {
            let (down, up) = ((grain * scale).floor() / grain, (grain * scale).ceil() / grain);
            scale = if down < wanted * 0.98 && up <= largest.min(filling) { up } else { down };
        }
        Self { scale, middle: WIDTH / 2.0, baseline: (HEIGHT - MARGIN - below * scale).floor() }
    }

    /// Scales an animation for its cells, and returns the x for its anchors. If it must move or
    /// shrink to fit, all its poses do so together, so that it stays steady.
    pub fn stand(self, figures: &mut [PlacedPose]) -> f64 {
        for figure in &mut *figures {
            figure.resize(self.scale);
            let square =
                if figure.is_pixel_art { figure.pose.grain() as f64 * figure.scale } else { 0.0 };
            if (square.round() / square - 1.0).abs() < 0.12 {
                figure.resize(square.round() / square);
            }
        }
        // A base pet may stand too low to leave room for dust under the feet, so raise the row.
        let overhang = |figure: &PlacedPose| self.baseline + figure.reach()[3] - HEIGHT;
        let raise = figures
            .iter()
            .map(|figure| overhang(figure) - figure.lift)
            .fold(0.0, f64::max)
            .min(self.baseline / 2.0);
        let ceiling = (self.baseline - raise - 1.0).max(1.0);
        make_room_to_jump(figures, ceiling - 1.0);
        let [left, right, above, _] = reach(figures);
        let tops = figures.iter().map(|figure| figure.reach()[2] + figure.lift);
        let unflattened = Some((ceiling - 1.0) / tops.fold(0.0, f64::max)).filter(|&shrink| {
            shrink >= UNSEEN_SHRINK && figures.iter().all(|one| !one.is_pixel_art)
        });
        let fits = [FULL_WIDTH / (left + right), ceiling / above];
        let shrink = fits.into_iter().chain(unflattened).fold(1.0, f64::min);
        figures.iter_mut().for_each(|figure| figure.resize(shrink));
        let headroom =
            |figure: &PlacedPose| (ceiling - 1.0 - figure.reach()[2]).max(0.0) / figure.lift;
        let flatten =
            figures.iter().filter(|figure| figure.lift > 0.0).map(headroom).fold(1.0, f64::min);
        for figure in figures {
            figure.lift = (figure.lift * flatten + raise).max(overhang(figure));
        }
        let margin = MARGIN.min((WIDTH - (left + right) * shrink) / 2.0);
        self.middle.max(margin + left * shrink).min(WIDTH - margin - right * shrink)
    }
}
