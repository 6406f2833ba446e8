//! Which terminal a thread is in, on made-up desktops.
//!
//! In these tests a thread's process is `N00`, its shell `N10` and its terminal's program `N20`. The
//! id of a window is its program's pid, unless a test says otherwise.

mod remote;

use std::collections::HashMap;
use std::time::Instant;

use deskimp_core::activity::window::FindWindowError::{Ambiguous, Closed, Detached, NoWindow};
use deskimp_core::activity::window::{
    FindWindowError, PaneClient, PaneState, SoughtThread, TabState, TerminalProbe,
};
use deskimp_core::activity::{ActivityList, Report, State};
use deskimp_core::model::location::{
    AppWindow, Multiplexer, Pane, ProcessAncestry, ProcessIdentity, SessionLocation, TerminalTab,
};

const NAME: &str = "Fix the till";
const STARTED: u64 = 5;

#[derive(Default)]
struct World {
    windows: Vec<AppWindow>,
    /// The running processes, each with its ancestry.
    processes: HashMap<u32, ProcessAncestry>,
    /// Pids that have been given to new processes.
    reused: Vec<u32>,
    terminals: HashMap<u32, usize>,
    /// By the pid of the process in it: the pane, its state and its title.
    panes: HashMap<u32, (Pane, PaneState, String)>,
    tabs: HashMap<u32, TabState>,
    /// The processes whose panes can't be told apart, other than by title.
    lookalikes: Vec<u32>,
    /// By pid and name.
    variables: HashMap<(u32, String), String>,
}

impl World {
    /// Starts a process, its shell and that one's ancestors.
    fn run(&mut self, pids: &[u32]) -> ProcessAncestry {
        for (depth, &pid) in pids.iter().enumerate() {
            let (pids, terminal) = (pids[depth..].into(), pids.get(1).copied());
            let ancestry =
                ProcessAncestry { pids, terminal, started: Some(STARTED), ..Default::default() };
            self.processes.entry(pid).or_insert(ancestry);
        }
        *self.terminals.entry(pids[2]).or_default() += 1;
        self.processes[&pids[0]].clone()
    }

    /// Starts a process in a terminal with one window.
    fn open(&mut self, pid: u32, title: &str) -> ProcessAncestry {
        self.show(pid + 20, pid + 20, title);
        self.run(&[pid, pid + 10, pid + 20])
    }

    fn show(&mut self, window: u32, pid: u32, title: &str) {
        self.windows.retain(|old| old.id != u64::from(window));
        self.windows.push(AppWindow { id: window.into(), pid: Some(pid), title: title.into() });
    }

    fn end(&mut self, pids: &[u32]) {
        self.processes.retain(|pid, _| !pids.contains(pid));
        self.windows.retain(|window| !pids.contains(&window.pid.unwrap()));
    }

    /// Says that a process is in a pane of this server, with these clients.
    fn put_in_pane(&mut self, pid: u32, server: (Multiplexer, u32), clients: &[(u32, bool)]) {
        let (multiplexer, id, server) = (server.0, pid.to_string(), Some(server.1));
        let clients = clients.iter().map(|&(pid, shows_pane)| PaneClient { pid, shows_pane });
        let state = PaneState { clients: clients.collect(), session_name: None };
        let pane = Pane { multiplexer, socket: "socket".into(), id, server };
        self.panes.insert(pid, (pane, state, String::new()));
    }

    /// The window that a click leads to, and whether it shows the thread already.
    fn find(&self, thread: &SoughtThread) -> Result<(u64, bool), FindWindowError> {
        let found = thread.locate(self);
        found.views.first().map(|view| (view.window, view.shows_thread())).ok_or(found.error)
    }

    /// Whether the thread is in front in this window, and whether that has to be watched.
    fn sight(&self, thread: &SoughtThread, focused: u64) -> Option<(bool, bool)> {
        thread.sighting(focused, self).map(|it| (it.is_in_front, it.can_switch))
    }

    fn pane(&self, pane: &Pane) -> &(Pane, PaneState, String) {
        &self.panes[&pane.id.parse().unwrap()]
    }
}

