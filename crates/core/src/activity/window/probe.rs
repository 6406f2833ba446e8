//! The facts that the search for a terminal needs.

use super::FindWindowError;
use crate::model::location::{AppWindow, Pane, ProcessAncestry, TerminalTab};

/// Reads windows, processes, multiplexers and tabs, and changes nothing.
///
/// `started` is as in [`ProcessAncestry`]: a process that started later has only been given the pid.
pub trait TerminalProbe {
    fn windows(&self) -> &[AppWindow];

    fn is_running(&self, pid: u32, started: Option<u64>) -> bool;

    /// Whether the first process of a terminal still runs in it.
    fn is_open(&self, terminal: u32, started: Option<u64>) -> bool;

    /// The ancestry of a running process.
    fn ancestry(&self, pid: u32) -> ProcessAncestry;

    /// How many terminals this process provides, as tabs, panes or windows.
    fn terminals_held_by(&self, pid: u32) -> usize;

    /// The panes that a process's variables name. It may only have inherited some of them.
    fn panes(&self, ancestry: &ProcessAncestry) -> Vec<Pane>;

    /// The panes that `named` may have become, where the user can renumber them. `first_process` is
    /// the one that the pane was opened for. The list is empty if nothing is known.
    fn possible_panes(&self, named: &Pane, first_process: Option<u32>) -> Vec<Pane>;

    fn pane_state(&self, pane: &Pane) -> Result<PaneState, FindWindowError>;

    fn pane_title(&self, pane: &Pane) -> Option<String>;

    /// `None` if the tab's program has no way to ask it.
    fn tab_state(&self, tab: TerminalTab) -> Option<TabState>;
}

/// What a multiplexer says of one pane.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct PaneState {
    /// The clients that show the pane or could be turned to it, the best first.
    pub clients: Vec<PaneClient>,
    /// Set where `clients` may include other sessions'. The right ones' titles begin with this name.
    pub session_name: Option<String>,
}

/// A process that shows a multiplexer in a terminal.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct PaneClient {
    pub pid: u32,
    pub shows_pane: bool,
}

/// What a terminal program says of one tab. Each tells only some of this.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct TabState {
    pub is_in_front: Option<bool>,
    /// The title that its window has while it is in front, and at no other time.
    pub window_title: Option<String>,
    /// It can be selected only by showing each tab until the window's title has the thread's name.
    pub is_found_by_title: bool,
}
