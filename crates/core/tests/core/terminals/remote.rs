//! Which terminal here shows a thread of another machine: what its relay says, and what the pet makes of it.

use deskimp_core::activity::window::FindWindowError::{
    NotConnected, OtherTab, OtherTerminal, Unknown,
};
use deskimp_core::activity::window::LoginKind::{Direct, Mosh, Ssh};
use deskimp_core::activity::window::{
    ClientCommand, ClientProcess, LoginKind, LoginProbe, Logins, RemoteClients, RemotePlace,
    RemoteTerminal,
};
use deskimp_core::activity::{AgentEvent, Host};
use deskimp_core::remote::wire::{RelayLine, RelayMessage};
use deskimp_core::remote::{LinkEvent, RelayReader};

use super::*;

impl LoginProbe for World {
    fn terminals(&self) -> Vec<u32> {
        self.processes.keys().copied().filter(|&pid| self.is_first_in_terminal(pid)).collect()
    }

    fn is_first_in_terminal(&self, pid: u32) -> bool {
        pid % 100 == 10
    }

    fn variable(&self, pid: u32, name: &str) -> Option<String> {
        self.variables.get(&(pid, name.into())).cloned()
    }

    fn program_name(&self, pid: u32) -> Option<String> {
        self.variable(pid, "_")
    }
}

impl World {
    fn set(&mut self, pids: &[u32], name: &str, value: &str) {
        self.variables.extend(pids.iter().map(|&pid| ((pid, name.into()), value.into())));
    }

    /// Starts a process in a terminal whose shell has a connection from this port.
    fn log_in(&mut self, pid: u32, port: u16) -> SoughtThread {
        self.set(&[pid, pid + 10], "SSH_CONNECTION", &format!("10.0.0.2 {port} 10.0.0.5 22"));
        thread_in(self.run(&[pid, pid + 10, pid + 20]))
    }

    fn place(&self, thread: &SoughtThread) -> RemotePlace {
        Logins::read(self).place_of(thread)
    }
}

/// The only login of its kind, with the thread on show.
fn only(login: LoginKind) -> RemoteTerminal {
    RemoteTerminal {
        login,
        has_others: false,
        is_shared: false,
        shows_thread: true,
        can_switch: false,
    }
}

fn among_others(port: u16) -> RemoteTerminal {
    RemoteTerminal { has_others: true, ..only(Ssh { port }) }
}

#[test]
fn a_relay_names_the_connection_of_the_multiplexers_client_and_not_the_inherited_one() {
    let mut world = World::default();
    let plain = world.log_in(100, 5001);
    let in_tmux = world.log_in(200, 4000);
    world.put_in_pane(210, (Multiplexer::Tmux, 220), &[]);
    assert_eq!(world.place(&plain).terminals, [only(Ssh { port: 5001 })]);
    assert_eq!(world.place(&in_tmux), RemotePlace { terminals: Vec::new(), error: Detached });

    world.log_in(300, 5002);
    for shows_thread in [false, true] {
        world.put_in_pane(210, (Multiplexer::Tmux, 220), &[(300, shows_thread)]);
        let expected = RemoteTerminal { shows_thread, can_switch: true, ..among_others(5002) };
        assert_eq!(world.place(&in_tmux).terminals, [expected]);
    }
    world.log_in(400, 5001);
    assert!(world.place(&plain).terminals[0].is_shared);
    world.end(&[100, 110]);
    assert_eq!(world.place(&plain), RemotePlace { terminals: Vec::new(), error: Closed });
}