impl TerminalProbe for World {
    fn windows(&self) -> &[AppWindow] {
        &self.windows
    }

    fn is_running(&self, pid: u32, started: Option<u64>) -> bool {
        self.processes.contains_key(&pid) && !(started.is_some() && self.reused.contains(&pid))
    }

    fn is_open(&self, terminal: u32, started: Option<u64>) -> bool {
        self.is_running(terminal, started)
    }

    fn ancestry(&self, pid: u32) -> ProcessAncestry {
        self.processes[&pid].clone()
    }

    fn terminals_held_by(&self, pid: u32) -> usize {
        self.terminals.get(&pid).copied().unwrap_or(0)
    }

    fn panes(&self, ancestry: &ProcessAncestry) -> Vec<Pane> {
        let inherited = ancestry.pids.iter().rev().filter_map(|pid| self.panes.get(pid));
        inherited.map(|(pane, ..)| pane.clone()).collect()
    }

    fn possible_panes(&self, named: &Pane, _: Option<u32>) -> Vec<Pane> {
        match self.lookalikes.is_empty() {
            true => vec![named.clone()],
            false => self.lookalikes.iter().map(|pid| self.panes[pid].0.clone()).collect(),
        }
    }

    fn pane_state(&self, pane: &Pane) -> Result<PaneState, FindWindowError> {
        Ok(self.pane(pane).1.clone())
    }

    fn pane_title(&self, pane: &Pane) -> Option<String> {
        Some(self.pane(pane).2.clone())
    }

    fn tab_state(&self, tab: TerminalTab) -> Option<TabState> {
        self.tabs.get(&tab.terminal).cloned()
    }
}

fn thread_at(location: SessionLocation, state: State) -> SoughtThread {
    let (title, project) = (Some(NAME.into()), Some("shop".into()));
    let mut list = ActivityList::default();
    list.report(Instant::now(), Report { state, title, project, location, ..Report::default() });
    SoughtThread { activity: list.ranked()[0].clone(), has_namesake: false }
}

fn thread_in(ancestry: ProcessAncestry) -> SoughtThread {
    thread_at(SessionLocation::Process(ancestry), State::Review)
}

fn thread_in_one_of(pids: &[u32], state: State) -> SoughtThread {
    let processes = pids.iter().map(|&pid| ProcessIdentity { pid, started: STARTED });
    thread_at(SessionLocation::OneOf(processes.collect()), state)
}

fn with_namesake(thread: &SoughtThread) -> SoughtThread {
    SoughtThread { has_namesake: true, ..thread.clone() }
}

#[test]
fn one_of_a_programs_windows_is_chosen_by_its_id_or_its_title_and_never_guessed() {
    let mut world = World::default();
    let ancestry = world.open(100, "me@host: ~/shop");
    world.run(&[200, 210, 120]);
    world.show(7, 120, "vim");
    let thread = thread_in(ancestry.clone());
    assert_eq!(world.find(&thread), Err(Ambiguous));
    assert_eq!(
        world.find(&thread_in(ProcessAncestry { window: Some(7), ..ancestry })),
        Ok((7, true))
    );
    for title in ["✳ Fix the till", "main.rs - shop - Code"] {
        world.show(7, 120, title);
        assert_eq!(world.find(&thread), Ok((7, true)), "{title}");
    }
}

#[test]
fn a_closed_terminal_leads_neither_to_its_launcher_nor_to_another_tab() {
    let mut world = World::default();
    world.open(200, "launcher");
    world.show(120, 120, "");
    let thread = thread_in(world.run(&[100, 110, 120, 210, 220]));
    world.end(&[100]);
    assert_eq!(world.find(&thread), Ok((120, true)), "a job may end before its terminal");
    world.end(&[110]);
    assert_eq!((world.find(&thread), world.sight(&thread, 120)), (Err(Closed), None));
    world.end(&[120]);
    assert_eq!(world.find(&thread), Err(Closed));
}

