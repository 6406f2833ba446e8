//! The eyeballs.

use crate::pipeline::pixel::{Map, Spot, Sprite};

const WIDTH: i32 = 6;
const BALL: Map = "
    .WWWW.
    WWWWWW
    WWWWWW
    WWWWWW
    WWWWWW
    .WWWW.
";
/// The gap is its glint.
const PUPIL: Map = "
    .KK.
    K.KK
    KKKK
    .KK.
";
pub const SHUT: Map = "
    .WWWW.
    WWWWWW
    KWWWWK
    WKKKKW
    WWWWWW
    .WWWW.
";
pub const HAPPY: Map = "
    .WWWW.
    WWKKWW
    WKKKKW
    WKWWKW
    WWWWWW
    .WWWW.
";
pub const TEARY: Map = "
    .rrrr.
    rrrrWW
    rrWWWW
    WWKKWW
    tWKKWt
    .tttt.
";
pub const WEEPING: Map = "
    .rrrr.
    rrrrrr
    rrrrrr
    KKKKKK
    tWWWWt
    .tttt.
";

#[derive(Clone, Copy)]
pub enum Eye {
    /// With the pupil this far from the middle.
    Open(Spot),
    /// As drawn on screen left, and mirrored on the right.
    Drawn(Map),
}

impl Eye {
    pub fn compose(self, side: usize) -> Sprite {
        match self {
            Self::Open((x, y)) => {
                let mut ball = Sprite::from(BALL);
                ball.tint(PUPIL, (1 + x, 1 + y), &[('W', 'K')]);
                ball
            }
            Self::Drawn(map) if side == 0 => map.into(),
            Self::Drawn(map) => Sprite::from(map).mirrored(WIDTH),
        }
    }
}
