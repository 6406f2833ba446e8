//! The races between the status and the transcript, in virtual time.

use std::time::SystemTime;

use deskimp_core::activity::State::{Failed, Idle, Review, Waiting, Working};
use serde_json::json;

use super::*;

enum SessionStep {
    Is(SessionStatus),
    Says(Value),
    ShowsDialog,
    Leaves,
    /// It removes its file, and its exit will be heard.
    Quits,
    Exits(Option<u32>),
}
use SessionStep::{Exits, Is, Leaves, Quits, Says, ShowsDialog};

const BUSY: SessionStep = Is(SessionStatus::Busy);
const ASKS: SessionStep = Is(SessionStatus::Waiting);
const STOPS: SessionStep = Is(SessionStatus::Idle);

fn answer() -> SessionStep {
    Says(json!({"type": "assistant", "message": {"stop_reason": "end_turn"}}))
}

fn prompt() -> SessionStep {
    Says(json!({"type": "user", "message": {"content": "Go"}}))
}

fn refusal() -> SessionStep {
    Says(json!({"type": "declined-call"}))
}

fn one_child() -> SessionStep {
    Says(json!({"type": "system", "subtype": "turn_duration", "pendingBackgroundAgentCount": 1}))
}

/// Takes steps at these milliseconds, and returns what was reported when, until no timer is left.
fn run(
    is_headless: bool,
    steps: impl IntoIterator<Item = (u64, SessionStep)>,
) -> Vec<(u64, State)> {
    let start = Instant::now();
    let session_file = |status, time| SessionFile {
        status: Some(status),
        status_since: Some(SystemTime::UNIX_EPOCH + Duration::from_millis(time + 1)),
        is_headless,
        ..SessionFile::default()
    };
    let first = SessionFile {
        status_since: Some(SystemTime::UNIX_EPOCH),
        ..session_file(SessionStatus::Idle, 0)
    };
    let mut session = ClaudeSession::new(start, first, Duration::ZERO, SessionLocation::Unknown);
    let mut reports = Vec::new();
    let mut poll = |session: &mut ClaudeSession, now: Instant| {
        if let [AgentEvent::Report(report)] = &session.poll(now)[..] {
            reports.push(((now - start).as_millis() as u64, report.state));
        }
    };
    for (time, step) in steps {
        let now = start + Duration::from_millis(time);
        while let Some(due) = session.deadline().filter(|&due| due <= now) {
            poll(&mut session, due);
        }
        match step {
            Is(status) => session.handle_session_file(now, session_file(status, time)),
            Says(line) => session.handle_line(&line),
            Leaves => session.handle_leaving(now),
            ShowsDialog => {
                let waiting_for = Some("dialog open".into());
                let file =
                    SessionFile { waiting_for, ..session_file(SessionStatus::Waiting, time) };
                session.handle_session_file(now, file);
            }
            Quits => {
                session.handle_leaving(now);
                session.expect_exit();
            }
            Exits(code) => session.handle_exit(code),
        }
        poll(&mut session, now);
    }
    while let Some(due) = session.deadline() {
        poll(&mut session, due);
    }
    reports
}

#[test]
fn a_finish_shows_once_the_transcript_has_it_however_late() {
    let finish = |written| run(false, [(0, BUSY), (1000, STOPS), (written, answer())]);
    assert_eq!(finish(1020), [(0, Working), (1120, Review)]);
    assert_eq!(finish(1200), [(0, Working), (1200, Review)]);
    assert_eq!(finish(5000), [(0, Working), (1330, Idle), (5000, Review)]);
}

#[test]
fn silence_is_not_completion() {
    assert_eq!(run(false, [(0, BUSY), (100, answer()), (1_200_000, prompt())]), [(0, Working)]);
}

#[test]
fn a_dip_before_a_queued_turn_or_a_childs_result_is_not_a_finish() {
    let queued = [(0, BUSY), (90, answer()), (100, STOPS), (120, BUSY), (300, prompt())];
    assert_eq!(run(false, queued), [(0, Working)]);
    let slow = [(0, BUSY), (90, answer()), (90, one_child()), (9000, STOPS), (9900, BUSY)];
    assert_eq!(run(false, slow), [(0, Working)]);
}

