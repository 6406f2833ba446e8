//! The sessions that are being followed, indexed so that one event touches only its own.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::Instant;

use super::followed::FollowedSession;
use super::session_file::SessionFile;

/// Names one process's run of one session. Later ones have greater keys, and none is reused.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct SessionKey(u64);

/// Every followed session, and which of them need an update.
#[derive(Default)]
pub struct SessionTable {
    sessions: BTreeMap<SessionKey, TableEntry>,
    /// Several processes can have one session open.
    by_id: HashMap<String, Vec<SessionKey>>,
    deadlines: BTreeSet<(Instant, SessionKey)>,
    changed: BTreeSet<SessionKey>,
    last_key: SessionKey,
}

/// A session, and its place in the deadlines.
struct TableEntry {
    followed: Box<FollowedSession>,
    deadline: Option<Instant>,
}

impl SessionTable {
    /// Adds a session, which then needs an update.
    pub fn insert(&mut self, followed: FollowedSession) -> SessionKey {
        self.last_key.0 += 1;
        let key = self.last_key;
        self.by_id.entry(followed.session_id().into()).or_default().push(key);
        self.sessions.insert(key, TableEntry { followed: Box::new(followed), deadline: None });
        self.changed.insert(key);
        key
    }

    pub fn remove(&mut self, key: SessionKey) -> Option<FollowedSession> {
        self.set_deadline(key, None);
        let followed = *self.sessions.remove(&key)?.followed;
        let keys = self.by_id.get_mut(followed.session_id())?;
        keys.retain(|&other| other != key);
        if keys.is_empty() {
            self.by_id.remove(followed.session_id());
        }
        Some(followed)
    }

    pub fn get_mut(&mut self, key: SessionKey) -> Option<&mut FollowedSession> {
        self.sessions.get_mut(&key).map(|entry| &mut *entry.followed)
    }

    /// As [`Self::get_mut`], and notes that the session needs an update.
    pub fn change(&mut self, key: SessionKey) -> Option<&mut FollowedSession> {
        self.changed.insert(key);
        self.get_mut(key)
    }

    pub fn change_with_id(&mut self, id: &str) {
        self.changed.extend(self.by_id.get(id).into_iter().flatten());
    }

    pub fn change_all(&mut self) {
        self.changed.extend(self.sessions.keys());
    }

    pub fn with_id(&self, id: &str) -> impl Iterator<Item = &FollowedSession> {
        self.by_id.get(id).into_iter().flatten().map(|key| &*self.sessions[key].followed)
    }

    pub fn keys_with_id(&self, id: &str) -> Vec<SessionKey> {
        self.by_id.get(id).cloned().unwrap_or_default()
    }

    pub fn all_mut(&mut self) -> impl Iterator<Item = &mut FollowedSession> {
        self.sessions.values_mut().map(|entry| &mut *entry.followed)
    }

    /// The running session that this file describes, if another container's had taken the file over.
    pub fn displaced(&self, file: &SessionFile) -> Option<SessionKey> {
        self.by_id.get(&file.session_id)?.iter().copied().find(|key| {
            let FollowedSession { session, file_pid, .. } = &*self.sessions[key].followed;
            file_pid.is_none() && !session.has_ended() && file.has_writer_of(session.session_file())
        })
    }

    pub fn all(&self) -> impl Iterator<Item = &FollowedSession> {
        self.sessions.values().map(|entry| &*entry.followed)
    }

    /// Takes the keys of the sessions that have changed, oldest first.
    pub fn take_changed(&mut self) -> BTreeSet<SessionKey> {
        std::mem::take(&mut self.changed)
    }

    /// The keys of the sessions whose deadlines have come.
    pub fn due(&self, now: Instant) -> Vec<SessionKey> {
        self.deadlines.iter().take_while(|(due, _)| *due <= now).map(|(_, key)| *key).collect()
    }

    pub fn set_deadline(&mut self, key: SessionKey, deadline: Option<Instant>) {
        let Some(entry) = self.sessions.get_mut(&key) else { return };
        if let Some(old) = std::mem::replace(&mut entry.deadline, deadline) {
            self.deadlines.remove(&(old, key));
        }
        self.deadlines.extend(deadline.map(|due| (due, key)));
    }

    pub fn next_deadline(&self) -> Option<Instant> {
        self.deadlines.first().map(|(due, _)| *due)
    }
}