#[test]
fn a_relay_tells_logins_from_the_terminals_of_daemons_and_editors() {
    let mut world = World::default();
    let thread = world.log_in(100, 5001);
    world.set(&[120], "SSH_CONNECTION", "10.0.0.2 5001 10.0.0.5 22");
    assert_eq!(world.place(&thread), RemotePlace { terminals: Vec::new(), error: NoWindow });
    let in_vim = thread_in(world.run(&[200, 210, 100, 110, 120]));
    world.set(&[210], "SSH_CONNECTION", "10.0.0.2 5001 10.0.0.5 22");
    world.set(&[120], "_", "mosh-server");
    assert_eq!(world.place(&thread).terminals, [only(Mosh)]);
    assert_eq!(
        world.place(&in_vim).terminals,
        [RemoteTerminal { shows_thread: false, ..only(Mosh) }]
    );

    let in_container = thread_in(world.run(&[300, 310, 320]));
    assert_eq!(world.place(&in_container).terminals, [only(Direct)]);
    assert_eq!(world.place(&thread_in_one_of(&[100, 300], State::Review)), RemotePlace::unknown());
    world.set(&[310], "TERM_PROGRAM", "vscode");
    assert_eq!(world.place(&in_container), RemotePlace { terminals: Vec::new(), error: NoWindow });
}

/// The pet's computer, with a link to one remote.
struct Desktop {
    world: World,
    remote: ClientCommand,
    processes: Vec<ClientProcess>,
    thread: SoughtThread,
}

fn command(line: &str) -> ClientCommand {
    let words: Vec<_> = line.split(' ').map(String::from).collect();
    ClientCommand::parse(&words[0], &words[1..]).unwrap()
}

impl Desktop {
    /// The link has the port 1, and is in the pet's terminal.
    fn new(remote: &str) -> Self {
        let (world, thread) = (World::default(), thread_at(SessionLocation::Remote, State::Review));
        let mut desktop = Self { world, remote: command(remote), processes: Vec::new(), thread };
        desktop.connect(900, remote, &[(1, "box:22")]);
        desktop.processes[0].is_link = true;
        desktop
    }

    fn connect(&mut self, pid: u32, line: &str, connections: &[(u16, &str)]) {
        self.world.open(pid, "A shell");
        let connections = connections.iter().map(|&(port, peer)| (port, peer.into())).collect();
        self.processes.push(ClientProcess {
            pid,
            command: command(line),
            is_link: false,
            connections,
        });
    }

    /// The window that a click raises, and why the thread may not be there.
    fn click(
        &self,
        terminals: &[RemoteTerminal],
    ) -> Result<(u64, Option<FindWindowError>), FindWindowError> {
        let place = RemotePlace { terminals: terminals.into(), error: Unknown };
        let clients = RemoteClients::of(&self.remote, &self.processes);
        let route = clients.best_route(&self.thread, &place, &self.world)?;
        Ok((self.world.find(&route.thread)?.0, route.doubt))
    }

    /// Whether the thread is in front in this window, and whether that has to be watched.
    fn sight(&self, terminal: RemoteTerminal, focused: u64) -> Option<(bool, bool)> {
        let place = RemotePlace { terminals: vec![terminal], error: Unknown };
        let clients = RemoteClients::of(&self.remote, &self.processes);
        let sighting = clients.sighting(&self.thread, &place, focused, &self.world);
        sighting.map(|it| (it.is_in_front, it.can_switch))
    }
}

#[test]
fn a_port_chooses_only_among_the_terminals_of_its_own_remote() {
    let mut desktop = Desktop::new("ssh me@box");
    desktop.connect(100, "ssh production", &[(5001, "production:22")]);
    desktop.connect(200, "ssh -N box", &[(5002, "box:22")]);
    desktop.connect(300, "ssh root@box", &[(5003, "box:22")]);
    for port in [1, 5001, 5002, 5003] {
        assert_eq!(desktop.click(&[only(Ssh { port })]), Err(NotConnected));
    }
    desktop.connect(400, "ssh box", &[(5004, "box:22")]);
    desktop.connect(500, "ssh 10.0.0.5", &[(5005, "box:22")]);
    assert_eq!(desktop.click(&[among_others(5004)]), Ok((420, None)));
    assert_eq!(desktop.click(&[among_others(7000), among_others(5005)]), Ok((520, None)));
    assert_eq!(desktop.click(&[among_others(5001)]), Err(Ambiguous));
    assert_eq!(desktop.sight(among_others(5004), 420), Some((true, false)));
    assert_eq!(desktop.sight(among_others(5004), 520), None);

    let hidden = RemoteTerminal { shows_thread: false, can_switch: true, ..among_others(5004) };
    assert_eq!(desktop.click(&[hidden]), Ok((420, Some(OtherTab))));
    assert_eq!(desktop.sight(hidden, 420), Some((false, true)));
}

