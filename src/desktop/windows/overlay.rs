//! Shows a Scene, and takes clicks only where the Scene is drawn.
//!
//! Windows passes a click to another program only through a layered window's clear pixels, or through
//! a whole window. So the picture lets every click through, whoever draws it, and under it lies a
//! mask, too faint to see, that has a pixel wherever a click is ours.

use std::rc::Rc;
use std::time::Instant;

use deskimp_core::model::geometry::Rect;
use deskimp_core::model::scene::{CLICKABLE_ALPHA, Layer, Scene};
use deskimp_core::model::sprite::{CLEAR, Pixel};
use windows_sys::Win32::UI::WindowsAndMessaging::{WS_EX_LAYERED, WS_EX_NOACTIVATE};

use super::window::OwnedWindow;
use super::{canvas, capture, gpu, pointer};
use crate::desktop::RendererChoice;
use crate::desktop::painter::Painter;
use crate::render::{Edges, cpu};

const FAINTEST: Pixel = [0, 0, 0, 1];

/// One of our windows on Windows: a picture, and the mask under it that takes clicks.
pub struct Win32Overlay {
    pub painter: Painter,
    mask: OwnedWindow,
    /// The picture's window when the CPU draws. Each renderer needs a different kind of window.
    for_cpu: OwnedWindow,
    for_gpu: Rc<OwnedWindow>,
    /// Whether it is kept out of screen shares.
    is_private: bool,
    /// What is showing, and whether wgpu drew it.
    shown: Option<(Scene, bool)>,
    is_damaged: bool,
}

impl Win32Overlay {
    pub fn new(layer: Layer, renderer: RendererChoice, is_private: bool) -> anyhow::Result<Self> {
        let title = match layer {
            Layer::Pet => "deskimp",
            Layer::Tag => "deskimp tag",
            Layer::Badge => "deskimp badge",
            Layer::Cards => "deskimp cards",
            Layer::Menu(_) => "deskimp menu",
        };
        let style = WS_EX_LAYERED | WS_EX_NOACTIVATE;
        let mask = OwnedWindow::new("deskimp mask", "", style, pointer::procedure)?;
        let for_cpu = if is_private { canvas::glass(title) } else { canvas::layered(title) }?;
        let for_gpu = Rc::new(canvas::composed(title)?);
        if is_private {
            capture::exclude(&for_cpu)?;
            capture::exclude(&for_gpu)?;
        }
        let painter = gpu::painter(renderer, Rc::clone(&for_gpu));
        Ok(Self { painter, mask, for_cpu, for_gpu, is_private, shown: None, is_damaged: false })
    }

    /// Marks the window for drawing again, since Windows may have dropped its contents.
    pub fn damage(&mut self) {
        self.is_damaged = true;
    }

    /// Shows the Scene. After a failure, the next call draws everything again.
    pub fn show(&mut self, scene: Scene) -> anyhow::Result<()> {
        // Only a layered window is moved, sized and filled in one step.
        let scene = if self.painter.is_gpu() || self.is_private { scene.in_room() } else { scene };
        let was_damaged =
            std::mem::replace(&mut self.is_damaged, true) || self.painter.needs_redraw();
        match &self.shown {
            Some((old, _)) if old.looks_like(&scene) && !was_damaged => {
                if old.bounds != scene.bounds {
                    self.windows().for_each(|window| window.place(scene.bounds));
                }
                self.shown = self.shown.take().map(|(_, by_gpu)| (scene, by_gpu));
            }
            _ => self.draw(scene)?,
        }
        self.is_damaged = false;
        Ok(())
    }

    pub fn hide(&mut self) {
        self.windows().for_each(OwnedWindow::hide);
        self.shown = None;
    }

    /// Raises the overlay. Among always-on-top windows, the last to ask is the highest.
    pub fn stay_on_top(&self) {
        self.windows().for_each(OwnedWindow::show);
    }

    /// The windows that are showing, the lowest first.
    fn windows(&self) -> impl Iterator<Item = &OwnedWindow> {
        self.shown.iter().flat_map(|&(_, by_gpu)| [&self.mask, self.picture(by_gpu)])
    }

    fn picture(&self, by_gpu: bool) -> &OwnedWindow {
        if by_gpu { &self.for_gpu } else { &self.for_cpu }
    }

    fn draw(&mut self, scene: Scene) -> anyhow::Result<()> {
        let bounds = scene.bounds;
        canvas::update_layered(&self.mask, bounds, &mask(&scene))?;
        let by_gpu = self.painter.draw(Instant::now(), &scene, Edges::Blended, bounds.size());
        let is_layered = !by_gpu && !self.is_private;
        let pixels = || cpu::render(&scene, Edges::Blended);
        match is_layered {
            true => canvas::update_layered(&self.for_cpu, bounds, &pixels())?,
            false => self.picture(by_gpu).place(bounds),
        }
        let before = self.shown.replace((scene.clone(), by_gpu)).map(|(_, by_gpu)| by_gpu);
        match before {
            None => self.stay_on_top(),
            Some(old) if old != by_gpu => self.picture(by_gpu).replace(self.picture(old)),
            Some(_) => {}
        }
        if !by_gpu && !is_layered {
            canvas::update_glass(&self.for_cpu, bounds.size(), &pixels())?;
        }
        Ok(())
    }
}

fn mask(scene: &Scene) -> Vec<Pixel> {
    let mut pixels = vec![CLEAR; scene.bounds.size().area()];
    for Rect { x, y, width, .. } in scene.runs(CLICKABLE_ALPHA) {
        pixels[(y * scene.bounds.width + x) as usize..][..width as usize].fill(FAINTEST);
    }
    pixels
}
