//! Where a pet goes when it has no place of its own, or another pet stands there.

use crate::activity::card::{CARD_WIDTH, SHADOW, TAG_SIZE};
use crate::model::geometry::{Point, Rect, Size, scaled};
use crate::model::monitor::Monitor;

/// The distance between the places that are tried, in logical pixels.
const STEP: i32 = 4;
/// The room between two rows of pets, for a badge and a tag.
const BETWEEN_ROWS: i32 = 64;

/// The top left for a pet of this size, in line with `main` if there is room. That is the nearest
/// place where its cards need not make way, or else the one furthest from the other pets.
pub fn find(size: Size, main: Rect, taken: &[Rect], monitor: &Monitor) -> Point {
    let (area, px) = (monitor.work_area, |logical| scaled(logical, monitor.scale));
    let widened = |pet: Rect, logical: i32| {
        let width = px(logical);
        let around = Rect { x: pet.center().x - width / 2, width, ..pet };
        Rect { y: pet.y, height: pet.height, ..around.slid_into(area).union(pet) }
    };
    let is_clear = |pet: Rect, logical| {
        taken.iter().all(|&it| widened(it, logical).intersection(widened(pet, logical)).is_none())
    };
    let row = |bottom: i32| {
        let lefts = (area.x..=area.right() - size.width).step_by(px(STEP).max(1) as usize);
        lefts.map(move |x| Rect::at(Point::new(x, bottom - size.height), size).slid_into(area))
    };
    let with_own_lane = row(main.bottom()).filter(|&it| is_clear(it, CARD_WIDTH + 3 * SHADOW));
    let elbow_room = |pet: &Rect| {
        let to_edge = (pet.x - area.x).min(area.right() - pet.right()) + px(CARD_WIDTH) / 2;
        taken.iter().map(|it| it.distance_to(pet.center()) as i32).fold(to_edge, i32::min)
    };
    let pitch = size.height + px(BETWEEN_ROWS);
    let rows = (0..=area.height / pitch).flat_map(|step| [-step, step]);
    let squeezed = |step: i32| {
        let free = row(main.bottom() + step * pitch).filter(|&it| is_clear(it, TAG_SIZE.width));
        free.max_by_key(elbow_room)
    };
    (with_own_lane.min_by_key(|it| (it.center().x - main.center().x).abs()))
        .or_else(|| rows.into_iter().find_map(squeezed))
        .or_else(|| row(main.bottom()).max_by_key(elbow_room))
        .map_or(area.origin(), Rect::origin)
}