#[test]
fn a_window_that_is_held_open_after_its_command_is_still_found() {
    let mut world = World::default();
    let thread = thread_in(ProcessAncestry { window: Some(120), ..world.open(100, "") });
    world.end(&[100, 110]);
    assert_eq!(world.find(&thread), Err(Closed), "the program holds another terminal");
    world.terminals.clear();
    assert_eq!(world.find(&thread), Ok((120, true)));
}

#[test]
fn a_reused_pid_or_window_id_leads_nowhere() {
    let mut world = World::default();
    let ancestry = world.open(100, "");
    let orphan =
        ProcessAncestry { pids: vec![100], window: Some(120), terminal: None, ..ancestry.clone() };
    let without_terminal = ProcessAncestry { terminal: None, ..ancestry.clone() };
    let threads = [ancestry, without_terminal, orphan].map(thread_in);
    assert_eq!(threads.each_ref().map(|it| world.find(it)), [Ok((120, true)); 3]);
    world.reused = vec![110, 120];
    assert_eq!(
        threads.each_ref().map(|it| world.find(it)),
        [Err(Closed), Err(NoWindow), Err(NoWindow)]
    );
}

#[test]
fn a_reattached_screen_leads_to_its_present_terminal_and_never_to_its_first() {
    let mut world = World::default();
    world.open(200, "✳ Fix the till");
    world.open(300, "");
    let ancestry = world.run(&[100, 110, 120, 200, 210, 220]);
    let thread = thread_in(ProcessAncestry { window: Some(220), ..ancestry });
    world.put_in_pane(100, (Multiplexer::Screen, 120), &[]);
    assert_eq!((world.find(&thread), world.sight(&thread, 220)), (Err(Detached), None));

    world.put_in_pane(100, (Multiplexer::Screen, 120), &[(300, false)]);
    assert_eq!(world.find(&thread), Ok((320, false)));
    assert_eq!(thread.locate(&world).panes_to_select, [world.panes[&100].0.clone()]);
    assert_eq!(world.sight(&thread, 320), Some((false, true)));

    world.put_in_pane(100, (Multiplexer::Screen, 120), &[(300, true)]);
    assert_eq!(world.sight(&thread, 320), Some((true, true)));
    assert_eq!(thread.locate(&world).panes_to_select, []);
    world.end(&[100, 110]);
    assert_eq!(world.find(&thread), Err(Closed), "screen gives its number to a new window");
}

#[test]
fn one_multiplexer_inside_another_needs_both_panes_selected() {
    let mut world = World::default();
    world.open(300, "");
    world.run(&[200, 210, 220]);
    world.put_in_pane(200, (Multiplexer::Screen, 220), &[(300, false)]);
    let thread = thread_in(world.run(&[100, 110, 120, 200, 210, 220]));
    world.put_in_pane(100, (Multiplexer::Tmux, 120), &[(200, false)]);
    let panes = thread.locate(&world).panes_to_select;
    let order: Vec<_> = panes.iter().map(|pane| pane.multiplexer).collect();
    assert_eq!(order, [Multiplexer::Tmux, Multiplexer::Screen]);

    world.put_in_pane(100, (Multiplexer::Tmux, 120), &[(200, true)]);
    assert_eq!(world.find(&thread), Ok((320, false)));
    world.put_in_pane(100, (Multiplexer::Tmux, 120), &[(100, true)]);
    assert_eq!(world.find(&thread), Err(NoWindow), "a client inside its own session");
}

#[test]
fn a_terminal_that_was_started_from_tmux_is_not_in_tmux() {
    let mut world = World::default();
    world.open(300, "");
    world.run(&[200, 210, 220]);
    world.put_in_pane(200, (Multiplexer::Tmux, 220), &[(300, true)]);
    world.show(120, 120, "");
    let thread = thread_in(world.run(&[100, 110, 120, 200, 210, 220]));
    assert_eq!(world.find(&thread), Ok((120, true)));
    world.end(&[100, 110, 120]);
    assert_eq!(world.find(&thread), Err(Closed));
}

