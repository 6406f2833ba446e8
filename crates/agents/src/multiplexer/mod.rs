//! Finding and selecting a pane of tmux, GNU screen or zellij, through their own commands.

mod command;
mod screen;
mod tmux;
mod zellij;

use std::collections::HashMap;
use std::path::PathBuf;

use deskimp_core::activity::window::{FindWindowError, PaneState};
use deskimp_core::model::location::{Multiplexer, Pane, ProcessAncestry};
use deskimp_os::processes::Variables;

/// The panes that a process may be in.
pub fn panes(ancestry: &ProcessAncestry) -> Vec<Pane> {
    let tmux = ancestry.tmux.as_ref().map(|pane| Pane::from((**pane).clone()));
    let Some(terminal) = ancestry.terminal else { return tmux.into_iter().collect() };
    let holder = ancestry.pids.iter().copied().skip_while(|&pid| pid != terminal).nth(1);
    if holder.is_some() && holder == tmux.as_ref().and_then(|pane| pane.server) {
        return tmux.into_iter().collect();
    }
    let variables = Variables::of(terminal);
    let others = [screen::pane(&variables), zellij::pane(&variables, &ancestry.pids)];
    tmux.into_iter().chain(others.into_iter().flatten()).collect()
}

/// Brings a pane to the front of the terminal that was last used with it.
pub fn select(pane: &Pane) {
    match pane.multiplexer {
        Multiplexer::Tmux => tmux::select(pane),
        Multiplexer::Screen => screen::select(pane),
        Multiplexer::Zellij => zellij::select(pane),
    }
}

/// What the servers have said. Each is asked once, however many of its panes are looked up.
#[derive(Default)]
pub struct MultiplexerAnswers {
    tmux: HashMap<PathBuf, Option<tmux::TmuxListing>>,
    screen: HashMap<PathBuf, Option<screen::ScreenDisplay>>,
    screen_windows: HashMap<PathBuf, screen::ScreenWindows>,
    zellij: HashMap<PathBuf, Option<zellij::ZellijClients>>,
}

impl MultiplexerAnswers {
    /// The panes that `named` may be by now. Only screen lets the user renumber them.
    pub fn possible_panes(&mut self, named: &Pane, first_process: Option<u32>) -> Vec<Pane> {
        match named.multiplexer {
            Multiplexer::Screen => self.screen_windows(named).possible(named, first_process),
            Multiplexer::Tmux | Multiplexer::Zellij => vec![named.clone()],
        }
    }

    pub fn state(&mut self, pane: &Pane) -> Result<PaneState, FindWindowError> {
        let socket = pane.socket.clone();
        let state = match pane.multiplexer {
            Multiplexer::Tmux => self.tmux_listing(pane).map(|it| it.state(pane)),
            Multiplexer::Screen => {
                let display = self.screen.entry(socket).or_insert_with(|| screen::display(pane));
                display.as_ref().map(|it| Ok(it.state(pane)))
            }
            Multiplexer::Zellij => {
                let clients = self.zellij.entry(socket).or_insert_with(|| zellij::clients(pane));
                clients.as_ref().map(|it| Ok(it.state(pane)))
            }
        };
        state.unwrap_or(Err(FindWindowError::NoWindow))
    }

    /// The title that the program in a pane has set. zellij doesn't tell.
    pub fn title(&mut self, pane: &Pane) -> Option<String> {
        match pane.multiplexer {
            Multiplexer::Tmux => self.tmux_listing(pane)?.title(pane),
            Multiplexer::Screen => self.screen_windows(pane).title(pane),
            Multiplexer::Zellij => None,
        }
    }

    fn screen_windows(&mut self, pane: &Pane) -> &screen::ScreenWindows {
        self.screen_windows.entry(pane.socket.clone()).or_insert_with(|| screen::windows(pane))
    }

    fn tmux_listing(&mut self, pane: &Pane) -> Option<&tmux::TmuxListing> {
        self.tmux.entry(pane.socket.clone()).or_insert_with(|| tmux::list(pane)).as_ref()
    }
}
