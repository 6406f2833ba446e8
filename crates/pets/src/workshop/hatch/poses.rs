//! Telling a strip's poses apart, and giving each the props and sparkles that belong to it.

use deskimp_core::model::geometry::Rect;
use deskimp_core::model::sprite::CLEAR;

use super::blob::{Blob, shapes};
use super::key::Cutout;
use super::pose::StripPose;
use super::strip::Strip;

/// A shape under this share of a typical pose's area is a prop, not a pose.
const SMALLEST_POSE: f64 = 0.3;
/// A shape under this share of a pose's area is dirt, and is dropped.
const LARGEST_SPECK: f64 = 1.0 / 2000.0;
/// Poses that meet along more than this share of their height overlap, and parting them shows.
const WIDEST_TOUCH: f64 = 0.04;
/// The fewest pixels that a pose can have.
const MIN_AREA: f64 = 30.0;

/// What was found in a strip.
#[derive(Default)]
pub struct FoundPoses {
    /// The poses, in reading order.
    pub poses: Vec<StripPose>,
    /// How many slivers of other poses were left out.
    pub slivers: usize,
}

/// Finds a strip's poses. The number that it should have only settles doubtful cases, so the number
/// found may differ.
pub fn find(cutout: &Cutout, strip: Strip) -> FoundPoses {
    let mut expected = strip.pose_count();
    // A run across nearly the whole strip is a floor or a frame.
    let mut bodies = shapes(cutout, cutout.width * 85 / 100);
    let typical = typical_area(&bodies);
    if typical < MIN_AREA {
        return FoundPoses::default();
    }
    let mut count = bodies.partition_point(|shape| shape.area >= typical * SMALLEST_POSE);
    // The picture's edge may cut through one pose too many.
    let mut slivers = 0;
    while count > expected && is_cut_by_edge(&bodies[count - 1], cutout) {
        if bodies[count - 1].area > 0.85 * typical {
            break;
        }
        bodies.remove(count - 1);
        (count, slivers) = (count - 1, slivers + 1);
    }
    if count > expected && bodies[expected].area < 0.6 * bodies[expected - 1].area {
        count = expected;
    }
    if strip.can_repeat(count) && are_single_poses(&bodies[..count]) {
        expected = count;
    }
    let mut pieces = bodies.split_off(count);
    // Poses that touch make the typical shape large, so a single pose may have been taken for a
    // prop.
    let share = bodies.iter().map(|body| body.area).sum::<f64>() / expected as f64;
    let lone = pieces.partition_point(|piece| piece.area > 0.7 * share);
    bodies.extend(pieces.drain(..lone));
    while bodies.len() < expected && split_one(&mut bodies, share) {}
    // Even if the count is right, split any shape that is clearly two poses.
    bodies.sort_by_key(|body| body.area as u64);
    let usual = bodies[(bodies.len() - 1) / 2].area;
    while split_one(&mut bodies, 1.2 * usual) {}

    let mut belongings: Vec<Vec<Blob>> = bodies.iter().map(|_| Vec::new()).collect();
    for piece in pieces.into_iter().filter(|piece| piece.area > share * LARGEST_SPECK) {
        let gaps = bodies.iter().map(|body| body.gap_to(&piece)).enumerate();
        let Some((owner, gap)) = gaps.min_by(|a, b| a.1.total_cmp(&b.1)) else { continue };
        // A larger prop may be further from the character and still belong to it.
        let is_near = gap < 0.12 * share.sqrt() + 6.0 * piece.area.sqrt();
        // What is this much taller than the character is a frame's side or a dividing line.
        let body = bodies[owner].bounds;
        if !is_near || piece.bounds.height * 4 >= body.height * 5 {
            continue;
        }
        if is_cut_by_edge(&piece, cutout) || !cutout.is_pixel_art && is_slice(&piece, body) {
            slivers += 1;
        } else {
            belongings[owner].push(piece);
        }
    }
    let poses = bodies.iter().zip(&belongings).map(|(body, pieces)| lift_out(cutout, body, pieces));
    FoundPoses { poses: in_reading_order(poses.collect()), slivers }
}

/// Whether these shapes, the largest first, are one pose each, and not poses that touch.
fn are_single_poses(bodies: &[Blob]) -> bool {
    let is_pair = |body: &Blob| {
        let halves = body.neck(body.area / 2.0).map(|(_, x)| body.split_at(x));
        matches!(halves.as_deref(), Some([left, right]) if left.overlap(right) > 0.7)
    };
    bodies[0].area < 1.5 * bodies[bodies.len() - 1].area && !bodies.iter().any(is_pair)
}