#[test]
fn the_only_client_is_raised_and_is_certain_if_its_login_is_the_only_one() {
    for (remote, client, login) in [
        ("ssh box", "ssh box", Ssh { port: 7000 }),
        ("ssh box", "mosh-client -#box|", Mosh),
        ("wsl -d Ubuntu", "wsl -d Ubuntu", Direct),
        ("docker exec -i web", "docker exec -it web bash", Direct),
    ] {
        let mut desktop = Desktop::new(remote);
        desktop.connect(100, client, &[]);
        assert_eq!(desktop.click(&[only(login)]), Ok((120, None)), "{client}");
        assert_eq!(desktop.sight(only(login), 120), Some((true, false)));

        let perhaps_elsewhere = RemoteTerminal { has_others: true, ..only(login) };
        assert_eq!(desktop.click(&[perhaps_elsewhere]), Ok((120, Some(OtherTerminal))));
        assert_eq!(desktop.click(&[]), Ok((120, Some(OtherTerminal))));
        assert_eq!(desktop.sight(perhaps_elsewhere, 120), None);
        let other_kind = if login == Direct { Mosh } else { Direct };
        assert_eq!(desktop.click(&[only(other_kind)]), Err(NotConnected));
    }
}

#[test]
fn only_a_title_chooses_among_the_users_of_a_shared_connection_and_only_for_a_click() {
    let mut desktop = Desktop::new("ssh box");
    desktop.connect(100, "ssh box", &[(5001, "box:22")]);
    desktop.connect(200, "ssh box", &[]);
    assert_eq!(desktop.click(&[among_others(5001)]), Ok((120, None)));
    let shared = RemoteTerminal { is_shared: true, ..among_others(5001) };
    assert_eq!(desktop.click(&[shared]), Err(Ambiguous));

    desktop.world.show(220, 220, "✳ Fix the till");
    assert_eq!((desktop.click(&[shared]), desktop.click(&[])), (Ok((220, None)), Ok((220, None))));
    assert_eq!((desktop.sight(shared, 120), desktop.sight(shared, 220)), (None, None));
    desktop.thread.has_namesake = true;
    assert_eq!(desktop.click(&[shared]), Err(Ambiguous));
}

#[test]
fn only_the_fact_that_a_thread_has_a_process_crosses_the_link() {
    let arrives_as = |location| {
        let report = Report { id: "a".into(), state: State::Review, location, ..Report::default() };
        let messages =
            [RelayMessage::hello(), RelayMessage::of(AgentEvent::Report(report)).unwrap()];
        let (mut reader, mut list) = (RelayReader::default(), ActivityList::default());
        for message in messages {
            let line = serde_json::to_vec(&RelayLine { time: 0, message }).unwrap();
            for event in reader.read(&line).unwrap() {
                if let LinkEvent::Agent(AgentEvent::Report(report)) = event {
                    list.report_from(Instant::now(), Host::Remote("box".into()), report);
                }
            }
        }
        (list.ranked()[0].location.clone(), list.ranked()[0].has_window())
    };
    let process = SessionLocation::Process(ProcessAncestry::default());
    assert_eq!(arrives_as(process), (SessionLocation::Remote, true));
    let link = SessionLocation::Link("codex://threads/a".into(), None);
    assert_eq!(arrives_as(link), (SessionLocation::Unknown, false));
}
