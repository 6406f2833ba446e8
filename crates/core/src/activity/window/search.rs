//! Following a process to its window, through any multiplexers.
//!
//! A process is in a window of its nearest ancestor that has any, unless a multiplexer's server is
//! nearer. Then only the multiplexer's present clients count: the server's ancestors and `WINDOWID`
//! are those of the terminal that started it.

use super::title::{self, TerminalTitle};
use super::{
    FindWindowError, SoughtThread, TerminalProbe, TerminalView, Whereabouts, WindowlessTerminal,
};
use crate::model::location::{AppWindow, Multiplexer, Pane, ProcessAncestry, TerminalTab};

/// How many multiplexers are followed, one inside another. A client can show its own session.
const MAX_NESTING: usize = 3;

/// A search for one thread's terminal.
pub struct WindowSearch<'a, P> {
    pub thread: &'a SoughtThread,
    pub probe: &'a P,
    /// Whether to ask for a pane's title, which may take another process.
    pub needs_title: bool,
}

impl<P: TerminalProbe> WindowSearch<'_, P> {
    pub fn locate(&self, ancestry: &ProcessAncestry) -> Whereabouts {
        self.follow(ancestry, 0)
    }

    fn follow(&self, ancestry: &ProcessAncestry, nesting: usize) -> Whereabouts {
        let ProcessAncestry { pids, started, terminal, .. } = ancestry;
        let pane = self.innermost_pane(ancestry);
        let server = pane.as_ref().and_then(|pane| pane.server);
        let below_server = &pids[..position(pids, server).unwrap_or(pids.len())];
        let (inside, outside) =
            below_server.split_at(position(below_server, *terminal).unwrap_or(below_server.len()));
        let is_running = |pid: &u32| self.probe.is_running(*pid, *started);
        let has_window = |pid: &u32| self.windows_of(*pid).next().is_some();

        // An editor that was started from a terminal is the home of its own threads.
        if let Some(depth) = inside.iter().position(|pid| has_window(pid) && is_running(pid)) {
            // Where a terminal's first process can't be told, as on Windows, any of these may be it.
            let between = if terminal.is_none() { &inside[..depth] } else { &[] };
            return self.in_program(ancestry, inside[depth], between);
        }
        // tmux knows whether a pane is still there, and never gives its id to another.
        let is_tmux = pane.as_ref().is_some_and(|pane| pane.multiplexer == Multiplexer::Tmux);
        let is_tmux_pane = is_tmux && outside.len() == 1 && below_server.len() < pids.len();
        if !is_tmux_pane && terminal.is_some_and(|it| !self.probe.is_open(it, *started)) {
            return match outside.get(1) {
                Some(&owner) if self.holds_open(ancestry, owner) => {
                    self.in_program(ancestry, owner, &[])
                }
                _ => FindWindowError::Closed.into(),
            };
        }
        if let Some(depth) = outside.iter().position(has_window) {
            // Beyond a process that has ended is the terminal that it was started from.
            return match outside[..=depth].iter().all(is_running) {
                true => self.in_program(ancestry, outside[depth], &outside[..depth]),
                false => FindWindowError::NoWindow.into(),
            };
        }
        match pane {
            Some(_) if server.is_some_and(|it| !is_running(&it)) => FindWindowError::Closed.into(),
            Some(pane) if nesting < MAX_NESTING => {
                self.in_possible_pane(pane, below_server.last().copied(), nesting)
            }
            Some(_) => FindWindowError::NoWindow.into(),
            None => {
                let mut found = self.in_named_window(ancestry);
                found.windowless.extend(found.views.is_empty().then(|| WindowlessTerminal {
                    ancestry: ancestry.clone(),
                    is_multiplexed: false,
                    shows_pane: true,
                }));
                found
            }
        }
    }

    /// The pane whose server is the nearest ancestor. Variables alone count only where the ancestry
    /// can't tell.
    fn innermost_pane(&self, ancestry: &ProcessAncestry) -> Option<Pane> {
        let pids = &ancestry.pids;
        let knows_holder = position(pids, ancestry.terminal).is_some_and(|at| at + 1 < pids.len());
        let panes = self.probe.panes(ancestry).into_iter();
        let ranked = panes.filter_map(|pane| match position(pids, pane.server) {
            None if knows_holder && pane.server.is_some() => None,
            depth => Some((depth.unwrap_or(usize::MAX), pane)),
        });
        ranked.min_by_key(|(depth, _)| *depth).map(|(_, pane)| pane)
    }

    /// Whether `owner` still shows the window of a command that has ended, as `xterm -hold` does.
    fn holds_open(&self, ancestry: &ProcessAncestry, owner: u32) -> bool {
        self.windows_of(owner).any(|window| Some(window.id) == ancestry.window)
            && self.probe.is_running(owner, ancestry.started)
            && self.probe.terminals_held_by(owner) == 0
    }

    /// Uses `WINDOWID` where no ancestor has a window. A closed window's id is given to the next one,
    /// so the process must still run, and the window's program must be older.
    fn in_named_window(&self, ancestry: &ProcessAncestry) -> Whereabouts {
        let is_running = |pid: u32| self.probe.is_running(pid, ancestry.started);
        let named = self.probe.windows().iter().find(|window| Some(window.id) == ancestry.window);
        let Some(window) =
            named.filter(|_| ancestry.pids.first().is_some_and(|&it| is_running(it)))
        else {
            return FindWindowError::NoWindow.into();
        };
        match window.pid {
            Some(owner) if is_running(owner) => self.in_program(ancestry, owner, &[]),
            Some(_) => FindWindowError::NoWindow.into(),
            None => in_window(window, true),
        }
    }

    /// Finds the window among those of `owner`. `between` are the processes from the terminal's first
    /// up to `owner`; an editor keeps its terminals in one of those.
    fn in_program(&self, ancestry: &ProcessAncestry, owner: u32, between: &[u32]) -> Whereabouts {
        let owned: Vec<_> = self.windows_of(owner).collect();
        let held_by = |pid: u32| self.probe.terminals_held_by(pid);
        let is_direct = between.iter().skip(1).all(|&pid| held_by(pid) <= 1);
        let is_alone = is_direct
            && held_by(owner) <= owned.len()
            && !owned.iter().any(|window| self.is_listed_for_several_tabs(window));
        let tab = (ancestry.terminal.filter(|_| is_direct && !(is_alone && owned.len() == 1)))
            .map(|terminal| TerminalTab { terminal, program: owner });
        let tab_state = tab.and_then(|tab| self.probe.tab_state(tab));

        let activity = &self.thread.activity;
        let name = activity.title.as_deref().filter(|_| is_alone || !self.thread.has_namesake);
        let tab = tab.filter(|_| {
            tab_state.as_ref().is_some_and(|it| name.is_some() || !it.is_found_by_title)
        });
        let tab_state = tab_state.unwrap_or_default();
        let has_name = |window: &AppWindow| TerminalTitle::parse(&window.title).names(name);
        let has_tabs_title =
            |window: &AppWindow| tab_state.window_title.as_ref() == Some(&window.title);
        let is_editing = |window: &AppWindow| {
            activity.project.as_ref().is_some_and(|it| title::is_editing(&window.title, it))
        };
        let only = |test: &dyn Fn(&AppWindow) -> bool| {
            let mut passing = owned.iter().copied().filter(|window| test(window));
            passing.next().filter(|_| passing.next().is_none())
        };
        let window = only(&|_| true)
            .or_else(|| only(&|window| Some(window.id) == ancestry.window))
            .or_else(|| only(&has_tabs_title))
            .or_else(|| only(&has_name))
            .or_else(|| only(&is_editing));
        let is_in_front = |window: &AppWindow| {
            is_alone || tab_state.is_in_front.unwrap_or(has_tabs_title(window) || has_name(window))
        };

        let mut found = window.map_or(FindWindowError::Ambiguous.into(), |window| {
            in_window(window, is_in_front(window))
        });
        found.tab_to_select = tab.filter(|_| !window.is_some_and(is_in_front));
        let has_titles = name.is_some() && owned.iter().any(|window| !window.title.is_empty());
        if !is_alone && (tab.is_some() || has_titles) {
            let windows = window.map_or(owned, |window| vec![window]);
            found.switching_windows = windows.iter().map(|window| window.id).collect();
        }
        found
    }

    /// Chooses by title where several panes could be the `named` one. If that leaves a doubt, a click
    /// still tries the named pane, but the thread never counts as shown.
    fn in_possible_pane(&self, named: Pane, first: Option<u32>, nesting: usize) -> Whereabouts {
        let possible = self.probe.possible_panes(&named, first);
        let name = self.thread.activity.title.as_deref().filter(|_| !self.thread.has_namesake);
        let has_name = |pane: &Pane| {
            self.probe.pane_title(pane).is_some_and(|it| TerminalTitle::parse(&it).names(name))
        };
        let mut passing = possible.iter().filter(|pane| possible.len() == 1 || has_name(pane));
        if let (Some(only), None) = (passing.next(), passing.next()) {
            return self.in_pane(only.clone(), nesting);
        }
        let mut found = Whereabouts { title: None, ..self.in_pane(named.clone(), nesting) };
        found.views.iter_mut().for_each(|view| view.shows_pane = false);
        found.windowless.iter_mut().for_each(|terminal| terminal.shows_pane = false);
        let is_ruled_out = !possible.is_empty() && !possible.contains(&named);
        found.panes_to_select.retain(|pane| !is_ruled_out || *pane != named);
        found
    }

    fn in_pane(&self, pane: Pane, nesting: usize) -> Whereabouts {
        let state = match self.probe.pane_state(&pane) {
            Ok(state) => state,
            Err(error) => return error.into(),
        };
        let mut found = Whereabouts::from(FindWindowError::Detached);
        if self.needs_title && nesting == 0 {
            found.title = self.probe.pane_title(&pane).filter(|title| !title.is_empty());
        }
        let mut is_selected = false;
        for (rank, client) in state.clients.iter().enumerate() {
            let outer = self.follow(&self.probe.ancestry(client.pid), nesting + 1);
            if let Some(session) = &state.session_name {
                let title = outer.title.as_deref().and_then(|it| title::after_session(it, session));
                if title.is_none() && state.clients.len() > 1 {
                    found.error = FindWindowError::Ambiguous;
                    continue;
                }
                found.title = found.title.or(title.filter(|_| client.shows_pane).map(Into::into));
            }
            if found.views.is_empty() && (rank == 0 || !outer.views.is_empty()) {
                (found.error, is_selected) = (outer.error, client.shows_pane);
                found.panes_to_select = outer.panes_to_select;
                found.tab_to_select = outer.tab_to_select;
            }
            found.switching_windows.extend(outer.switching_windows);
            found.windowless.extend(outer.windowless.into_iter().map(|it| WindowlessTerminal {
                is_multiplexed: true,
                shows_pane: it.shows_pane && client.shows_pane,
                ..it
            }));
            for view in outer.views {
                let shows_pane = view.shows_pane && client.shows_pane;
                found.views.push(TerminalView { shows_pane, ..view });
                found.switching_windows.push(view.window);
            }
        }
        // Even a terminal that can't be found, such as one over ssh, can be turned to the pane.
        if !is_selected {
            found.panes_to_select.insert(0, pane);
        }
        found
    }

    fn windows_of(&self, pid: u32) -> impl Iterator<Item = &AppWindow> {
        self.probe.windows().iter().filter(move |window| window.pid == Some(pid))
    }

    /// Windows Terminal's window is listed under its own pid, and again under each tab's shell.
    fn is_listed_for_several_tabs(&self, window: &AppWindow) -> bool {
        self.probe.windows().iter().filter(|other| other.id == window.id).count() > 2
    }
}

fn in_window(window: &AppWindow, shows_tab: bool) -> Whereabouts {
    Whereabouts {
        views: vec![TerminalView { window: window.id, shows_pane: true, shows_tab }],
        title: (shows_tab && !window.title.is_empty()).then(|| window.title.clone()),
        ..Whereabouts::default()
    }
}

fn position(pids: &[u32], pid: Option<u32>) -> Option<usize> {
    pids.iter().position(|&other| Some(other) == pid)
}
