//! Giving a Codex that we have just started its first prompt, through its daemon.
//!
//! Codex's terminal takes a prompt only on its command line. But once the user has signed in and
//! trusted the folder it starts an empty thread, and the daemon lets any client begin a turn there.

use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, bail, ensure};
use deskimp_os::socket::UnixStream;
use deskimp_os::{locks, processes, text_file};
use serde_json::{Value, json};
use tungstenite::{Message, WebSocket};

use super::home::CodexHome;
use super::{daemon, owner, time};

/// How long the user has to answer Codex's question about the folder. A thread that appears later
/// is assumed to be one that the user started.
const TIMEOUT: Duration = Duration::from_secs(120);
const INTERVAL: Duration = Duration::from_millis(100);
/// A thread takes its lock a moment before the daemon lists it.
const LISTING_TIME: Duration = Duration::from_secs(3);
/// A Codex that asks the user nothing starts its thread within this time.
const STARTING_TIME: Duration = Duration::from_secs(8);

/// Whether a plain `codex` would run in the daemon: it is running, or it has run and may start again.
pub fn uses_daemon(codex_home: &Path) -> bool {
    let is_turned_off = || {
        let text = text_file::read(&codex_home.join("config.toml"), 1 << 20).ok()?;
        let settings: toml_edit::DocumentMut = text.content.parse().ok()?;
        Some(!settings.get("features")?.get("daemon_auto_start")?.as_bool()?)
    };
    let socket = CodexHome { path: codex_home.to_owned() }.socket();
    socket.is_some_and(|socket| UnixStream::connect(socket).is_ok())
        || (codex_home.join("packages/app-server-daemon").is_dir() && is_turned_off() != Some(true))
}

/// Waits for the thread of the Codex that this process started in `project` at `started`, and sends
/// it `prompt`. If there is any doubt which thread that is, nothing is sent.
pub fn send(
    codex_home: &Path,
    project: &Path,
    prompt: &str,
    started: SystemTime,
) -> anyhow::Result<()> {
    let (home, project) = (CodexHome { path: codex_home.to_owned() }, project.canonicalize()?);
    let (start, mut client) = (Instant::now(), None);
    while start.elapsed() < TIMEOUT {
        sleep(INTERVAL);
        let mut fresh = home.lock_files();
        fresh.retain(|(id, _)| time::in_id(id).is_some_and(|born| born >= started));
        // The daemon names its threads after its first client, so wait until Codex has connected.
        if client.is_none() && !fresh.is_empty() {
            client = home.socket().and_then(|socket| DaemonClient::join(&socket).ok());
        }
        let loaded =
            client.as_mut().map(DaemonClient::loaded_threads).transpose()?.unwrap_or_default();
        let (inside, outside): (Vec<_>, Vec<_>) =
            fresh.iter().partition(|(id, _)| loaded.contains(id));
        let is_settled =
            |id: &str| time::in_id(id).and_then(|born| born.elapsed().ok()) > Some(LISTING_TIME);
        let settled =
            outside.iter().filter(|(id, _)| is_settled(id)).map(|(_, lock)| lock.as_path());
        let holders = locks::holders(settled);
        ensure!(!holders.into_iter().flatten().any(is_ours), "Codex runs without its daemon");

        let Some(client) = &mut client else { continue };
        let mut empty = Vec::new();
        for (id, _) in inside {
            let thread = client.call("thread/read", json!({"threadId": id})).unwrap_or_default();
            empty.extend(awaits_first_prompt(&thread["thread"], &project).then_some(id));
        }
        match empty[..] {
            [] => {}
            [id] if is_surely_ours(time::in_id(id), started, &rivals(&project)) => {
                return client.start_turn(id, prompt);
            }
            _ => bail!("another Codex is open in this folder, and the new thread could be its own"),
        }
    }
    bail!("Codex started no thread")
}

