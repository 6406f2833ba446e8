//! The invisible surfaces that take our input.
//!
//! Wayland gives the pointer's position relative to a surface. A surface that moves can't tell its
//! own motion from the pointer's, so a drag would shake. An input surface therefore never moves:
//! the one that was pressed stays until the release, and a new one is made wherever a Scene comes
//! to rest. While a Scene travels by itself, one surface covers the output, and only its input region
//! follows the Scene.

use deskimp_core::model::geometry::{Point, Rect, scaled};
use deskimp_core::model::monitor::Logical;
use deskimp_core::model::recolouring;
use deskimp_core::model::scene::{CLICKABLE_ALPHA, Layer, Quad, Scene, WindowId};
use smithay_client_toolkit::seat::pointer::CursorIcon;
use smithay_client_toolkit::shm::slot::{Buffer, SlotPool};
use wayland_client::protocol::wl_shm::Format;
use wayland_client::protocol::wl_surface::WlSurface;

use super::display::WaylandDisplay;
use super::screens::WaylandOutput;
use super::surface::{InputRegion, LayerPlacement, LayerSurface, WaylandSurface};
use crate::desktop::linux::scene_cache::SceneCache;

/// A description of an input surface that should exist.
pub struct InputSurfaceSpec<'a> {
    pub window: WindowId,
    pub placement: LayerPlacement,
    pub screen: &'a WaylandOutput,
    pub input_role: InputRole<'a>,
}

/// What an input surface is for.
#[derive(Clone, Copy, PartialEq)]
pub enum InputRole<'a> {
    /// It takes clicks where this Scene is drawn.
    Under(&'a Scene),
    /// It covers the output, and takes clicks where this travelling Scene is drawn.
    Following(&'a Scene),
    /// It takes the whole output and the keyboard, for a menu.
    Grab,
    /// It takes no input. It makes old versions of sway repaint the whole output at every step of a
    /// movement.
    Repaint,
}

impl InputSurfaceSpec<'_> {
    fn place(&self) -> Rect {
        match self.input_role {
            InputRole::Under(scene) => self.screen.place_of(scene.room),
            InputRole::Following(_) | InputRole::Grab | InputRole::Repaint => {
                self.screen.everywhere()
            }
        }
    }

    fn is_met_by(&self, input_surface: &InputSurface) -> bool {
        let place = self.place();
        (self.window, &self.placement, place)
            == (input_surface.window, &input_surface.layer_surface.placement, input_surface.place)
            && self.screen.origin_of(place) == input_surface.origin
            && (self.input_role == InputRole::Repaint) == input_surface.only_repaints
    }
}

/// One invisible layer surface that takes input.
pub struct InputSurface {
    /// Its top left on the desktop.
    pub origin: Logical,
    window: WindowId,
    layer_surface: LayerSurface,
    place: Rect,
    only_repaints: bool,
    /// The Scene that its input region was last made from.
    cut_to: Option<Scene>,
    /// Each with the place inside this surface that it was made for.
    regions: SceneCache<(Point, InputRegion)>,
}

impl InputSurface {
    pub fn cursor(&self) -> CursorIcon {
        match self.window.layer {
            Layer::Pet | Layer::Tag | Layer::Badge => CursorIcon::Grab,
            Layer::Cards => CursorIcon::Pointer,
            Layer::Menu(_) => CursorIcon::Default,
        }
    }

    pub fn accept_focus(&self, accepts: bool) {
        if matches!(self.window.layer, Layer::Pet | Layer::Tag | Layer::Badge) {
            self.layer_surface.accept_focus(accepts);
        }
    }

    fn new(display: &WaylandDisplay, spec: &InputSurfaceSpec) -> Self {
        // KWin 5 gives the focus to any surface that is clicked, unless it has this name.
        let is_dock = display.is_kwin() && spec.input_role != InputRole::Grab;
        let namespace = if is_dock { "dock" } else { "deskimp-input" };
        let layer_surface = LayerSurface::new(
            display,
            WaylandSurface::new(display),
            spec.placement.clone(),
            namespace,
        );
        let place = spec.place();
        layer_surface.place(place);
        if spec.input_role == InputRole::Grab {
            layer_surface.surface.raw.set_input_region(None);
            layer_surface.take_keyboard();
        }
        layer_surface.commit();
        Self {
            origin: spec.screen.origin_of(place),
            window: spec.window,
            layer_surface,
            place,
            only_repaints: spec.input_role == InputRole::Repaint,
            cut_to: None,
            regions: SceneCache::default(),
        }
    }

