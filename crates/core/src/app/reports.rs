//! Where activities come from: the agents' adapters, and reports over the control socket.

use std::time::Instant;

use super::{Core, Effect};
use crate::activity::{Activity, AgentEvent, Host, Report, State, ThreadId};
use crate::behavior::tips;
use crate::protocol::{HandedOver, StateReport};

impl Core {
    pub(super) fn handle_agent(&mut self, now: Instant, host: Host, event: AgentEvent) {
        match event {
            AgentEvent::Report(report) => {
                let report = self.approvals.note_report(now, &host, report);
                self.pets.report_from_adapter(now, host, report)
            }
            AgentEvent::Retitle { id, title } => {
                let id = ThreadId { host, key: id };
                self.pets.change_holder(now, &id, |pet| pet.retitle(now, &id, &title))
            }
            AgentEvent::Describe { id, message, details } => {
                let id = ThreadId { host, key: id };
                self.approvals.note_description(&id, &message, &details);
                self.pets.change_holder(now, &id, |pet| {
                    pet.describe(now, &id, message.as_deref(), *details)
                })
            }
            AgentEvent::Dialog { id, dialog } => {
                let id = ThreadId { host, key: id };
                self.pets
                    .change_holder(now, &id, |pet| pet.set_dialog(now, &id, dialog.map(|it| *it)))
            }
            AgentEvent::Steering { id, steering } => {
                self.pets.set_steering(now, ThreadId { host, key: id }, steering)
            }
            AgentEvent::Outcome(id, outcome) if self.instructions.is_for(id, &host) => {
                self.handle_outcome(now, id, outcome)
            }
            AgentEvent::Outcome(..) => {}
            AgentEvent::Source(source) => {
                self.sources.retain(|old| old.topic != source.topic);
                self.sources.push(source);
                self.sources.sort_by(|a, b| a.topic.name().cmp(b.topic.name()));
            }
            AgentEvent::SourceGone(name) => self.sources.retain(|old| old.topic.name() != name),
            AgentEvent::CodexNeedsHook if self.state.has_offered_codex_hook => {}
            AgentEvent::CodexNeedsHook => {
                self.change_state(|state| state.has_offered_codex_hook = true);
                self.pets.show_tip(now, tips::connect_codex());
            }
            AgentEvent::ClaudeNeedsHook if self.state.has_offered_claude_hook => {}
            AgentEvent::ClaudeNeedsHook => {
                self.change_state(|state| state.has_offered_claude_hook = true);
                self.pets.show_tip(now, tips::connect_claude());
            }
        }
    }

    pub(super) fn handle_state_report(
        &mut self,
        now: Instant,
        report: StateReport,
    ) -> Result<(), String> {
        let (mut report, pid) = report.checked()?;
        // A script must not put its own words around an agent's request.
        if report.state == State::Waiting && self.pets.has_dialog(&ThreadId::local(&report.id)) {
            return Ok(());
        }
        let (words, answer) = self.early_last_words.take(&report.id, report.state).unzip();
        report.message = report.message.or(words);
        report.details.subject = report.details.subject.or(answer.flatten());
        self.follow_report(now, report, pid);
        Ok(())
    }

    pub(super) fn handle_process_end(&mut self, now: Instant, pid: u32) {
        self.effects.push_back(Effect::UnwatchProcess(pid));
        for ThreadId { host, key } in self.owners.remove(pid) {
            self.pets.report(
                now,
                host,
                Report { id: key, state: State::Idle, ..Report::default() },
            );
        }
    }

    /// What a pet on another display could not find by itself, least important first. Its adapters
    /// find their own unfinished work again.
    pub(super) fn hand_over(&self, now: Instant) -> Vec<HandedOver> {
        let hand_over = |activity: &Activity| {
            let is_finished = activity.state.is_finished();
            let pid = self.owners.get(&activity.id).or(is_finished.then_some(None))?;
            Some(HandedOver { report: activity.to_report(now), pid })
        };
        let all = self.pets.activities().ranked().iter().rev();
        all.filter(|it| !it.is_seen() && it.id.host == Host::Local).filter_map(hand_over).collect()
    }

    pub(super) fn inherit(&mut self, now: Instant, activities: Vec<HandedOver>) {
        for HandedOver { report, pid } in activities {
            // The other pet has also saved its results and waits, and those are restored first.
            let restored = self.pets.activities().get(&ThreadId::local(&report.id));
            if restored.is_none_or(|activity| activity.state != report.state) {
                self.follow_report(now, report, pid);
            }
        }
    }

    /// Takes a report from this computer, where `pid` can be watched.
    pub(super) fn follow_report(&mut self, now: Instant, report: Report, pid: Option<u32>) {
        let id = ThreadId::local(&report.id);
        self.pets.report(now, Host::Local, report);
        self.effects.extend(self.owners.note_report(self.pets.activities(), id, pid));
    }
}