#[test]
fn a_refusal_does_not_blink_but_work_that_goes_on_after_it_shows() {
    let refuse = |rest: Vec<_>| run(false, [(0, ASKS)].into_iter().chain(rest));
    let blink = vec![(100, BUSY), (110, refusal()), (200, STOPS)];
    assert_eq!(refuse(blink), [(0, Waiting), (200, Idle)]);
    let goes_on = vec![(90, refusal()), (100, BUSY), (900, STOPS), (950, answer())];
    assert_eq!(refuse(goes_on), [(0, Waiting), (430, Working), (1020, Review)]);
    assert_eq!(refuse(vec![(100, BUSY)]), [(0, Waiting), (125, Working)]);
}

#[test]
fn a_turn_too_short_to_be_seen_busy_still_ends_in_review_once() {
    let steps =
        [(0, BUSY), (10, answer()), (20, STOPS), (500, answer()), (900, STOPS), (950, answer())];
    assert_eq!(run(false, steps), [(0, Working), (140, Review), (1020, Review)]);
}

#[test]
fn a_sub_agents_answer_is_not_its_parents() {
    let child =
        json!({"type": "assistant", "isSidechain": true, "message": {"stop_reason": "end_turn"}});
    assert_eq!(
        run(false, [(0, BUSY), (50, Says(child)), (100, STOPS)]),
        [(0, Working), (430, Idle)]
    );
}

#[test]
fn a_headless_run_is_judged_by_its_transcript_unless_it_is_cut_short() {
    let trailing = [(0, BUSY), (100, Leaves), (150, answer())];
    assert_eq!(run(true, trailing), [(0, Working), (150, Review)]);
    assert_eq!(run(true, [(0, BUSY), (100, Leaves)]), [(0, Working), (430, Idle)]);
    let killed = [(0, BUSY), (50, answer()), (50, one_child()), (100, Exits(None))];
    assert_eq!(run(true, killed), [(0, Working), (100, Idle)]);
}

fn user(text: &str) -> SessionStep {
    Says(json!({"type": "user", "message": {"content": text}}))
}

fn tool_call(name: &str) -> SessionStep {
    let content = json!([{"type": "tool_use", "id": "1", "name": name, "input": {}}]);
    Says(json!({"type": "assistant", "message": {"content": content}}))
}

fn tool_result(result: Value) -> SessionStep {
    let content = json!([{"type": "tool_result", "tool_use_id": "1"}]);
    Says(json!({"type": "user", "message": {"content": content}, "toolUseResult": result}))
}

fn question() -> SessionStep {
    let content = json!([{"type": "text", "text": "It fails. Shall I fix it?"}]);
    Says(json!({"type": "assistant", "message": {"stop_reason": "end_turn", "content": content}}))
}

fn scheduled(cron: &str) -> SessionStep {
    Says(json!({"type": "system", "subtype": "scheduled_task_fire", "cron": cron}))
}

fn goal(is_met: bool) -> SessionStep {
    Says(json!({"type": "attachment", "attachment": {"type": "goal_status", "met": is_met}}))
}

fn notice(text: &str) -> SessionStep {
    Says(json!({"type": "system", "subtype": "informational", "content": text}))
}

fn turn_end() -> SessionStep {
    Says(json!({"type": "system", "subtype": "turn_duration"}))
}

/// The state in which a turn with these lines ends.
fn ending(lines: impl IntoIterator<Item = SessionStep>) -> State {
    let steps = [BUSY].into_iter().chain(lines).chain([turn_end(), STOPS]);
    let reports = run(false, (0..).zip(steps));
    assert_eq!(reports.len(), 2, "{reports:?}");
    reports[1].1
}

#[test]
fn a_command_is_announced_only_if_it_leads_to_work_or_a_question() {
    let shell = || user("<bash-stdout>a.txt</bash-stdout>");
    assert_eq!(ending([user("<command-name>/compact</command-name>")]), Idle);
    assert_eq!(ending([shell(), answer()]), Idle);
    assert_eq!(ending([shell(), question()]), Review);
    assert_eq!(ending([shell(), tool_call("Edit"), answer()]), Review);
    assert_eq!(ending([shell(), answer(), prompt(), answer()]), Review);
    assert_eq!(ending([user("<command-name>/init</command-name>"), answer()]), Review);
}

