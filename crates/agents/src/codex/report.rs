//! Turns a thread's changes into events for the pet.

use deskimp_core::activity::{Report, State};
use deskimp_core::agents::CODEX;
use deskimp_core::model::location::SessionLocation;
use deskimp_os::processes;

use super::owner::{OwnerRole, ThreadLocation};
use super::thread::{CodexThread, LastReport};
use super::turn::TurnStatus;
use crate::clock::Moment;
use crate::{AgentEvent, Emit, project_name};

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
    let TurnStatus { state, message, since, has_open_call } =
        family.unwrap_or_else(|| thread.turn.turn_status());
    let (role, last) = (thread.role(), std::mem::take(&mut thread.last_report));
    let next = LastReport {
        state,
        message,
        title: thread.title().cloned(),
        endings: thread.turn.endings,
        launch: thread.launch.unwrap_or_default(),
        may_await_approval: has_open_call && state == State::Working && role == OwnerRole::Terminal,
    };
    let has_changed = (state, &next.message) != (last.state, &last.message)
        || (state.is_finished() && next.endings != last.endings);
    let has_new_detail = state == State::Working
        && (next.launch, next.may_await_approval) != (last.launch, last.may_await_approval);
    if let Some(meta) = thread.meta.as_ref().filter(|_| has_changed || has_new_detail) {
        let was_busy = matches!(last.state, State::Working | State::Waiting);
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
            message: next.message.clone(),
            details: Box::default(),
            location: thread.place.location.clone(),
            launch: next.launch,
            may_await_approval: next.may_await_approval,
            age: since.and_then(|time| now.wall.duration_since(time).ok()).unwrap_or_default(),
        }));
    } else if let Some(title) =
        next.title.clone().filter(|_| next.title != last.title && state != State::Idle)
    {
        emit(AgentEvent::Retitle { id: activity_id(id), title });
    }
    thread.turn.is_reported |= state.is_finished();
    thread.last_report = next;
}

pub fn activity_id(thread: &str) -> String {
    format!("codex:{thread}")
}
