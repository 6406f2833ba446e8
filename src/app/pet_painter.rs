//! Every pet's windows as Scenes.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use deskimp_core::behavior::Behavior;
use deskimp_core::group::PetGroup;
use deskimp_core::model::scene::{Layer, PetId, Scene, WindowId};
use deskimp_paint::theme::Theme;

use super::card_painter::CardPainter;
use super::fonts::LazyFonts;

/// Keeps a painter of cards for each pet on screen.
#[derive(Default)]
pub struct PetPainter(BTreeMap<PetId, CardPainter>);

impl PetPainter {
    pub fn scenes(
        &mut self,
        now: Instant,
        pets: &PetGroup,
        fonts: &mut LazyFonts,
        theme: Theme,
    ) -> Vec<(WindowId, Scene)> {
        self.0.retain(|id, _| pets.iter().any(|(pet, _)| pet == *id));
        let mut scenes = Vec::new();
        for (pet, behavior) in pets.iter() {
            let opacity =
                pets.project_pets().find(|it| it.id == pet).map_or(u8::MAX, |it| it.opacity());
            let cards = self.0.entry(pet).or_default().scenes(now, behavior, fonts, theme);
            let body = behavior.scene().map(|scene| (Layer::Pet, scene));
            for (layer, mut scene) in body.into_iter().chain(cards) {
                // Cards fade by themselves.
                if opacity < u8::MAX && layer != Layer::Cards {
                    scene
                        .quads
                        .iter_mut()
                        .for_each(|it| it.sprite = Arc::new(it.sprite.faded(opacity)));
                }
                scenes.push((WindowId { pet, layer }, scene));
            }
        }
        scenes
    }

    pub fn note_drawing_time(&mut self, now: Instant, took: Duration) {
        self.0.values_mut().for_each(|cards| cards.note_drawing_time(now, took));
    }

    pub fn poll_timeout(&self) -> Option<Instant> {
        self.0.values().filter_map(CardPainter::poll_timeout).min()
    }

    /// Whether something has yet to be painted, for want of fonts.
    pub fn waits_for_fonts(&self) -> bool {
        self.0.values().any(CardPainter::waits_for_fonts)
    }

    /// Whether the last Scenes showed this pet's cards as they are now, and at rest.
    pub fn is_settled(&self, pet: PetId, behavior: &Behavior) -> bool {
        self.0.get(&pet).is_some_and(|cards| cards.is_settled(behavior.layout()))
    }
}
