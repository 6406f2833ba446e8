//! What the crab holds, and the signs that float by it.

use crate::pipeline::pixel::Map;

pub const BUBBLE: Map = "
    .tt.
    tWWt
    tWtt
    .tt.
";
pub const POP: Map = "
    t..t
    ....
    ....
    t..t
";
pub const DROP: Map = "
    t
    t
";

pub const KEYBOARD: Map = "
    ..KKKKKKKKKKKKKKKKKKKKKK..
    .KWWWWWWWWWWWWWWWWWWWWWWK.
    .KWKKWKKWKKWKKWKKWKKWKKWK.
    KWWWWWWWWWWWWWWWWWWWWWWWWK
    KWKKWKKWKKKKKKKKKKWKKWKKWK
    KWWWWWWWWWWWWWWWWWWWWWWWWK
    .KKKKKKKKKKKKKKKKKKKKKKKK.
";
pub const BITS: [Map; 2] = [
    "
    ttt
    t.t
    t.t
    t.t
    ttt
    ",
    "
    .t.
    tt.
    .t.
    .t.
    ttt
    ",
];

pub const QUESTION: Map = "
    .yyyyy.
    yyyyyyy
    yy...yy
    .....yy
    ...yyy.
    ..yyy..
    .......
    ..yy...
    ..yy...
";

pub const TICK: Map = "
    .......tt
    ......ttt
    .....ttt.
    tt..ttt..
    tttttt...
    .tttt....
    ..tt.....
";
pub const SPARKLES: [Map; 2] = [
    "
    ..y..
    ..y..
    yyWyy
    ..y..
    ..y..
    ",
    "
    .....
    ..y..
    .yyy.
    ..y..
    ",
];

pub const CROSS: Map = "
    rr..rr
    .rrrr.
    ..rr..
    .rrrr.
    rr..rr
";
pub const PUDDLE: Map = "
    ..tttttt..
    tttWWttttt
";
