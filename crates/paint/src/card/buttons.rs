//! A card's buttons. They are pale until they take clicks.

use deskimp_core::activity::card::{Button, ButtonAction, CardContent, Typeface};
use deskimp_core::model::geometry::{Rect, Size};

use super::CardBrush;
use crate::canvas::Shapes;
use crate::fonts::Style;
use crate::theme::{Colour, mixed};

const RADIUS: f32 = 8.0;
/// How far a button that takes no click yet fades into the card.
const UNARMED_FADE: f32 = 0.55;

impl CardBrush<'_> {
    pub(super) fn buttons(&mut self, content: &CardContent) {
        content.buttons.iter().for_each(|button| self.button(button, content.is_armed));
        if let Some(advice) = &content.withheld {
            let bounds = advice.bounds(self.body, self.scale);
            self.label(&advice.label, self.small(), self.theme.faint_text, bounds);
        }
    }

    fn button(&mut self, button: &Button, is_armed: bool) {
        let (theme, bounds) = (self.theme, button.bounds(self.body, self.scale));
        let is_main =
            button.is_ticked || matches!(button.action, ButtonAction::Allow | ButtonAction::Submit);
        let (fill, ink) = match (is_main, button.is_in_header()) {
            (true, _) => (theme.accent, theme.on_accent),
            (false, true) if !button.is_hovered => (theme.background, theme.faint_text),
            (false, _) => (mixed(theme.background, theme.border, 0.55), theme.text),
        };
        let fill = if button.is_hovered && is_armed { mixed(fill, theme.text, 0.12) } else { fill };
        let fade = if is_armed { 0.0 } else { UNARMED_FADE };
        let [fill, ink] = [fill, ink].map(|colour| mixed(colour, theme.background, fade));
        let radius = RADIUS * self.scale as f32;
        if button.is_focused {
            for (spread, colour) in [(self.px(3), theme.text), (self.px(1), theme.background)] {
                self.drawing.fill(bounds.grown(spread), radius + spread as f32, colour);
            }
        }
        self.drawing.fill(bounds, radius, fill);
        match button.action {
            _ if !button.is_in_header() => {
                self.label(&button.label, Style::of(Typeface::Bold, self.scale), ink, bounds)
            }
            ButtonAction::Stop => {
                let square = Rect::at(bounds.center(), Size::default()).grown(self.px(5));
                self.drawing.fill(square, 2.5 * self.scale as f32, ink);
            }
            _ => {
                let head = [(-2.0, -5.5), (-6.0, -1.5), (-2.0, 2.5)];
                let shaft = [(-6.0, -1.5), (1.5, -1.5), (4.2, -0.6), (5.7, 1.6), (6.0, 5.0)];
                for line in [&head[..], &shaft] {
                    self.drawing.stroke(bounds.center(), line, self.scale, ink);
                }
            }
        }
    }

    /// Draws text in the middle of `bounds`.
    fn label(&mut self, text: &str, style: Style, colour: Colour, bounds: Rect) {
        let width = (self.fonts.width(text, style) + 1).min(bounds.width - self.px(12));
        self.text(text, style, colour, Rect { x: bounds.center().x - width / 2, width, ..bounds });
    }
}
