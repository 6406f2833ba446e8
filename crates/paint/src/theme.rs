//! The colours of cards and menus, in light and dark.

use deskimp_core::activity::State;

/// A colour as straight (not premultiplied) RGBA.
pub type Colour = [u8; 4];

/// The colours of the light or the dark theme.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Theme {
    pub background: Colour,
    /// A sunken area, such as the box around a command.
    pub well: Colour,
    pub border: Colour,
    pub text: Colour,
    pub faint_text: Colour,
    pub accent: Colour,
    pub on_accent: Colour,
}

impl Theme {
    pub fn new(dark: bool) -> Self {
        if dark { DARK } else { LIGHT }
    }

    /// The colour of a state's mark.
    pub fn state(self, state: State) -> Colour {
        match state {
            State::Idle => self.accent,
            State::Unreachable => [134, 132, 148, 255],
            State::Working => [52, 132, 240, 255],
            State::Waiting => [255, 190, 46, 255],
            State::Review => [34, 168, 102, 255],
            State::Failed => [232, 68, 84, 255],
        }
    }

    /// The colour of the sign on a state's mark.
    pub fn on_state(self, state: State) -> Colour {
        if state == State::Waiting { LIGHT.text } else { self.on_accent }
    }

    /// The state's colour, moved towards the text's until it can be read on the background.
    pub fn state_text(self, state: State) -> Colour {
        let share = if state == State::Waiting && self == LIGHT { 0.48 } else { 0.28 };
        mixed(self.state(state), self.text, share)
    }
}

/// A colour that is this share of the way from one to another.
pub fn mixed(from: Colour, to: Colour, share: f32) -> Colour {
    std::array::from_fn(|i| {
        (f32::from(from[i]) * (1.0 - share) + f32::from(to[i]) * share).round() as u8
    })
}

const LIGHT: Theme = Theme {
    background: [253, 252, 255, 255],
    well: [240, 238, 246, 255],
    border: [214, 211, 224, 255],
    text: [32, 29, 42, 255],
    faint_text: [112, 108, 126, 255],
    accent: [108, 76, 212, 255],
    on_accent: [255, 255, 255, 255],
};

const DARK: Theme = Theme {
    background: [38, 36, 47, 255],
    well: [26, 24, 33, 255],
    border: [74, 71, 88, 255],
    text: [241, 239, 247, 255],
    faint_text: [160, 156, 176, 255],
    accent: [121, 90, 224, 255],
    on_accent: [255, 255, 255, 255],
};
