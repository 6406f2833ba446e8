//! What the end of a turn shows.

use deskimp_core::activity::State::{Idle, Review, Waiting, Working};
use deskimp_core::activity::Subject;
use serde_json::{Value, json};
use testkit::fake_codex::{EXEC, Rig, SERVER, TERMINAL, answer, command, event, id, item, prompt};

fn plan() -> [Value; 3] {
    [
        event("task_started"),
        item(json!({"type": "Plan", "text": "1. Read"})),
        event("task_complete"),
    ]
}

#[test]
fn a_review_has_the_last_words_and_an_errand_has_no_review() {
    let rig = Rig::new();
    let _owner = rig.codex(TERMINAL, &[&id(1)]);
    let rollout = rig.rollout(&id(1), json!({}));
    let mut observer = rig.watch();
    let findings = json!({"type": "ExitedReviewMode", "review_output": {"overall_explanation": "It is sound."}});
    let shell = |source| item(json!({"type": "CommandExecution", "source": source}));
    let done = || event("task_complete");
    for (lines, state, message) in [
        (vec![answer("I stopped. May I go **on**?")], Review, Some("May I go on?")),
        (vec![item(findings), done()], Review, Some("It is sound.")),
        (vec![shell("agent"), done()], Review, None),
        (vec![prompt("Go"), shell("user_shell"), done()], Review, None),
        (vec![event("turn_aborted")], Idle, None),
        (vec![shell("user_shell"), done()], Idle, None),
        (vec![item(json!({"type": "ContextCompaction"})), done()], Idle, None),
    ] {
        rollout.add(&[event("task_started")]);
        observer.expect(Working);
        rollout.add(&lines);
        assert_eq!(observer.expect(state).message.as_deref(), message);
    }
}

#[test]
fn a_plan_from_before_the_start_waits_only_under_the_owner_that_made_it() {
    let rig = Rig::new();
    let _owner = rig.codex(TERMINAL, &[&id(1), &id(2)]);
    rig.rollout(&id(1), json!({})).add_aged(std::time::Duration::from_secs(60), &plan());
    let rollout = rig.rollout(&id(2), json!({}));
    rollout.add(&plan());
    let mut observer = rig.watch();
    let report = observer.expect(Waiting);
    assert_eq!(report.id, format!("codex:{}", id(2)));
    assert_eq!(report.message.as_deref(), Some("Implement this plan?"));
    assert_eq!(report.details.subject, Some(Subject::Plan("1. Read".into())));
    rollout.add(&[event("thread_settings_applied")]);
    observer.expect(Idle);
    observer.expect_no_more();
}

#[test]
fn a_headless_run_asks_nobody_about_its_plan() {
    let rig = Rig::new();
    let _owner = rig.codex(EXEC, &[&id(1)]);
    let rollout = rig.rollout(&id(1), json!({"originator": "codex_exec"}));
    let mut observer = rig.watch();
    rollout.add(&plan());
    observer.expect(Review);
}

#[test]
fn only_an_open_call_in_a_terminal_may_await_approval() {
    for (arguments, may_await) in
        [(TERMINAL, true), (&["--profile", "review"], true), (EXEC, false), (SERVER, false)]
    {
        let rig = Rig::new();
        let _owner = rig.codex(arguments, &[&id(1), &id(2)]);
        let parent = rig.rollout(&id(1), json!({}));
        let child = rig.rollout(&id(2), json!({"parent_thread_id": id(1)}));
        let mut observer = rig.watch();
        child.add(&[event("task_started"), command("make")]);
        assert_eq!(observer.expect(Working).may_await_approval, may_await);
        parent.add(&[event("task_started")]);
        child.add(&[json!({"type": "response_item", "payload":
            {"type": "function_call_output", "call_id": "call"}})]);
        observer.until_latest(|report| report.state == Working && !report.may_await_approval);
        parent.add(&[command("make")]);
        observer.until_latest(|report| report.may_await_approval == may_await);
    }
}
