//! The things that Shroom carries, and the signs that float by it.

use crate::pipeline::pixel::Map;

pub const LIT: Map = "
    ...mmm...
    ..mLllm..
    .mLLlllm.
    mmmmmmmmm
    .moyYyom.
    .myYWYym.
    .myWWWym.
    .moYWYom.
    mLLLllllm
    .mmmmmmm.
";
pub const FLICKERING: Map = "
    ...mmm...
    ..mLllm..
    .mLLlllm.
    mmmmmmmmm
    .mooyoom.
    .moyYyom.
    .myYWYym.
    .moYWYom.
    mLLLllllm
    .mmmmmmm.
";
pub const SNUFFED: Map = "
    ...mmm...
    ..mLllm..
    .mLLlllm.
    mmmmmmmmm
    .msSssnm.
    .mSsssnm.
    .mssKnnm.
    .mnSSSnm.
    mLLLllllm
    .mmmmmmm.
";

pub const LOGBOOK: Map = "
    ...ffffffff....ffffffff...
    ..fWWWWWWWWffffWWWWWWWWf..
    ..fWWWWWWWWWcdWWWWWWWWWf..
    .fWWWWWWWWWWcdWWWWWWWWWWf.
    .fWWWWWWWWWWcdWWWWWWWWWWf.
    .fWWWWWWWWWWcdWWWWWWWWWWf.
    fWWWWWWWWWWWcdWWWWWWWWWWWf
    fdddddddddWWcdWWdddddddddf
    nbbbbbbbbbddeeddbbbbbbbbbn
    .nnnnnnnnnbbbbbbnnnnnnnnn.
    ..........nnnnnn..........
";
pub const FULL_PAGE: Map = "
    ..sss.sss
    .........
    .ss.sssss
";
pub const QUILL: Map = "
    .........nnn.
    .......nnWWWn
    ......nWWWSBn
    .....nWWWSBn.
    ....nWWWSBBBn
    ....nWWSBBnn.
    ...nWWSBBBn..
    ...nWSBnnn...
    ...nSnn......
    ..nSn........
    .nSn.........
    .Kn..........
    K............
";
pub const CODE_TAG: Map = "
    ...bb....bb.bb..
    ..bb.....bb..bb.
    .bb.....bb....bb
    ..bb...bb....bb.
    ...bb..bb...bb..
";

pub const QUESTION: Map = "
    ...mmmmmmm...
    ..mYYYYYyym..
    .mYYyKKKyyom.
    mYYyKKyKKyyom
    mYyyyyyKKyyom
    mYyyyyKKyyyom
    mYyyyKKyyyyom
    myyyyyyyyyyom
    myyyyKKyyyoom
    .myyyKKyyoom.
    ..myyyyooom..
    ..moommmmm...
    .momm........
    .mm..........
";

pub const TICKED_SCROLL: Map = "
    .fffffffffffff.
    fdcWWWWWWWWWcdf
    fedddddddddddef
    .fffffffffffff.
    .fcccccccccccf.
    .fWWWWWWWWggWf.
    .fWWWWWWWgggWf.
    .fWggWWWggghWf.
    .fWgggWggghWWf.
    .fWhggggghWWWf.
    .fWWhggghWWWWf.
    .fWWWhghWWWWWf.
    .fWWWWhWWWWWWf.
    .fffffffffffff.
    fdcWWWWWWWWWcdf
    fedddddddddddef
    .fffffffffffff.
";
/// From smallest to largest, each about the same middle.
pub const SPARKLES: [Map; 3] = [
    "
    .......
    .......
    ...y...
    ..yWy..
    ...y...
    ",
    "
    .......
    ...o...
    ...y...
    .oyWyo.
    ...y...
    ...o...
    ",
    "
    ...o...
    ...y...
    ..yYy..
    oyYWYyo
    ..yYy..
    ...y...
    ...o...
    ",
];

pub const CLOUD: Map = "
    .........nnnnn.......
    ...nnnn.nSSSSsn......
    ..nSSSsnSSSSsssnnnn..
    .nSSSsssSSsssssSSSsn.
    nSSsssssssssssssssssn
    nsssssssssssssssssssn
    .nssssnnssssssnnsssn.
    ..nnnn..nnnnnn..nnn..
";
pub const RAINDROP: Map = "
    B
    b
";
pub const DUST: [Map; 2] = [
    "
    ..dd.
    .dccd
    dcccd
    .ddd.
    ",
    "
    .d...
    dcd..
    .d..d
    ",
];
