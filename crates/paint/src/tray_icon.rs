//! Painting the tray's icon: the imp, with a state's mark at its corner.

use deskimp_core::activity::State;
use deskimp_core::model::geometry::{Point, Size};
use deskimp_core::model::sprite::{Sprite, over, premultiplied, times};

use super::badge::paint_mark;
use super::canvas::{Canvas, Shapes};
use super::theme::Theme;

/// The mark's width, and that of the clear gap around it, as shares of the icon's width. A smaller
/// mark could not be read at 16 pixels.
const MARK: f64 = 0.53;
const GAP: f64 = 0.045;

/// Paints the icon from a square picture in straight RGBA. While quiet, the picture is grey.
pub fn paint(picture: &[u8], side: i32, state: State, is_quiet: bool) -> Option<Sprite> {
    let size = Size::new(side, side);
    let (mut mark, mut gap) = (Canvas::new(size)?, Canvas::new(size)?);
    if state != State::Idle {
        let width = f64::from(side) * MARK;
        let middle = side - (width / 2.0).round() as i32;
        let centre = Point::new(middle, middle);
        paint_mark(&mut mark, state, centre, 19, width / 19.0, Theme::new(false));
        gap.disc(centre, (width + 2.0 * GAP * f64::from(side)) as i32, [u8::MAX; 4]);
    }
    let (mark, gap) = (mark.into_bytes(), gap.into_bytes());
    let layers = picture.as_chunks().0.iter().zip(gap.as_chunks::<4>().0).zip(mark.as_chunks().0);
    let pixels = layers.map(|((&[red, green, blue, alpha], gap), &mark)| {
        // The grey is kept from black, so that it shows on a dark panel.
        let grey = 48 + times(red, 62) + times(green, 121) + times(blue, 23);
        let [red, green, blue] = if is_quiet { [grey; 3] } else { [red, green, blue] };
        over(mark, premultiplied([red, green, blue, times(alpha, u8::MAX - gap[3])]))
    });
    Sprite::new(size, &pixels.collect::<Vec<_>>())
}
