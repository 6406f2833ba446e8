//! Finding the poses that have a part cut off flat.

use std::ops::Range;

use deskimp_core::model::geometry::Size;
use deskimp_core::model::sprite::Pixel;

use super::pose::StripPose;

/// The shortest straight side that counts as a cut, as a share of the pose's height.
const SHORTEST_AT_EDGE: f64 = 0.03;
/// The same away from the picture's edge. A longer straight side there is that of a square body.
const INSIDE: Range<f64> = 0.06..0.5;
/// How many pixels into a pose its side is examined.
const DEPTH: i32 = 6;

/// What cut a pose.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cut {
    /// The edge of the picture.
    Edge,
    /// The next pose, which overlapped it.
    Overlap,
    /// Nothing that can be seen. It was drawn so.
    Drawn,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Left,
    Right,
    Top,
    Bottom,
}

/// The straight stretches along one side of a pose's body.
#[derive(Default)]
struct FlatSide {
    /// The longest of any kind. The outermost part of a curve is nearly straight too.
    longest: usize,
    /// The longest that ends in corners, as a cut does.
    length: usize,
    /// Whether the pose's inner colours run right up to that one, with no outline.
    is_bare: bool,
}

/// For each of a strip's poses, what cut it, if anything did.
pub fn find(poses: &[StripPose], picture: Size, is_pixel_art: bool) -> Vec<Option<Cut>> {
    let mut cuts: Vec<_> =
        poses.iter().map(|pose| pose.overlapped.then_some(Cut::Overlap)).collect();
    let touches = |pose: &StripPose, side| match side {
        Side::Left => pose.body.x == 0,
        Side::Right => pose.body.right() == picture.width,
        Side::Top => pose.body.y == 0,
        Side::Bottom => pose.body.bottom() == picture.height,
    };
    // A picture that was trimmed to its art touches it at both the top and the bottom.
    let is_trimmed = [Side::Top, Side::Bottom]
        .map(|side| poses.iter().any(|pose| touches(pose, side)))
        == [true; 2];
    for side in [Side::Left, Side::Right, Side::Top, Side::Bottom] {
        let flats: Vec<_> = poses.iter().map(|pose| FlatSide::of(pose, side)).collect();
        let mut lengths: Vec<_> = flats.iter().map(|flat| flat.longest).collect();
        lengths.sort_unstable();
        let usual = lengths[(lengths.len() - 1) / 2];
        let is_upright = matches!(side, Side::Left | Side::Right);
        for ((pose, flat), cut) in poses.iter().zip(flats).zip(&mut cuts) {
            let share = flat.length as f64 / f64::from(pose.body.height);
            // A character may be square by design, but then it is square in its other poses too.
            let is_unusual = flat.length * 2 > usual * 3;
            let is_raw = flat.is_bare && !is_pixel_art;
            if touches(pose, side) && share >= SHORTEST_AT_EDGE {
                if is_unusual || is_raw && (is_upright || !is_trimmed) {
                    *cut = Some(Cut::Edge);
                }
            } else if is_upright && is_raw && is_unusual && INSIDE.contains(&share) {
                cut.get_or_insert(Cut::Drawn);
            }
        }
    }
    cuts
}

impl FlatSide {
    fn of(pose: &StripPose, side: Side) -> Self {
        let body = pose.body;
        let pixel = |along: i32, depth: i32| -> Pixel {
            match side {
                Side::Left => pose.pixel(body.x + depth, body.y + along),
                Side::Right => pose.pixel(body.right() - 1 - depth, body.y + along),
                Side::Top => pose.pixel(body.x + along, body.y + depth),
                Side::Bottom => pose.pixel(body.x + along, body.bottom() - 1 - depth),
            }
        };
        let span = if matches!(side, Side::Left | Side::Right) { body.height } else { body.width };
        let is_solid = |along, depth| pixel(along, depth)[3] >= 128;
        let Some(outermost) = (0..DEPTH).find(|&depth| (0..span).any(|at| is_solid(at, depth)))
        else {
            return Self::default();
        };
        // Keying leaves the outermost pixels ragged, so the next ones in are measured.
        let (outer, inner) = (outermost + 1, outermost + DEPTH);
        let places = Vec::from_iter(0..span);
        let stretches = places.chunk_by(|&a, &b| is_solid(a, outer) == is_solid(b, outer));
        let solid = Vec::from_iter(stretches.filter(|stretch| is_solid(stretch[0], outer)));
        let longest = solid.iter().map(|stretch| stretch.len()).max().unwrap_or(0);
        let has_corners = |flat: &&[i32]| {
            let goes_on = |at: &i32| is_solid(*at, inner);
            let before = (0..flat[0]).rev().take_while(goes_on).count();
            let after = (flat[flat.len() - 1] + 1..span).take_while(goes_on).count();
            (before + after) * 3 <= flat.len()
        };
        let flat = solid.into_iter().filter(has_corners).max_by_key(|flat| flat.len());
        let flat = flat.unwrap_or_default();
        let is_plain = |&&at: &&i32| {
            let (edge, fill) = (pixel(at, outer), pixel(at, inner));
            (0..3).all(|channel| edge[channel].abs_diff(fill[channel]) < 40)
        };
        Self {
            longest,
            length: flat.len(),
            is_bare: flat.iter().filter(is_plain).count() * 5 >= flat.len() * 3,
        }
    }
}
