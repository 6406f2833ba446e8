//! The top of the stalk, and the face on it.

use crate::pipeline::pixel::{Map, Spot, Sprite};

const STALK: Map = "
    .....uuuuuuuuuuuu.....
    ....ueeeeeeeeeeeeu....
    ....eeeddddddddeee....
    ...feddddddddddddef...
    ...fdddccccccdddddf...
    ..fddcccccccccccdddf..
    ..fccccccccccccccddf..
    .fccccccccccccccccddf.
    .fccccccccccccccccddf.
    .fccccccccccccccccddf.
    fcccccccccccccccccccdf
    fcccccccccccccccccccdf
    fcccccccccccccccccccdf
    fdcccccccccccccccccddf
    .fdcccccccccccccccddf.
    ..fddccccccccccddddf..
    ...ffddddddddddddff...
    .....ffffffffffff.....
";

pub const OPEN: Map = "
    .KK.
    KWKK
    KKKK
    KK2K
    .KK.
";
pub const WIDE: Map = "
    .KK.
    KWWK
    KWKK
    KK3K
    .KK.
";
pub const INTENT: Map = "
    ....
    .KK.
    KWKK
    KK2K
    .KK.
";
pub const SHUT: Map = "
    ....
    ....
    K..K
    .KK.
";
pub const HAPPY: Map = "
    ....
    .KK.
    K..K
    K..K
";
pub const TEARY: Map = "
    .KK.
    KWKK
    KKWK
    bBBb
    .bb.
";
pub const CRYING: Map = "
    ....
    .KK.
    KbbK
    .Bb.
    .Bb.
    .Bb.
    .bb.
";

pub const SMILE: Map = "
    f..f
    .ff.
";
pub const GRIN: Map = "
    mmmm
    mppm
    .mm.
";
pub const CALL: Map = "
    .mm.
    mmmm
    mppm
    .mm.
";
pub const TONGUE: Map = "
    ....
    .fff
    ..pp
";
pub const FROWN: Map = "
    ....
    .ff.
    f..f
";

const CHEEKS: Map = "xxx..........xxx";

#[derive(Clone, Copy)]
pub struct Face {
    pub eyes: [Map; 2],
    pub mouth: Map,
    /// How far the features have slid round the stalk.
    pub turn: Spot,
}

impl Face {
    pub const fn new(eyes: Map, mouth: Map) -> Self {
        Self { eyes: [eyes; 2], mouth, turn: (0, 0) }
    }

    pub const fn turned(self, x: i32, y: i32) -> Self {
        Self { turn: (x, y), ..self }
    }

    /// The stalk's top left is the origin.
    pub fn compose(self) -> Sprite {
        let (x, y) = self.turn;
        let mut head = Sprite::from(STALK);
        head.tint(CHEEKS, (3 + x, 12 + y), &[('c', 'p'), ('d', 'p')]);
        // In a full turn the leading eye nears the edge, where it moves less.
        head.stamp(self.eyes[0], (5 + x.max(-2), 7 + y));
        head.stamp(self.eyes[1], (13 + x.min(2), 7 + y));
        head.stamp(self.mouth, (9 + x, 12 + y));
        head
    }
}
