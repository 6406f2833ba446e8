//! The check for remains of the background that a pet was drawn on (the key colour). It finds out
//! which key that was, and tells its remains apart from the pet's own colours.

use image::RgbaImage;

use super::cells::{CellStats, SheetStats};
use super::key::{EXACT, Key, NEAR};
use super::rim::{RIM_DEPTH, Silhouette};
use super::{CellFinding, Fault, FaultCode, Validator};

/// The most pixels of the key that the authoring rules allow in a frame.
const MAX_KEY_PIXELS: usize = 400;
/// Fewer pixels than this along the outline are specks, or a detail of the art.
const MIN_EDGE_PIXELS: usize = 24;
/// The fewest pixels that count as an area of colour.
const MIN_AREA: usize = 100;
/// How much of a frame's outline a rim must cover to show which key was used. In real pets, frames
/// with a rim reach 49% or more, and clean ones stay under 12% for magenta and 28% for blue.
const RARE_KEY_PERCENT: usize = 30;
const OTHER_KEY_PERCENT: usize = 40;
/// A colour that art often has must make a rim in this many frames, which is the shortest row.
const OTHER_KEY_FRAMES: usize = 4;
/// How much of a frame's outline a rim must cover once its key is known.
const KNOWN_KEY_PERCENT: usize = 5;

/// How many of a cell's pixels look like one key, by kind.
#[derive(Default, Clone, Copy)]
struct KeyCounts {
    /// Pixels in a rim.
    rim: usize,
    /// Those of `rim` that are near the key, which the authoring rules forbid.
    bright_rim: usize,
    /// Pixels that are near the key and in no rim.
    area: usize,
    /// Those of `area` that have the key's very colour.
    exact: usize,
    /// Those of `area` that are beside transparency.
    on_edge: usize,
}

/// What one cell has of each key.
#[derive(Default)]
pub struct KeyTraces {
    counts: [KeyCounts; Key::ALL.len()],
    /// The length of the art's outline, in pixels.
    outline: usize,
}

impl KeyTraces {
    pub fn measure(cell: &RgbaImage) -> Self {
        let (shape, mut traces) = (Silhouette::of(cell), Self::default());
        for (at, &depth) in shape.depths.iter().enumerate().filter(|&(_, &depth)| depth > 0) {
            traces.outline += usize::from(depth == 1);
            if let Some(key) = shape.rim_at(at) {
                let counts = &mut traces.counts[key as usize];
                counts.rim += 1;
                counts.bright_rim += usize::from(key.distance(shape.pixels[at]) <= NEAR);
            } else if let Some((key, distance)) = Key::nearest(shape.pixels[at]) {
                let counts = &mut traces.counts[key as usize];
                counts.area += 1;
                counts.exact += usize::from(distance <= EXACT);
                counts.on_edge += usize::from(depth <= RIM_DEPTH);
            }
        }
        traces
    }

    fn of(&self, key: Key) -> KeyCounts {
        self.counts[key as usize]
    }

    /// Whether a key's rim covers this much of the outline, and more of it than any other key's.
    fn has_rim(&self, key: Key, percent: usize) -> bool {
        let rim = self.of(key).rim;
        rim > 0
            && rim * 100 >= self.outline * percent
            && self.counts.iter().all(|other| other.rim <= rim)
    }
}

/// What a whole sheet shows of one key.
struct KeyEvidence {
    key: Key,
    /// Whether some frames have a clear rim of it, so that the pet was drawn on it.
    has_rim: bool,
    /// Whether the pet itself has the colour.
    is_own: bool,
}

impl KeyEvidence {
    fn weigh(cells: &SheetStats, key: Key) -> Self {
        let is_own = |is_suspect| {
            let owning = drawn(cells).filter(|cell| has_own(cell, key, is_suspect));
            owning.count() * 4 >= drawn(cells).count() * 3
        };
        let rimmed = |percent| {
            drawn(cells).filter(move |cell| {
                cell.keys.of(key).rim >= MIN_EDGE_PIXELS && cell.keys.has_rim(key, percent)
            })
        };
        let has_rim = if key.is_rare_in_art() && !is_own(true) {
            rimmed(RARE_KEY_PERCENT).next().is_some()
                || rimmed(KNOWN_KEY_PERCENT).any(|it| it.keys.of(key).bright_rim >= MIN_EDGE_PIXELS)
        } else {
            rimmed(OTHER_KEY_PERCENT).count() >= OTHER_KEY_FRAMES
        };
        let mut evidence = Self { key, has_rim, is_own: false };
        evidence.is_own = is_own(evidence.is_suspect());
        evidence
    }

    /// Whether the pet may well have been drawn on this key. The authoring rules assume green.
    fn is_suspect(&self) -> bool {
        self.has_rim || self.key == Key::Green
    }

