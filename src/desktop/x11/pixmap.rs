//! One picture of a window in the forms that X11 takes: its outline, and its pixels on the server.

use std::sync::Arc;

use deskimp_core::model::geometry::{Point, Rect};
use deskimp_core::model::scene::{CLICKABLE_ALPHA, Scene};
use x11rb::connection::{Connection, RequestConnection};
use x11rb::protocol::xproto::{
    ConnectionExt, Drawable, Gcontext, ImageFormat, ImageOrder, Pixmap, Rectangle,
};

use super::display::X11Display;
use crate::render::{Edges, cpu};

/// Without a compositor, pixels with at least this alpha are shown and the rest are cut away.
const CUT_OUT_ALPHA: u8 = 128;
const DEPTH: u8 = 32;

/// A Scene's outline, and its pixels as a pixmap on the X server.
pub struct ServerPicture {
    pub outline: Vec<Rectangle>,
    edges: Edges,
    /// Made when the CPU first draws it.
    pixmap: Option<Pixmap>,
    display: Arc<X11Display>,
}

impl ServerPicture {
    pub fn new(display: &Arc<X11Display>, scene: &Scene, edges: Edges) -> Self {
        let min_alpha = if edges == Edges::CutOut { CUT_OUT_ALPHA } else { CLICKABLE_ALPHA };
        let outline = scene.runs(min_alpha).into_iter().map(rectangle).collect();
        Self { outline, edges, pixmap: None, display: Arc::clone(display) }
    }

    /// The picture's pixmap, made now if need be. `scene` must be the one that it was made from.
    pub fn pixmap(&mut self, scene: &Scene, context: Gcontext) -> anyhow::Result<Pixmap> {
        if let Some(pixmap) = self.pixmap {
            return Ok(pixmap);
        }
        let X11Display { connection, root, .. } = &*self.display;
        let (width, height) = (scene.bounds.width.max(1) as u16, scene.bounds.height.max(1) as u16);
        let pixmap = *self.pixmap.insert(connection.generate_id()?);
        connection.create_pixmap(DEPTH, pixmap, *root, width, height)?;
        upload(&self.display, scene, self.edges, (pixmap, Point::default()), context)?;
        Ok(pixmap)
    }
}

/// Sends a Scene's pixels over the socket. Shared memory would need a reply, which would wake us.
pub fn upload(
    display: &X11Display,
    scene: &Scene,
    edges: Edges,
    (drawable, at): (Drawable, Point),
    context: Gcontext,
) -> anyhow::Result<()> {
    const REQUEST_HEADER: usize = 32;
    let connection = &display.connection;
    let low_byte_first = connection.setup().image_byte_order == ImageOrder::LSB_FIRST;
    let mut pixels = cpu::render(scene, edges);
    for pixel in &mut pixels {
        let [red, green, blue, alpha] = *pixel;
        *pixel = if low_byte_first { [blue, green, red, alpha] } else { [alpha, red, green, blue] };
    }
    let width = scene.bounds.width.max(1) as usize;
    let band_rows = ((connection.maximum_request_bytes() - REQUEST_HEADER) / (width * 4)).max(1);
    for (index, band) in pixels.chunks(band_rows * width).enumerate() {
        let (rows, y) = ((band.len() / width) as u16, (index * band_rows) as i16);
        let (format, bytes) = (ImageFormat::Z_PIXMAP, band.as_flattened());
        connection.put_image(
            format,
            drawable,
            context,
            width as u16,
            rows,
            at.x as i16,
            at.y as i16 + y,
            0,
            DEPTH,
            bytes,
        )?;
    }
    Ok(())
}

pub fn rectangle(Rect { x, y, width, height }: Rect) -> Rectangle {
    Rectangle { x: x as i16, y: y as i16, width: width as u16, height: height as u16 }
}

impl Drop for ServerPicture {
    fn drop(&mut self) {
        if let Some(pixmap) = self.pixmap {
            let _ = self.display.connection.free_pixmap(pixmap);
        }
    }
}
