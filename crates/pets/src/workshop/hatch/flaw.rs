//! The faults of a strip that do not stop it from being hatched, and the words for them.

use super::cuts::Cut;
use super::strip::Strip;

/// Something wrong with a strip that `hatch` mends, or else names. Poses count from 1.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Flaw {
    /// It has only this many poses, which were repeated.
    ShortCycle(usize),
    /// This many slivers of other poses were left out.
    Slivers(usize),
    /// It was mirrored slot by slot, and its poses were put together again.
    MirroredSlots,
    /// A gaze strip turned the wrong way, and was mirrored.
    WrongWay,
    /// These poses are cut flat. If they are `replaced`, a neighbour is shown for each.
    CutFlat { poses: Vec<usize>, by: Cut, replaced: bool },
}

impl Flaw {
    /// The reason to draw the strip again, unless mending it lost nothing.
    pub fn fault(&self, strip: Strip) -> Option<String> {
        match self {
            Self::ShortCycle(_) | Self::Slivers(_) | Self::MirroredSlots => None,
            Self::WrongWay => {
                let (drawn, wanted) = sides(strip);
                Some(format!("It looks to the picture's {drawn}, and must look to the {wanted}."))
            }
            Self::CutFlat { poses, by, .. } => Some(format!(
                "Part of {} is cut off flat{}. Every pose must be whole, with empty space around it.",
                numbered(poses),
                cause(*by)
            )),
        }
    }

    /// What `hatch` did about it, or what the user can do.
    pub fn note(&self, strip: Strip) -> String {
        let name = strip.name();
        match self {
            Self::ShortCycle(count) => format!(
                "{name} has {count} poses, which were repeated to fill its {} frames",
                strip.pose_count()
            ),
            Self::Slivers(1) => format!("{name} had a sliver of another pose, which was left out"),
            Self::Slivers(count) => {
                format!("{name} had {count} slivers of other poses, which were left out")
            }
            Self::MirroredSlots => {
                format!("{name} had slivers cut off its poses by mirroring, which were put back")
            }
            Self::WrongWay => {
                let (drawn, wanted) = sides(strip);
                format!("{name} looked {drawn} instead of {wanted}, so it was mirrored")
            }
            Self::CutFlat { poses, by, replaced } => {
                let outcome = match replaced {
                    true => ", so a neighbouring pose is shown instead",
                    false => "; draw the strip again to mend it",
                };
                format!(
                    "in {name}, part of {} is cut off flat{}{outcome}",
                    numbered(poses),
                    cause(*by)
                )
            }
        }
    }
}

/// The side that a wrong gaze strip looks to, and the side that it should.
fn sides(strip: Strip) -> (&'static str, &'static str) {
    if strip == Strip::GazeRight { ("left", "right") } else { ("right", "left") }
}

fn cause(cut: Cut) -> &'static str {
    match cut {
        Cut::Edge => " by the picture's edge",
        Cut::Overlap => " where they overlap",
        Cut::Drawn => "",
    }
}

/// Such as "pose 2" or "poses 2, 3 and 5".
fn numbered(poses: &[usize]) -> String {
    let numbers: Vec<_> = poses.iter().map(usize::to_string).collect();
    match numbers.split_last() {
        Some((last, others @ [_, ..])) => format!("poses {} and {last}", others.join(", ")),
        _ => format!("pose {}", numbers.concat()),
    }
}
