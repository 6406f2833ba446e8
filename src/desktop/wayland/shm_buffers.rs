//! The shared memory that the CPU draws a pane into.

use deskimp_core::model::geometry::{Point, Rect, Size};
use deskimp_core::model::recolouring;
use deskimp_core::model::scene::Scene;
use smithay_client_toolkit::shm::slot::{Buffer, SlotPool};
use wayland_client::protocol::wl_shm::Format;
use wayland_client::protocol::wl_surface::WlSurface;

use super::display::WaylandDisplay;
use crate::render::{Edges, cpu};

/// The most buffers for one pane. A compositor that holds them all has stalled, and the frame
/// waits.
const MAX_BUFFERS: usize = 4;

/// A pane's buffers, all of one size.
pub struct ShmBuffers {
    /// Each with the Scene that it holds, the last one shown last.
    all: Vec<(Buffer, Scene)>,
    pool: SlotPool,
    pub size: Size,
}

impl ShmBuffers {
    pub fn new(display: &WaylandDisplay, size: Size) -> anyhow::Result<Self> {
        Ok(Self { all: Vec::new(), pool: SlotPool::new(size.area() * 4, &display.shm)?, size })
    }

    /// Whether a picture of this size must wait until the compositor gives a buffer back.
    pub fn are_all_held(&self, size: Size) -> bool {
        self.size == size && self.all.len() == MAX_BUFFERS && self.free().is_none()
    }

    /// Draws what a free buffer lacks of the Scene, and attaches it. Returns false if none is free.
    pub fn attach(&mut self, surface: &WlSurface, scene: &Scene) -> anyhow::Result<bool> {
        let Size { width, height } = self.size;
        let changes = |old: Option<&Scene>| {
            let parts = old.and_then(|old| recolouring::between(old, scene));
            parts.unwrap_or_else(|| vec![Rect::at(Point::default(), self.size)])
        };
        let damage = changes(self.all.last().map(|(_, shown)| shown));
        let (buffer, lacking) = match self.free() {
            Some(index) if index + 1 == self.all.len() => {
                (self.all.remove(index).0, damage.clone())
            }
            Some(index) => {
                let (buffer, held) = self.all.remove(index);
                (buffer, changes(Some(&held)))
            }
            None if self.all.len() == MAX_BUFFERS => return Ok(false),
            None => (
                self.pool.create_buffer(width, height, width * 4, Format::Argb8888)?.0,
                changes(None),
            ),
        };
        let (canvas, _) = buffer.canvas(&mut self.pool).unwrap_or_default().as_chunks_mut();
        for part in lacking {
            let pixels = cpu::render(&scene.part(part), Edges::Blended);
            let rows = canvas.chunks_mut(width as usize).skip(part.y as usize);
            for (row, drawn) in rows.zip(pixels.chunks(part.width as usize)) {
                for (slot, &[red, green, blue, alpha]) in
                    row[part.x as usize..].iter_mut().zip(drawn)
                {
                    *slot = [blue, green, red, alpha];
                }
            }
        }
        buffer.attach_to(surface)?;
        for part in damage {
            surface.damage_buffer(part.x, part.y, part.width, part.height);
        }
        self.all.push((buffer, scene.clone()));
        Ok(true)
    }

    /// The free buffer that was shown last, and so lacks the least.
    fn free(&self) -> Option<usize> {
        self.all.iter().rposition(|(buffer, _)| !buffer.slot().has_active_buffers())
    }
}
