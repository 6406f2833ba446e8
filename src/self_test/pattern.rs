//! The self-test's pet, which is a grid of plain patches, and how it should look on the screen.

use deskimp_core::model::geometry::{Point, Rect, Size, scaled};
use deskimp_core::pet::grid::Grid;
use image::{Rgb, RgbImage, Rgba, RgbaImage};

use crate::render::Edges;

/// A colour that desktops seldom have, by which the pet is found.
const MARK: [u8; 4] = [200, 60, 170, 255];
/// Its green must never show.
const CLEAR: [u8; 4] = [0, 255, 0, 0];
/// Straight RGBA, row by row. Swapped channels, a flip and wrong blending each change some patch.
const PATCHES: [[[u8; 4]; SIDE]; SIDE] = [
    [MARK, [200, 60, 60, 255], [60, 180, 60, 255], [60, 60, 200, 255]],
    [[255, 255, 255, 255], CLEAR, [255, 255, 255, 100], [0, 0, 0, 255]],
    [[128, 128, 128, 255], [0, 0, 0, 100], [200, 140, 40, 100], [60, 180, 190, 255]],
    [CLEAR, [210, 190, 60, 255], [40, 40, 40, 255], CLEAR],
];
const SIDE: usize = 4;
const CELL: Size = Size::new(96, 104);
/// How far a channel may be off. Compositors round, and colour management shifts it a little.
const TOLERANCE: u8 = 8;
/// How far off the mark may be, and still be found.
const MARK_TOLERANCE: u8 = 40;
/// A smaller distance from the pet's place, in pixels, is rounding.
const PLACE_TOLERANCE: f64 = 4.0;

/// A sheet whose cells are all alike.
pub fn sheet() -> RgbaImage {
    let Size { width, height } = Grid { cell: CELL, ..Grid::V1 }.sheet_size();
    let patch = |at: u32, length: i32| (at % length as u32) as usize * SIDE / length as usize;
    RgbaImage::from_fn(width as u32, height as u32, |x, y| {
        Rgba(PATCHES[patch(y, CELL.height)][patch(x, CELL.width)])
    })
}

/// Says how well the pet was drawn, or what is wrong. `behind` and `shown` are pictures of `area`,
/// without the pet and with it in `cell`. Both rectangles are in logical pixels.
pub fn compare(
    behind: &RgbImage,
    shown: &RgbImage,
    area: Rect,
    cell: Rect,
    edges: Edges,
) -> Result<String, String> {
    let scale = f64::from(shown.width()) / f64::from(area.width);
    let [width, height] = [cell.width, cell.height].map(|it| f64::from(it) * scale / SIDE as f64);
    let mark = find_mark(behind, shown, (width * height / 2.0) as usize)
        .ok_or("the pet is not on the screen, or its colours are far off")?;
    let (mut count, mut largest) = (0, 0);
    for (index, &patch) in PATCHES.as_flattened().iter().enumerate() {
        let step = |patches: usize, length: f64| (patches as f64 * length).round() as i32;
        let middle = mark + Point::new(step(index % SIDE, width), step(index / SIDE, height));
        // Scaling blurs a patch's edges, so only its middle counts.
        let core = Rect::at(middle, Size::new(1, 1)).grown((width / 4.0) as i32);
        for (x, y) in
            (core.y..core.bottom()).flat_map(|y| (core.x..core.right()).map(move |x| (x, y)))
        {
            let at = |picture: &RgbImage| picture.get_pixel_checked(x as u32, y as u32).copied();
            let (behind, seen) =
                at(behind).zip(at(shown)).ok_or("the pet is far from its place")?;
            let wanted = blend(patch, behind, edges);
            let off = difference(seen, wanted);
            if off > TOLERANCE {
                // The colour that was seen is left out, since it may be part of the user's screen.
                return Err(format!("a {} patch, {patch:?}, is off by {off} of 255", kind(patch)));
            }
            (count, largest) = (count + 1, largest.max(off));
        }
    }
    let corner = cell.origin() - area.origin();
    let place = Point::new(scaled(corner.x, scale), scaled(corner.y, scale));
    let distance = mark.distance_to(place + Point::new(width as i32 / 2, height as i32 / 2));
    let aside = match distance > PLACE_TOLERANCE {
        true => format!(", though {distance:.0} px from where the pet was sent"),
        false => String::new(),
    };
    Ok(format!("{count} solid, translucent and clear pixels are within {largest} of 255{aside}"))
}

/// The middle of the mark, if at least this many of its pixels have appeared.
fn find_mark(behind: &RgbImage, shown: &RgbImage, least: usize) -> Option<Point> {
    let is_mark =
        |pixel: &Rgb<u8>| difference(*pixel, Rgb([MARK[0], MARK[1], MARK[2]])) <= MARK_TOLERANCE;
    let (mut across, down): (Vec<_>, Vec<_>) = (shown.enumerate_pixels().zip(behind.pixels()))
        .filter(|((_, _, shown), behind)| is_mark(shown) && !is_mark(behind))
        .map(|((x, y, _), _)| (x as i32, y as i32))
        .unzip();
    across.sort_unstable();
    let median = across.len() / 2;
    (across.len() > least).then(|| Point::new(across[median], down[median]))
}

fn blend([red, green, blue, alpha]: [u8; 4], behind: Rgb<u8>, edges: Edges) -> Rgb<u8> {
    let alpha = match edges {
        Edges::Blended => u32::from(alpha),
        Edges::CutOut if alpha < 128 => 0,
        Edges::CutOut => 255,
    };
    let mix = |ours: u8, theirs: u8| {
        ((u32::from(ours) * alpha + u32::from(theirs) * (255 - alpha) + 127) / 255) as u8
    };
    Rgb([mix(red, behind[0]), mix(green, behind[1]), mix(blue, behind[2])])
}

/// The largest difference in any channel.
fn difference(a: Rgb<u8>, b: Rgb<u8>) -> u8 {
    a.0.into_iter().zip(b.0).fold(0, |largest, (a, b)| largest.max(a.abs_diff(b)))
}

fn kind([.., alpha]: [u8; 4]) -> &'static str {
    match alpha {
        0 => "clear",
        u8::MAX => "solid",
        _ => "translucent",
    }
}
