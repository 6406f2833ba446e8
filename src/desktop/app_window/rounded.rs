//! A floating window's corners and shadow on Linux, where no window system draws them for us.

use std::num::NonZeroU32;
use std::rc::Rc;

use deskimp_core::model::geometry::Size;
use winit::dpi::PhysicalSize;
use winit::raw_window_handle::{HasWindowHandle, RawWindowHandle};
use winit::window::Window;

use super::OUTLINE;
use super::mask::{self, Mask};
use super::wayland_presenter::WaylandPresenter;
use crate::desktop::app_window::presenter::{PlainPresenter, Presenter};
use crate::desktop::x11;
use crate::render::Edges;

/// Shows frames inside the outline.
pub struct RoundedPresenter {
    inner: Box<dyn Presenter>,
    window: Rc<Window>,
    /// `None` on Wayland.
    x11_id: Option<u32>,
    fitted: FittedMask,
}

/// The mask for the window's present size and scale.
struct FittedMask {
    size: Size,
    scale: f32,
    mask: Mask,
    edges: Edges,
}

impl RoundedPresenter {
    pub fn new(window: &Rc<Window>) -> anyhow::Result<Self> {
        let (inner, x11_id): (Box<dyn Presenter>, _) = match window.window_handle()?.as_raw() {
            RawWindowHandle::Xlib(handle) => {
                (Box::new(PlainPresenter::new(window)?), Some(u32::try_from(handle.window)?))
            }
            _ => (Box::new(WaylandPresenter::new(window)?), None),
        };
        let PhysicalSize { width, height } = window.inner_size().cast();
        let fitted =
            FittedMask::new(x11_id, Size::new(width, height), window.scale_factor() as f32)?;
        Ok(Self { inner, window: Rc::clone(window), x11_id, fitted })
    }
}

impl FittedMask {
    /// On X11 this also gives the window the mask's shape.
    fn new(x11_id: Option<u32>, size: Size, scale: f32) -> anyhow::Result<Self> {
        let mask = Mask::new(OUTLINE, size, scale);
        let edges = x11_id.map_or(Ok(Edges::Blended), |id| x11::shape_window(id, &mask.rows))?;
        Ok(Self { size, scale, mask, edges })
    }
}

impl Presenter for RoundedPresenter {
    fn present(
        &mut self,
        size: PhysicalSize<NonZeroU32>,
        draw: &mut dyn FnMut(&mut [u32]),
    ) -> anyhow::Result<()> {
        let wanted = Size::new(size.width.get() as i32, size.height.get() as i32);
        let scale = self.window.scale_factor() as f32;
        if (self.fitted.size, self.fitted.scale) != (wanted, scale) {
            self.fitted = FittedMask::new(self.x11_id, wanted, scale)?;
        }
        self.inner.present(size, &mut |pixels| {
            draw(pixels);
            match self.fitted.edges {
                Edges::Blended => self.fitted.mask.apply(pixels),
                Edges::CutOut => mask::make_opaque(pixels),
            }
        })
    }
}
