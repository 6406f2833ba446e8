//! Going to threads without the mouse: `deskimp go` and its hotkey.
//!
//! Presses that follow each other make a *round*, which takes each thread that needs the user once,
//! the most important first, and then starts again.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use super::{Core, Effect, RequestId};
use crate::activity::window::FindWindowError;
use crate::activity::{Activity, State};
use crate::group::PetGroup;
use crate::protocol::{Destination, Response};

/// After this long with no press, the next one starts from the most important thread again.
const ROUND_LASTS: Duration = Duration::from_secs(30);

/// The round so far, and the requests that wait to hear whether a window was reached.
#[derive(Default)]
pub struct GoState {
    /// The serials of the activities that this round has been to.
    round: HashSet<u64>,
    last_press: Option<Instant>,
    /// Each request with its activity's serial, the oldest first.
    requests: Vec<(RequestId, u64)>,
}

impl GoState {
    /// Chooses the activity with this id, or else the next of the round.
    fn choose(
        &mut self,
        now: Instant,
        pets: &PetGroup,
        id: Option<&str>,
    ) -> Result<Activity, String> {
        let all = pets.activities().ranked();
        let mut needy = all.iter().filter(|it| it.state > State::Working && !it.is_seen());
        if self.last_press.is_none_or(|then| now >= then + ROUND_LASTS) {
            // The user is already at the thread in front, so that one comes last.
            let in_front = needy.clone().filter(|it| pets.is_looked_at(it));
            self.round = in_front.map(|it| it.serial).collect();
        }
        let chosen = match id {
            Some(id) => all.iter().find(|it| it.id.to_string() == id).ok_or_else(|| {
                format!("there is no activity {id:?}; `deskimp status` lists them")
            })?,
            None => {
                if needy.clone().all(|it| self.round.contains(&it.serial)) {
                    self.round.clear();
                }
                needy.find(|it| !self.round.contains(&it.serial)).ok_or("nothing needs you")?
            }
        };
        self.round.insert(chosen.serial);
        self.last_press = Some(now);
        Ok(chosen.clone())
    }
}

impl Core {
    /// Does what a click on a card does, and answers `request` once the result is known.
    pub(super) fn go(&mut self, now: Instant, id: Option<&str>, request: Option<RequestId>) {
        let chosen = self.go.choose(now, &self.pets, id);
        let chosen =
            chosen.or_else(|cause| id.and_then(|id| self.past_result(now, id)).ok_or(cause));
        let activity = match (chosen, request) {
            (Ok(activity), _) => activity,
            (Err(cause), Some(request)) => return self.reply(request, Response::refused(cause)),
            (Err(_), None) => return,
        };
        self.go.requests.extend(request.map(|request| (request, activity.serial)));
        if activity.has_window() {
            let thread = self.pets.sought(&activity);
            return self.effects.push_back(Effect::Visit(Box::new(thread)));
        }
        // A result with no window is cleared only if the user has named it or can see its card.
        let is_seen = activity.state.is_finished() && (id.is_some() || self.shows_all_news());
        self.finish_visit(now, &activity, is_seen.then_some(()).ok_or(FindWindowError::Unknown));
    }

    /// Takes the result of a visit, whether a click, the hotkey or a request began it.
    pub(super) fn finish_visit(
        &mut self,
        now: Instant,
        activity: &Activity,
        result: Result<(), FindWindowError>,
    ) {
        self.pets.change_holder(now, &activity.id, |pet| pet.handle_visit(now, activity, result));
        let requests = &mut self.go.requests;
        let Some(index) = requests.iter().position(|it| it.1 == activity.serial) else { return };
        let (request, id) = (requests.remove(index).0, activity.id.to_string());
        let response = match result {
            Ok(()) => {
                let went_to = Some(Destination { id, has_window: activity.has_window() });
                Response { went_to, ..Response::done() }
            }
            Err(cause) => {
                let cause = cause.to_string().to_lowercase();
                Response::refused(format!("did not reach {id:?}: {cause}"))
            }
        };
        self.reply(request, response);
    }
}
