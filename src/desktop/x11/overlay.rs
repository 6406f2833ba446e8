//! One transparent window that shows a Scene, and takes clicks only where the Scene is drawn.
//!
//! The window fills the Scene's room. A window manager resizes a window in its own time, so a window
//! that grew for each pose would show the pet in the wrong place until then.

use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, ensure};
use deskimp_core::model::geometry::{Point, Rect, Size};
use deskimp_core::model::recolouring;
use deskimp_core::model::scene::{Layer, Scene, WindowId};
use winit::dpi::{PhysicalPosition, PhysicalSize};
use winit::event_loop::ActiveEventLoop;
use winit::platform::x11::{WindowAttributesExtX11, WindowType};
use winit::window::{CursorIcon, Window};
use x11rb::connection::Connection;
use x11rb::protocol::shape::{ConnectionExt as _, SK, SO};
use x11rb::protocol::xproto::{
    self, BackingStore, ChangeWindowAttributesAux, ClipOrdering, ConfigureWindowAux,
    ConnectionExt as _, CreateGCAux, EventMask,
};
use x11rb::wrapper::ConnectionExt as _;

use super::display::X11Display;
use super::hints::{self, StackingMode};
use super::pixmap::{self, ServerPicture};
use crate::desktop::RendererChoice;
use crate::desktop::linux::gpu;
use crate::desktop::linux::scene_cache::SceneCache;
use crate::desktop::painter::Painter;
use crate::desktop::window_set::{WindowSystem, is_menu};
use crate::render::Edges;

/// Opens and shows overlays during one call to `present`.
pub struct X11WindowSystem<'a> {
    pub event_loop: &'a ActiveEventLoop,
    pub display: &'a Arc<X11Display>,
    /// How new windows stay on top.
    pub stacking_mode: StackingMode,
    pub edges: Edges,
    /// Set once any window has been moved, resized or newly shown.
    pub has_moved: bool,
}

impl WindowSystem for X11WindowSystem<'_> {
    type Window = X11Overlay;

    fn open(&mut self, id: WindowId, renderer: RendererChoice) -> anyhow::Result<X11Overlay> {
        let mut overlay = X11Overlay::new(self.event_loop, self.display, id.layer, renderer)?;
        if !is_menu(id) {
            overlay.stay_on_top(self.stacking_mode)?;
        }
        Ok(overlay)
    }

    fn show(&mut self, _: WindowId, overlay: &mut X11Overlay, scene: &Scene) -> anyhow::Result<()> {
        self.has_moved |= overlay.bounds() != Some(scene.room);
        overlay.show(scene.clone(), self.edges)
    }

    fn hide(&mut self, overlay: &mut X11Overlay) {
        overlay.hide();
    }

    fn is_connected(&self) -> bool {
        self.display.connection.sync().is_ok()
    }
}

/// One of our windows on X11.
pub struct X11Overlay {
    pub painter: Painter,
    /// The window's id on the X server.
    pub id: xproto::Window,
    window: Arc<Window>,
    display: Arc<X11Display>,
    context: xproto::Gcontext,
    layer: Layer,
    /// How it stays on top. Menus are always unmanaged.
    stacking_mode: StackingMode,
    /// What the window shows. It is `None` while hidden.
    shown: Option<(Scene, Edges)>,
    /// The window's real size. The window manager takes a moment to grant a new one.
    granted_size: Size,
    /// Whether it must be drawn again even if its Scene is the same.
    is_damaged: bool,
    pictures: SceneCache<ServerPicture>,
}

impl X11Overlay {
    pub fn new(
        event_loop: &ActiveEventLoop,
        display: &Arc<X11Display>,
        layer: Layer,
        renderer: RendererChoice,
    ) -> anyhow::Result<Self> {
        let (title, kind, cursor) = match layer {
            Layer::Pet => ("deskimp", WindowType::Utility, CursorIcon::Grab),
            Layer::Tag => ("deskimp tag", WindowType::Utility, CursorIcon::Grab),
            Layer::Badge => ("deskimp badge", WindowType::Utility, CursorIcon::Grab),
            Layer::Cards => ("deskimp cards", WindowType::Utility, CursorIcon::Pointer),
            Layer::Menu(_) => ("deskimp menu", WindowType::PopupMenu, CursorIcon::Default),
        };
        let attributes = Window::default_attributes()
            .with_title(title)
            .with_name("deskimp", "deskimp")
            .with_x11_window_type(vec![kind])
            .with_position(PhysicalPosition::new(0, 0))
            .with_inner_size(PhysicalSize::new(1, 1))
            .with_cursor(cursor)
            .with_transparent(true)
            .with_decorations(false)
            .with_visible(false);
        let window =
            Arc::new(event_loop.create_window(attributes).context("cannot create a window")?);
        let id = u64::from(window.id()) as xproto::Window;
        let depth = display.connection.get_geometry(id)?.reply()?.depth;
        ensure!(
            depth == 32,
            "the display has no 32-bit visual; turn on the X server's Composite extension"
        );
        let context = display.connection.generate_id()?;
        // With graphics exposures on, each copy would be answered by an event.
        display.connection.create_gc(context, id, &CreateGCAux::new().graphics_exposures(0))?;
        Ok(Self {
            painter: gpu::painter(&**display, renderer, Arc::clone(&window)),
            window,
            display: Arc::clone(display),
            id,
            context,
            layer,
            stacking_mode: StackingMode::Unmanaged,
            shown: None,
            granted_size: Size::new(1, 1),
            is_damaged: false,
            pictures: SceneCache::default(),
        })
    }

