//! The pet's half of finding a remote thread: which terminal here holds the connection that shows it.
//!
//! A relay is not trusted. Whatever it says only chooses among the interactive clients of its own
//! remote, and those are known from this computer's processes alone.

use super::logins::MAX_TERMINALS;
use super::title::TerminalTitle;
use super::{
    ClientCommand, FindWindowError, LoginKind, RemotePlace, RemoteTerminal, Sighting, SoughtThread,
    TerminalProbe,
};
use crate::model::location::SessionLocation;

/// A process on this computer that reaches some other machine.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ClientProcess {
    pub pid: u32,
    pub command: ClientCommand,
    /// It is one of the pet's own links.
    pub is_link: bool,
    /// The local port of each of its TCP connections, and the address and port at the other end.
    pub connections: Vec<(u16, String)>,
}

/// The clients through which the user has a terminal on one remote.
pub struct RemoteClients<'a>(Vec<&'a ClientProcess>);

/// The way to a remote thread through one client.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Route {
    /// The thread as if it ran in that client's process.
    pub thread: SoughtThread,
    /// Why that client's terminal may not be showing the thread.
    pub doubt: Option<FindWindowError>,
    /// The client is known by its connection, and not by a title, which can be stale.
    is_certain: bool,
    can_switch: bool,
}

impl<'a> RemoteClients<'a> {
    /// `remote` is the command of the remote's link. A client that calls the machine by another name
    /// counts if it is connected to the same address as that link.
    pub fn of(remote: &ClientCommand, processes: &'a [ClientProcess]) -> Self {
        let links = processes.iter().filter(|it| it.is_link && it.command.names_machine_of(remote));
        let addresses: Vec<_> = links.flat_map(|it| &it.connections).map(|it| &it.1).collect();
        let is_client = |process: &&ClientProcess| {
            let ClientProcess { command, is_link, connections, .. } = process;
            let has_address = connections.iter().any(|it| addresses.contains(&&it.1));
            (command.is_interactive && !is_link && !command.names_another_user_than(remote))
                && (command.names_machine_of(remote) || has_address)
        };
        Self(processes.iter().filter(is_client).collect())
    }

    /// Whether one of them is in this window. If none is, the relay need not be asked.
    pub fn is_any_in(
        &self,
        window: u64,
        thread: &SoughtThread,
        probe: &impl TerminalProbe,
    ) -> bool {
        self.0.iter().any(|client| through(client, thread, probe).sighting(window, probe).is_some())
    }

    /// Where a click leads.
    pub fn best_route(
        &self,
        thread: &SoughtThread,
        place: &RemotePlace,
        probe: &impl TerminalProbe,
    ) -> Result<Route, FindWindowError> {
        if place.terminals.is_empty() && place.error == FindWindowError::Unknown {
            return choose(&self.0, thread, probe);
        }
        let rank = |route: &Result<Route, _>| match route {
            Ok(route) => (false, route.doubt.is_some(), !route.is_certain),
            Err(_) => (true, true, true),
        };
        self.routes(thread, place, probe).min_by_key(rank).unwrap_or(Err(place.error))
    }

    /// `None` if the focused window is not known to have anything to do with this thread.
    pub fn sighting(
        &self,
        thread: &SoughtThread,
        place: &RemotePlace,
        focused: u64,
        probe: &impl TerminalProbe,
    ) -> Option<Sighting> {
        let (mut is_in_front, mut can_switch) = (false, false);
        for route in self.routes(thread, place, probe).flatten().filter(|route| route.is_certain) {
            let here = route.thread.sighting(focused, probe);
            is_in_front |= route.doubt.is_none() && here.is_some_and(|it| it.is_in_front);
            can_switch |= here.is_some_and(|it| it.can_switch || route.can_switch);
        }
        let serial = thread.activity.serial;
        (is_in_front || can_switch).then_some(Sighting { serial, is_in_front, can_switch })
    }

    fn routes(
        &self,
        thread: &SoughtThread,
        place: &RemotePlace,
        probe: &impl TerminalProbe,
    ) -> impl Iterator<Item = Result<Route, FindWindowError>> {
        place.terminals.iter().take(MAX_TERMINALS).map(move |terminal| {
            let (candidates, is_complete) = self.candidates(terminal);
            let route = choose(&candidates, thread, probe)?;
            let is_certain = is_complete && candidates.len() == 1;
            let doubt = (route.doubt.filter(|_| !is_certain))
                .or((!terminal.shows_thread).then_some(FindWindowError::OtherTab));
            Ok(Route { doubt, is_certain, can_switch: terminal.can_switch, ..route })
        })
    }

    /// The clients that could hold a login, and whether it must be one of those and not a client on
    /// another computer.
    fn candidates(&self, terminal: &RemoteTerminal) -> (Vec<&'a ClientProcess>, bool) {
        let suitable = || self.0.iter().copied().filter(|it| it.command.makes(terminal.login));
        let owns_port = |client: &ClientProcess| {
            client.connections.iter().any(|it| terminal.login == LoginKind::Ssh { port: it.0 })
        };
        if !suitable().any(owns_port) {
            return (suitable().collect(), !terminal.has_others);
        }
        // A client that goes through a ControlMaster has no connection of its own.
        let may_share =
            |client: &ClientProcess| terminal.is_shared && client.connections.is_empty();
        (suitable().filter(|it| owns_port(it) || may_share(it)).collect(), !terminal.is_shared)
    }
}

/// The candidate whose title is the thread's name, or else the only one, with a doubt.
fn choose(
    candidates: &[&ClientProcess],
    thread: &SoughtThread,
    probe: &impl TerminalProbe,
) -> Result<Route, FindWindowError> {
    let all: Vec<_> = candidates.iter().map(|client| through(client, thread, probe)).collect();
    let name = thread.activity.title.as_deref().filter(|_| !thread.has_namesake);
    let has_name = |local: &&SoughtThread| {
        local.search(probe, true).title.is_some_and(|it| TerminalTitle::parse(&it).names(name))
    };
    let named: Vec<_> = all.iter().filter(has_name).collect();
    let (thread, doubt) = match (&named[..], &all[..]) {
        (&[only], _) => (only.clone(), None),
        (_, [only]) => (only.clone(), Some(FindWindowError::OtherTerminal)),
        (_, []) => return Err(FindWindowError::NotConnected),
        _ => return Err(FindWindowError::Ambiguous),
    };
    Ok(Route { thread, doubt, is_certain: false, can_switch: false })
}

fn through(
    client: &ClientProcess,
    thread: &SoughtThread,
    probe: &impl TerminalProbe,
) -> SoughtThread {
    let mut local = thread.clone();
    local.activity.location = SessionLocation::Process(probe.ancestry(client.pid));
    local
}