    /// The number of pixels of this background that are left in a cell, if they are a fault.
    fn left_in(&self, cell: &CellStats) -> Option<usize> {
        let KeyCounts { area, exact, on_edge, .. } = cell.keys.of(self.key);
        let is_rare = self.key.is_rare_in_art();
        if is_box(cell) && on_edge > cell.keys.outline && (is_rare || exact > MAX_KEY_PIXELS) {
            return Some(area);
        }
        // A background is flat, so a shaded area is a prop, unless the pet was drawn on this key.
        let is_background = self.has_rim || is_rare && exact * 2 >= area;
        let is_scrap = self.is_suspect() && exact >= MIN_AREA && on_edge >= MIN_EDGE_PIXELS;
        (!self.is_own && is_background && (exact > MAX_KEY_PIXELS || is_scrap)).then_some(exact)
    }
}

/// The cells that have a rim, each with its key.
pub fn rims(cells: &SheetStats) -> Vec<(&CellStats, Key)> {
    let mut keys = Key::ALL.to_vec();
    keys.retain(|&key| KeyEvidence::weigh(cells, key).has_rim);
    let rimmed = drawn(cells).filter_map(|cell| {
        Some((cell, *keys.iter().find(|&&key| cell.keys.has_rim(key, KNOWN_KEY_PERCENT))?))
    });
    rimmed.collect()
}

pub fn faults(cells: &SheetStats) -> Vec<Fault> {
    let evidence = Key::ALL.map(|key| KeyEvidence::weigh(cells, key));
    let finding = |cell: &CellStats, key: Key, pixels: usize| {
        CellFinding::new(cells.grid, cell.index, pixels, format!("{pixels} px of {}", key.name()))
    };
    // The authoring rules require a clean outline only of a v2 pet.
    let stops = |breaks_rule: bool| -> &'static [Validator] {
        if breaks_rule && cells.grid.version() == 2 { &[Validator::Strict] } else { &[] }
    };

    let left = drawn(cells)
        .filter_map(|cell| evidence.iter().find_map(|it| Some((cell, it.key, it.left_in(cell)?))));
    let left: Vec<_> = left.collect();
    let keys = names(|key| left.iter().any(|it| it.1 == key));
    let message = format!("some of the {keys} background is left in a frame");
    let left = Fault::new(FaultCode::KeyLeft, message, "erase it, enclosed gaps too")
        .stopping(stops(true))
        .found_in(left.iter().map(|&(cell, key, pixels)| finding(cell, key, pixels)));

    let rims = rims(cells);
    let keys = names(|key| rims.iter().any(|it| it.1 == key));
    let message = format!("the outline has a rim of the {keys} background");
    let fringe = Fault::new(FaultCode::KeyFringe, message, "take that colour out of the edge")
        .fixable(true)
        .stopping(stops(rims.iter().any(|&(cell, key)| cell.keys.of(key).bright_rim > 0)))
        .found_in(rims.iter().map(|&(cell, key)| finding(cell, key, cell.keys.of(key).rim)));

    let looks_like_key = |cell: &CellStats| {
        let green = cell.keys.of(Key::Green);
        green.exact > MAX_KEY_PIXELS || green.on_edge > 0
    };
    let is_green = evidence[Key::Green as usize].is_own && drawn(cells).any(looks_like_key);
    let green = is_green.then(|| {
        let message = "the pet itself is bright green, which is not taken for its background";
        Fault::new(FaultCode::GreenPet, message, "judge its edges in `deskimp preview`")
    });
    [left, fringe, green].into_iter().flatten().collect()
}

fn names(is_found: impl Fn(Key) -> bool) -> String {
    let found = Key::ALL.into_iter().filter(|&key| is_found(key));
    found.map(Key::name).collect::<Vec<_>>().join(" and ")
}

fn drawn(cells: &SheetStats) -> impl Iterator<Item = &CellStats> {
    cells.all.iter().filter(|cell| cell.is_used && cell.visible > 0)
}

fn is_box(cell: &CellStats) -> bool {
    cell.solid.is_some_and(|solid| cell.visible * 100 >= solid.size().area() * 98)
}

/// Whether a cell has the key's colour as the pet's own. Leftover background is a filled box, or
/// else a flat patch in an enclosed gap, which counts only if the key is suspected anyway.
fn has_own(cell: &CellStats, key: Key, is_suspect: bool) -> bool {
    let KeyCounts { area, exact, on_edge, .. } = cell.keys.of(key);
    let may_be_gap = exact * 2 >= area && on_edge < MIN_EDGE_PIXELS && area * 3 < cell.visible;
    !is_box(cell) && area >= MIN_AREA && !(may_be_gap && is_suspect)
}