    pub fn window_id(&self) -> winit::window::WindowId {
        self.window.id()
    }

    /// The window's place on the desktop.
    pub fn bounds(&self) -> Option<Rect> {
        self.scene().map(|scene| scene.room)
    }

    pub fn scene(&self) -> Option<&Scene> {
        self.shown.as_ref().map(|(scene, _)| scene)
    }

    /// Whether showing this Scene would draw nothing.
    pub fn shows(&self, scene: &Scene, edges: Edges) -> bool {
        let is_same = |(old, old_edges): &(Scene, Edges)| old == scene && *old_edges == edges;
        !self.is_damaged && !self.painter.needs_redraw() && self.shown.as_ref().is_some_and(is_same)
    }

    pub fn is_showing_in(&self, window: xproto::Window) -> bool {
        self.id == window && self.shown.is_some()
    }

    /// Where the pet's cell is, if someone else has moved the window.
    pub fn find_if_moved(&mut self) -> anyhow::Result<Option<Point>> {
        let Some((scene, _)) = &mut self.shown else { return Ok(None) };
        let step = self.display.bounds_of(self.id)?.origin() - scene.room.origin();
        for rect in [&mut scene.bounds, &mut scene.room] {
            *rect = Rect::at(rect.origin() + step, rect.size());
        }
        Ok((step != Point::default()).then(|| scene.cell().origin()))
    }

    /// Marks the window for drawing again, as when the server has dropped its contents.
    pub fn damage(&mut self) {
        self.is_damaged = true;
    }

    pub fn handle_resize(&mut self, size: Size) {
        self.granted_size = size;
        self.damage();
    }

    /// Sets the shape again. openbox copies our input shape to its frame only if the shape is set
    /// after the frame exists.
    pub fn handle_mapped(&mut self) -> anyhow::Result<()> {
        let Some((scene, edges)) = self.shown.clone() else { return Ok(()) };
        self.cut(&scene, edges, Some(edges))
    }

    fn show(&mut self, scene: Scene, edges: Edges) -> anyhow::Result<()> {
        let before = self.shown.take();
        self.is_damaged |= self.painter.needs_redraw();
        if let Some(parts) = before.as_ref().and_then(|old| self.recoloured(old, &scene, edges)) {
            for part in parts {
                let at = scene.bounds.origin() + part.origin() - scene.room.origin();
                pixmap::upload(
                    &self.display,
                    &scene.part(part),
                    edges,
                    (self.id, at),
                    self.context,
                )?;
            }
            self.shown = Some((scene, edges));
            return Ok(());
        }
        let old_bounds = before.as_ref().map(|(old, _)| old.room);
        if old_bounds != Some(scene.room) {
            self.place(scene.room, old_bounds)?;
        }
        let old_edges = before.as_ref().map(|&(_, edges)| edges);
        if old_edges != Some(edges) {
            self.pictures = SceneCache::default();
        }
        if old_edges != Some(edges)
            || before.as_ref().is_none_or(|(old, _)| !old.in_room().looks_like(&scene.in_room()))
        {
            self.cut(&scene, edges, old_edges)?;
            self.damage();
        }
        if before.is_none() {
            self.map()?;
            // Some managers place a new window as they see fit, whatever its hints say.
            self.place(scene.room, Some(scene.room))?;
        }
        if std::mem::take(&mut self.is_damaged) {
            self.draw(&scene, edges)?;
        }
        self.shown = Some((scene, edges));
        Ok(())
    }

    /// The parts to draw, if nothing but their colour has changed. A pet's frames come again, so
    /// they are kept whole on the server instead.
    fn recoloured(
        &self,
        before: &(Scene, Edges),
        scene: &Scene,
        edges: Edges,
    ) -> Option<Vec<Rect>> {
        let can_patch = self.layer != Layer::Pet && !self.is_damaged && before.1 == edges;
        can_patch.then(|| recolouring::between(&before.0, scene))?
    }

    /// Applies the stacking mode. Call it when the window manager, or the order of its windows, may
    /// have changed. A new mode hides the window, and the next `show` maps it again.
    pub fn stay_on_top(&mut self, stacking_mode: StackingMode) -> anyhow::Result<()> {
        if std::mem::replace(&mut self.stacking_mode, stacking_mode) != stacking_mode {
            self.hide();
        } else if stacking_mode == StackingMode::Unmanaged {
            hints::raise_above_apps(&self.display, self.id)?;
        }
        Ok(())
    }

