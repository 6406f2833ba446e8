//! The cards while the pointer is on them: they keep their places, and one may be open.

use super::CardStack;
use crate::activity::card::{Card, CardContent, CardLayout};
use crate::behavior::card_key_hints;
use crate::behavior::card_layout::Arrangement;
use crate::behavior::card_opening::logical_height;
use crate::behavior::card_text::CardSource;

impl CardStack {
    pub(super) fn is_pointer_on(&self, layout: &CardLayout) -> bool {
        let mut parts = layout.bounds_of_cards().into_iter().chain(self.layout.bounds_of_cards());
        let is_on =
            |pointer| self.opening.bounds().is_some() || parts.any(|it| it.contains(pointer));
        self.keyed.is_some() || (self.is_expanded && self.pointer.is_some_and(is_on))
    }

    /// Brings the held cards up to date in their places. A thread that has ended leaves its title.
    pub(super) fn update_in_place(
        &mut self,
        source: CardSource,
        held: &mut Arrangement,
        fresh: CardLayout,
        total: usize,
    ) -> CardLayout {
        let mut waiting = total;
        for (rect, card) in &mut held.layout.cards {
            let Card::Thread(face @ CardContent { id: Some(_), .. }) = card else { continue };
            let activity = face.id.as_ref().and_then(|id| source.activities.get(id));
            waiting -= usize::from(activity.is_some_and(|it| !it.is_seen())).min(waiting);
            *face = activity.map_or_else(|| face.ended(), |it| self.face(source, it, None));
            let height = logical_height(*rect, fresh.scale);
            let is_pointed_at =
                self.keyed.is_none() && self.pointer.is_some_and(|it| rect.contains(it));
            // The pointer is often left where it answered the last request.
            if face.asked.is_some()
                && face.height() > height
                && is_pointed_at
                && self.opening.bounds().is_none()
            {
                face.id.iter().for_each(|id| self.opening.open(id.clone()));
            }
            face.fit(height, 0);
        }
        let mut cards = held.layout.cards.clone();
        let more = cards.pop_if(|(_, card)| matches!(card, Card::More(_))).map(|(rect, _)| rect);
        cards
            .extend(more.or(held.more).filter(|_| waiting > 0).map(|it| (it, Card::More(waiting))));
        let badge = fresh.badge.filter(|_| held.layout.badge.is_some());
        CardLayout { badge, cards, ..fresh }
    }

    pub(super) fn open_card(&mut self, source: CardSource) {
        let mut opening = std::mem::take(&mut self.opening);
        let held = self.held.take();
        if let (Some(open), Some((_, room))) = (opening.open_card(source.now), &held) {
            let closed = self.card_of(open.id()).cloned().unwrap_or_default();
            let (mut content, serial) = match source.activities.get(open.id()) {
                Some(it) => (self.face(source, it, Some(room.open_width())), it.serial),
                None => (CardContent { is_open: true, ..closed.clone() }, 0),
            };
            if self.keyed.is_some() {
                card_key_hints::make_room(&mut content);
            }
            let adds = self.keyed.is_some()
                || content.rows != closed.rows
                || content.buttons.len() != closed.buttons.len()
                || !content.footer.is_empty()
                || content.checkout != closed.checkout
                || self.writer.is_cut(&closed);
            open.show(&mut self.layout, room, (content, serial), adds);
        }
        (self.opening, self.held) = (opening, held);
    }
}
