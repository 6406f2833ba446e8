//! Finding a thread's terminal, off the event loop: to go there, to see whether the user has, to
//! read its title, or to learn where it is. The rules are in the core's `activity::window`.

mod probe;
mod queries;
mod remote;

use std::ffi::OsStr;
use std::sync::Mutex;
use std::thread::sleep;
use std::time::Duration;

use deskimp_agents::{ancestry, multiplexer};
use deskimp_core::activity::Host;
use deskimp_core::activity::window::{FindWindowError, SoughtThread, TerminalProbe, TerminalView};
use deskimp_core::app::Event;
use deskimp_core::model::location::{SessionLocation, TerminalTab};
use deskimp_core::protocol::{Request, StateReport};
use deskimp_os::process;

use self::probe::DesktopProbe;
pub use self::queries::RelayQueries;
pub use self::remote::Relays;
use super::message::MessageSender;

/// A terminal takes a moment to show a tab that it was asked for.
const TAB_PAUSE: Duration = Duration::from_millis(50);
const LOOKS_PER_TAB: usize = 4;
const TAB_LOOKS: usize = 20;

/// Held by a visit and by a check of the focus. A visit may step through other threads' tabs, and
/// those must not count as seen.
static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());

/// Notes which processes a script's `lineage` means, while they still run.
pub fn complete_lineage(request: &mut Request) {
    if let Request::State(StateReport { lineage: Some(lineage), .. }) = request {
        ancestry::complete(lineage);
    }
}

/// Brings the thread's pane, tab and window to the front, and tells the core how that went.
pub fn visit(thread: SoughtThread, relays: Relays, sender: MessageSender) {
    process::spawn_named("visit", move || {
        let result = match thread.activity.id.host {
            Host::Local => go_to(&thread),
            Host::Remote(_) => relays.route(&thread, true).and_then(|route| {
                go_to(&route.thread)?;
                route.doubt.map_or(Ok(()), Err)
            }),
        };
        sender.event(Event::Visited(Box::new(thread.activity), result));
    });
}

/// Tells the core which of these threads are in the focused window.
pub fn check_focus(threads: Vec<SoughtThread>, relays: Relays, sender: MessageSender) {
    process::spawn_named("focus", move || {
        let remote = relays.ask_about_focus(&threads);
        let _turn = ONE_AT_A_TIME.lock();
        let probe = DesktopProbe::new();
        let focused = probe.focused();
        let found = threads.iter().filter_map(|thread| thread.sighting(focused?, &probe));
        let remote = focused.into_iter().flat_map(|focused| remote.in_window(focused, &probe));
        sender.event(Event::FocusChecked(found.chain(remote).collect()));
    });
}

/// Tells the core which of these threads' titles ask for the user.
pub fn check_titles(threads: Vec<SoughtThread>, sender: MessageSender) {
    process::spawn_named("titles", move || {
        let probe = DesktopProbe::new();
        let read = |it: &SoughtThread| Some((it.activity.id.clone(), it.is_asking(&probe)?));
        sender.event(Event::TitlesChecked(threads.iter().filter_map(read).collect()));
    });
}

/// Tells the core where the thread's window is, if it is in view.
pub fn find_bounds(thread: SoughtThread, relays: Relays, sender: MessageSender) {
    process::spawn_named("bounds", move || {
        let serial = thread.activity.serial;
        let here = match thread.activity.id.host {
            Host::Local => Some(thread),
            Host::Remote(_) => relays.route(&thread, false).ok().map(|route| route.thread),
        };
        let probe = DesktopProbe::new();
        let views = here.map(|thread| thread.locate(&probe).views).unwrap_or_default();
        let bounds = views.iter().find_map(|view| probe.bounds(view.window));
        sender.event(Event::WindowFound(serial, bounds));
    });
}

fn go_to(thread: &SoughtThread) -> Result<(), FindWindowError> {
    if let SessionLocation::Link(address, _) = &thread.activity.location
        && process::open(OsStr::new(address))
            .inspect_err(|error| tracing::warn!("{error:#}"))
            .is_ok()
    {
        return Ok(());
    }
    let _turn = ONE_AT_A_TIME.lock();
    let mut probe = DesktopProbe::new();
    let mut found = thread.locate(&probe);
    if !found.panes_to_select.is_empty() {
        found.panes_to_select.iter().for_each(multiplexer::select);
        probe = DesktopProbe::new();
        found = thread.locate(&probe);
    }
    // A title can come late, so a tab gets several looks, and one more to confirm.
    let look = || view_after_pause(thread).is_some_and(|view| view.shows_tab);
    let is_in_front = || (0..LOOKS_PER_TAB).any(|_| look()) && look();
    let selected_tab = found.tab_to_select.filter(|&tab| probe.tabs().select(tab, is_in_front));
    let view = found.views.first();
    let window = view.map(|view| view.window).or_else(|| window_of_selected(thread, selected_tab?));
    probe.raise(window.ok_or(found.error)?)?;
    let shows_tab = selected_tab.is_some() || view.is_some_and(|view| view.shows_tab);
    let shows_pane = found.panes_to_select.is_empty() && view.is_none_or(|view| view.shows_pane);
    (shows_tab && shows_pane).then_some(()).ok_or(FindWindowError::OtherTab)
}

/// Finds which of its program's windows has a tab that was just selected. That window takes the tab's
/// title. If titles can't tell, it is the one that the program has focused.
fn window_of_selected(thread: &SoughtThread, tab: TerminalTab) -> Option<u64> {
    let by_title = (0..TAB_LOOKS).find_map(|_| view_after_pause(thread));
    by_title.map(|view| view.window).or_else(|| {
        let probe = DesktopProbe::new();
        let focused = probe.focused()?;
        let mut windows = probe.windows().iter();
        windows.any(|it| it.id == focused && it.pid == Some(tab.program)).then_some(focused)
    })
}

fn view_after_pause(thread: &SoughtThread) -> Option<TerminalView> {
    sleep(TAB_PAUSE);
    thread.locate(&DesktopProbe::new()).views.first().copied()
}
