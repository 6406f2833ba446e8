//! Borrowing the keyboard for a card.
//!
//! The cards' own input surfaces are replaced whenever they move, so a surface of one clear pixel holds
//! the keyboard. When it goes, the compositor gives the focus back.

use std::time::{Duration, Instant};

use deskimp_core::model::geometry::Rect;
use deskimp_core::model::input::Input;
use deskimp_core::model::scene::{Layer, Scene, WindowId};
use wayland_client::protocol::wl_surface::WlSurface;

use super::session::WaylandSession;
use super::surface::{ConfigureState, LayerPlacement, LayerSurface, Tier, WaylandSurface};

/// A compositor says nothing when it withholds the keyboard, so we wait this long for it.
const KEYBOARD_COMES_WITHIN: Duration = Duration::from_secs(5);

/// The keyboard, or our request for it. Dropping this gives it back.
pub struct KeyboardLoan {
    layer_surface: LayerSurface,
    /// When to stop waiting. It is `None` once we have the keyboard.
    pub give_up_at: Option<Instant>,
}

/// The bounds of the cards among these Scenes.
pub fn cards_in(scenes: &[(WindowId, Scene)]) -> Option<Rect> {
    scenes.iter().find(|(id, _)| id.layer == Layer::Cards).map(|(_, scene)| scene.bounds)
}

impl WaylandSession {
    /// Takes the keyboard, keeps it or gives it back.
    pub fn borrow_keyboard(&mut self, now: Instant, wanted: bool) {
        if !wanted {
            self.keyboard_loan = None;
            return;
        }
        let Some(KeyboardLoan { layer_surface, give_up_at }) = &mut self.keyboard_loan else {
            self.keyboard_loan = self.ask_for_keyboard(now);
            return;
        };
        if matches!(layer_surface.state(), ConfigureState::Closed(_))
            || give_up_at.is_some_and(|due| due <= now)
        {
            tracing::warn!("the card could not take the keyboard");
            self.lose_keyboard();
        } else if layer_surface.is_granted() && !layer_surface.is_mapped {
            layer_surface.is_mapped = true;
            layer_surface.surface.raw.attach(Some(self.input_surfaces.clear.wl_buffer()), 0, 0);
            layer_surface.commit();
        }
    }

    /// The keyboard has come to one of our surfaces, or has left it.
    pub fn handle_keyboard_focus(&mut self, surface: &WlSurface, has_come: bool) {
        match self.keyboard_loan.as_mut().filter(|it| it.layer_surface.surface.raw == *surface) {
            Some(loan) if has_come => loan.give_up_at = None,
            Some(_) => self.lose_keyboard(),
            None => {}
        }
    }

    pub fn lose_keyboard(&mut self) {
        self.inputs.extend(self.keyboard_loan.take().map(|_| Input::KeysLost));
    }

    /// Returns `None` until the cards are on an output.
    fn ask_for_keyboard(&self, now: Instant) -> Option<KeyboardLoan> {
        let (cards, mut screens) = (self.cards?, self.screens.list.iter());
        let screen = screens.find(|screen| screen.monitor.bounds.intersection(cards).is_some())?;
        let placement = LayerPlacement { output: screen.output.clone(), tier: Tier::Overlay };
        let surface = WaylandSurface::new(&self.display);
        let layer_surface = LayerSurface::new(&self.display, surface, placement, "deskimp-input");
        layer_surface.place(Rect::new(0, 0, 1, 1));
        layer_surface.take_keyboard();
        layer_surface.commit();
        Some(KeyboardLoan { layer_surface, give_up_at: Some(now + KEYBOARD_COMES_WITHIN) })
    }
}