    fn update(&mut self, display: &WaylandDisplay, spec: &InputSurfaceSpec, clear: &Buffer) {
        if !self.layer_surface.is_granted() {
            return;
        }
        let is_new = !std::mem::replace(&mut self.layer_surface.is_mapped, true);
        if is_new {
            self.layer_surface.surface.raw.attach(Some(clear.wl_buffer()), 0, 0);
        }
        match spec.input_role {
            InputRole::Under(scene) | InputRole::Following(scene)
                if self.cut_to.as_ref() != Some(scene) =>
            {
                let before = self.cut_to.replace(scene.clone());
                if before.is_some_and(|old| recolouring::between(&old, scene).is_some()) {
                    return;
                }
                self.cut(display, scene, spec.screen)
            }
            InputRole::Repaint => self.layer_surface.surface.raw.damage_buffer(0, 0, 1, 1),
            _ if is_new => {}
            _ => return,
        }
        self.layer_surface.commit();
    }

    /// Makes it take input where the Scene is drawn.
    fn cut(&mut self, display: &WaylandDisplay, scene: &Scene, screen: &WaylandOutput) {
        let place = screen.place_of(scene.bounds);
        let logical = to_logical(scene, place, screen.monitor.scale);
        let offset = place.origin() - self.place.origin();
        let make = || {
            let runs = logical.runs(CLICKABLE_ALPHA).into_iter();
            let moved = runs.map(|run| Rect::at(run.origin() + offset, run.size()));
            (offset, InputRegion::new(display, &moved.collect::<Vec<_>>()))
        };
        let cached = self.regions.get(&logical, make);
        if cached.0 != offset {
            *cached = make();
        }
        self.layer_surface.surface.raw.set_input_region(Some(&cached.1.0));
    }
}

/// Scales a Scene to logical pixels, which input regions use.
fn to_logical(scene: &Scene, place: Rect, scale: f64) -> Scene {
    let logical = |length| scaled(length, scale.recip());
    let quad = |quad: &Quad| {
        let Rect { x, y, width, height } = quad.target;
        let target = Rect::new(logical(x), logical(y), logical(width), logical(height));
        Quad { target, ..quad.clone() }
    };
    Scene::new(Rect::at(Point::default(), place.size()), scene.quads.iter().map(quad).collect())
}

/// All our input surfaces.
pub struct InputSurfaces {
    surfaces: Vec<InputSurface>,
    /// One transparent pixel, which each input surface stretches.
    pub clear: Buffer,
    _pool: SlotPool,
}

impl InputSurfaces {
    pub fn new(display: &WaylandDisplay) -> anyhow::Result<Self> {
        let mut pool = SlotPool::new(64, &display.shm)?;
        let (clear, _) = pool.create_buffer(1, 1, 4, Format::Argb8888)?;
        Ok(Self { surfaces: Vec::new(), clear, _pool: pool })
    }

    pub fn of(&self, surface: &WlSurface) -> Option<&InputSurface> {
        self.surfaces
            .iter()
            .find(|input_surface| input_surface.layer_surface.surface.raw == *surface)
    }

    /// Makes, updates and removes input surfaces to match `specs`. While a button is pressed, the
    /// existing ones stay.
    pub fn arrange(
        &mut self,
        display: &WaylandDisplay,
        specs: &[InputSurfaceSpec],
        is_pressed: bool,
    ) {
        self.surfaces.retain(|input_surface| !input_surface.layer_surface.must_be_replaced());
        let mut unready = Vec::new();
        for spec in specs {
            match self.surfaces.iter_mut().find(|input_surface| spec.is_met_by(input_surface)) {
                Some(input_surface) => input_surface.update(display, spec, &self.clear),
                None if is_pressed && spec.input_role != InputRole::Repaint => {}
                None => self.surfaces.push(InputSurface::new(display, spec)),
            }
            if !self.surfaces.iter().any(|input_surface| {
                spec.is_met_by(input_surface) && input_surface.layer_surface.is_mapped
            }) {
                unready.push(spec.window);
            }
        }
        // An old surface stays until its replacement is ready, so that no wheel event falls
        // through.
        let is_obsolete = |input_surface: &mut InputSurface| {
            let is_still_needed =
                unready.contains(&input_surface.window) || is_pressed && !specs.is_empty();
            !(specs.iter().any(|spec| spec.is_met_by(input_surface))
                || input_surface.layer_surface.is_mapped && is_still_needed)
        };
        for input_surface in self.surfaces.extract_if(.., is_obsolete) {
            // Otherwise sway would give a still pointer back to this surface as it goes, and not to
            // the new one.
            input_surface.layer_surface.surface.take_input_in(display, &[]);
            input_surface.layer_surface.commit();
        }
    }
}
