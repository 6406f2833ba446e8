//! Sessions that come, go, overlap, or were there before us.

use std::fs;
use std::process::{Command, Stdio};
use std::time::{Duration, SystemTime};

use deskimp_agents::AgentEvent;
use deskimp_core::activity::State::{Failed, Idle, Review, Waiting, Working};
use deskimp_core::model::location::SessionLocation;
use serde_json::json;
use testkit::fake_claude::{Config, answer, call, milliseconds, prompt, result};
use testkit::fake_codex::timestamp;

#[test]
fn many_sessions_keep_their_own_states() {
    let config = Config::watched();
    assert!(config.wait_for_source("not running"));
    let mut all: Vec<_> = (0..30).map(|n| config.start_turn(&n.to_string())).collect();
    assert!(config.wait_for_source("live, 30 open"));
    for three in all.chunks_mut(3) {
        three[0].finish();
        three[1].set_status("waiting");
        three[2].kill();
    }
    for n in 0..30 {
        config.wait_for(&n.to_string(), [Review, Waiting, Idle][n % 3]);
    }
    config.wait_for_source("live, 20 open");
    assert_eq!(config.settled_states().len(), 60);
}

#[test]
fn an_approval_from_before_we_started_has_its_age_command_and_place() {
    let config = Config::new();
    let mut claude = config.start("a");
    claude.say(prompt("Ship it"));
    claude.say(call("1", "Bash", json!({"command": "git push\n  --force"})));
    claude.entry["status"] = "waiting".into();
    claude.entry["statusUpdatedAt"] = milliseconds(SystemTime::now() - Duration::from_secs(1200));
    claude.write_entry();
    config.watch();

    let report = config.wait_for("a", Waiting);
    assert_eq!(
        [Some(report.agent), report.project, report.title, report.message].map(Option::unwrap),
        ["claude", "shop", "Ship it", "Run: git push --force"]
    );
    assert!(report.age >= Duration::from_secs(1200));
    let SessionLocation::Process(lineage) = report.location else { panic!("it has no place") };
    assert_eq!(lineage.pids[..2], [claude.process.id(), std::process::id()]);

    claude.set_status("busy");
    assert_eq!(config.wait_for("a", Working).age, Duration::ZERO);
    claude.finish();
    config.wait_for("a", Review);
}

#[test]
fn history_is_not_news_even_when_it_is_copied_in_later() {
    let config = Config::new();
    let (mut old, mut branch) = (config.start("old"), config.start("branch"));
    old.finish();
    branch.set_status("idle");
    config.watch();
    branch.say(prompt("Long ago"));
    branch.say(answer());
    assert_eq!(config.settled_states(), []);

    // Interrupted before its prompt was written, so the old answer is still the last line.
    old.set_status("busy");
    config.wait_for("old", Working);
    old.set_status("idle");
    config.wait_for("old", Idle);
    assert_eq!(config.settled_states(), [Working, Idle]);
}

#[test]
fn quitting_clears_a_review_unless_the_run_was_headless() {
    let config = Config::watched();
    let (mut person, mut script) = (config.start_turn("person"), config.start_turn("script"));
    script.entry["entrypoint"] = "sdk-cli".into();
    for (id, claude) in [("person", &mut person), ("script", &mut script)] {
        claude.finish();
        config.wait_for(id, Review);
        claude.quit();
    }
    config.wait_for("person", Idle);
    config.wait_for_source("not running");
    assert_eq!(config.settled_states().len(), 5);
    config.wait_for("script", Review);
}

#[test]
fn a_process_can_move_on_to_another_session() {
    let config = Config::watched();
    let mut claude = config.start_turn("before");
    claude.finish();
    config.wait_for("before", Review);

    claude.entry["sessionId"] = "after".into();
    claude.transcript.set_file_name("after.jsonl");
    claude.set_status("busy");
    config.wait_for("before", Idle);
    config.wait_for("after", Working);
    claude.finish();
    config.wait_for("after", Review);
}

#[test]
fn closing_one_of_two_terminals_on_a_session_leaves_the_others_turn() {
    let config = Config::watched();
    let mut first = config.start_turn("shared");
    first.finish();
    config.wait_for("shared", Review);
    let _second = config.start_turn("shared");
    first.quit();
    config.wait_for_source("1 open");
    assert_eq!(config.settled_states().last(), Some(&Working));
}

#[test]
fn a_better_title_replaces_the_last_without_a_new_report() {
    let config = Config::watched();
    let mut claude = config.start_turn("a");
    let wait_for_title = |title: &str| {
        let event = AgentEvent::Retitle { id: "claude:a".into(), title: title.into() };
        config.until(title, || config.events().contains(&event).then_some(()));
    };
    claude.finish();
    assert_eq!(config.wait_for("a", Review).title.unwrap(), "Fix the till");
    claude.say(json!({"type": "ai-title", "aiTitle": "Till repair"}));
    wait_for_title("Till repair");
    (claude.entry["name"], claude.entry["nameSource"]) = ("Mine".into(), "user".into());
    claude.write_entry();
    wait_for_title("Mine");
    assert_eq!(config.settled_states(), [Working, Review]);
}

