//! What the user's pointer is doing to the pet: hovering, pressing, dragging, turning the wheel.

use std::time::{Duration, Instant};

use crate::model::geometry::{Point, Rect, scaled};
use crate::pet::row::Row;

/// In logical pixels. A press that moves less is a click, and a drag turns round after as much.
const SLOP: i32 = 4;
const REST_BEFORE_WHEEL: Duration = Duration::from_millis(500);

/// What a move of the pointer meant.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Motion {
    /// The pointer is where it was.
    None,
    Passed,
    Entered,
    /// `grip` is where the pet is held, as fractions of its width and height.
    Dragged {
        grip: (f64, f64),
    },
}

/// Where the pointer is, and what it holds or hovers over.
#[derive(Debug, Default)]
pub struct PointerState {
    position: Option<Point>,
    /// When and where it came to rest on the pet.
    rest: Option<(Instant, Point)>,
    press: Option<Press>,
    /// Wheel motion that does not add up to a notch yet.
    part_notch: f32,
}

#[derive(Debug)]
struct Press {
    start: Point,
    grip: (f64, f64),
    /// The way the pet runs, and the furthest x it has reached that way.
    running: Option<(Row, i32)>,
}

impl PointerState {
    pub fn move_to(
        &mut self,
        now: Instant,
        point: Point,
        pet: Rect,
        is_drawn_there: bool,
        scale: f64,
    ) -> Motion {
        if self.position.replace(point) == Some(point) {
            return Motion::None;
        }
        if let Some(press) = &mut self.press {
            press.pull(point, scaled(SLOP, scale));
            return if press.running.is_some() {
                Motion::Dragged { grip: press.grip }
            } else {
                Motion::Passed
            };
        }
        // Hovering starts on a drawn pixel but lasts across the cell: a jump must not end it.
        if !pet.contains(point) {
            self.rest = None;
        } else if self.rest.is_none() && is_drawn_there {
            self.rest = Some((now, point));
            self.part_notch = 0.0;
            return Motion::Entered;
        } else if self.rest.is_some_and(|(since, at)| {
            now < since + REST_BEFORE_WHEEL
                && at.distance_to(point) > f64::from(scaled(SLOP, scale))
        }) {
            self.rest = Some((now, point));
        }
        Motion::Passed
    }

    pub fn press(&mut self, point: Point, pet: Rect) {
        self.press = Some(Press { start: point, grip: grip_at(point, pet), running: None });
    }

    /// Starts a drag at once, of a pet that runs in this row. Returns the grip, which is on its body.
    pub fn catch(&mut self, point: Point, pet: Rect, row: Row) -> (f64, f64) {
        let (x, y) = grip_at(point, pet);
        let grip = (x.clamp(0.25, 0.75), y.clamp(0.25, 0.75));
        self.position = Some(point);
        self.press = Some(Press { start: point, grip, running: Some((row, point.x)) });
        grip
    }

    pub fn release(&mut self) {
        self.press = None;
    }

    pub fn leave(&mut self) {
        (self.position, self.rest) = (None, None);
    }

    /// The whole notches that should size the pet.
    pub fn turn_wheel(&mut self, now: Instant, notches: f32) -> i32 {
        if self.press.is_some() || !notches.is_finite() {
            return 0;
        }
        if self.rest.is_none_or(|(since, _)| now < since + REST_BEFORE_WHEEL) {
            // Someone who is still scrolling has not come to rest, however long it goes on.
            self.rest = self.position.map(|at| (now, at));
            return 0;
        }
        self.part_notch += notches;
        let whole = self.part_notch.trunc();
        self.part_notch -= whole;
        whole as i32
    }

    pub fn is_hovering(&self) -> bool {
        self.rest.is_some()
    }

    pub fn is_pressed(&self) -> bool {
        self.press.is_some()
    }

    pub fn drag_row(&self) -> Option<Row> {
        self.press.as_ref()?.running.map(|(row, _)| row)
    }
}

fn grip_at(point: Point, pet: Rect) -> (f64, f64) {
    let inside = point - pet.origin();
    (f64::from(inside.x) / f64::from(pet.width), f64::from(inside.y) / f64::from(pet.height))
}

impl Press {
    fn pull(&mut self, to: Point, slop: i32) {
        let (right, left) = (Row::RunningRight, Row::RunningLeft);
        self.running = match self.running {
            None if self.start.distance_to(to) < f64::from(slop) => None,
            None => Some((if to.x < self.start.x { left } else { right }, to.x)),
            Some((Row::RunningRight, furthest)) if to.x <= furthest - slop => Some((left, to.x)),
            Some((Row::RunningRight, furthest)) => Some((right, furthest.max(to.x))),
            Some((_, furthest)) if to.x >= furthest + slop => Some((right, to.x)),
            Some((_, furthest)) => Some((left, furthest.min(to.x))),
        };
    }
}
