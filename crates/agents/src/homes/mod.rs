//! Runs an adapter for each home that an agent has besides its usual one, as homes come and go.

mod search;

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use deskimp_core::activity::dialog::AnsweringMode;
use deskimp_core::model::diagnostic::Diagnostic;
use deskimp_os::name_watch::NameWatch;
use deskimp_os::paths::Paths;
use deskimp_os::worker::{Inbox, Task};

pub use self::search::HomeKind;
use self::search::HomeSearch;
use crate::{AdapterCommand, AgentEvent, Emit, FirstLook, RunningAdapter};

const SOURCE: &str = "agent homes";
/// Each takes a few threads and two of the system's file watchers, of which Linux allows 128.
const MAX_HOMES: usize = 16;

/// What the pet can tell the thread that looks for homes.
pub enum HomesCommand {
    /// The folders in the setting `agent_homes`.
    List(Vec<PathBuf>),
    /// For the adapters of the agent with this name.
    Send(String, AdapterCommand),
    SetAnswering(AnsweringMode),
}

/// Follows the other homes until the inbox closes.
pub fn run(
    kinds: &'static [HomeKind],
    paths: &Paths,
    emit: &Emit,
    mut listed: Vec<PathBuf>,
    first_look: FirstLook,
    mut inbox: Inbox<HomesCommand>,
) {
    let mut homes = OtherHomes {
        running: BTreeMap::new(),
        watch: None,
        trouble: None,
        answering: AnsweringMode::Off,
        first_look,
    };
    let mut task = Some(Task::FilesChanged);
    while let Some(current) = task {
        match current {
            Task::Command(HomesCommand::Send(agent, command)) => {
                let adapters = homes.running.values().filter(|adapter| adapter.agent() == agent);
                adapters.for_each(|adapter| adapter.send(command.clone()));
            }
            Task::Command(HomesCommand::SetAnswering(mode)) => {
                homes.answering = mode;
                homes.running.values().for_each(|it| it.send(AdapterCommand::SetAnswering(mode)));
            }
            Task::Command(HomesCommand::List(folders)) => {
                listed = folders;
                homes.update(HomeSearch::run(kinds, paths, &listed), paths, emit, &inbox);
            }
            Task::FilesChanged => {
                homes.update(HomeSearch::run(kinds, paths, &listed), paths, emit, &inbox)
            }
        }
        task = inbox.next_task();
    }
}

/// The state of the thread that looks for homes.
struct OtherHomes {
    /// By the agent's name and its home.
    running: BTreeMap<(&'static str, PathBuf), RunningAdapter>,
    watch: Option<NameWatch>,
    /// What was last reported as wrong.
    trouble: Option<String>,
    answering: AnsweringMode,
    /// For the homes that the first search finds.
    first_look: FirstLook,
}

impl OtherHomes {
    fn update(
        &mut self,
        search: HomeSearch,
        paths: &Paths,
        emit: &Emit,
        inbox: &Inbox<HomesCommand>,
    ) {
        let watched = self.watch_folders(&search, inbox);
        let (wanted, dropped) = search.homes.split_at(search.homes.len().min(MAX_HOMES));
        let first_look = std::mem::take(&mut self.first_look);
        let mut before = std::mem::take(&mut self.running);
        for (kind, home) in wanted {
            let key = (kind.agent.name, home.clone());
            let start = || {
                let emit = naming_home(emit, shown(home, paths));
                let adapter = (kind.start)(home.clone(), emit, first_look.clone());
                adapter.send(AdapterCommand::SetAnswering(self.answering));
                adapter
            };
            let adapter = before.remove(&key).unwrap_or_else(start);
            self.running.insert(key, adapter);
        }

        let unknown = search.unknown.iter().map(|folder| {
            let cause =
                if folder.is_dir() { "no agent has run in it yet" } else { "it is no folder" };
            format!("agent_homes lists {}, but {cause}", shown(folder, paths))
        });
        let dropped = dropped.iter().map(|(_, home)| {
            format!("{} was dropped, since {MAX_HOMES} homes are followed", shown(home, paths))
        });
        let unwatched = watched.err().map(|error| format!("new homes will go unnoticed: {error}"));
        let trouble = unknown.chain(dropped).chain(unwatched).reduce(|a, b| format!("{a}; {b}"));
        if trouble != self.trouble {
            emit(match &trouble {
                Some(detail) => AgentEvent::Source(Diagnostic::missing(SOURCE, detail)),
                None => AgentEvent::SourceGone(SOURCE.into()),
            });
            self.trouble = trouble;
        }
    }

    fn watch_folders(
        &mut self,
        search: &HomeSearch,
        inbox: &Inbox<HomesCommand>,
    ) -> io::Result<()> {
        let watch = match &mut self.watch {
            Some(watch) => watch,
            none => none.insert(NameWatch::new(inbox.alarm())?),
        };
        // A newly watched folder may have changed since the search looked at it.
        if watch.follow(search.to_watch.clone())? {
            inbox.alarm()();
        }
        Ok(())
    }
}

/// Passes an adapter's events on, with its home added to the names of its sources.
fn naming_home(emit: &Emit, home: String) -> Emit {
    let emit = Arc::clone(emit);
    Arc::new(move |event| match event {
        AgentEvent::Source(source) => {
            let topic = format!("{} in {home}", source.topic.name()).into();
            emit(AgentEvent::Source(Diagnostic { topic, ..source }))
        }
        AgentEvent::SourceGone(name) => emit(AgentEvent::SourceGone(format!("{name} in {home}"))),
        // The tip's command would connect the usual home, and not this one.
        AgentEvent::CodexNeedsHook | AgentEvent::ClaudeNeedsHook => {}
        other => emit(other),
    })
}

/// A path as people write it, with `~` for their home.
fn shown(path: &Path, paths: &Paths) -> String {
    let short = path.strip_prefix(&paths.home).map(|inside| Path::new("~").join(inside));
    short.as_deref().unwrap_or(path).display().to_string()
}
