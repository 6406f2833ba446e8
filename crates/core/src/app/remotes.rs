//! The other machines: whether each can be reached, and what becomes of its threads when it can't.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use super::{Core, Effect};
use crate::activity::{AgentEvent, Host, ThreadId};
use crate::model::diagnostic::{Diagnostic, Topic};
use crate::remote::{LinkEvent, Remote};

/// The remotes in the settings.
#[derive(Default)]
pub struct Remotes {
    known: BTreeMap<Arc<str>, RemoteStatus>,
    /// A name for each link that is no longer wanted, and whose last event has yet to come. A remote
    /// that is changed keeps its name, so its old link's events would pass for the new one's.
    ending: Vec<Arc<str>>,
}

struct RemoteStatus {
    remote: Remote,
    /// The relay's version, or why it can't be reached.
    link: Result<String, String>,
    /// The relay's own sources, by name.
    sources: BTreeMap<String, Diagnostic>,
}

impl Remotes {
    /// Each remote by its name, and after it those of its sources that have failed.
    pub fn sources(&self) -> impl Iterator<Item = Diagnostic> {
        self.known.iter().flat_map(|(name, status)| {
            let topic = Topic::Source(name.to_string());
            let link = match &status.link {
                Ok(version) => Diagnostic::ok(topic, format!("connected, to relay {version}")),
                Err(cause) => Diagnostic::missing(topic, cause),
            };
            let named = move |(own, source): (&String, &Diagnostic)| Diagnostic {
                topic: Topic::Source(format!("{own}@{name}")),
                ..source.clone()
            };
            [link].into_iter().chain(status.sources.iter().filter(|(_, it)| !it.ok).map(named))
        })
    }
}

impl Core {
    /// Brings the links in line with the settings. A remote that is removed takes its threads along.
    pub(super) fn follow_remotes(&mut self, now: Instant) {
        let (Remotes { known, ending }, wanted) = (&mut self.remotes, &self.settings.remotes);
        let count = known.len();
        for (name, _) in known.extract_if(.., |_, status| !wanted.contains(&status.remote)) {
            ending.push(Arc::clone(&name));
            self.pets.change_main(now, |pet| pet.forget_host(now, &Host::Remote(name)));
        }
        if (count, known.len()) != (wanted.len(), wanted.len()) {
            for remote in wanted {
                known.entry(remote.name.as_str().into()).or_insert_with(|| RemoteStatus {
                    remote: remote.clone(),
                    link: Err("connecting".into()),
                    sources: BTreeMap::new(),
                });
            }
            self.effects.push_back(Effect::SetRemotes(wanted.clone()));
        }
    }

    pub(super) fn handle_link(&mut self, now: Instant, name: Arc<str>, event: LinkEvent) {
        if let Some(index) = self.remotes.ending.iter().position(|ending| *ending == name) {
            if event == LinkEvent::Ended {
                self.remotes.ending.swap_remove(index);
            }
            return;
        }
        let Some(status) = self.remotes.known.get_mut(&name) else { return };
        let host = Host::Remote(name);
        match event {
            LinkEvent::Connected(version) => {
                status.link = Ok(version);
                self.pets.change_main(now, |pet| pet.regain_host(now, &host));
            }
            LinkEvent::CaughtUp => {
                self.pets.change_main(now, |pet| pet.drop_unreachable(now, &host))
            }
            LinkEvent::Located(..) => {}
            LinkEvent::Lost(cause) => {
                status.link = Err(format!("can’t be reached: {cause}"));
                status.sources.clear();
                self.pets.change_main(now, |pet| pet.lose_host(now, &host));
            }
            LinkEvent::Agent(AgentEvent::Source(source)) => {
                status.sources.insert(source.topic.name().into(), source);
            }
            LinkEvent::Agent(AgentEvent::SourceGone(name)) => _ = status.sources.remove(&name),
            LinkEvent::Agent(event) => self.handle_agent(now, host, event),
            LinkEvent::Missed(report) => {
                let id = ThreadId { host: host.clone(), key: report.id.clone() };
                self.handle_agent(now, host, AgentEvent::Report(report));
                self.pets.note_missed(now, &id);
            }
            LinkEvent::Ended => {}
        }
    }
}
