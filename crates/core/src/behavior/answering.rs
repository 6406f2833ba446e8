//! What a card's buttons do, and the text that comes back from the prompt.

use std::time::Instant;

use super::card_stack::PressedButton;
use super::{Behavior, BehaviorEffect};
use crate::activity::card::{Asked, ButtonAction, CardContent};
use crate::activity::dialog::{Dialog, InstructionKind, Steering};
use crate::activity::{Activity, Host, Report, State, ThreadId, sanitize};

/// What the text of one prompt window is for.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ReplyTarget {
    pub thread: ThreadId,
    pub agent: String,
    /// The question that it answers. With `None`, it is a new message.
    pub asked: Option<Asked>,
}

/// What the prompt window shows of the thread that it replies to. `privacy` has been applied.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct ReplyHeading {
    pub agent: String,
    pub title: String,
    /// The agent's label and the project.
    pub origin: String,
    /// The question, or the agent's last words.
    pub quote: Option<String>,
    pub is_question: bool,
}

impl Behavior {
    /// A dialog counts only while its thread waits.
    pub fn set_dialog(&mut self, now: Instant, id: &ThreadId, dialog: Option<Dialog>) {
        let is_waiting = self.activities.get(id).is_some_and(|it| it.state == State::Waiting);
        if dialog.is_some() {
            // What was said of the last request would read as said of this one.
            self.cards.close_notice(id);
        }
        self.dialogs.set(id, dialog.filter(|_| is_waiting));
        self.refresh(now);
    }

    /// As [`Self::report`], for a report that comes from an adapter.
    pub fn report_from_adapter(&mut self, now: Instant, host: Host, report: Report) {
        if let Some(folder) =
            report.details.folder.clone().filter(|_| report.state == State::Waiting)
        {
            self.dialogs
                .set_folder(ThreadId { host: host.clone(), key: report.id.clone() }, folder);
        }
        self.report(now, host, report);
    }

    pub fn has_dialog(&self, id: &ThreadId) -> bool {
        self.dialogs.get(id).is_some()
    }

    pub fn set_steering(&mut self, now: Instant, id: ThreadId, steering: Steering) {
        self.dialogs.set_steering(id, steering);
        self.refresh(now);
    }

    /// The cards as they are now have been on screen, at rest, since this time.
    pub fn handle_cards_drawn(&mut self, now: Instant, since: Instant) {
        if self.cards.note_drawn(since) {
            self.refresh(now);
        }
    }

    /// Says on a thread's card why something that the user did had no effect.
    pub fn show_notice(&mut self, now: Instant, id: &ThreadId, notice: &str) {
        self.cards.show_notice(now, id, sanitize(notice).unwrap_or_default());
        self.refresh(now);
    }

    /// Takes a prompt's text. Returns what to tell the agent, which is nothing while questions are left.
    pub fn take_text(
        &mut self,
        now: Instant,
        target: &ReplyTarget,
        text: String,
    ) -> Result<Option<InstructionKind>, &'static str> {
        if !self.preferences.answering {
            return Err("Answering has been turned off in the settings");
        }
        if self.lost_hosts.contains(&target.thread.host) {
            return Err("Its machine can’t be reached, so nothing was sent");
        }
        let Some(asked) = target.asked else {
            let can_reply = self.dialogs.steering(&target.thread).can_reply;
            let reply = can_reply.then_some(Some(InstructionKind::Reply(text)));
            return reply.ok_or("That thread has closed, or takes no reply now");
        };
        let answer = self.dialogs.answer_in_words(&target.thread, asked, text);
        self.refresh(now);
        let answer = answer.ok_or("That question is no longer open")?;
        Ok(answer.map(|answer| InstructionKind::Answer(asked.dialog, answer)))
    }

    /// The only way to an answer, a reply or a stop.
    pub(super) fn press_button(&mut self, PressedButton { thread, asked, action }: PressedButton) {
        let Some(activity) = self.activities.get(&thread) else { return };
        let target = ReplyTarget { thread, agent: activity.agent.clone(), asked };
        let kind = match (action, asked) {
            (ButtonAction::Reply, _) => {
                let heading = self.reply_heading(activity);
                self.cards.contract();
                return self.effects.push_back(BehaviorEffect::OpenReply(target, heading));
            }
            (ButtonAction::Stop, _) => Some(InstructionKind::Stop),
            (_, Some(asked)) => (self.dialogs.press(&target.thread, asked, action))
                .map(|answer| InstructionKind::Answer(asked.dialog, answer)),
            (_, None) => None,
        };
        match kind {
            Some(kind) => {
                self.effects.push_back(BehaviorEffect::Instruct(target, kind));
                self.cards.finish_with_keys();
            }
            // A request that has just been revealed needs more room than its card had.
            None if action == ButtonAction::Reveal => self.cards.open_at_once(target.thread),
            None => {}
        }
    }

    fn reply_heading(&self, activity: &Activity) -> ReplyHeading {
        let is_private = self.preferences.privacy;
        let CardContent { agent, title, origin, .. } =
            CardContent::header(activity, is_private, false, true);
        let question = self.dialogs.get(&activity.id).and_then(|open| open.question());
        let last_words =
            activity.message.clone().filter(|_| !is_private && activity.state.is_finished());
        let quote = question.map_or(last_words, |it| sanitize(&it.question.text));
        ReplyHeading { agent, title, origin, quote, is_question: question.is_some() }
    }
}
