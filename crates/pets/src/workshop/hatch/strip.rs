//! The eleven strips, one for each row of a sheet.

use deskimp_core::model::text::folded;

use crate::pet::grid::Grid;
use crate::pet::row::Row;

/// One of the pictures that a pet is hatched from. It holds the poses of one row.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Strip {
    Row(Row),
    /// The gaze poses from straight up, through the right of the screen.
    GazeRight,
    /// The gaze poses from straight down, through the left.
    GazeLeft,
}

impl Strip {
    /// Every strip, in sheet order.
    pub fn all() -> impl Iterator<Item = Self> {
        Row::ALL.into_iter().map(Self::Row).chain([Self::GazeRight, Self::GazeLeft])
    }

    pub fn named(name: &str) -> Option<Self> {
        Row::named(name)
            .map(Self::Row)
            .or_else(|| Self::all().find(|strip| folded(strip.name()) == folded(name)))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Row(row) => row.name(),
            Self::GazeRight => "look-row-9",
            Self::GazeLeft => "look-row-10",
        }
    }

    pub fn row(self) -> usize {
        match self {
            Self::Row(row) => row as usize,
            Self::GazeRight => 9,
            Self::GazeLeft => 10,
        }
    }

    pub fn pose_count(self) -> usize {
        match self {
            Self::Row(row) => row.timings().len(),
            Self::GazeRight | Self::GazeLeft => Grid::GAZE_DIRECTIONS / 2,
        }
    }

    pub fn is_gaze(self) -> bool {
        matches!(self, Self::GazeRight | Self::GazeLeft)
    }

    pub fn is_run(self) -> bool {
        matches!(self, Self::Row(Row::RunningLeft | Row::RunningRight))
    }

    /// Whether a cycle of only `count` poses can fill the row: half the poses of an animation that
    /// loops, or any number from half of a run's.
    pub(super) fn can_repeat(self, count: usize) -> bool {
        let needed = self.pose_count();
        match self {
            Self::Row(Row::Jumping | Row::Failed) | Self::GazeRight | Self::GazeLeft => false,
            _ if self.is_run() => (needed / 2..needed).contains(&count),
            Self::Row(_) => count * 2 == needed,
        }
    }

    /// The strip whose mirror image can stand in for this one.
    pub fn opposite(self) -> Option<Self> {
        match self {
            Self::Row(Row::RunningLeft) => Some(Self::Row(Row::RunningRight)),
            Self::Row(Row::RunningRight) => Some(Self::Row(Row::RunningLeft)),
            Self::Row(_) => None,
            Self::GazeRight => Some(Self::GazeLeft),
            Self::GazeLeft => Some(Self::GazeRight),
        }
    }
}
