use super::open_turn::MAX_OPEN_CALLS;
use super::*;
use crate::codex::call::ToolCall;

fn feed(turn: &mut TurnTracker, now: Instant, entry: RolloutItem) {
    turn.handle_line(now, RolloutLine { written: None, happened: None, entry }, true);
}

fn run(command: &str) -> Action {
    Action::of(Some(Subject::Command(command.into())))
}

fn call(id: &str) -> RolloutItem {
    RolloutItem::Call(ToolCall { id: id.into(), action: run(id), ..ToolCall::default() })
}

fn output(id: &str, was_aborted: bool) -> RolloutItem {
    RolloutItem::Output { call: id.into(), was_aborted, session: None }
}

fn running(now: Instant) -> TurnTracker {
    let mut turn = TurnTracker::default();
    feed(
        &mut turn,
        now,
        RolloutItem::Started { turn: Some("turn".into()), trigger: TurnTrigger::Other },
    );
    feed(&mut turn, now, call("make"));
    turn
}

fn state_at(turn: &mut TurnTracker, now: Instant) -> State {
    turn.advance(now);
    turn.turn_status().state
}

#[test]
fn silence_is_work_and_sets_no_timer() {
    let now = Instant::now();
    let mut turn = running(now);
    assert_eq!(turn.deadline(), None);
    assert_eq!(state_at(&mut turn, now + Duration::from_secs(20 * 60)), State::Working);
}

#[test]
fn a_grant_shows_work_and_a_denial_never_does() {
    let now = Instant::now();
    for is_denied in [false, true] {
        let mut turn = running(now);
        turn.handle_daemon(now, Some(ThreadStatus::AwaitsApproval));
        turn.handle_daemon(now, Some(ThreadStatus::Active));
        assert_eq!(state_at(&mut turn, now), State::Waiting);
        if is_denied {
            feed(&mut turn, now, output("make", true));
        }
        let expected = if is_denied { State::Waiting } else { State::Working };
        assert_eq!(state_at(&mut turn, now + VERDICT_DELAY), expected);
    }
}

#[test]
fn a_hook_waits_for_its_own_call_and_a_late_one_is_ignored() {
    let now = Instant::now();
    let mut turn = running(now);
    feed(&mut turn, now, call("ls"));
    turn.handle_hook(Some("turn"), run("make"));
    feed(&mut turn, now, output("ls", false));
    assert_eq!(state_at(&mut turn, now), State::Waiting);

    feed(&mut turn, now, output("make", false));
    turn.handle_hook(Some("turn"), run("make"));
    turn.handle_hook(Some("an earlier turn"), run("rm"));
    assert_eq!(state_at(&mut turn, now), State::Working);
}

#[test]
fn the_daemon_stands_in_for_a_rollout_that_says_nothing() {
    let now = Instant::now();
    for (last, expected) in
        [(ThreadStatus::Idle, State::Review), (ThreadStatus::SystemError, State::Failed)]
    {
        let mut turn = TurnTracker::default();
        turn.handle_daemon(now, Some(last));
        assert_eq!(state_at(&mut turn, now), State::Idle);
        turn.handle_daemon(now, Some(ThreadStatus::Active));
        turn.handle_daemon(now, Some(last));
        assert_eq!(state_at(&mut turn, now), State::Working);
        assert_eq!(state_at(&mut turn, now + CLOSING_DELAY), expected);
    }
}

#[test]
fn a_daemon_that_lags_behind_the_rollout_changes_nothing() {
    let now = Instant::now();
    let mut turn = running(now);
    feed(&mut turn, now, RolloutItem::Ended(TurnOutcome::Done(None)));
    for status in
        [ThreadStatus::Idle, ThreadStatus::Active, ThreadStatus::Idle, ThreadStatus::NotLoaded]
    {
        turn.handle_daemon(now, Some(status));
        assert_eq!((state_at(&mut turn, now), turn.endings), (State::Review, 1));
    }
}

#[test]
fn a_flood_of_calls_pushes_out_no_question() {
    let now = Instant::now();
    let mut turn = running(now);
    feed(
        &mut turn,
        now,
        RolloutItem::Call(ToolCall { kind: CallKind::Question, ..ToolCall::default() }),
    );
    (0..2 * MAX_OPEN_CALLS).for_each(|n| feed(&mut turn, now, call(&n.to_string())));
    assert_eq!(state_at(&mut turn, now), State::Waiting);
}
