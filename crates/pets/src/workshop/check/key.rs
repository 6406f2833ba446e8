//! The colours that pets are drawn on before their background is removed, which are called keys.

use std::array::from_fn;

/// A colour's red, green and blue, each from 0 to 255.
pub type Rgb = [f32; 3];

/// How far from a key, in RGB, the authoring rules take a pixel to be that key.
pub const EXACT: f32 = 36.0;
/// How far from a key they take a pixel to be its fringe.
pub const NEAR: f32 = 96.0;

/// One of the six backgrounds that OpenAI's hatch-pet skill chooses from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Key {
    Magenta,
    Green,
    Cyan,
    Blue,
    Yellow,
    Orange,
}

impl Key {
    pub const ALL: [Self; 6] =
        [Self::Magenta, Self::Green, Self::Cyan, Self::Blue, Self::Yellow, Self::Orange];

    pub fn name(self) -> &'static str {
        match self {
            Self::Magenta => "magenta",
            Self::Green => "green",
            Self::Cyan => "cyan",
            Self::Blue => "blue",
            Self::Yellow => "yellow",
            Self::Orange => "orange",
        }
    }

    pub fn colour(self) -> Rgb {
        match self {
            Self::Magenta => [255.0, 0.0, 255.0],
            Self::Green => [0.0, 255.0, 0.0],
            Self::Cyan => [0.0, 255.0, 255.0],
            Self::Blue => [0.0, 0.0, 255.0],
            Self::Yellow => [255.0, 255.0, 0.0],
            Self::Orange => [255.0, 127.0, 0.0],
        }
    }

    /// Whether art seldom has this colour. Fur, gold, ice and lamps often have the other four, so
    /// it takes more evidence to call those a background.
    pub fn is_rare_in_art(self) -> bool {
        matches!(self, Self::Magenta | Self::Green)
    }

    /// How much of the key's hue a pixel has, from 0 for a grey or another hue to 255 for the key.
    pub fn tint(self, pixel: [u8; 4]) -> u8 {
        let (red, green, blue) = (i32::from(pixel[0]), i32::from(pixel[1]), i32::from(pixel[2]));
        let tint = match self {
            Self::Magenta => red.min(blue) - green,
            Self::Green => green - red.max(blue),
            Self::Cyan => green.min(blue) - red,
            Self::Blue => blue - red.max(green),
            Self::Yellow => red.min(green) - blue,
            Self::Orange => 2 * (red - green).min(green - blue),
        };
        tint.clamp(0, 255) as u8
    }

    pub fn distance(self, pixel: [u8; 4]) -> f32 {
        length(difference(rgb(pixel), self.colour()))
    }

    /// The key that a pixel is [`NEAR`], with its distance.
    pub fn nearest(pixel: [u8; 4]) -> Option<(Self, f32)> {
        // Every key has a full channel and an empty one. Testing that first skips most of the art.
        let [red, green, blue, _] = pixel;
        if red.max(green).max(blue) < 255 - NEAR as u8 || red.min(green).min(blue) > NEAR as u8 {
            return None;
        }
        let distances = Self::ALL.into_iter().map(|key| (key, key.distance(pixel)));
        distances.filter(|&(_, distance)| distance <= NEAR).min_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// The blend of `art` and the key that is closest to `seen`.
    pub fn blend(self, art: Rgb, seen: Rgb) -> Blend {
        let (span, step) = (difference(self.colour(), art), difference(seen, art));
        let share = (product(step, span) / product(span, span).max(1.0)).clamp(0.0, 1.0);
        let error = length(difference(seen, mix(art, self.colour(), share)));
        Blend { art, share, shift: share * length(span), error }
    }
}

/// A colour explained as the art's colour mixed with a key.
#[derive(Clone, Copy)]
pub struct Blend {
    pub art: Rgb,
    /// The key's part of the mix, from 0 to 1.
    pub share: f32,
    /// How far the key has moved the colour from the art's.
    pub shift: f32,
    /// How far the colour is from the mix.
    pub error: f32,
}

pub fn rgb([red, green, blue, _]: [u8; 4]) -> Rgb {
    [red.into(), green.into(), blue.into()]
}

pub fn mix(from: Rgb, to: Rgb, amount: f32) -> Rgb {
    from_fn(|i| from[i] + (to[i] - from[i]) * amount)
}

fn difference(a: Rgb, b: Rgb) -> Rgb {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

fn product(a: Rgb, b: Rgb) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn length(colour: Rgb) -> f32 {
    product(colour, colour).sqrt()
}
