//! Turns a thread's changes into events for the pet.

use std::hash::{DefaultHasher, Hash, Hasher};

use deskimp_core::activity::{Details, Report, State, Subject};
use deskimp_core::agents::CODEX;
use deskimp_core::model::location::SessionLocation;
use deskimp_os::processes;
use serde::Serialize;

use super::call::Action;
use super::owner::{OwnerRole, ThreadLocation};
use super::patch::UNKNOWN_FILES;
use super::thread::{CodexThread, LastReport};
use super::turn::TurnStatus;
use crate::clock::Moment;
use crate::{AgentEvent, Emit, project_name, tool_input};

/// Reports a top-level thread if it has changed. `family` is its status while any member is busy.
pub fn report(
    id: &str,
    thread: &mut CodexThread,
    family: Option<TurnStatus>,
    process_epoch: Option<u64>,
    now: Moment,
    emit: &Emit,
) {
    // A parent's outcome is held back while its sub-agents work, and is reported when they end.
    thread.turn.is_seen &= family.is_none();
    let TurnStatus { state, message, mut action, since, approvable_calls } =
        family.unwrap_or_else(|| thread.turn.turn_status());
    let (role, last) = (thread.role(), std::mem::take(&mut thread.last_report));
    let may_await_approval =
        approvable_calls > 0 && state == State::Working && role == OwnerRole::Terminal;
    // The terminal's title may turn this report into a wait, and does not say for which call.
    if may_await_approval && approvable_calls > 1 {
        action = Action::default();
    }
    let message = message.or_else(|| message_for(state, action.subject.as_ref()));
    let details = match thread.meta.as_ref().filter(|_| state != State::Idle) {
        Some(meta) => Details {
            subject: action.subject,
            reason: action.reason.filter(|_| state == State::Waiting || may_await_approval),
            ..thread.facts.details(meta)
        },
        None => Details::default(),
    };
    let details = Box::new(details);
    let next = LastReport {
        state,
        subject_hash: hash(&(&message, &details.subject)),
        details_hash: hash(&(&message, &details)),
        title: thread.title().cloned(),
        endings: thread.turn.endings,
        launch: thread.launch.unwrap_or_default(),
        may_await_approval,
    };
    let has_changed = state != last.state
        || (state == State::Waiting && next.subject_hash != last.subject_hash)
        || (state.is_finished() && next.endings != last.endings);
    let was_busy = matches!(last.state, State::Working | State::Waiting);
    let has_new_detail = state == State::Working
        && (next.launch, next.may_await_approval) != (last.launch, last.may_await_approval);
    if let Some(meta) = thread.meta.as_ref().filter(|_| has_changed || has_new_detail) {
        // The daemon's threads outlive their terminal, and can be resumed in another.
        let has_no_terminal = role == OwnerRole::Daemon && thread.place.viewer.is_none();
        let is_lost = has_no_terminal || thread.place.location == SessionLocation::Unknown;
        // Finding a daemon's terminal reads every process, so a result that still holds is kept.
        let is_current = role == OwnerRole::Daemon
            && process_epoch.is_some_and(|epoch| thread.place_epoch == Some(epoch))
            && thread.place.viewer.and_then(processes::start_time).is_some();
        if state != State::Idle && (!was_busy || is_lost) && !is_current {
            let is_turn_start = role == OwnerRole::Daemon && !was_busy && thread.turn.is_live;
            thread.place_epoch = process_epoch.filter(|_| is_turn_start);
            let is_under_way = was_busy || (!thread.turn.is_live && since.is_some());
            let earlier = is_under_way.then_some(&thread.place.location);
            thread.place = ThreadLocation::find(id, meta, role, thread.owner.as_ref(), earlier);
        }
        let since = since.filter(|_| last.state == State::Idle);
        emit(AgentEvent::Report(Report {
            id: activity_id(id),
            agent: CODEX.name.into(),
            state,
            title: next.title.clone(),
            project: meta.folder.as_deref().and_then(project_name),
            message,
            details,
            location: thread.place.location.clone(),
            launch: next.launch,
            may_await_approval: next.may_await_approval,
            age: since.and_then(|time| now.wall.duration_since(time).ok()).unwrap_or_default(),
        }));
    } else {
        if let Some(title) =
            next.title.clone().filter(|_| next.title != last.title && state != State::Idle)
        {
            emit(AgentEvent::Retitle { id: activity_id(id), title });
        }
        // A finish is final, and by now we may hold only the last words of its answer.
        if was_busy && next.details_hash != last.details_hash {
            emit(AgentEvent::Describe { id: activity_id(id), message, details });
        }
    }
    thread.turn.is_reported |= state.is_finished();
    thread.last_report = next;
}

/// The message for a subject whose own summary would mislead.
fn message_for(state: State, subject: Option<&Subject>) -> Option<String> {
    match subject {
        // Nobody knows how many files there are.
        Some(Subject::Files(files)) if files.last()?.path == UNKNOWN_FILES => {
            let paths: Vec<_> = files.iter().map(|file| file.path.as_str()).collect();
            Some(format!("Edit: {}", paths.join(", ")))
        }
        _ => tool_input::request_to_use(state, subject),
    }
}

/// Tells whether a value has changed, without holding a copy of its text.
fn hash(value: &impl Serialize) -> u64 {
    let mut hasher = DefaultHasher::new();
    serde_json::to_vec(value).unwrap_or_default().hash(&mut hasher);
    hasher.finish()
}

pub fn activity_id(thread: &str) -> String {
    format!("codex:{thread}")
}

/// The reverse of [`activity_id`].
pub fn thread_id(activity: &str) -> Option<&str> {
    activity.strip_prefix("codex:")
}