#[test]
fn zellijs_client_is_told_from_other_sessions_by_its_title() {
    let mut world = World::default();
    world.open(200, "shop-2 | vim");
    world.open(300, "shop | [ ! ] Action Required | Fix the till | shop");
    let thread = thread_in(world.run(&[100, 110, 120]));
    world.put_in_pane(100, (Multiplexer::Zellij, 120), &[(200, true), (300, true)]);
    world.panes.get_mut(&100).unwrap().1.session_name = Some("shop".into());
    assert_eq!((world.find(&thread), thread.is_asking(&world)), (Ok((320, true)), Some(true)));
    world.show(320, 320, "Terminal");
    assert_eq!(world.find(&thread), Err(Ambiguous));
}

#[test]
fn a_tab_is_in_front_only_if_its_title_or_its_terminal_says_so() {
    let mut world = World::default();
    let thread = thread_in(world.open(100, "me@host: ~/shop"));
    assert_eq!((world.sight(&thread, 120), world.sight(&thread, 7)), (Some((true, false)), None));

    world.run(&[200, 210, 120]);
    assert_eq!(world.sight(&thread, 120), Some((false, true)));
    world.show(120, 120, "Terminal - ✳ Fix the till");
    assert_eq!(world.sight(&thread, 120), Some((true, true)));
    assert_eq!(world.sight(&with_namesake(&thread), 120), None);

    world.tabs.insert(110, TabState { is_in_front: Some(false), ..TabState::default() });
    assert_eq!(world.find(&thread), Ok((120, false)));
    let tab = TerminalTab { terminal: 110, program: 120 };
    assert_eq!(thread.locate(&world).tab_to_select, Some(tab));
    world.tabs.insert(110, TabState { is_found_by_title: true, ..TabState::default() });
    assert_eq!(with_namesake(&thread).locate(&world).tab_to_select, None);
    world.tabs.insert(110, TabState { is_in_front: Some(true), ..TabState::default() });
    assert_eq!(world.find(&with_namesake(&thread)), Ok((120, true)));
}

#[test]
fn an_editor_with_several_terminals_is_reached_but_does_not_count_as_seen() {
    let mut world = World::default();
    world.show(130, 130, "main.rs - shop - Code");
    let thread = thread_in(world.run(&[100, 110, 120, 130]));
    assert_eq!(world.find(&thread), Ok((130, true)));
    world.run(&[200, 210, 120, 130]);
    assert_eq!(world.find(&thread), Ok((130, false)));
}

#[test]
fn two_in_one_folder_are_told_apart_by_their_titles() {
    use State::{Review, Waiting, Working};
    for (first, second, state, expected) in [
        ("Other | shop", "Fix the till | shop", Review, Ok(220)),
        ("⠏ Fix the t... | shop", "shop", Working, Ok(120)),
        // Equal names are told apart by their marks.
        ("Fix the till | shop", "[ ! ] Action Required | Fix the till | shop", Waiting, Ok(220)),
        ("Fix the till | shop", "⠏ Fix the till | shop", Review, Ok(120)),
        ("Fix the till | shop", "Fix the till | shop", Review, Err(Ambiguous)),
        // It has no name yet.
        ("⠏ Other | shop", "⠏ shop", Working, Ok(220)),
        ("⠏ shop", "shop", Working, Ok(120)),
        ("⠏ shop", "⠏ shop", Working, Err(Ambiguous)),
        ("Other | shop", "shop", Working, Err(Ambiguous)),
        ("", "", Review, Err(Ambiguous)),
    ] {
        let mut world = World::default();
        world.open(100, first);
        world.open(200, second);
        let found = world.find(&thread_in_one_of(&[100, 200], state));
        assert_eq!(found.map(|(window, _)| window), expected, "{first:?} and {second:?}");
    }
}

#[test]
fn two_in_one_folder_are_told_apart_in_panes_and_in_tabs() {
    let (mut world, thread) = (World::default(), thread_in_one_of(&[100, 200], State::Review));
    world.open(300, "tmux");
    for (pid, title) in [(100, "Other | shop"), (200, "Fix the till | shop")] {
        world.run(&[pid, pid + 10, 120]);
        world.put_in_pane(pid, (Multiplexer::Tmux, 120), &[(300, pid == 100)]);
        world.panes.get_mut(&pid).unwrap().2 = title.into();
    }
    assert_eq!(world.find(&thread), Ok((320, false)));
    assert_eq!(thread.locate(&world).panes_to_select[0].id, "200");

    world.panes.clear();
    world.show(120, 120, "Other | shop");
    assert_eq!(
        (world.find(&thread), world.sight(&thread, 120)),
        (Err(Ambiguous), Some((false, true)))
    );
    world.show(120, 120, "Fix the till | shop");
    assert_eq!(world.sight(&thread, 120), Some((true, true)));
}

