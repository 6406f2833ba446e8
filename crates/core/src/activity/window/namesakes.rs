//! Which names more than one thread has had.
//!
//! An idle thread is not listed, but its terminal keeps its name as a title. So names are remembered.

use std::collections::HashMap;

use crate::activity::{Activity, ThreadId};

const MAX_NAMES: usize = 4096;
/// Agents cut a name short in a title, but never to less than this.
const COMPARED_CHARACTERS: usize = 32;

/// The names that threads have had.
#[derive(Debug, Default)]
pub struct Namesakes(HashMap<String, NameHolder>);

/// The first thread to have had a name.
#[derive(Debug)]
struct NameHolder {
    id: ThreadId,
    terminal: Option<u32>,
    is_shared: bool,
}

impl Namesakes {
    pub fn note(&mut self, activity: &Activity) {
        let Some(name) = key(activity) else { return };
        if self.0.len() >= MAX_NAMES && !self.0.contains_key(&name) {
            // A remote's names never push out this computer's.
            self.0.retain(|_, holder| holder.id.host.name().is_none());
            if self.0.len() >= MAX_NAMES && activity.id.host.name().is_some() {
                return;
            } else if self.0.len() >= MAX_NAMES {
                self.0.clear();
            }
        }
        let terminal = activity.location.ancestry().and_then(|ancestry| ancestry.terminal);
        let first = || NameHolder { id: activity.id.clone(), terminal, is_shared: false };
        let holder = self.0.entry(name).or_insert_with(first);
        // A terminal has one title, however many of its threads have had that name.
        let is_in_same_terminal = terminal.is_some() && terminal == holder.terminal;
        holder.is_shared |= holder.id != activity.id && !is_in_same_terminal;
    }

    pub fn has_namesake(&self, activity: &Activity) -> bool {
        key(activity).and_then(|name| self.0.get(&name)).is_some_and(|holder| holder.is_shared)
    }
}

fn key(activity: &Activity) -> Option<String> {
    Some(activity.title.as_ref()?.chars().take(COMPARED_CHARACTERS).collect())
}
