//! The carapace, the mouths, the claws and the legs. Sided parts are drawn for screen left.

use crate::pipeline::pixel::Map;

/// The cup hides the lower rows until the crab jumps.
pub const CARAPACE: Map = "
    ...rrrrrrrr...
    .rrrrrrrrrrrr.
    rrrrrrrrrrrrrr
    rrrrrrrrrrrrrr
    rrrrrrrrrrrrrr
    drrrrrrrrrrrrd
    ddrrrrrrrrrrdd
    .dddddddddddd.
";
pub const CHEEKS: Map = "yy........yy";

pub const SMILE: Map = "
    K..K
    .KK.
";
pub const GRIN: Map = "
    KKKK
    .KK.
";
pub const GASP: Map = "
    .KK.
    .KK.
";
pub const FROWN: Map = "
    .KK.
    K..K
";

pub const OPEN: Map = "
    ..rr...
    .ryr...
    ryr...r
    rr...rr
    rrrKrrr
    rrrrrrd
    .drrdd.
";
pub const WIDE: Map = "
    .r.....
    ry....r
    ry....r
    rr...rr
    rrrKrrr
    rrrrrrd
    .drrdd.
";
pub const PINCHED: Map = "
    ..rrr..
    .ryrrr.
    ryrKKK.
    rrKKKrr
    rrrKrrr
    rrrrrrd
    .drrdd.
";
pub const DOWNWARD: Map = "
    .rrrrr.
    ryyrrrr
    ryrrrrr
    rrrKrrr
    rrK.Krd
    rr...rd
    .r.....
";

/// A leg's shapes. All legs share one top left.
pub struct Leg {
    pub planted: Map,
    pub lifted: Map,
    pub reaching: Map,
    pub tucked: Map,
}

pub const OUTER: Leg = Leg {
    planted: "
        ..........
        ..........
        .....rrrrr
        ...rrrrddd
        ..rrd.....
        ..rr......
        ..r.......
    ",
    lifted: "
        ..........
        ..rrrr....
        .rrrrrrrrr
        .rd...dddd
        .r........
    ",
    reaching: "
        ..........
        ..........
        .....rrrrr
        ...rrrrddd
        ..rrrd....
        .rrd......
        rr........
    ",
    tucked: "
        ..........
        ..........
        .....rrrrr
        ....rrrddd
        ....rr....
        ....rd....
        .....r....
    ",
};
pub const INNER: Leg = Leg {
    planted: "
        ............
        ............
        ............
        .........rrr
        ........rrdd
        .......rrd..
        .......rr...
    ",
    lifted: "
        ............
        ............
        ............
        .......rrrrr
        ......rrdddd
        ......r.....
    ",
    reaching: "
        ............
        ............
        ............
        .........rrr
        ........rrdd
        .......rrd..
        ......rr....
    ",
    tucked: "
        ............
        ............
        ............
        .........rrr
        .........rdd
        .........rr.
        ..........r.
    ",
};
