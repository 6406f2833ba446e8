//! The Wayland back end's state for one connection.

use std::time::Instant;

use deskimp_core::model::geometry::Rect;
use deskimp_core::model::input::Input;
use deskimp_core::model::scene::{Layer, Scene, WindowId};
use smithay_client_toolkit::output::OutputState;
use smithay_client_toolkit::registry::RegistryState;

use super::cursor_capture::CursorCapture;
use super::display::WaylandDisplay;
use super::handlers::SeatDevices;
use super::input_surface::{InputRole, InputSurfaceSpec, InputSurfaces};
use super::ipc::CompositorIpc;
use super::keyboard_loan::{self, KeyboardLoan};
use super::overlay::WaylandOverlay;
use super::pointer::WaylandPointer;
use super::screens::{WaylandOutput, WaylandOutputs};
use super::surface::{LayerPlacement, Tier};
use super::toplevels::Toplevels;
use super::travel::Travel;
use crate::desktop::pointer::PointerTracker;
use crate::desktop::window_set::{MAIN_WINDOW, WindowSet, WindowSystem, is_menu};
use crate::desktop::{OverlayOptions, RendererChoice};

/// Everything that we hold on one connection to the compositor.
pub struct WaylandSession {
    pub windows: WindowSet<WaylandOverlay>,
    pub input_surfaces: InputSurfaces,
    pub travel: Travel,
    pub keyboard_loan: Option<KeyboardLoan>,
    /// Where the cards are.
    pub cards: Option<Rect>,
    pub screens: WaylandOutputs,
    pub pointer: PointerTracker<WaylandPointer>,
    pub cursor_capture: Option<CursorCapture>,
    pub toplevels: Option<Toplevels>,
    pub options: OverlayOptions,
    /// Whether the compositor has had no input for a while.
    pub is_idle: bool,
    /// The bounds of the monitors that full-screen apps cover, as last reported.
    full_screen: Vec<Rect>,
    /// Whether the compositor fails to repaint behind a surface that moves.
    leaves_trails: bool,
    /// Input that the client has not been given yet.
    pub inputs: Vec<Input>,
    pub seats: SeatDevices,
    pub outputs: OutputState,
    pub registry: RegistryState,
    pub display: WaylandDisplay,
}

impl WaylandSession {
    pub fn new(display: WaylandDisplay, renderer: RendererChoice) -> anyhow::Result<Self> {
        let source = WaylandPointer::new();
        super::idle::follow(&display);
        Ok(Self {
            outputs: OutputState::new(&display.globals, &display.queue),
            registry: RegistryState::new(&display.globals),
            seats: SeatDevices::new(&display),
            windows: WindowSet::new(WaylandOverlay::new(&display, Layer::Pet, renderer), renderer),
            input_surfaces: InputSurfaces::new(&display)?,
            travel: Travel::default(),
            keyboard_loan: None,
            cards: None,
            screens: WaylandOutputs::default(),
            // Hyprland would ask the user's permission for a capture.
            cursor_capture: source.ipc.is_none().then(|| CursorCapture::bind(&display)).flatten(),
            pointer: PointerTracker::new(source),
            toplevels: Toplevels::bind(&display),
            options: OverlayOptions::default(),
            is_idle: false,
            full_screen: Vec::new(),
            leaves_trails: false,
            inputs: Vec::new(),
            display,
        })
    }

    /// Carries the options and pending input over from a lost connection, and ends any press on it.
    pub fn take_over_from(&mut self, old: &mut Self) {
        old.lose_pointer();
        old.lose_keyboard();
        self.inputs = std::mem::take(&mut old.inputs);
        self.full_screen = std::mem::take(&mut old.full_screen);
        self.options = old.options;
    }

    /// Turns what the last batch of events changed into input.
    pub fn catch_up(&mut self, now: Instant) -> anyhow::Result<()> {
        if self.screens.catch_up(&self.display, &self.outputs) {
            self.leaves_trails =
                self.screens.list.iter().any(|screen| screen.monitor.logical_origin != (0.0, 0.0))
                    && CompositorIpc::find().is_some_and(|ipc| ipc.leaves_trails());
            self.pointer.source.monitors = self.screens.monitors();
            self.inputs.push(Input::Monitors(self.screens.monitors()));
        }
        if let Some(toplevels) = &mut self.toplevels {
            let is_menu_open = self.windows.iter().any(|(id, _)| is_menu(id));
            let has_keyboard = is_menu_open || self.keyboard_loan.is_some();
            self.inputs.extend(toplevels.catch_up(has_keyboard).then_some(Input::FocusChanged));
            let is_covered = |screen: &&WaylandOutput| {
                self.options.mind_full_screen && toplevels.has_full_screen_on(&screen.output)
            };
            let filled = self.screens.list.iter().filter(is_covered);
            let filled: Vec<_> = filled.map(|screen| screen.monitor.bounds).collect();
            if filled != self.full_screen {
                self.inputs.push(Input::FullScreen(filled.clone()));
                self.full_screen = filled;
            }
        }
        self.catch_up_with_pointer(now)
    }

