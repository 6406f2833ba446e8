//! Painting the name tag of a project's pet.

use deskimp_core::activity::card::NameTag;
use deskimp_core::model::geometry::{Rect, scaled};
use deskimp_core::model::sprite::Sprite;

use super::canvas::Canvas;
use super::fonts::{Fonts, Style};
use super::theme::Theme;

/// From the pill's ends to the name, in logical pixels.
const PADDING: i32 = 9;

/// Paints a pill that is as wide as the name, in the middle of the tag's room.
pub fn paint(fonts: &mut Fonts, tag: &NameTag, scale: f64, theme: Theme) -> Option<Sprite> {
    let (room, padding, style) =
        (tag.bounds.size(), scaled(PADDING, scale), Style::bold(11.0, scale));
    let width = (fonts.width(&tag.text, style) + 2 * padding).min(room.width);
    let pill = Rect::new((room.width - width) / 2, 0, width, room.height);
    let mut canvas = Canvas::new(room)?;
    canvas.panel(pill, room.height as f32, scale, theme);
    let text = Rect { x: pill.x + padding, width: width - 2 * padding + 1, ..pill };
    fonts.draw(&mut canvas, &tag.text, style, theme.text, text);
    canvas.into_sprite()
}
