//! One transparent window that shows a Scene, and takes clicks only where the Scene is drawn.

use std::time::Instant;

use deskimp_core::model::geometry::{Point, Size, scaled};
use deskimp_core::model::scene::Scene;
use objc2::MainThreadMarker;
use objc2::rc::Retained;
use objc2_app_kit::{NSPanel, NSView, NSWindowSharingType};
use objc2_foundation::NSRect;
use objc2_quartz_core::{CALayer, CATransaction};

use super::screens::MacScreens;
use super::{painter, panel};
use crate::desktop::RendererChoice;
use crate::desktop::painter::Painter;
use crate::render::Edges;

/// One of our windows on macOS.
pub struct MacOverlay {
    pub painter: Painter,
    /// Whether it must be placed and drawn again even if its Scene is the same.
    pub is_damaged: bool,
    panel: Retained<NSPanel>,
    view: Retained<NSView>,
    /// The layer that the CPU drew, while it shows.
    image: Option<Retained<CALayer>>,
    /// The Scene that it shows, and the scale. It is `None` while hidden.
    shown: Option<(Scene, f64)>,
}

impl MacOverlay {
    pub fn new(main: MainThreadMarker, renderer: RendererChoice) -> Self {
        let (panel, view) = panel::new(main);
        let painter = painter::new(renderer, &view);
        Self { painter, is_damaged: false, panel, view, image: None, shown: None }
    }

    pub fn scene(&self) -> Option<&Scene> {
        self.shown.as_ref().map(|(scene, _)| scene)
    }

    pub fn show(&mut self, scene: Scene, screens: &MacScreens) -> anyhow::Result<()> {
        // Metal shows a frame in its own time, so a window that grew for a pose would flicker.
        let picture = scene.in_room();
        let Some((frame, scale)) = screens.frame_for(picture.bounds) else {
            self.hide();
            return Ok(());
        };
        let before = self.shown.take();
        let is_current = !std::mem::take(&mut self.is_damaged)
            && !self.painter.needs_redraw()
            && before
                .as_ref()
                .is_some_and(|(old, at)| old.in_room().looks_like(&picture) && *at == scale);
        let mut drawn = Ok(());
        if !is_current {
            // Layers would otherwise fade and glide from one picture to the next.
            CATransaction::begin();
            CATransaction::setDisableActions(true);
            self.place(frame);
            drawn = self.draw(&picture, frame, scale);
            CATransaction::commit();
        } else {
            self.place(frame);
        }
        if before.is_none() {
            self.panel.orderFrontRegardless();
        }
        (self.shown, self.is_damaged) = (Some((scene, scale)), drawn.is_err());
        drawn
    }

    pub fn hide(&mut self) {
        if self.shown.take().is_some() {
            self.panel.orderOut(None);
        }
        self.remove_unused_layers();
    }

    /// Lets clicks through unless the pointer is on a drawn pixel. A macOS window takes either all
    /// clicks or none.
    pub fn update_click_through(&self, pointer: Point) {
        let passes_clicks = !self.scene().is_some_and(|scene| scene.takes_click_at(pointer));
        if self.panel.ignoresMouseEvents() != passes_clicks {
            self.panel.setIgnoresMouseEvents(passes_clicks);
        }
    }

    pub fn hide_from_capture(&self, hidden: bool) {
        let sharing =
            if hidden { NSWindowSharingType::None } else { NSWindowSharingType::ReadOnly };
        if self.panel.sharingType() != sharing {
            self.panel.setSharingType(sharing);
        }
    }

    fn place(&self, frame: NSRect) {
        let now = self.panel.frame();
        if now != frame {
            self.panel.setFrame_display(frame, now.size != frame.size);
        }
    }

    fn draw(&mut self, scene: &Scene, frame: NSRect, scale: f64) -> anyhow::Result<()> {
        let pixels = |points: f64| scaled(points as i32, scale);
        let window = Size::new(pixels(frame.size.width), pixels(frame.size.height));
        if self.painter.is_gpu() {
            // Metal's first frame must arrive just as the CPU's picture leaves.
            painter::present_with_transaction(&self.view, self.image.is_some());
        }
        let by_gpu = self.painter.draw(Instant::now(), scene, Edges::Blended, window);
        self.remove_unused_layers();
        if !by_gpu {
            self.image = Some(painter::add_image(&self.view, scene, scale)?);
        }
        Ok(())
    }

    /// Removes the CPU's last picture, and the layer of any surface that has been dropped.
    fn remove_unused_layers(&mut self) {
        if let Some(image) = self.image.take() {
            image.removeFromSuperlayer();
        }
        if !self.painter.is_gpu() && !self.painter.is_starting() {
            painter::remove_layers(&self.view);
        }
    }
}
