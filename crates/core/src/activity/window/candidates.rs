//! Choosing by their titles among several processes that could be showing a thread.

use super::search::WindowSearch;
use super::title::TerminalTitle;
use super::{FindWindowError, SoughtThread, TerminalProbe, Whereabouts};
use crate::model::location::ProcessIdentity;

pub fn choose(
    thread: &SoughtThread,
    processes: &[ProcessIdentity],
    probe: &impl TerminalProbe,
) -> Whereabouts {
    let search = WindowSearch { thread, probe, needs_title: true };
    let running = processes.iter().filter(|it| probe.is_running(it.pid, Some(it.started)));
    let found: Vec<_> = running.map(|it| search.locate(&probe.ancestry(it.pid))).collect();
    let titled: Vec<_> = (found.iter())
        .filter_map(|place| Some((TerminalTitle::parse(place.title.as_deref()?), place)))
        .collect();
    let knows_every_title = titled.len() == processes.len();
    let (name, state) = (thread.activity.title.as_deref(), thread.activity.state);
    let only = |test: &dyn Fn(TerminalTitle) -> bool| {
        let mut passing = titled.iter().filter(|(title, _)| test(*title)).map(|(_, place)| *place);
        let first = passing.next()?;
        // The tabs of one window all lead to it when its title has the name.
        let is_shown = first.views.first().is_some_and(|view| view.shows_thread());
        // So do the panes of one session, when the title has picked the same pane for each.
        let is_same_pane = |other: &Whereabouts| {
            !first.panes_to_select.is_empty() && other.panes_to_select == first.panes_to_select
        };
        let is_same =
            |other: &Whereabouts| other.views == first.views && (is_shown || is_same_pane(other));
        passing.all(is_same).then_some(first)
    };

    let is_named = titled.iter().any(|(title, _)| title.names(name));
    let chosen = match (is_named, knows_every_title) {
        (true, true) => only(&|title| title.names(name))
            .or_else(|| only(&|title| title.names(name) && title.agrees_with(state))),
        (true, false) if !thread.has_namesake => only(&|title| title.names(name)),
        // The thread has no name yet, so its terminal is the one whose title has none.
        (false, true) if titled.len() > 1 => {
            only(&|title| !title.has_name() && title.agrees_with(state))
        }
        _ => None,
    };
    if let Some(place) = chosen {
        return place.clone();
    }

    let could_be_running = is_named || titled.len() < found.len();
    let error = match processes.len() {
        count if count > found.len() && !could_be_running => FindWindowError::Closed,
        0 | 1 => FindWindowError::NoWindow,
        _ => FindWindowError::Ambiguous,
    };
    // A tab's title may become readable when it comes to the front.
    let unread = found.into_iter().filter(|place| place.title.is_none());
    let switching_windows = unread.flat_map(|place| place.switching_windows).collect();
    Whereabouts { switching_windows, ..error.into() }
}
