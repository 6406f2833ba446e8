//! The other machines: whether each can be reached, and what becomes of its threads when it can't.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use super::{Core, Effect};
use crate::activity::{AgentEvent, Host};
use crate::model::diagnostic::{Diagnostic, Topic};
use crate::remote::{LinkEvent, Remote};

/// Each remote in the settings, by name.
#[derive(Default)]
pub struct Remotes(BTreeMap<Arc<str>, RemoteStatus>);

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
        self.0.iter().flat_map(|(name, status)| {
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
        let (Remotes(known), wanted) = (&mut self.remotes, &self.settings.remotes);
        let count = known.len();
        for (name, _) in known.extract_if(.., |_, status| !wanted.contains(&status.remote)) {
            self.behavior.forget_host(now, &Host::Remote(name));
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
        let Some(status) = self.remotes.0.get_mut(&name) else { return };
        let host = Host::Remote(name);
        match event {
            LinkEvent::Connected(version) => {
                status.link = Ok(version);
                self.behavior.regain_host(now, &host);
            }
            LinkEvent::CaughtUp => self.behavior.drop_unreachable(now, &host),
            LinkEvent::Located(..) => {}
            LinkEvent::Lost(cause) => {
                status.link = Err(format!("can’t be reached: {cause}"));
                status.sources.clear();
                self.behavior.lose_host(now, &host);
            }
            LinkEvent::Agent(AgentEvent::Source(source)) => {
                status.sources.insert(source.topic.name().into(), source);
            }
            LinkEvent::Agent(AgentEvent::SourceGone(name)) => _ = status.sources.remove(&name),
            LinkEvent::Agent(event) => self.handle_agent(now, host, event),
        }
    }
}
