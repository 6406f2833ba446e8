//! The tunic, the scarf, the satchel and the limbs.

use crate::pipeline::pixel::{Map, Spot, Sprite};

pub const TORSO: Map = "
    .....mmmmmmmmmm.....
    ...mmoooooooooomm...
    ..myyooooooooooolm..
    ..mYyyyyyyyoooollm..
    ..jmmoyyyooommyomj..
    ..jGgmmmmmmmhmyomj..
    .jGGggggmLlhhmyomhj.
    .jGggggLLlhggmoomhj.
    jGGggLLlhggggjmmhhhj
    jGgggLlhgggggghhhhhj
    jGGGGGGGGGGgggggghhj
    .jjjjjjjjjjjjjjjjjj.
";

/// The loose end of the scarf, in a wind from the right.
pub const BILLOWING: Map = "
    ..mmm........
    .mYyymm......
    myyyyyymm....
    .mmooyyyymmmm
    ...mmmooyyyoo
    ......mmoooom
    ........mmmm.
";
pub const STREAMING: Map = "
    .............
    .....mmmm....
    ...mmYyyymm..
    mmmyyyyyyyymm
    myyyooooooyoo
    .moommmmmmoom
    ..mm......mm.
";

pub const SATCHEL: Map = "
    .mmmmmm.
    mLLLLLlm
    mLLLLllm
    mmlyYlmm
    mlmoymlm
    mlllllmm
    .mmmmmm.
";

/// Boots with their toes to the right.
pub const FLAT: Map = "
    .mmmm..
    .mLlmm.
    mLLLLlm
    mlllllm
    KKKKKKK
";
pub const HEEL_DOWN: Map = "
    ....mm.
    ...mLLm
    .mmLLlK
    mLlLllK
    mllllK.
    .mKKK..
";
pub const TOE_DOWN: Map = "
    .mmmm.
    KlLLlm
    KllLlm
    .KlLLm
    .KlLLm
    ..KKm.
";

const LEG: Map = "gh";
const SLEEVE: Map = "
    gg
    hh
";
pub const HAND: Map = "
    .fff.
    fWccf
    fccdf
    .fff.
";
pub const PALM: Map = "
    ..ff....
    .fWcf.ff
    fWcccfcf
    fcccccdf
    fcccddf.
    .fdddf..
    ..fff...
";

/// A sleeve and its hand.
pub fn arm(shoulder: Spot, wrist: Spot) -> Sprite {
    let mut arm = Sprite::default();
    arm.stroke(SLEEVE, shoulder, wrist);
    arm = arm.outlined('j');
    arm.stamp(HAND, (wrist.0 - 2, wrist.1 - 1));
    arm
}

pub fn leg(hip: Spot, ankle: Spot) -> Sprite {
    let mut leg = Sprite::default();
    leg.stroke(LEG, hip, ankle);
    leg.outlined('j')
}