    pub fn hide(&mut self) {
        self.shown = None;
        self.window.set_visible(false);
    }

    /// Maps the window. That must go through winit, which unmaps a window that it didn't map
    /// itself, so the round trips here keep its connection and ours in order.
    fn map(&self) -> anyhow::Result<()> {
        let is_managed = self.stacking_mode != StackingMode::Unmanaged;
        // With a backing store, a cut-out that changes shape is not asked to draw itself again.
        let attributes = ChangeWindowAttributesAux::new()
            .override_redirect(u32::from(!is_managed))
            .backing_store(BackingStore::WHEN_MAPPED)
            .event_mask(EventMask::STRUCTURE_NOTIFY);
        self.display.connection.change_window_attributes(self.id, &attributes)?;
        if is_managed {
            hints::before_showing(&self.display, self.id, self.stacking_mode)?;
        }
        self.display.connection.sync()?;
        self.window.set_visible(true);
        let _round_trip = self.window.inner_size();
        if is_managed {
            hints::after_showing(&self.display, self.id, self.stacking_mode)?;
        }
        Ok(())
    }

    fn place(&self, bounds: Rect, before: Option<Rect>) -> anyhow::Result<()> {
        if before.map(Rect::size) != Some(bounds.size()) {
            hints::fix_geometry(&self.display, self.id, bounds)?;
        }
        let geometry = ConfigureWindowAux::new()
            .x(bounds.x)
            .y(bounds.y)
            .width(bounds.width as u32)
            .height(bounds.height as u32);
        self.display.connection.configure_window(self.id, &geometry)?;
        Ok(())
    }

    /// Shapes the window to the Scene: its input always, and its outline if there is no compositor.
    fn cut(&mut self, scene: &Scene, edges: Edges, before: Option<Edges>) -> anyhow::Result<()> {
        let connection = &self.display.connection;
        let (part, at) = drawn_part(scene);
        let picture = self.pictures.get(&part, || ServerPicture::new(&self.display, &part, edges));
        // Between a new outline and its pixels the window is partly black, so they are made first.
        if !self.painter.is_gpu() {
            picture.pixmap(&part, self.context)?;
        }
        let set = |kind| {
            connection.shape_rectangles(
                SO::SET,
                kind,
                ClipOrdering::YX_BANDED,
                self.id,
                at.x as i16,
                at.y as i16,
                &picture.outline,
            )
        };
        set(SK::INPUT)?;
        if edges == Edges::CutOut {
            set(SK::BOUNDING)?;
        } else if before != Some(edges) {
            connection.shape_mask(SO::SET, SK::BOUNDING, self.id, 0, 0, x11rb::NONE)?;
        }
        Ok(())
    }

    fn draw(&mut self, scene: &Scene, edges: Edges) -> anyhow::Result<()> {
        if self.painter.is_gpu() {
            // The driver draws through another connection, so the new shape has to go first.
            self.display.connection.flush()?;
        }
        if self.painter.draw(Instant::now(), &scene.in_room(), edges, self.granted_size) {
            return Ok(());
        }
        let (part, at) = drawn_part(scene);
        let picture = self.pictures.get(&part, || ServerPicture::new(&self.display, &part, edges));
        let (source, target) =
            (picture.pixmap(&part, self.context)?, Rect::at(at, part.bounds.size()));
        let xproto::Rectangle { x, y, width, height } = pixmap::rectangle(target);
        let connection = &self.display.connection;
        connection.copy_area(source, self.id, self.context, 0, 0, x, y, width, height)?;
        // The context's foreground is clear.
        let rest = around(target, scene.room.size());
        connection.poly_fill_rectangle(self.id, self.context, &rest)?;
        Ok(())
    }
}

/// The part of a Scene that is sent to the server, and where in the window that goes.
fn drawn_part(scene: &Scene) -> (Scene, Point) {
    let part = if scene.is_plain() { scene.clone() } else { scene.cropped() };
    let at = part.bounds.origin() - scene.room.origin();
    (part, at)
}

/// The parts of a window above, below and beside a picture in it.
fn around(picture: Rect, window: Size) -> [xproto::Rectangle; 4] {
    [
        Rect::from_edges(0, 0, window.width, picture.y),
        Rect::from_edges(0, picture.bottom(), window.width, window.height),
        Rect::from_edges(0, picture.y, picture.x, picture.bottom()),
        Rect::from_edges(picture.right(), picture.y, window.width, picture.bottom()),
    ]
    .map(pixmap::rectangle)
}

impl Drop for X11Overlay {
    fn drop(&mut self) {
        // winit's request to destroy the window waits in its buffer until it next talks to the server.
        let _ = self.display.connection.unmap_window(self.id);
        let _ = self.display.connection.free_gc(self.context);
    }
}
