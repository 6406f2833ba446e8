//! Getting a frame's pixels to the window system.

use std::num::NonZeroU32;
use std::rc::Rc;

use anyhow::anyhow;
use softbuffer::{SoftBufferError, Surface};
use winit::dpi::PhysicalSize;
use winit::window::Window;

/// Shows frames in one window.
pub trait Presenter {
    /// Has `draw` fill a frame of this size, as `0x00RRGGBB` row by row, and shows it.
    fn present(
        &mut self,
        size: PhysicalSize<NonZeroU32>,
        draw: &mut dyn FnMut(&mut [u32]),
    ) -> anyhow::Result<()>;
}

/// Shows frames as they are, on any system.
pub struct PlainPresenter(Surface<Rc<Window>, Rc<Window>>);

impl PlainPresenter {
    pub fn new(window: &Rc<Window>) -> anyhow::Result<Self> {
        let display = softbuffer::Context::new(Rc::clone(window)).map_err(cannot_draw)?;
        Surface::new(&display, Rc::clone(window)).map(Self).map_err(cannot_draw)
    }
}

impl Presenter for PlainPresenter {
    fn present(
        &mut self,
        size: PhysicalSize<NonZeroU32>,
        draw: &mut dyn FnMut(&mut [u32]),
    ) -> anyhow::Result<()> {
        self.0.resize(size.width, size.height).map_err(cannot_draw)?;
        let mut buffer = self.0.buffer_mut().map_err(cannot_draw)?;
        draw(&mut buffer);
        buffer.present().map_err(cannot_draw)
    }
}

fn cannot_draw(error: SoftBufferError) -> anyhow::Error {
    anyhow!("cannot draw in the window: {error}")
}