/// Whether the daemon describes a new, empty, top-level thread in `project`.
fn awaits_first_prompt(thread: &Value, project: &Path) -> bool {
    let folder = thread["cwd"].as_str().and_then(|folder| Path::new(folder).canonicalize().ok());
    folder.as_deref() == Some(project)
        && thread["status"]["type"] == "idle"
        && thread["preview"] == ""
        && thread["ephemeral"] != true
        && ["parentThreadId", "forkedFromId"].iter().all(|key| thread[key].is_null())
}

/// Whether the process descends from this one.
fn is_ours(pid: u32) -> bool {
    crate::ancestry::of(pid).pids.contains(&std::process::id())
}

/// When each of the other Codex terminals in this folder started.
fn rivals(project: &Path) -> Vec<Option<SystemTime>> {
    let is_rival = |&pid: &u32| {
        let arguments = processes::arguments(pid);
        owner::project_folder(pid, &arguments).as_deref() == Some(project)
            && !arguments.iter().any(|word| word == "app-server")
            && !is_ours(pid)
    };
    let all = processes::named(|name| name == "codex").into_iter();
    all.filter(is_rival).map(processes::started).collect()
}

/// Whether a thread `born` then belongs to the Codex that we `started`. An older rival can start a
/// thread at any time, so with one open, only a thread that comes at once is taken for ours.
fn is_surely_ours(
    born: Option<SystemTime>,
    started: SystemTime,
    rivals: &[Option<SystemTime>],
) -> bool {
    let came_at_once = born.is_some_and(|born| born <= started + STARTING_TIME);
    rivals.iter().all(|&rival| came_at_once && rival <= Some(started))
}

/// A connection to the daemon that makes one request at a time.
struct DaemonClient {
    socket: WebSocket<UnixStream>,
    last_id: u64,
}

impl DaemonClient {
    fn join(socket: &Path) -> anyhow::Result<Self> {
        let mut client =
            Self { socket: daemon::handshake(UnixStream::connect(socket)?)?, last_id: 0 };
        let us = json!({"name": "deskimp", "version": env!("CARGO_PKG_VERSION")});
        client.call("initialize", json!({"clientInfo": us}))?;
        client.socket.send(json!({"method": "initialized"}).to_string().into())?;
        Ok(client)
    }

    fn loaded_threads(&mut self) -> anyhow::Result<Vec<String>> {
        let ids = self.call("thread/loaded/list", json!({}))?["data"].take();
        serde_json::from_value(ids).context("Codex's daemon gave no list of threads")
    }

    fn start_turn(&mut self, thread: &str, prompt: &str) -> anyhow::Result<()> {
        let input = json!([{"type": "text", "text": prompt}]);
        let Err(error) = self.call("turn/start", json!({"threadId": thread, "input": input}))
        else {
            return Ok(());
        };
        // The turn may have begun although its answer was late, and must not be sent again.
        let read = self.call("thread/read", json!({"threadId": thread})).unwrap_or_default();
        if read["thread"]["status"]["type"] == "active" { Ok(()) } else { Err(error) }
    }

    /// Sends a request and waits for its result. The daemon's own requests are meant for the user,
    /// and are left unanswered.
    fn call(&mut self, method: &str, params: Value) -> anyhow::Result<Value> {
        self.last_id += 1;
        let request = json!({"id": self.last_id, "method": method, "params": params});
        self.socket.send(request.to_string().into())?;
        loop {
            let Message::Text(text) = self.socket.read()? else { continue };
            let mut message: Value = serde_json::from_str(&text).unwrap_or_default();
            if message["id"] == self.last_id && message["method"].is_null() {
                let refusal = &message["error"]["message"];
                ensure!(refusal.is_null(), "Codex's daemon refused: {refusal}");
                return Ok(message["result"].take());
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_late_thread_is_ours_only_if_no_other_codex_is_in_the_folder() {
        let at = |seconds| Some(SystemTime::UNIX_EPOCH + Duration::from_secs(seconds));
        for (born, rivals, is_ours) in [
            (160, vec![], true),
            (101, vec![at(50)], true),
            (160, vec![at(50)], false),
            (102, vec![at(50), at(101)], false),
        ] {
            assert_eq!(is_surely_ours(at(born), at(100).unwrap(), &rivals), is_ours, "{born}");
        }
    }
}
