//! Which terminal a thread is in, and whether that terminal is in front.
//!
//! The rules never guess: where the facts leave a doubt, they find nothing. The facts come from a
//! [`TerminalProbe`], so the rules need no display.

mod candidates;
mod client_command;
mod clients;
mod logins;
mod namesakes;
mod probe;
mod search;
mod title;

use serde::{Deserialize, Serialize};

pub use self::client_command::ClientCommand;
pub use self::clients::{ClientProcess, RemoteClients, Route};
pub use self::logins::{LoginKind, LoginProbe, Logins, RemotePlace, RemoteTerminal};
pub use self::namesakes::Namesakes;
pub use self::probe::{PaneClient, PaneState, TabState, TerminalProbe};
use self::search::WindowSearch;
use self::title::TerminalTitle;
use super::Activity;
use crate::model::location::{Pane, ProcessAncestry, SessionLocation, TerminalTab};

/// Why a click did not lead to its thread, in the words that the card shows.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FindWindowError {
    #[error("Can’t tell where this is running")]
    Unknown,
    #[error("Several windows could be the one")]
    Ambiguous,
    #[default]
    #[error("Can’t find its window")]
    NoWindow,
    #[error("Its terminal has closed")]
    Closed,
    #[error("No terminal is attached to its session")]
    Detached,
    #[error("It may be in another tab or pane")]
    OtherTab,
    #[error("It may be in another terminal")]
    OtherTerminal,
    #[error("Can’t find a terminal connected to it")]
    NotConnected,
    #[error("Its machine doesn’t answer")]
    NoAnswer,
}

/// A thread whose terminal is to be found.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SoughtThread {
    pub activity: Activity,
    /// Another thread has had the same name, so a title with that name may not be this one's.
    pub has_namesake: bool,
}

/// A window that holds a thread's terminal.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct TerminalView {
    pub window: u64,
    /// Each multiplexer between the window and the thread has its pane selected.
    pub shows_pane: bool,
    /// The window is known to have the right tab in front, or has no other.
    pub shows_tab: bool,
}

impl TerminalView {
    pub fn shows_thread(self) -> bool {
        self.shows_pane && self.shows_tab
    }
}

/// What is known of where a thread's terminal is.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Whereabouts {
    /// The best first.
    pub views: Vec<TerminalView>,
    /// Why there are no views, if there are none.
    pub error: FindWindowError,
    /// The panes to select for the first view, the innermost first.
    pub panes_to_select: Vec<Pane>,
    pub tab_to_select: Option<TerminalTab>,
    /// The windows in which it can be seen to come to the front, or leave it, while they keep the focus.
    switching_windows: Vec<u64>,
    /// The title of the thread's own terminal, where that can be read.
    title: Option<String>,
    /// The terminals that show it and lead to no window, such as logins over ssh. The best first.
    windowless: Vec<WindowlessTerminal>,
}

/// A process that shows a thread, and has no window among its ancestors.
#[derive(Debug, Clone, PartialEq, Eq)]
struct WindowlessTerminal {
    ancestry: ProcessAncestry,
    /// There is a multiplexer between it and the thread.
    is_multiplexed: bool,
    shows_pane: bool,
}

impl From<FindWindowError> for Whereabouts {
    fn from(error: FindWindowError) -> Self {
        Self { error, ..Self::default() }
    }
}

/// How a thread stands in the window that has the focus.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Sighting {
    pub serial: u64,
    pub is_in_front: bool,
    /// A switch of tab or pane could change that, and would go unannounced.
    pub can_switch: bool,
}

impl SoughtThread {
    pub fn locate(&self, probe: &impl TerminalProbe) -> Whereabouts {
        self.search(probe, false)
    }

    /// `None` if the focused window has nothing to do with this thread.
    pub fn sighting(&self, focused: u64, probe: &impl TerminalProbe) -> Option<Sighting> {
        let found = self.locate(probe);
        let is_in_front = found.views.iter().any(|it| it.window == focused && it.shows_thread());
        let can_switch = found.switching_windows.contains(&focused);
        let serial = self.activity.serial;
        (is_in_front || can_switch).then_some(Sighting { serial, is_in_front, can_switch })
    }

    /// Whether its terminal's title says that it needs the user. `None` if that title can't be read.
    pub fn is_asking(&self, probe: &impl TerminalProbe) -> Option<bool> {
        let title = self.search(probe, true).title?;
        let title = TerminalTitle::parse(&title);
        // One Codex can have several threads open, and its title is about the one that it shows.
        let is_anothers = title.has_name() && !title.names(self.activity.title.as_deref());
        Some(title.requires_action() && !is_anothers)
    }

    fn search(&self, probe: &impl TerminalProbe, needs_title: bool) -> Whereabouts {
        match &self.activity.location {
            SessionLocation::OneOf(processes) => candidates::choose(self, processes, probe),
            location => location.ancestry().map_or_else(Whereabouts::default, |ancestry| {
                WindowSearch { thread: self, probe, needs_title }.locate(ancestry)
            }),
        }
    }
}
