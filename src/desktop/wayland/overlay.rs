//! Shows a Scene. A layer surface belongs to one output, so a Scene that lies across two has a pane
//! on each. Panes take no input; see `input_surface`.

use std::sync::Arc;
use std::time::{Duration, Instant};

use deskimp_core::model::geometry::{Point, Rect, Size, scaled};
use deskimp_core::model::scene::{Layer, Scene};

use super::display::WaylandDisplay;
use super::screens::WaylandOutput;
use super::shm_buffers::ShmBuffers;
use super::surface::{LayerPlacement, LayerSurface, WaylandSurface};
use crate::desktop::RendererChoice;
use crate::desktop::linux::gpu;
use crate::desktop::painter::Painter;
use crate::render::Edges;

/// How long after a GPU frame a surface keeps its role. KWin disconnects a client that changes the
/// role while a frame is still on its way.
const GPU_FINISHES: Duration = Duration::from_millis(250);

/// One of our windows on Wayland, as a pane on each output that it touches.
pub struct WaylandOverlay {
    panes: Vec<OutputPane>,
    pub painter: Painter,
    /// The surface that the painter draws on. It is moved from output to output, since starting the
    /// GPU on a new surface is slow.
    surface: Arc<WaylandSurface>,
    /// When the GPU last drew on it.
    last_frame: Option<Instant>,
    layer: Layer,
    namespace: &'static str,
}

impl WaylandOverlay {
    pub fn new(display: &WaylandDisplay, layer: Layer, renderer: RendererChoice) -> Self {
        let namespace = match layer {
            Layer::Pet => "deskimp",
            // A compositor's rule that keeps the badge out of screen shares covers the tag too.
            Layer::Tag | Layer::Badge => "deskimp-badge",
            Layer::Cards => "deskimp-cards",
            Layer::Menu(_) => "deskimp-menu",
        };
        let surface = WaylandSurface::new(display);
        let painter = gpu::painter(display, renderer, Arc::clone(&surface));
        Self { panes: Vec::new(), painter, surface, last_frame: None, layer, namespace }
    }

    pub fn hide(&mut self) {
        self.panes.clear();
    }

    pub fn show(
        &mut self,
        display: &WaylandDisplay,
        scene: &Scene,
        placements: &[(LayerPlacement, &WaylandOutput)],
    ) -> anyhow::Result<()> {
        let is_main = |pane: &OutputPane| Arc::ptr_eq(&pane.layer_surface.surface, &self.surface);
        self.panes.retain(|pane| {
            placements.iter().any(|(placement, _)| *placement == pane.layer_surface.placement)
                && !pane.layer_surface.must_be_replaced()
        });
        for (placement, screen) in placements {
            let is_here = |pane: &OutputPane| pane.layer_surface.placement == *placement;
            let is_busy = self.last_frame.is_some_and(|drawn| drawn.elapsed() < GPU_FINISHES);
            let surface = match is_busy || self.panes.iter().any(is_main) {
                false => Some(Arc::clone(&self.surface)),
                true => (!self.panes.iter().any(is_here)).then(|| WaylandSurface::new(display)),
            };
            self.panes.extend(surface.map(|surface| {
                OutputPane::new(LayerSurface::new(
                    display,
                    surface,
                    placement.clone(),
                    self.namespace,
                ))
            }));
            for pane in self.panes.iter_mut().filter(|pane| is_here(pane)) {
                let painter = is_main(pane).then_some(&mut self.painter);
                if pane.show(display, self.layer, scene, screen, painter)? {
                    self.last_frame = Some(Instant::now());
                }
            }
            // A temporary pane is removed only once the painter's own surface is showing there.
            if self
                .panes
                .iter()
                .any(|pane| is_here(pane) && is_main(pane) && pane.layer_surface.is_mapped)
            {
                self.panes.retain(|pane| !is_here(pane) || is_main(pane));
            }
        }
        Ok(())
    }
}

/// The part of an overlay that is on one output.
struct OutputPane {
    layer_surface: LayerSurface,
    place: Option<Rect>,
    drawn: Option<Scene>,
    buffers: Option<ShmBuffers>,
}

impl OutputPane {
    fn new(layer_surface: LayerSurface) -> Self {
        Self { layer_surface, place: None, drawn: None, buffers: None }
    }

    /// Places the pane, and draws it if the Scene has changed. Returns whether the GPU drew.
    fn show(
        &mut self,
        display: &WaylandDisplay,
        layer: Layer,
        scene: &Scene,
        screen: &WaylandOutput,
        painter: Option<&mut Painter>,
    ) -> anyhow::Result<bool> {
        let place = screen.place_of(scene.bounds);
        let picture = picture_for(layer, scene, screen, place);
        let (size, is_granted) = (picture.bounds.size(), self.layer_surface.is_granted());
        if painter.as_ref().is_some_and(|painter| painter.needs_redraw()) {
            self.drawn = None;
        }
        let must_draw = is_granted && self.drawn.as_ref() != Some(&picture);
        let painter = painter.filter(|_| must_draw);
        // A place belongs with its picture, so both wait for a buffer. Its release brings a turn,
        // which has the newest Scene.
        let is_gpu = painter.as_ref().is_some_and(|painter| painter.is_gpu());
        if must_draw && !is_gpu && self.buffers.as_ref().is_some_and(|it| it.are_all_held(size)) {
            return Ok(false);
        }
        let mut must_commit = self.place.replace(place) != Some(place);
        if must_commit {
            self.layer_surface.place(place);
        }
        let by_gpu = painter
            .is_some_and(|painter| painter.draw(Instant::now(), &picture, Edges::Blended, size));
        self.buffers.take_if(|_| by_gpu);
        let by_cpu = must_draw && !by_gpu && self.attach(display, &picture)?;
        if by_gpu || by_cpu {
            (self.drawn, self.layer_surface.is_mapped) = (Some(picture), true);
        }
        must_commit |= by_cpu;
        if must_commit {
            self.layer_surface.commit();
        }
        Ok(by_gpu)
    }

    /// Draws with the CPU into a free buffer. Returns false if no buffer is free.
    fn attach(&mut self, display: &WaylandDisplay, scene: &Scene) -> anyhow::Result<bool> {
        let size = scene.bounds.size();
        let buffers = match self.buffers.take().filter(|buffers| buffers.size == size) {
            Some(buffers) => buffers,
            None => ShmBuffers::new(display, size)?,
        };
        self.buffers.insert(buffers).attach(&self.layer_surface.surface.raw, scene)
    }
}

/// The Scene as the buffer of a pane at `place` holds it.
fn picture_for(layer: Layer, scene: &Scene, screen: &WaylandOutput, place: Rect) -> Scene {
    let pixels = |logical| scaled(logical, screen.monitor.scale);
    // A buffer that fills whole logical pixels is shown without being resampled.
    let size = Size::new(pixels(place.width).max(1), pixels(place.height).max(1));
    let mut origin = scene.bounds.origin();
    // A posed pet's place is rounded as its cell's is at rest, so that it doesn't twitch.
    if layer == Layer::Pet {
        let cell = screen.place_of(scene.cell());
        let inside = Point::new(pixels(cell.x) - pixels(place.x), pixels(cell.y) - pixels(place.y));
        origin = scene.cell().origin() - inside;
    }
    Scene::new(Rect::at(Point::default(), size), scene.reframed(Rect::at(origin, size)).quads)
}
