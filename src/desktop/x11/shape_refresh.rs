//! Keeps clicks passing through our windows under XWayland.
//!
//! mutter 43 forgets a window's input shape at each new picture, unless the shape has changed since
//! the picture before. The whole window would then take clicks. So our shapes always change: one
//! pixel that takes input steps along the top left corner.

use x11rb::protocol::shape::{ConnectionExt as _, SK, SO};
use x11rb::protocol::xproto::{ClipOrdering, Rectangle};
use x11rb::wrapper::ConnectionExt as _;

use super::display::X11Display;
use super::overlay::X11Overlay;
use crate::desktop::window_set::WindowSet;

/// There are more than two places, since mutter may see several steps as one.
const TRACK: Rectangle = Rectangle { x: 0, y: 0, width: 7, height: 1 };

/// Where on its track the pixel is.
#[derive(Default)]
pub struct ShapeRefresh(i16);

impl ShapeRefresh {
    /// Call it both before and after drawing. Shapes and pictures reach mutter by different
    /// connections, and it may read either first.
    pub fn step(
        &mut self,
        display: &X11Display,
        windows: &WindowSet<X11Overlay>,
    ) -> anyhow::Result<()> {
        self.0 = (self.0 + 1) % TRACK.width as i16;
        let pixel = Rectangle { x: self.0, width: 1, ..TRACK };
        let (connection, order) = (&display.connection, ClipOrdering::YX_BANDED);
        // The round trips make XWayland pass the step on apart from any picture.
        connection.sync()?;
        for (_, overlay) in windows.iter().filter(|(_, overlay)| overlay.scene().is_some()) {
            for (change, area) in [(SO::SUBTRACT, TRACK), (SO::UNION, pixel)] {
                connection.shape_rectangles(change, SK::INPUT, order, overlay.id, 0, 0, &[area])?;
            }
        }
        Ok(connection.sync()?)
    }
}
