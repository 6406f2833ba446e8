//! Pixel art: text maps, stacked at whole-pixel offsets and painted as hard-edged squares.

use std::collections::BTreeMap;

use super::canvas::{Drawing, HexColour};
use super::geometry::pt;
use super::shape::Shape;

/// Rows of palette letters, parted by white space. A full stop is clear.
pub type Map = &'static str;
/// The colour of each letter.
pub type Palette = &'static [(char, HexColour)];
/// A column and a row.
pub type Spot = (i32, i32);

/// Palette letters on an unbounded grid.
#[derive(Clone, Default)]
pub struct Sprite(BTreeMap<Spot, char>);

/// The map's top left is the origin. Panics on uneven rows, which are a mistake in the art.
impl From<Map> for Sprite {
    fn from(map: Map) -> Self {
        let width = map.split_whitespace().next().map(str::len);
        let mut pixels = BTreeMap::new();
        for (y, row) in (0..).zip(map.split_whitespace()) {
            assert_eq!(Some(row.len()), width, "row {y} is uneven in {map}");
            let letters = (0..).zip(row.chars()).filter(|&(_, letter)| letter != '.');
            pixels.extend(letters.map(|(x, letter)| ((x, y), letter)));
        }
        Self(pixels)
    }
}

impl Sprite {
    /// Lays a part on top, with its origin at the spot.
    pub fn stamp(&mut self, part: impl Into<Self>, at: Spot) {
        self.0.extend(part.into().shifted(at).0);
    }

    /// Stamps a part at every step of a straight line.
    pub fn stroke(&mut self, nib: Map, from: Spot, to: Spot) {
        let steps = (to.0 - from.0).abs().max((to.1 - from.1).abs()).max(1);
        for step in 0..=steps {
            let along =
                |a: i32, b: i32| a + (((b - a) * step) as f32 / steps as f32).round() as i32;
            self.stamp(nib, (along(from.0, to.0), along(from.1, to.1)));
        }
    }

    /// Swaps letters where the mask covers them, so that a marking or a glow follows the shading.
    pub fn tint(&mut self, mask: impl Into<Self>, at: Spot, swaps: &[(char, char)]) {
        for spot in mask.into().shifted(at).0.keys() {
            if let Some(letter) = self.0.get_mut(spot) {
                *letter = look_up(swaps, *letter).unwrap_or(*letter);
            }
        }
    }

    /// Only the pixels with one of these letters.
    pub fn only(mut self, letters: &str) -> Self {
        self.0.retain(|_, letter| letters.contains(*letter));
        self
    }

    /// Only the pixels above this row.
    pub fn above(mut self, row: i32) -> Self {
        self.0.retain(|&(_, y), _| y < row);
        self
    }

    pub fn shifted(self, by: Spot) -> Self {
        self.moved(|(x, y)| (x + by.0, y + by.1))
    }

    /// Flipped left to right within the first `width` columns.
    pub fn mirrored(self, width: i32) -> Self {
        self.moved(|(x, y)| (width - 1 - x, y))
    }

    /// With a border one pixel wide, open at the corners.
    pub fn outlined(self, ink: char) -> Self {
        let beside = |&(x, y): &Spot| [(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)];
        let mut pixels: BTreeMap<_, _> =
            self.0.keys().flat_map(beside).map(|spot| (spot, ink)).collect();
        pixels.extend(self.0);
        Self(pixels)
    }

    /// Paints each pixel as a square, `side` units wide. Panics on a letter with no colour.
    pub fn paint(&self, canvas: &mut Drawing, palette: Palette, side: i32) {
        for (&(x, y), &letter) in &self.0 {
            let colour =
                look_up(palette, letter).unwrap_or_else(|| panic!("{letter} has no colour"));
            let corners = [(x, y), (x + 1, y), (x + 1, y + 1), (x, y + 1)];
            let square = corners.map(|(x, y)| pt((x * side) as f32, (y * side) as f32));
            canvas.fill(&Shape::line(square), colour);
        }
    }

    fn moved(self, to: impl Fn(Spot) -> Spot) -> Self {
        Self(self.0.into_iter().map(|(spot, letter)| (to(spot), letter)).collect())
    }
}

/// The nearest whole number of pixels to `share` of `reach`.
pub fn whole(share: f32, reach: f32) -> i32 {
    (share * reach).round() as i32
}

fn look_up<T: Copy>(table: &[(char, T)], letter: char) -> Option<T> {
    table.iter().find(|entry| entry.0 == letter).map(|entry| entry.1)
}
