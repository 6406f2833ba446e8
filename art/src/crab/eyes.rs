//! The eyeballs.

use crate::pipeline::pixel::{Map, Spot, Sprite};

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
const LID: Map = "
    .rrrr.
    rrrrrr
    KKKKKK
";
pub const SHUT: Map = "
    .rrrr.
    rrrrrr
    rrrrrr
    KrrrrK
    WKKKKW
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
    .WWWW.
    WWKKWW
    WKWKKW
    WKKKKW
    tttttt
    .tttt.
";
pub const DAZED: Map = "
    .WWWW.
    WKWWKW
    WWKKWW
    WWKKWW
    WKWWKW
    .WWWW.
";

#[derive(Clone, Copy)]
pub enum Eye {
    /// With the pupil this far from the middle.
    Open(Spot),
    /// The same, under a lowered lid.
    Lidded(Spot),
    Drawn(Map),
}

impl Eye {
    pub fn compose(self) -> Sprite {
        match self {
            Self::Open((x, y)) => {
                let mut ball = Sprite::from(BALL);
                ball.tint(PUPIL, (1 + x, 1 + y), &[('W', 'K')]);
                ball
            }
            Self::Lidded(look) => {
                let mut ball = Self::Open(look).compose();
                ball.stamp(LID, (0, 0));
                ball
            }
            Self::Drawn(map) => map.into(),
        }
    }
}