    /// Shows exactly these Scenes, and puts input surfaces where they take input.
    pub fn present(&mut self, scenes: &[(WindowId, Scene)]) {
        let mut system = WaylandWindowSystem {
            display: &self.display,
            screens: &self.screens.list,
            toplevels: self.toplevels.as_ref(),
            options: self.options,
        };
        // This can't fail: requests are only queued here, and the loop finds a lost connection.
        let _ = self.windows.present(&mut system, scenes);

        self.cards = keyboard_loan::cards_in(scenes);

        self.travel.note(Instant::now(), scenes, self.pointer.is_pressed);
        let mut specs = Vec::new();
        for &(window, ref scene) in scenes.iter().filter(|&&(id, _)| !is_menu(id)) {
            let input_role = match self.travel.is_travelling(window) {
                true => InputRole::Following(scene),
                false => InputRole::Under(scene),
            };
            let spec =
                |(placement, screen)| InputSurfaceSpec { window, placement, screen, input_role };
            specs.extend(system.placements(window, scene).into_iter().map(spec));
        }
        let on_every_output = match scenes.iter().find(|&&(id, _)| is_menu(id)) {
            Some(&(menu, _)) => Some((menu, InputRole::Grab)),
            None => (self.leaves_trails && (self.pointer.is_pressed || self.travel.has_stirred()))
                .then_some((MAIN_WINDOW, InputRole::Repaint)),
        };
        if let Some((window, input_role)) = on_every_output {
            let spec = |screen| InputSurfaceSpec {
                window,
                placement: system.placement(window, screen),
                screen,
                input_role,
            };
            specs.extend(system.screens.iter().map(spec));
        }
        self.input_surfaces.arrange(&self.display, &specs, self.pointer.is_pressed);
    }

    pub fn follow_pointer(&mut self, now: Instant, wanted: bool) -> anyhow::Result<()> {
        if let Some(capture) = &mut self.cursor_capture {
            let pointer = self.seats.pointers.first().filter(|_| wanted);
            capture.follow(
                &self.display,
                pointer.map(|themed| themed.pointer()),
                &self.screens.list,
            );
        }
        self.pointer.follow(now, wanted)
    }
}

/// Opens and shows overlays during one call to `present`, and chooses their outputs and tiers.
struct WaylandWindowSystem<'a> {
    display: &'a WaylandDisplay,
    screens: &'a [WaylandOutput],
    toplevels: Option<&'a Toplevels>,
    options: OverlayOptions,
}

impl<'a> WaylandWindowSystem<'a> {
    /// A placement on each output that the Scene touches.
    fn placements(&self, id: WindowId, scene: &Scene) -> Vec<(LayerPlacement, &'a WaylandOutput)> {
        let is_touched =
            |screen: &&WaylandOutput| screen.monitor.bounds.intersection(scene.bounds).is_some();
        self.screens
            .iter()
            .filter(is_touched)
            .map(|screen| (self.placement(id, screen), screen))
            .collect()
    }

    /// A window normally goes in the top tier, which is under full-screen apps, launchers and lock
    /// screens. A menu, or a pet that must show over a full-screen app, goes in the overlay tier.
    fn placement(&self, id: WindowId, screen: &WaylandOutput) -> LayerPlacement {
        let must_rise = match self.toplevels {
            _ if is_menu(id) => true,
            Some(toplevels) => toplevels.has_full_screen_on(&screen.output),
            None => !self.options.mind_full_screen,
        };
        LayerPlacement {
            output: screen.output.clone(),
            tier: if must_rise { Tier::Overlay } else { Tier::Top },
        }
    }
}

impl WindowSystem for WaylandWindowSystem<'_> {
    type Window = WaylandOverlay;

    fn open(&mut self, id: WindowId, renderer: RendererChoice) -> anyhow::Result<WaylandOverlay> {
        Ok(WaylandOverlay::new(self.display, id.layer, renderer))
    }

    fn show(
        &mut self,
        id: WindowId,
        overlay: &mut WaylandOverlay,
        scene: &Scene,
    ) -> anyhow::Result<()> {
        overlay.show(self.display, scene, &self.placements(id, scene))
    }

    fn hide(&mut self, overlay: &mut WaylandOverlay) {
        overlay.hide();
    }
}
