//! Where on the desktop an agent's thread can be found.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::geometry::{Point, Rect};
use super::monitor::{self, Monitor};

/// Where a thread runs, as far as we can tell.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum SessionLocation {
    #[default]
    Unknown,
    /// In one of these processes' terminals, or in none. Only their titles can tell.
    OneOf(Vec<ProcessIdentity>),
    Process(ProcessAncestry),
    /// An app opens it by address. The lineage, if known, is that app's.
    Link(String, Option<ProcessAncestry>),
    /// In a process on another machine, whose relay can be asked where that is on show.
    Remote,
}

impl SessionLocation {
    pub fn ancestry(&self) -> Option<&ProcessAncestry> {
        match self {
            Self::Process(ancestry) | Self::Link(_, Some(ancestry)) => Some(ancestry),
            _ => None,
        }
    }

    /// Whether it names any process whose window could be looked for.
    pub fn has_process(&self) -> bool {
        self.ancestry().is_some() || matches!(self, Self::OneOf(all) if !all.is_empty())
    }
}

/// A process, told apart from any that is given its pid later.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct ProcessIdentity {
    pub pid: u32,
    /// When it started, in the system's own unit.
    pub started: u64,
}

/// What leads from a process to its window. It is noted while the process lives, and outlasts it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ProcessAncestry {
    /// The process, then its ancestors.
    pub pids: Vec<u32>,
    /// The window that its terminal says it is in.
    pub window: Option<u64>,
    pub tmux: Option<Box<TmuxPane>>,
    /// When the youngest of these processes started, in the system's own unit. A process that started later
    /// has only been given one of their pids.
    pub started: Option<u64>,
    /// The first process of its terminal, usually a shell. It ends when the terminal closes.
    pub terminal: Option<u32>,
}

impl ProcessAncestry {
    /// What its lists and names take in memory.
    pub fn bytes(&self) -> usize {
        let pane = self.tmux.as_ref().map(|pane| pane.socket.as_os_str().len() + pane.id.len());
        size_of_val(self.pids.as_slice()) + pane.unwrap_or(0)
    }
}

/// A pane on one tmux server.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct TmuxPane {
    pub socket: PathBuf,
    /// Such as `%3`.
    pub id: String,
    /// The pid of the tmux server.
    pub server: Option<u32>,
}

/// A program that keeps terminals of its own, and shows them inside another.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Multiplexer {
    Tmux,
    Screen,
    Zellij,
}

/// One terminal of a multiplexer. GNU screen calls it a window.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Pane {
    pub multiplexer: Multiplexer,
    pub socket: PathBuf,
    pub id: String,
    /// The pid of the multiplexer's server.
    pub server: Option<u32>,
}

impl From<TmuxPane> for Pane {
    fn from(TmuxPane { socket, id, server }: TmuxPane) -> Self {
        Self { multiplexer: Multiplexer::Tmux, socket, id, server }
    }
}

/// A tab or a split of a terminal program's window.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct TerminalTab {
    /// The pid of the first process in it.
    pub terminal: u32,
    /// The pid of the terminal program.
    pub program: u32,
}

/// Where another program's window is, in the measure that its window system uses.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum WindowBounds {
    Desktop(Rect),
    Logical(Rect),
}

impl WindowBounds {
    /// The part that is on the monitor with its middle, in desktop pixels, and that monitor.
    pub fn on_monitor(self, monitors: &[Monitor]) -> Option<(Rect, &Monitor)> {
        let logical = |point: Point| (point.x.into(), point.y.into());
        let (rect, monitor) = match self {
            Self::Desktop(rect) => (rect, monitor::nearest(monitors, rect.center())?),
            Self::Logical(rect) => {
                let middle = monitor::locate(monitors, logical(rect.center()))?;
                let monitor = monitor::nearest(monitors, middle)?;
                let corners = [rect.origin(), Point::new(rect.right(), rect.bottom())];
                let [near, far] = corners.map(|corner| monitor.to_desktop(logical(corner)));
                (Rect::from_edges(near.x, near.y, far.x, far.y), monitor)
            }
        };
        Some((rect.intersection(monitor.bounds)?, monitor))
    }
}

/// Another program's window.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct AppWindow {
    pub id: u64,
    pub pid: Option<u32>,
    pub title: String,
}