/// Whether a shape lies flat against the left or right edge of the picture.
fn is_cut_by_edge(shape: &Blob, cutout: &Cutout) -> bool {
    let columns = shape.columns();
    let is_flat = |column: i32| column * 3 >= shape.bounds.height;
    shape.bounds.x == 0 && is_flat(columns[0])
        || shape.bounds.right() == cutout.width as i32 && is_flat(columns[columns.len() - 1])
}

/// Whether a piece was sliced off another pose: it lies to one side of `body`, is narrow, and is
/// straight down one side but not the other.
fn is_slice(piece: &Blob, body: Rect) -> bool {
    let Rect { width, height, .. } = piece.bounds;
    let [first, second, .., next_to_last, last] = piece.columns()[..] else { return false };
    let (left, right) = (first.max(second), next_to_last.max(last));
    (piece.bounds.center().x - body.center().x).abs() * 5 > body.width * 2
        && height >= width
        && height * 40 >= body.height
        && left.max(right) * 100 >= height * 85
        && left.min(right) * 100 <= height * 55
}

/// Treats everything in a cell as one pose.
pub fn whole(cutout: &Cutout) -> Option<StripPose> {
    let shapes = shapes(cutout, cutout.width);
    shapes.split_first().map(|(body, pieces)| lift_out(cutout, body, pieces))
}

/// The median area of the shapes, weighted by area so that specks do not affect it.
fn typical_area(shapes: &[Blob]) -> f64 {
    let mut left = shapes.iter().map(|shape| shape.area).sum::<f64>() / 2.0;
    let is_middle = |area: &f64| {
        left -= area;
        left <= 0.0
    };
    shapes.iter().map(|shape| shape.area).find(is_middle).unwrap_or(0.0)
}

/// Splits two poses where they barely touch, and returns whether it found any. `share` is the area
/// of one pose.
fn split_one(bodies: &mut Vec<Blob>, share: f64) -> bool {
    let necks =
        bodies.iter().enumerate().filter_map(|(index, body)| Some((body.neck(share)?, index)));
    let Some(((_, x), index)) = necks.min() else { return false };
    let halves = bodies.swap_remove(index).split_at(x);
    bodies.extend(halves);
    true
}

/// Copies a body and its props out of the strip, as one pose.
fn lift_out(cutout: &Cutout, body: &Blob, pieces: &[Blob]) -> StripPose {
    let bounds = pieces.iter().map(|piece| piece.bounds).fold(body.bounds, Rect::union);
    let mut pixels = vec![CLEAR; bounds.size().area()];
    for run in pieces.iter().chain([body]).flat_map(|shape| &shape.runs) {
        let (from, length) = (run.y as usize * cutout.width + run.x as usize, run.width as usize);
        let to = ((run.y - bounds.y) * bounds.width + run.x - bounds.x) as usize;
        pixels[to..][..length].copy_from_slice(&cutout.pixels[from..][..length]);
    }
    let mean = |place: fn(&Rect) -> f64| {
        body.runs.iter().map(|run| place(run) * f64::from(run.width)).sum::<f64>() / body.area
    };
    let centre =
        [mean(|run| f64::from(run.x + run.right()) / 2.0), mean(|run| f64::from(run.y) + 0.5)];
    // Feet that float free of the body are still what it stands on.
    let feet = pieces
        .iter()
        .filter(|piece| piece.area > 0.02 * body.area)
        .map(|piece| piece.bounds.bottom());
    let mut standing = body.bounds;
    standing.height = feet.fold(standing.bottom(), i32::max) - standing.y;
    let overlapped = body.cut_length as f64 > WIDEST_TOUCH * f64::from(standing.height);
    StripPose { bounds, pixels, body: standing, area: body.area, centre, lift: 0, overlapped }
}

/// Sorts the poses into reading order. They count as several lines only if one is directly above
/// another, since a jumping pose is also higher than its neighbours.
fn in_reading_order(mut poses: Vec<StripPose>) -> Vec<StripPose> {
    let is_above = |a: &StripPose, b: &StripPose| {
        a.body.bottom() <= b.body.center().y
            && a.body.right().min(b.body.right()) - a.body.x.max(b.body.x) > a.body.width / 5
    };
    let is_stacked = poses.iter().any(|a| poses.iter().any(|b| is_above(a, b)));
    poses.sort_by_key(|pose| pose.body.center().y);
    let in_one_line = |a: &StripPose, b: &StripPose| {
        !is_stacked || b.body.center().y < a.body.bottom() + a.body.height / 8
    };
    for line in poses.chunk_by_mut(in_one_line) {
        line.sort_by_key(|pose| pose.body.center().x);
        let ground = line.iter().map(|pose| pose.body.bottom()).max().unwrap_or(0);
        line.iter_mut().for_each(|pose| pose.lift = ground - pose.body.bottom());
    }
    poses
}
