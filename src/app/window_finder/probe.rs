//! The desktop's windows, processes, multiplexers and tabs, as they are at one moment.

use std::cell::RefCell;
use std::collections::HashMap;

use deskimp_agents::ancestry;
use deskimp_agents::multiplexer::{self, MultiplexerAnswers};
use deskimp_core::activity::window::{FindWindowError, PaneState, TabState, TerminalProbe};
use deskimp_core::model::location::{AppWindow, Pane, ProcessAncestry, TerminalTab, WindowBounds};
use deskimp_os::{processes, terminal_session};

use crate::desktop::{Apps, Tabs};

/// Reads each fact when it is first needed and keeps it, so that many threads cost little more than one.
pub struct DesktopProbe {
    /// `None` where other programs' windows can't be seen. A pane's title can still be read.
    apps: Option<Apps>,
    windows: Vec<AppWindow>,
    tabs: Tabs,
    multiplexers: RefCell<MultiplexerAnswers>,
    start_times: ByPid<Option<u64>>,
    ancestries: ByPid<ProcessAncestry>,
    terminal_counts: ByPid<usize>,
}

impl DesktopProbe {
    pub fn new() -> Self {
        let apps = Apps::connect().ok();
        Self {
            windows: apps.as_ref().map(Apps::windows).unwrap_or_default(),
            apps,
            tabs: Tabs::default(),
            multiplexers: RefCell::default(),
            start_times: ByPid::default(),
            ancestries: ByPid::default(),
            terminal_counts: ByPid::default(),
        }
    }

    pub fn focused(&self) -> Option<u64> {
        self.apps.as_ref()?.focused()
    }

    pub fn bounds(&self, window: u64) -> Option<WindowBounds> {
        self.apps.as_ref()?.bounds(window)
    }

    pub fn raise(&self, window: u64) -> Result<(), FindWindowError> {
        let raised = self.apps.as_ref().and_then(|apps| apps.raise(window).ok());
        raised.ok_or(FindWindowError::NoWindow)
    }

    pub fn tabs(&self) -> &Tabs {
        &self.tabs
    }
}

impl TerminalProbe for DesktopProbe {
    fn windows(&self) -> &[AppWindow] {
        &self.windows
    }

    fn is_running(&self, pid: u32, started: Option<u64>) -> bool {
        match self.start_times.get(pid, processes::start_time) {
            Some(time) => started.is_none_or(|latest| time <= latest),
            None => terminal_session::is_login(pid),
        }
    }

    fn is_open(&self, terminal: u32, started: Option<u64>) -> bool {
        self.is_running(terminal, started) && terminal_session::is_in_terminal(terminal)
    }

    fn ancestry(&self, pid: u32) -> ProcessAncestry {
        self.ancestries.get(pid, ancestry::of)
    }

    fn terminals_held_by(&self, pid: u32) -> usize {
        self.terminal_counts.get(pid, |pid| terminal_session::held_by(pid).len())
    }

    fn panes(&self, ancestry: &ProcessAncestry) -> Vec<Pane> {
        multiplexer::panes(ancestry)
    }

    fn possible_panes(&self, named: &Pane, first_process: Option<u32>) -> Vec<Pane> {
        self.multiplexers.borrow_mut().possible_panes(named, first_process)
    }

    fn pane_state(&self, pane: &Pane) -> Result<PaneState, FindWindowError> {
        self.multiplexers.borrow_mut().state(pane)
    }

    fn pane_title(&self, pane: &Pane) -> Option<String> {
        self.multiplexers.borrow_mut().title(pane)
    }

    fn tab_state(&self, tab: TerminalTab) -> Option<TabState> {
        self.tabs.state(tab)
    }
}

/// One fact about each process that has been asked about.
#[derive(Default)]
struct ByPid<T>(RefCell<HashMap<u32, T>>);

impl<T: Clone> ByPid<T> {
    fn get(&self, pid: u32, read: fn(u32) -> T) -> T {
        self.0.borrow_mut().entry(pid).or_insert_with(|| read(pid)).clone()
    }
}