#[test]
fn calls_are_put_to_the_user_in_turn() {
    let config = Config::watched();
    let mut claude = config.start_turn("a");
    claude.say(call("child", "Agent", json!({"prompt": "Look"})));
    claude.entry["waitingFor"] = "permission prompt".into();
    claude.set_status("waiting");
    config.wait_for_message("a", "Needs your approval");
    claude.say(call("1", "Edit", json!({"file_path": "till.rs"})));
    claude.say(call("2", "ExitPlanMode", json!({})));
    config.wait_for_message("a", "Edit: till.rs");
    claude.say(result("1"));
    config.wait_for_message("a", "Approve the plan?");
}

#[test]
fn a_menu_that_the_user_opens_is_not_a_request() {
    let config = Config::watched();
    let mut claude = config.start_turn("a");
    claude.finish();
    config.wait_for("a", Review);
    claude.entry["waitingFor"] = "dialog open".into();
    for status in ["waiting", "idle"] {
        claude.set_status(status);
        assert_eq!(config.settled_states(), [Working, Review]);
    }
}

#[test]
fn a_branch_does_not_announce_the_answer_that_it_copied() {
    let config = Config::watched();
    let mut claude = config.start("branch");
    let mut copied = answer();
    copied["timestamp"] = json!(timestamp(SystemTime::now() - Duration::from_secs(60)));
    claude.say(copied);
    claude.set_status("busy");
    config.wait_for("branch", Working);
    claude.set_status("idle");
    config.wait_for("branch", Idle);
    assert_eq!(config.settled_states(), [Working, Idle]);
}

#[test]
fn a_run_with_no_transcript_is_judged_by_its_exit_code() {
    let config = Config::watched();
    for (code, state) in [("0", Review), ("1", Failed), ("143", Idle)] {
        let mut shell = Command::new("sh");
        shell.args(["-c", "read line; exit $0", code]).stdin(Stdio::piped());
        let mut claude = config.start_as(code, &mut shell);
        claude.entry["entrypoint"] = "sdk-cli".into();
        claude.set_status("busy");
        config.wait_for(code, Working);
        fs::remove_file(&claude.entry_file).unwrap();
        drop(claude.process.stdin.take());
        config.wait_for(code, state);
    }
}

#[test]
fn a_background_session_leads_nowhere_and_its_result_outlasts_its_process() {
    let config = Config::watched();
    let mut claude = config.start("a");
    claude.entry["kind"] = "bg".into();
    claude.entry["cwd"] = "/code/shop/.claude/worktrees/quiet-fox".into();
    claude.set_status("busy");
    let report = config.wait_for("a", Working);
    assert_eq!((report.location, report.project), (SessionLocation::Unknown, Some("shop".into())));
    claude.finish();
    config.wait_for("a", Review);
    claude.quit();
    config.wait_for_source("not running");
    assert_eq!(config.settled_states(), [Working, Review]);
}

#[test]
fn a_transcript_that_moves_to_another_project_is_not_news_again() {
    let config = Config::watched();
    let mut claude = config.start_turn("a");
    let mut line = answer();
    line["timestamp"] = json!(timestamp(SystemTime::now()));
    claude.say(line);
    claude.set_status("idle");
    config.wait_for("a", Review);

    claude.set_status("busy");
    config.wait_for("a", Working);
    let moved = config.path("projects/-code-till/a.jsonl");
    fs::create_dir(moved.parent().unwrap()).unwrap();
    fs::rename(std::mem::replace(&mut claude.transcript, moved.clone()), moved).unwrap();
    claude.entry["cwd"] = "/code/till".into();
    claude.set_status("idle");
    config.wait_for("a", Idle);
    assert_eq!(config.settled_states(), [Working, Review, Working, Idle]);

    claude.set_status("busy");
    config.wait_for("a", Working);
    claude.finish();
    assert_eq!(config.wait_for("a", Review).project.unwrap(), "till");
}

#[test]
fn a_background_command_holds_back_the_result_only_of_a_goal() {
    let config = Config::watched();
    let (mut plain, mut goal) = (config.start_turn("plain"), config.start_turn("goal"));
    goal.say(json!({"type": "attachment", "attachment": {"type": "goal_status", "met": false}}));
    for claude in [&mut goal, &mut plain] {
        claude.say(answer());
        claude.say(json!({"type": "system", "subtype": "turn_duration"}));
        claude.set_status("shell");
    }
    config.wait_for("plain", Review);
    assert_eq!(config.settled_states(), [Working, Working, Review]);
    goal.set_status("idle");
    config.wait_for("goal", Review);
}
