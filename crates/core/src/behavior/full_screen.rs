//! Stepping aside for a full-screen app.
//!
//! Only the pet's own monitor counts. If the user shows the pet anyway, it stays until that
//! monitor's full screen ends.

use std::time::Instant;

use super::Behavior;
use super::animator::{AnimationRequest, Animator};
use crate::model::geometry::Rect;

/// The monitors that a full-screen app covers.
#[derive(Debug, Clone, Default)]
pub struct FullScreens {
    covered: Vec<Rect>,
    /// Those of `covered` where the pet is wanted anyway.
    overruled: Vec<Rect>,
}

impl FullScreens {
    pub fn set(&mut self, covered: Vec<Rect>) {
        self.overruled.retain(|area| covered.contains(area));
        self.covered = covered;
    }

    pub fn overrule(&mut self, monitor: Rect) {
        self.overruled.extend(self.claiming(monitor).collect::<Vec<_>>());
    }

    pub fn claim(&self, monitor: Rect) -> bool {
        self.claiming(monitor).next().is_some()
    }

    /// Mirrored monitors may differ in size, so their bounds needn't match.
    fn claiming(&self, monitor: Rect) -> impl Iterator<Item = Rect> {
        let claims =
            move |area: &Rect| area.contains(monitor.center()) && !self.overruled.contains(area);
        self.covered.iter().copied().filter(claims)
    }
}

impl Behavior {
    pub(super) fn stay_despite_full_screen(&mut self) {
        if let Some(monitor) = self.placement.monitor() {
            self.full_screens.overrule(monitor.bounds);
        }
    }

    /// Hides for full-screen apps, except while the pet is being dragged.
    pub(super) fn mind_full_screen(&mut self, now: Instant) {
        let must_go = self.preferences.hide_for_full_screen
            && !self.pointer.is_pressed()
            && self.placement.monitor().is_some_and(|own| self.full_screens.claim(own.bounds));
        if std::mem::replace(&mut self.is_aside, must_go) != must_go {
            // Work that finished while it was aside gets its whole animation.
            self.animator = Animator::new(now, AnimationRequest::Idle);
        }
        if must_go {
            self.gesture = None;
            self.come_to_rest();
        }
    }
}
