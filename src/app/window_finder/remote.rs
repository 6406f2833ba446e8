//! Finding the terminal here that shows a thread of another machine.

use std::time::{Duration, Instant};

use deskimp_agents::ancestry;
use deskimp_agents::remote::{Links, SendToRelay};
use deskimp_core::activity::window::{
    ClientCommand, ClientProcess, FindWindowError, RemoteClients, RemotePlace, Route, Sighting,
    SoughtThread,
};
use deskimp_core::remote::Remote;
use deskimp_os::{processes, tcp, terminal_session};

use super::probe::DesktopProbe;
use super::queries::RelayQueries;

/// How long a click waits for a relay. This is less than `deskimp go` waits for the pet.
const VISIT_TIMEOUT: Duration = Duration::from_secs(8);
/// How long a check of the focus waits, during which no other check starts.
const CHECK_TIMEOUT: Duration = Duration::from_secs(2);

/// The relays of some threads, for a worker to ask.
pub struct Relays {
    links: Vec<(Remote, SendToRelay)>,
    queries: RelayQueries,
}

/// What relays have said of the threads that may be in the focused window.
#[derive(Default)]
pub struct RemoteSightings<'a> {
    processes: Vec<ClientProcess>,
    /// Each thread, the command of its link, and its place unless the answer was late.
    threads: Vec<(&'a SoughtThread, ClientCommand, Option<RemotePlace>)>,
}

impl Relays {
    pub fn of(threads: &[SoughtThread], links: &Links, queries: &RelayQueries) -> Self {
        let mut names: Vec<_> =
            threads.iter().filter_map(|it| it.activity.id.host.name()).collect();
        names.sort_unstable();
        names.dedup();
        let links = names.into_iter().filter_map(|name| links.sender(name)).collect();
        Self { links, queries: queries.clone() }
    }

    /// Finds the client here that shows the thread. With `select`, its pane is first selected there.
    pub fn route(&self, thread: &SoughtThread, select: bool) -> Result<Route, FindWindowError> {
        let (id, deadline) = (&thread.activity.id, Instant::now() + VISIT_TIMEOUT);
        let link = self.links.iter().find(|(remote, _)| Some(&*remote.name) == id.host.name());
        let (remote, send) = link.ok_or(FindWindowError::NoAnswer)?;
        let query = self.queries.ask(&remote.name, send, vec![id.key.clone()], select);
        let place = query.and_then(|it| it.answer_by(deadline)?.into_iter().next());
        let place = place.ok_or(FindWindowError::NoAnswer)?;
        let command = command_of(remote).ok_or(FindWindowError::NoWindow)?;
        let processes = with_connections(client_processes());
        RemoteClients::of(&command, &processes).best_route(thread, &place, &DesktopProbe::new())
    }

    /// Asks about the threads whose remote has a client in the focused window, and about no others.
    pub fn ask_about_focus<'a>(&self, threads: &'a [SoughtThread]) -> RemoteSightings<'a> {
        let processes = if self.links.is_empty() { Vec::new() } else { client_processes() };
        if processes.iter().all(|it| it.is_link) {
            return RemoteSightings::default();
        }
        let (probe, processes) = (DesktopProbe::new(), with_connections(processes));
        let ask = |(remote, send): &(Remote, SendToRelay)| {
            let (focused, command) = (probe.focused()?, command_of(remote)?);
            let clients = RemoteClients::of(&command, &processes);
            let own = threads.iter().filter(|it| it.activity.id.host.name() == Some(&remote.name));
            let asked: Vec<_> = own.filter(|it| clients.is_any_in(focused, it, &probe)).collect();
            let ids = asked.first().map(|_| asked.iter().map(|it| it.activity.id.key.clone()))?;
            let query = self.queries.ask(&remote.name, send, ids.collect(), false)?;
            Some((query, command, asked))
        };
        let sent: Vec<_> = self.links.iter().filter_map(ask).collect();
        let (deadline, mut threads) = (Instant::now() + CHECK_TIMEOUT, Vec::new());
        for (query, command, asked) in sent {
            let mut places = query.answer_by(deadline).unwrap_or_default().into_iter();
            threads.extend(asked.into_iter().map(|it| (it, command.clone(), places.next())));
        }
        RemoteSightings { processes, threads }
    }
}

impl RemoteSightings<'_> {
    pub fn in_window(&self, focused: u64, probe: &DesktopProbe) -> impl Iterator<Item = Sighting> {
        self.threads.iter().filter_map(move |(thread, command, place)| match place {
            Some(place) => {
                RemoteClients::of(command, &self.processes).sighting(thread, place, focused, probe)
            }
            // It does not count as seen, and is asked about again.
            None => {
                let serial = thread.activity.serial;
                Some(Sighting { serial, is_in_front: false, can_switch: true })
            }
        })
    }
}

/// The first client in a remote's command, which may come after a program such as `env`.
fn command_of(remote: &Remote) -> Option<ClientCommand> {
    let words = remote.prefix();
    let start =
        words.iter().position(|it| ClientCommand::is_program(&processes::short_name(it)))?;
    parse(&words[start..])
}

fn parse(words: &[String]) -> Option<ClientCommand> {
    let (program, arguments) = words.split_first()?;
    ClientCommand::parse(&processes::short_name(program), arguments)
}

/// Our own links, and the interactive clients in terminals, still without their connections.
fn client_processes() -> Vec<ClientProcess> {
    let pids = processes::named(ClientCommand::is_program);
    let describe = |&pid: &u32| {
        let words = processes::arguments(pid);
        let command = parse(&words)?;
        // A terminal that the prompt has opened may descend from us too.
        let is_link =
            words.last()? == "sh" && ancestry::ancestors(pid).any(|it| it == std::process::id());
        // `wsl` runs a second copy of itself, and `ssh` one for each jump host.
        let is_helper = processes::parent(pid).is_some_and(|parent| pids.contains(&parent));
        let is_open = command.is_interactive && terminal_session::is_in_terminal(pid);
        let process = ClientProcess { pid, command, is_link, connections: Vec::new() };
        (!is_helper && (is_link || is_open)).then_some(process)
    };
    pids.iter().filter_map(describe).collect()
}

fn with_connections(mut processes: Vec<ClientProcess>) -> Vec<ClientProcess> {
    let pids: Vec<_> = processes.iter().filter(|it| it.command.is_ssh()).map(|it| it.pid).collect();
    for connection in tcp::connections(&pids) {
        if let Some(owner) = processes.iter_mut().find(|it| it.pid == connection.pid) {
            owner.connections.push((connection.local_port, connection.peer));
        }
    }
    processes
}
