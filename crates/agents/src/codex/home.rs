//! Where things are in Codex's home, found without walking years of history.
//!
//! A rollout is named `rollout-<time>-<thread id>.jsonl`. After a rewind the thread goes on in a
//! *continuation*, `rollout-<time>-<thread id>_<rollout id>.jsonl`, in the folder of that day.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use deskimp_os::socket;

use super::time;
use crate::folder::entries;

const ID_LENGTH: usize = 36;

/// The paths inside one Codex home, such as `~/.codex`.
pub struct CodexHome {
    pub path: PathBuf,
}

impl CodexHome {
    pub fn locks(&self) -> PathBuf {
        self.path.join("thread-writer-locks")
    }

    pub fn lock(&self, id: &str) -> PathBuf {
        self.locks().join(format!("{id}.lock"))
    }

    pub fn titles(&self) -> PathBuf {
        self.path.join("session_index.jsonl")
    }

    pub fn hooks(&self) -> PathBuf {
        self.path.join("hooks.json")
    }

    pub fn control(&self) -> PathBuf {
        self.path.join("app-server-control")
    }

    pub fn temporary(&self) -> PathBuf {
        self.path.join("tmp")
    }

    /// The folders in which each Codex process makes a folder of its own while it runs.
    pub fn process_lists(&self) -> Vec<PathBuf> {
        entries(&self.temporary()).filter(|folder| is_process_list(folder)).collect()
    }

    /// The daemon's socket, if it exists. Links are resolved, since a link's path can be too long
    /// for a socket address.
    pub fn socket(&self) -> Option<PathBuf> {
        socket::locate(&self.control().join("app-server-control.sock"))
    }

    /// Each lock file with its thread's id. Most are open threads, and a few are left by killed
    /// owners.
    pub fn lock_files(&self) -> Vec<(String, PathBuf)> {
        entries(&self.locks())
            .filter_map(|path| Some((id_of_lock(&path)?.to_owned(), path)))
            .collect()
    }

    /// Finds these threads' latest rollouts, in one pass from the newest day. Unless
    /// `searches_all_days`, it stops at the day on which the oldest of them was created.
    pub fn latest_rollouts(
        &self,
        ids: &BTreeSet<String>,
        searches_all_days: bool,
    ) -> BTreeMap<String, PathBuf> {
        let mut found = BTreeMap::<String, PathBuf>::new();
        let first_day = ids.iter().flat_map(|id| self.likely(id)).min();
        let is_in_range = |day: &PathBuf| searches_all_days || first_day.iter().any(|it| day >= it);
        for day in self.all().take_while(is_in_range) {
            for (id, path) in rollouts(&day).filter(|(id, _)| ids.contains(id)) {
                if found.get(&id).is_none_or(|known| supersedes(&path, known)) {
                    found.insert(id, path);
                }
            }
            if found.len() == ids.len() {
                break;
            }
        }
        found
    }

    /// The rollout in which a thread began.
    pub fn first_rollout(&self, id: &str) -> Option<PathBuf> {
        let mut all = self.likely(id).into_iter().flat_map(|day| rollouts(&day));
        all.find(|(found, path)| found == id && !is_continuation(path)).map(|(_, path)| path)
    }

    /// The newest date folders and those above them, where new rollouts and new days appear.
    pub fn newest(&self) -> Vec<PathBuf> {
        let mut folders = vec![self.sessions()];
        for count in [1, 1, 2] {
            let inner = numbered(&folders[folders.len() - 1]);
            folders.extend(inner.into_iter().take(count));
        }
        folders
    }

    /// The date folders that should hold a thread's rollout, going by the time in its id.
    pub fn likely(&self, id: &str) -> Vec<PathBuf> {
        let dates = time::in_id(id).map(time::local_dates).into_iter().flatten();
        dates.map(|date| self.sessions().join(date)).collect()
    }

    /// Every date folder, newest first. They are listed lazily.
    pub fn all(&self) -> impl Iterator<Item = PathBuf> + use<> {
        let years = numbered(&self.sessions()).into_iter();
        years.flat_map(|year| numbered(&year)).flat_map(|month| numbered(&month))
    }

    /// The date folders from the day before this time on, newest first.
    pub fn days_since(&self, since: SystemTime) -> impl Iterator<Item = PathBuf> + use<> {
        let first = time::local_dates(since).into_iter().min().map(|it| self.sessions().join(it));
        self.all().take_while(move |day| first.as_ref().is_some_and(|first| day >= first))
    }

    fn sessions(&self) -> PathBuf {
        self.path.join("sessions")
    }
}

/// The rollouts in a date folder, each with its thread's id.
pub fn rollouts(folder: &Path) -> impl Iterator<Item = (String, PathBuf)> + use<> {
    entries(folder).filter_map(|path| Some((id_of_rollout(&path)?.to_owned(), path)))
}

/// The id of the thread that a rollout belongs to.
pub fn id_of_rollout(path: &Path) -> Option<&str> {
    ids_in_name(path).map(|(thread, _)| thread)
}

pub fn is_continuation(rollout: &Path) -> bool {
    continuation_id(rollout).is_some()
}

/// Whether one of a thread's rollouts comes after another. It goes by their ids, which begin with a
/// time, since the times in their names are local.
pub fn supersedes(rollout: &Path, other: &Path) -> bool {
    continuation_id(rollout) > continuation_id(other)
}

fn continuation_id(rollout: &Path) -> Option<&str> {
    ids_in_name(rollout)?.1
}

/// The thread's id in a rollout's name, and a continuation's own id.
fn ids_in_name(path: &Path) -> Option<(&str, Option<&str>)> {
    let stem = path.file_name()?.to_str()?.strip_prefix("rollout-")?.strip_suffix(".jsonl")?;
    let (stem, own) = stem.rsplit_once('_').map_or((stem, None), |(stem, own)| (stem, Some(own)));
    let thread = stem.get(stem.len().checked_sub(ID_LENGTH)?..).filter(|id| is_id(id))?;
    Some((thread, own))
}

/// Whether this is one of [`CodexHome::process_lists`].
pub fn is_process_list(folder: &Path) -> bool {
    folder.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"arg0"))
}

pub fn id_of_lock(path: &Path) -> Option<&str> {
    path.file_name()?.to_str()?.strip_suffix(".lock").filter(|id| is_id(id))
}

/// Whether the text is a UUID, and so is safe in a path or a URL.
pub fn is_id(text: &str) -> bool {
    text.split('-').map(str::len).eq([8, 4, 4, 4, 12])
        && text.bytes().all(|byte| byte == b'-' || byte.is_ascii_hexdigit())
}

/// The entries of a folder whose names are numbers, highest first.
fn numbered(folder: &Path) -> Vec<PathBuf> {
    let is_number = |path: &PathBuf| {
        path.file_name()
            .and_then(|name| name.to_str())
            .is_some_and(|name| name.parse::<u16>().is_ok())
    };
    let mut paths: Vec<_> = entries(folder).filter(is_number).collect();
    paths.sort_by(|a, b| b.cmp(a));
    paths
}