#[test]
fn when_one_of_two_closes_the_other_counts_only_if_its_title_proves_it() {
    let (mut world, thread) = (World::default(), thread_in_one_of(&[100, 200], State::Review));
    world.open(200, "");
    for title in ["shop", "Other | shop"] {
        world.show(220, 220, title);
        assert_eq!(world.find(&thread), Err(Closed));
    }
    world.show(220, 220, "Fix the till | shop");
    assert_eq!(world.find(&thread), Ok((220, true)));
    assert_eq!(world.find(&with_namesake(&thread)), Err(Ambiguous));
    world.reused = vec![200];
    assert_eq!(world.find(&thread), Err(Closed));
}

#[test]
fn only_its_own_title_says_that_a_thread_asks() {
    let mut world = World::default();
    let thread = thread_in(world.open(100, ""));
    world.open(200, "[ ! ] Action Required | Fix the till | shop");
    let asks = |world: &mut World, title| {
        world.show(120, 120, title);
        thread.is_asking(world)
    };
    assert_eq!(asks(&mut world, "⠏ Fix the till | shop"), Some(false));
    assert_eq!(asks(&mut world, "[ . ] Action Required | Fix the till | shop"), Some(true));
    assert_eq!(asks(&mut world, "[ . ] Action Required | shop"), Some(true));
    assert_eq!(asks(&mut world, "[ . ] Action Required | Other | shop"), Some(false));

    // With a second tab, the window's title may be that one's.
    world.run(&[300, 310, 120]);
    assert_eq!(asks(&mut world, "[ . ] Action Required | shop"), None);
    assert_eq!(asks(&mut world, "[ . ] Action Required | Fix the till | shop"), Some(true));
    assert_eq!(with_namesake(&thread).is_asking(&world), None);
}

#[test]
fn of_panes_that_may_have_been_renumbered_only_the_one_with_the_threads_name_shows_it() {
    let mut world = World::default();
    world.open(300, "screen");
    let thread = thread_in(world.run(&[100, 110, 900]));
    world.run(&[200, 210, 900]);
    world.put_in_pane(100, (Multiplexer::Screen, 900), &[(300, true)]);
    world.put_in_pane(200, (Multiplexer::Screen, 900), &[(300, false)]);
    world.lookalikes = vec![100, 200];
    assert_eq!(world.find(&thread), Ok((320, false)));
    world.panes.get_mut(&100).unwrap().2 = "[ ! ] Action Required | other".into();
    assert_eq!(thread.is_asking(&world), None);

    world.panes.get_mut(&200).unwrap().2 = format!("{NAME} | shop");
    for thread in [&thread, &thread_in_one_of(&[100, 200], State::Review)] {
        assert_eq!(thread.locate(&world).panes_to_select, [world.panes[&200].0.clone()]);
    }
    world.panes.get_mut(&200).unwrap().1.clients[0].shows_pane = true;
    assert_eq!(world.find(&thread), Ok((320, true)));
    assert_eq!(world.find(&with_namesake(&thread)), Ok((320, false)));
}

#[test]
fn a_closed_tab_of_windows_terminal_does_not_lead_to_the_window_that_had_it() {
    let mut world = World::default();
    let thread = thread_in(world.open(100, "PowerShell"));
    let listed_for = |shell| AppWindow { id: 120, pid: Some(shell), title: "PowerShell".into() };
    world.windows.push(listed_for(110));
    world.end(&[100]);
    assert_eq!(world.find(&thread), Ok((120, true)));

    world.windows.push(listed_for(210));
    world.end(&[110]);
    assert_eq!((world.find(&thread), world.sight(&thread, 120)), (Err(Closed), None));
}
