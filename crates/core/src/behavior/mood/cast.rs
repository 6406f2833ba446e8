//! The pictures of one pet that acts are made from. None is from the row of an agent's state.

use std::sync::{Arc, Weak};
use std::time::Duration;

use super::eyes;
use crate::model::geometry::Point;
use crate::pet::Frame;
use crate::pet::frames::Frames;
use crate::pet::grid::Grid;
use crate::pet::row::Row;

/// A manifest may give a row a thousand frames, or frames of a minute each.
const MAX_FRAMES: usize = 8;
const SHORTEST_FRAME: Duration = Duration::from_millis(60);
const LONGEST_FRAME: Duration = Duration::from_millis(400);

/// The cells that acts may use, and where the pet is within its cell.
#[derive(Debug)]
pub struct Cast {
    frames: Weak<Frames>,
    /// The first idle cell.
    pub awake: usize,
    /// The idle cell that is most likely to have closed eyes.
    pub asleep: usize,
    /// The same cell, if it clearly differs from the others.
    pub blink: Option<usize>,
    /// Never empty.
    pub jump: Vec<Frame>,
    /// Never empty.
    pub wave: Vec<Frame>,
    /// The cell for each direction, if the pet has them all.
    pub gaze: Option<Vec<usize>>,
    /// The top of the pet, as a fraction of the cell's height.
    pub top: f32,
    /// Half of the pet's width, as a fraction of the cell's.
    pub half_width: f32,
    /// The top corner that the waiting row leaves clearer: -1 for the left, and 1 for the right.
    pub clear_side: f32,
}

impl Cast {
    pub fn of(frames: &Arc<Frames>) -> Self {
        let awake = frames.animations[Row::Idle].frames[0].cell;
        let shut = eyes::find_shut(frames);
        let (top, half_width) = frames.cell(awake).map_or((0.0, 0.5), |sprite| {
            let (size, content) = (sprite.size(), sprite.content());
            (content.y as f32 / size.height as f32, content.width as f32 / size.width as f32 / 2.0)
        });
        Self {
            frames: Arc::downgrade(frames),
            awake,
            asleep: shut.map_or(awake, |shut| shut.cell),
            blink: shut.filter(|shut| shut.is_clear).map(|shut| shut.cell),
            jump: shortened(&frames.animations[Row::Jumping].frames),
            wave: shortened(&frames.animations[Row::Waving].frames),
            gaze: (0..Grid::GAZE_DIRECTIONS).map(|direction| frames.gaze_cell(direction)).collect(),
            top,
            half_width,
            clear_side: clear_side(frames),
        }
    }

    pub fn is_of(&self, frames: &Arc<Frames>) -> bool {
        self.frames.as_ptr() == Arc::as_ptr(frames)
    }
}

fn clear_side(frames: &Frames) -> f32 {
    let Some(sprite) = frames.cell(frames.animations[Row::Waiting].frames[0].cell) else {
        return 1.0;
    };
    let (width, height) = (sprite.size().width / 4, sprite.size().height / 3);
    let coverage = |left: i32| -> u32 {
        let points = (0..height).flat_map(|y| (left..left + width).map(move |x| Point::new(x, y)));
        points.map(|point| u32::from(sprite.pixel(point)[3])).sum()
    };
    if coverage(0) < coverage(sprite.size().width - width) { -1.0 } else { 1.0 }
}

fn shortened(frames: &[Frame]) -> Vec<Frame> {
    let step = frames.len().div_ceil(MAX_FRAMES);
    let bounded = |frame: &Frame| Frame {
        duration: (frame.duration * step as u32).clamp(SHORTEST_FRAME, LONGEST_FRAME),
        ..*frame
    };
    frames.iter().step_by(step).map(bounded).collect()
}
