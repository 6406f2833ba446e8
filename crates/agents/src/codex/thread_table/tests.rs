//! Threads, their turns and their families together, in virtual time.

use std::sync::{Arc, mpsc};
use std::time::SystemTime;

use deskimp_core::activity::Report;
use deskimp_core::activity::State::{Idle, Review, Waiting, Working};

use super::*;
use crate::AgentEvent;
use crate::codex::call::{CallKind, ToolCall};
use crate::codex::line::{RolloutItem, RolloutLine, ThreadMeta, TurnOutcome, TurnTrigger};
use crate::codex::turn::ThreadStatus;

/// A thread table, and a clock that moves only when it is told to.
struct Simulation {
    table: ThreadTable,
    start: Instant,
    elapsed: Duration,
    /// How many threads the last publishing looked at.
    visited: usize,
}

impl Simulation {
    fn new() -> Self {
        Self {
            table: ThreadTable::default(),
            start: Instant::now(),
            elapsed: Duration::ZERO,
            visited: 0,
        }
    }

    fn now(&self) -> Instant {
        self.start + self.elapsed
    }

    fn wall(&self) -> SystemTime {
        SystemTime::UNIX_EPOCH + self.elapsed
    }

    fn write(&mut self, id: &str, is_news: bool, entry: RolloutItem) {
        self.table.thread(id).has_hidden_owner = true;
        let (now, written) = (self.now(), Some(self.wall()));
        self.table.thread(id).handle_line(
            now,
            is_news,
            RolloutLine { written, happened: None, entry },
        );
    }

    /// Writes new lines to the rollout of thread "a".
    fn play(&mut self, entries: impl IntoIterator<Item = RolloutItem>) {
        entries.into_iter().for_each(|entry| self.write("a", true, entry));
    }

    fn daemon_says(&mut self, id: &str, status: ThreadStatus) {
        self.table.handle_daemon(self.now(), DaemonEvent::Status { id: id.into(), status });
    }

    /// Lets time pass, and returns what is then reported.
    fn reports_after(&mut self, milliseconds: u64) -> Vec<Report> {
        self.elapsed += Duration::from_millis(milliseconds);
        let now = self.now();
        self.table.advance(now);
        let (sender, reports) = mpsc::channel();
        let emit: Emit = Arc::new(move |event| {
            if let AgentEvent::Report(report) = event {
                sender.send(report).unwrap();
            }
        });
        self.visited =
            self.table.publish(Moment { instant: now, wall: self.wall() }, &emit, false).len();
        reports.try_iter().collect()
    }

    fn states_after(&mut self, milliseconds: u64) -> Vec<State> {
        self.reports_after(milliseconds).iter().map(|report| report.state).collect()
    }
}

const STARTED: RolloutItem = RolloutItem::Started { turn: None, trigger: TurnTrigger::Other };
const PROMPTED: RolloutItem = RolloutItem::Started { turn: None, trigger: TurnTrigger::Prompt };
const GOAL_TURN: RolloutItem = RolloutItem::Started { turn: None, trigger: TurnTrigger::Goal };
const DONE: RolloutItem = RolloutItem::Ended(TurnOutcome::Done(None));
const ABORTED: RolloutItem = RolloutItem::Ended(TurnOutcome::Aborted);
const PLAN: RolloutItem = RolloutItem::Plan(String::new());
const ERRAND: [RolloutItem; 3] = [STARTED, RolloutItem::Errand, DONE];
const HOUR: u64 = 3_600_000;

fn answer(words: &str) -> RolloutItem {
    RolloutItem::Ended(TurnOutcome::Done(Some(words.into())))
}

#[test]
fn a_turn_found_under_way_is_as_old_as_its_first_line() {
    let mut codex = Simulation::new();
    codex.write("a", false, STARTED);
    let reports = codex.reports_after(90_000);
    assert_eq!((reports[0].state, reports[0].age), (Working, Duration::from_secs(90)));
}

#[test]
fn an_aborted_question_stays_waiting_for_one_second_from_its_line() {
    let mut codex = Simulation::new();
    codex.write("a", true, STARTED);
    let question = ToolCall { id: "call".into(), kind: CallKind::Question, ..ToolCall::default() };
    codex.write("a", true, RolloutItem::Call(question));
    assert_eq!(codex.states_after(3_600_000), [Waiting]);
    codex.write(
        "a",
        true,
        RolloutItem::Output { call: "call".into(), was_aborted: true, session: None },
    );
    assert_eq!(codex.states_after(999), []);
    assert_eq!(codex.states_after(1), [Working]);
}

#[test]
fn a_turn_that_only_the_daemon_ends_drops_out_after_one_second() {
    let mut codex = Simulation::new();
    codex.write("a", true, STARTED);
    codex.daemon_says("a", ThreadStatus::Active);
    assert_eq!(codex.states_after(60_000), [Working]);
    codex.daemon_says("a", ThreadStatus::Idle);
    assert_eq!(codex.states_after(999), []);
    assert_eq!(codex.states_after(1), [Idle]);
}

#[test]
fn a_parent_finishes_only_when_its_sub_agent_does() {
    let mut codex = Simulation::new();
    codex.write("parent", true, STARTED);
    let meta = ThreadMeta { parent: Some("parent".into()), ..ThreadMeta::default() };
    codex.write("child", true, RolloutItem::Meta(meta));
    codex.write("child", true, STARTED);
    assert_eq!(codex.states_after(0), [Working]);
    codex.write("parent", true, DONE);
    assert_eq!(codex.states_after(3_600_000), []);
    codex.write("child", true, DONE);
    assert_eq!(codex.states_after(0), [Review]);
}

