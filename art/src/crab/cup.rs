//! The teacup, and the tag of its tea bag.

use crate::pipeline::pixel::{Map, Sprite};

const CUP: Map = "
    WWWWWWWWWWWWWWWWWWWW....
    .tttttttttttttttttt.WWW.
    .ttttttttttttttttttWWWWW
    .tttttttttttttttWtt...WW
    .tttttttttttttttWtt...WW
    .ttttttttttttttWttt.WWW.
    ..ttttttttttttWtttWWW...
    ...tttttttttttttt.......
    .....tttttttttt.........
    .......WWWWWW...........
";
const TAG: Map = "
    yyy
    yyy
    yyy
";
/// It starts on the rim.
pub const CRACK: Map = "
    KKKK
    .KK.
    .K..
    K...
    .K..
    ..K.
    .K..
";

/// The rim's left end is the origin. `swing` moves the tag to the right.
pub fn compose(swing: i32) -> Sprite {
    let mut cup = Sprite::from(CUP).outlined('K');
    let top = 4 - swing.abs() / 2;
    cup.stroke("W", (5, 1), (5 + swing, top));
    cup.stamp(TAG, (4 + swing, top));
    cup
}
