//! The shape of a floating window, such as the prompt, that draws its own corners and shadow.

use deskimp_core::model::geometry::Rect;
use x11rb::protocol::shape::{ConnectionExt as _, SK, SO};
use x11rb::protocol::xproto::{AtomEnum, ClipOrdering, PropMode, Window};
use x11rb::wrapper::ConnectionExt as _;

use super::display::X11Display;
use super::pixmap;
use crate::render::Edges;

/// Lets clicks through outside these rows, and cuts the rest away if there is no compositor.
pub fn shape_window(window: Window, rows: &[Rect]) -> anyhow::Result<Edges> {
    let display = X11Display::open()?;
    let (connection, atoms, edges) = (&display.connection, &display.atoms, display.edges()?);
    let rows: Vec<_> = rows.iter().copied().map(pixmap::rectangle).collect();
    let set = |kind| {
        connection.shape_rectangles(SO::SET, kind, ClipOrdering::YX_BANDED, window, 0, 0, &rows)
    };
    set(SK::INPUT)?;
    match edges {
        Edges::CutOut => set(SK::BOUNDING)?,
        Edges::Blended => {
            connection.shape_mask(SO::SET, SK::BOUNDING, window, 0, 0, x11rb::NONE)?
        }
    };
    // Common compositor set-ups take either of these as "cast no shadow".
    for (name, values) in [(atoms._COMPTON_SHADOW, &[0][..]), (atoms._GTK_FRAME_EXTENTS, &[0; 4])] {
        connection.change_property32(
            PropMode::REPLACE,
            window,
            name,
            AtomEnum::CARDINAL,
            values,
        )?;
    }
    connection.sync()?;
    Ok(edges)
}