#[test]
fn a_loop_is_announced_only_when_it_ends_or_asks() {
    let (wake_up, often, once) =
        (json!({"scheduledFor": 1_798_700_580_000_u64}), "*/5 * * * *", "3 7 * * *");
    assert_eq!(ending([prompt(), tool_result(json!({"recurring": true})), answer()]), Idle);
    assert_eq!(ending([prompt(), tool_result(json!({"recurring": false})), answer()]), Review);
    assert_eq!(ending([scheduled(often), answer()]), Idle);
    assert_eq!(ending([scheduled(often), question()]), Review);
    assert_eq!(ending([scheduled(often), tool_call("CronDelete"), answer()]), Review);
    assert_eq!(ending([scheduled(often), answer(), prompt(), answer()]), Review);
    let report = user("<task-notification>");
    assert_eq!(ending([scheduled(often), answer(), one_child(), report, answer()]), Idle);
    assert_eq!(ending([scheduled(once), tool_result(wake_up), answer()]), Idle);
    assert_eq!(ending([scheduled(once), answer()]), Review);
}

#[test]
fn a_goal_is_done_only_when_it_is_met() {
    let judged = |verdict: Vec<_>| {
        let turn = [(0, BUSY), (1, goal(false)), (2, prompt()), (3, answer()), (100, STOPS)];
        run(false, turn.into_iter().chain(verdict))
    };
    assert_eq!(judged(vec![(600, goal(true))]), [(0, Working), (600, Review)]);
    let impossible =
        json!({"type": "attachment", "attachment": {"type": "goal_status", "failed": true}});
    assert_eq!(judged(vec![(600, Says(impossible))]), [(0, Working), (600, Failed)]);
    let retrying = vec![(600, notice("Goal still active · retrying in 1 min")), (601, turn_end())];
    assert_eq!(judged(retrying), [(0, Working), (600, Working)]);
    let cleared = vec![(600, notice("Goal paused · send a message")), (9000, goal(true))];
    assert_eq!(judged(cleared), [(0, Working), (600, Waiting), (9000, Idle)]);
}

#[test]
fn a_queued_message_that_is_slow_to_start_causes_no_finish() {
    let queued = Says(json!({"type": "queue-operation", "operation": "enqueue"}));
    let steps = [(0, BUSY), (10, queued), (90, answer()), (100, STOPS), (900, BUSY)];
    assert_eq!(run(false, steps), [(0, Working)]);
}

#[test]
fn an_answer_copied_from_another_session_is_not_news() {
    for mark in [json!({"forkedFrom": {}}), json!({"requestSessionId": "a", "sessionId": "b"})] {
        let mut line = mark;
        (line["type"], line["message"]) = ("assistant".into(), json!({"stop_reason": "end_turn"}));
        assert_eq!(ending([Says(line)]), Idle);
    }
}

#[test]
fn a_dialog_is_a_wait_only_if_it_holds_up_a_turn() {
    let with_dialog = |rest: Vec<_>| {
        run(false, [(0, BUSY), (1, prompt()), (100, ShowsDialog)].into_iter().chain(rest))
    };
    assert_eq!(with_dialog(vec![(200, answer()), (5000, STOPS)]), [(0, Working), (220, Review)]);
    assert_eq!(with_dialog(vec![(200, answer()), (200, one_child())]), [(0, Working)]);
    assert_eq!(with_dialog(vec![(5000, BUSY)]), [(0, Working), (2100, Waiting), (5025, Working)]);
}

#[test]
fn a_run_that_records_no_ending_is_judged_by_its_exit() {
    let exit = |code| run(true, [(0, BUSY), (100, Quits), (3000, Exits(code))])[1];
    assert_eq!(
        [Some(0), Some(1), Some(143), None].map(exit),
        [Review, Failed, Idle, Review].map(|state| (3000, state))
    );
    assert_eq!(run(true, [(0, BUSY), (100, Exits(None))]), [(0, Working), (100, Idle)]);
    // This is `claude -p /cost`, or a run that Ctrl-C ended.
    let input = Says(json!({"type": "user", "timestamp": "2026-12-25T05:09:39Z"}));
    let recorded = [(0, BUSY), (50, input), (100, Quits), (3000, Exits(Some(0)))];
    assert_eq!(run(true, recorded), [(0, Working), (3000, Idle)]);
}