#[test]
fn a_queued_prompt_leaves_no_review_before_its_turn() {
    let mut codex = Simulation::new();
    codex.play([PROMPTED, DONE]);
    assert_eq!(codex.states_after(100), [Working]);
    codex.play([PROMPTED]);
    assert_eq!(codex.states_after(HOUR), []);
    codex.play([DONE]);
    assert_eq!(codex.states_after(300), [Review]);
}

#[test]
fn a_goal_works_between_its_turns_until_it_stops() {
    let kind = CallKind::Goal { is_active: Some(false) };
    let reached = RolloutItem::Call(ToolCall { kind, ..ToolCall::default() });
    let paused = RolloutItem::Goal { is_active: false, objective: None };
    for (last_turn, milliseconds, expected) in [
        (vec![reached, DONE], 300, Review),
        (vec![paused.clone(), DONE], 300, Review),
        (vec![DONE, paused], 300, Review),
        (vec![ABORTED], 0, Idle),
        (vec![RolloutItem::Ended(TurnOutcome::Failed(None))], 300, State::Failed),
        // It was cleared outside the daemon, which nothing records.
        (vec![DONE], 5000, Review),
    ] {
        let mut codex = Simulation::new();
        codex.play([GOAL_TURN, DONE]);
        assert_eq!(codex.states_after(4000), [Working]);
        codex.play([PROMPTED, DONE]);
        assert_eq!(codex.states_after(4000), []);
        codex.play([GOAL_TURN]);
        codex.play(last_turn);
        assert_eq!(codex.states_after(milliseconds), [expected]);
        codex.play([PROMPTED, DONE]);
        assert_eq!(codex.states_after(300), [Review]);
    }
}

#[test]
fn the_daemon_tells_that_a_goal_was_cleared() {
    let mut codex = Simulation::new();
    codex.play([GOAL_TURN, DONE]);
    codex.table.handle_daemon(codex.now(), DaemonEvent::GoalStopped { id: "a".into() });
    assert_eq!(codex.states_after(300), [Review]);
}

#[test]
fn an_errand_has_no_result_of_its_own() {
    let mut codex = Simulation::new();
    codex.play([PROMPTED, answer("Read")]);
    assert_eq!(codex.states_after(HOUR), [Review]);
    codex.play(ERRAND);
    assert_eq!(codex.states_after(HOUR), [Idle]);

    // A queued errand ran before anyone could read the answer.
    codex.play([PROMPTED, answer("Unread")]);
    codex.play(ERRAND);
    let reports = codex.reports_after(HOUR);
    assert_eq!((reports[0].state, reports[0].message.as_deref()), (Review, Some("Unread")));

    // Compacting in the middle of a turn changes nothing.
    codex.play([PROMPTED, RolloutItem::Prompt("Go".into()), RolloutItem::Errand, DONE]);
    assert_eq!(codex.states_after(HOUR), [Review]);
}

#[test]
fn a_plan_waits_until_the_user_does_anything_else() {
    let answers: [fn(&mut Simulation); 5] = [
        |codex| codex.play([PROMPTED, ABORTED]),
        |codex| codex.play([RolloutItem::Settings]),
        |codex| codex.play(ERRAND),
        |codex| codex.table.release(&["a".into()]),
        |codex| {
            codex.write("b", true, STARTED);
            codex.write("b", true, RolloutItem::Prompt("Read the approved plan at /p.md".into()));
            codex.write("b", true, ABORTED);
        },
    ];
    for answer in answers {
        let mut codex = Simulation::new();
        codex.play([PROMPTED, PLAN, DONE]);
        assert_eq!(codex.states_after(300), [Waiting]);
        assert_eq!(codex.states_after(HOUR), []);
        answer(&mut codex);
        assert_eq!([codex.states_after(0), codex.states_after(2000)].concat(), [Idle]);
    }
}

#[test]
fn an_accepted_plan_goes_straight_to_work() {
    let mut codex = Simulation::new();
    codex.play([PROMPTED, PLAN, DONE]);
    assert_eq!(codex.states_after(300), [Waiting]);
    codex.play([RolloutItem::Settings]);
    assert_eq!(codex.states_after(100), []);
    codex.play([PROMPTED]);
    assert_eq!(codex.states_after(0), [Working]);
}

#[test]
fn an_event_visits_only_its_own_family() {
    let mut codex = Simulation::new();
    (0..1000).for_each(|n| codex.write(&n.to_string(), true, STARTED));
    assert_eq!(codex.states_after(0), [Working; 1000]);
    codex.write("7", true, DONE);
    assert_eq!((codex.states_after(0), codex.visited), (vec![Review], 1));
}

#[test]
fn only_closed_threads_are_forgotten() {
    let mut codex = Simulation::new();
    codex.play([PROMPTED, PLAN, DONE]);
    for n in 0..3 * MAX_CLOSED {
        [STARTED, DONE].into_iter().for_each(|entry| codex.write(&n.to_string(), true, entry));
        codex.reports_after(1000);
    }
    assert_eq!(codex.table.all().count(), MAX_CLOSED + 1);
    assert!(codex.table.get("a").unwrap().turn.has_plan());
}
