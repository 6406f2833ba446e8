//! Codex, in a terminal with its daemon or without, and headless.

use std::fs;
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use deskimp_core::activity::State::{Failed, Idle, Review, Waiting, Working};
use serde_json::json;
use testkit::desktop::Desk;

use crate::lab::{Lab, home, wait};
use crate::terminal::{Terminal, kill};

crate::in_the_lab!(
    works_asks_and_fails,
    starts_sub_agents,
    is_killed_and_resumed,
    runs_headless,
    runs_unattended,
    is_followed_from_another_pid_namespace,
    keeps_its_identity_after_a_rewind,
    keeps_its_identity_after_a_rewind_without_its_daemon,
    proposes_plans,
    is_done_only_when_nothing_more_is_coming,
    asks_through_the_hook_without_its_daemon
);

const APPROVAL: &str = "Would you like to run";

fn works_asks_and_fails(lab: Lab) {
    let codex = Terminal::codex(&[]);
    codex.enter("S:shellfail");
    lab.expect(&[Working, Review]);
    lab.expect_card("codex", "Mock answer.");
    lab.dismiss();

    codex.enter("S:approve");
    codex.wait_for(APPROVAL);
    lab.expect(&[Working, Waiting]);
    codex.press("y");
    lab.wait_for(Working);
    lab.expect(&[Working, Review]);

    // A new turn ends the review.
    codex.enter("S:approve");
    codex.wait_for(APPROVAL);
    lab.expect(&[Working, Waiting]);
    codex.press("Escape");
    lab.expect(&[Idle]);

    codex.enter("S:e400");
    lab.expect(&[Working, Failed]);
    lab.expect_card("codex", "mock e400");

    codex.enter("S:slow");
    lab.wait_for(Working);
    codex.press("Escape");
    lab.expect(&[Working, Idle]);

    codex.press("BTab");
    codex.wait_for("Plan mode");
    codex.enter("S:ask");
    codex.wait_for("enter to submit answer");
    lab.expect(&[Working, Waiting]);
    lab.expect_card("codex", "Which colour?");
    codex.press("Enter");
    lab.expect(&[Working, Review]);
}

fn starts_sub_agents(lab: Lab) {
    let codex = Terminal::codex(&[]);
    codex.enter("S:sub");
    lab.wait_for(Working);
    lab.expect(&[Working, Review]);
    lab.expect_card("codex", "");
    lab.dismiss();

    codex.enter("S:subap");
    codex.wait_for(APPROVAL);
    lab.expect(&[Working, Waiting]);
    lab.expect_card("codex", "Run: sleep 3; touch approved.txt");
    codex.press("y");
    lab.wait_for(Working);
    lab.expect(&[Working, Review]);
}

fn is_killed_and_resumed(mut lab: Lab) {
    let codex = Terminal::codex(&[]);
    codex.enter("S:approve");
    codex.wait_for(APPROVAL);
    lab.restart_pet(Desk::launch);
    lab.expect(&[Working, Waiting]);

    // The daemon owns the turn, and finishes it without the terminal.
    let daemon = codex.child("app-server --listen");
    codex.press("y");
    lab.wait_for(Working);
    kill(&codex.pid);
    lab.expect(&[Working, Review]);
    lab.dismiss();

    let codex = Terminal::codex(&["resume", "--last"]);
    lab.expect_nothing();
    codex.enter("S:slow");
    lab.wait_for(Working);
    kill(&codex.pid);
    kill(&daemon);
    lab.expect(&[Working, Idle]);

    let codex = Terminal::codex(&["resume", "--last"]);
    lab.expect_nothing();
    codex.enter("S:plain");
    lab.expect(&[Working, Review]);
}

fn runs_headless(lab: Lab) {
    let exec = |prompt| Terminal::run(&["codex", "exec", "--skip-git-repo-check", prompt]);
    for (prompt, ending) in [("S:shell", Review), ("S:e400", Failed)] {
        exec(prompt).wait_for_exit();
        lab.expect(&[Working, ending]);
        lab.dismiss();
    }

    let codex = exec("S:slow");
    lab.wait_for(Working);
    kill(&codex.pid);
    lab.expect(&[Working, Idle]);
}

/// Starts `codex exec` as cron would, with no terminal.
fn unattended(arguments: &[&str]) -> Child {
    let mut command = Command::new("setsid");
    command.args(["--wait", "codex", "exec", "--skip-git-repo-check"]).args(arguments);
    command.current_dir(home().join("project"));
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

/// Has `S:gated` run a command that lasts until [`open_gate`], so that the pet cannot miss its
/// work.
fn close_gate() {
    let _ = fs::remove_file(home().join("gate"));
    let command = format!("until [ -e {}/gate ]; do sleep 0.1; done", home().display());
    let scenario = json!(
        {"tool": "exec_command", "arguments": {"cmd": command, "yield_time_ms": 30_000}}
    );
    fs::write(home().join("scenarios/gated.json"), scenario.to_string()).unwrap();
}

fn open_gate() {
    fs::write(home().join("gate"), "").unwrap();
}

fn runs_unattended(mut lab: Lab) {
    let run = |lab: &Lab, arguments: &[&str]| {
        close_gate();
        let mut codex = unattended(arguments);
        lab.expect(&[Working]);
        open_gate();
        assert!(codex.wait().unwrap().success());
    };
    run(&lab, &["S:gated"]);
    lab.expect(&[Idle]);

    unattended(&["S:e400"]).wait().unwrap();
    lab.expect(&[Working, Failed]);
    lab.expect_card("codex", "mock e400");
    lab.dismiss();

    let settings = lab.desk.home.settings();
    lab.desk.home.configure(&format!("show_unattended_results = true\n{settings}"));
    lab.restart_pet(Desk::launch);
    run(&lab, &["resume", "--last", "S:gated"]);
    lab.expect(&[Review]);
    lab.expect_card("codex", "Mock answer.");
    lab.dismiss();

    run(&lab, &["--ephemeral", "S:gated"]);
    lab.expect(&[Idle]);
}

/// The pet and Codex are each in a PID namespace of their own, so the pet sees no pid of Codex's.
fn is_followed_from_another_pid_namespace(mut lab: Lab) {
    let contained = ["unshare", "--pid", "--fork", "--kill-child", "--mount-proc"];
    let exec = ["codex", "exec", "--skip-git-repo-check", "S:slow"];
    let codex = Terminal::run(&[&contained[..], &exec].concat());
    lab.expect(&[Working]);
    kill(&codex.pid);
    lab.expect(&[Idle]);

    let codex = Terminal::run(&[&contained[..], &exec].concat());
    lab.expect(&[Working]);
    lab.restart_pet(|desk| {
        let arguments = [&contained[1..], &[desk.home.program.as_str()]].concat();
        desk.pet = Some(desk.spawn(contained[0], &arguments));
    });
    lab.expect(&[Working]);
    kill(&codex.pid);
    lab.expect(&[Idle]);
}

/// The id of the one activity, once it has this title.
#[track_caller]
fn identity(lab: &Lab, title: &str) -> String {
    let activities = || lab.desk.home.json("status")["activities"].take();
    wait(&format!("the one activity is called {title:?}"), || {
        activities()[0]["title"] == title && activities()[1].is_null()
    });
    activities()[0]["id"].to_string()
}

/// Runs a turn and takes it back. Returns the thread's id.
fn run_and_rewind(lab: &Lab, codex: &Terminal) -> String {
    codex.enter("S:prose");
    lab.expect(&[Working, Review]);
    lab.expect_card("codex", "May I overwrite notes.txt?");
    let id = identity(lab, "Mock title");
    codex.press("Escape");
    codex.press("Escape");
    codex.wait_for("rewind");
    codex.press("Enter");
    codex.wait_for("Conversation reverted");
    lab.expect(&[Idle]);
    codex.press("C-u");
    id
}

fn keeps_its_identity_after_a_rewind(mut lab: Lab) {
    let codex = Terminal::codex(&[]);
    let id = run_and_rewind(&lab, &codex);
    codex.enter("S:patch");
    lab.expect(&[Working, Waiting]);
    lab.expect_card("codex", "Create: note.txt");
    assert_eq!(identity(&lab, "Mock title"), id);

    lab.restart_pet(Desk::launch);
    lab.expect(&[Working, Waiting]);
    assert_eq!(identity(&lab, "Mock title"), id);
    codex.press("y");
    lab.expect(&[Working, Review]);
}

fn keeps_its_identity_after_a_rewind_without_its_daemon(mut lab: Lab) {
    let codex = Terminal::codex(&["--no-daemon"]);
    let id = run_and_rewind(&lab, &codex);
    codex.enter("S:slow");
    lab.expect(&[Working]);
    assert_eq!(identity(&lab, "Mock title"), id);

    lab.restart_pet(Desk::launch);
    lab.expect(&[Working]);
    assert_eq!(identity(&lab, "Mock title"), id);
    codex.press("Escape");
    lab.expect(&[Idle]);
}

fn proposes_plans(lab: Lab) {
    let codex = Terminal::codex(&[]);
    let propose = |prompt| {
        codex.press("BTab");
        codex.wait_for("Plan mode (");
        codex.enter(prompt);
        codex.wait_for("Implement this plan?");
        lab.expect(&[Working, Waiting]);
        lab.expect_card("codex", "Implement this plan?");
    };
    // Codex records nothing of a refusal, so the wait lasts until the user's next step.
    propose("S:plan a");
    codex.press("Escape");
    codex.wait_for("Plan mode (");
    codex.press("BTab");
    lab.expect(&[Idle]);

    propose("S:plan b");
    codex.press("Enter");
    lab.expect(&[Working, Review]);

    // "Yes, clear context and implement" goes on in a fresh thread.
    propose("S:plan c");
    codex.press("Down");
    codex.wait_for("› 2.");
    codex.press("Enter");
    lab.expect(&[Working, Review]);
    lab.expect_card("codex", "Mock answer.");
}

fn is_done_only_when_nothing_more_is_coming(lab: Lab) {
    let codex = Terminal::codex(&[]);
    codex.enter("/goal count S:goal");
    lab.expect(&[Working, Review]);
    identity(&lab, "count S:goal");
    lab.expect_card("codex", "Mock answer.");
    lab.dismiss();

    codex.press("!");
    codex.wait_for("Shell mode");
    codex.enter("until [ -e ~/gate ]; do sleep 0.1; done");
    lab.expect(&[Working]);
    open_gate();
    lab.expect(&[Idle]);

    codex.enter("/compact");
    codex.wait_for("Context compacted");
    // Its work may be over before it is drawn, so only what stays is checked.
    sleep(Duration::from_secs(1));
    wait("nothing is listed", || lab.desk.home.json("status")["activities"] == json!([]));
}

fn asks_through_the_hook_without_its_daemon(lab: Lab) {
    lab.desk.home.run(&["connect", "codex"]);
    // This is how the hook finds the pet.
    let runtime = format!("XDG_RUNTIME_DIR={}", lab.desk.home.variable("XDG_RUNTIME_DIR"));
    let codex = Terminal::run(&[&runtime, "codex", "--no-daemon"]);
    codex.wait_for("Trust all and continue");
    codex.press("Down");
    codex.wait_for("› 2. Trust all");
    codex.press("Enter");
    codex.wait_for("mock-model default");

    codex.enter("S:approve");
    codex.wait_for(APPROVAL);
    lab.expect(&[Working, Waiting]);
    lab.expect_card("codex", "touch approved.txt");
    codex.press("y");
    lab.expect(&[Working, Review]);

    codex.enter("S:approve");
    codex.wait_for(APPROVAL);
    lab.expect(&[Working, Waiting]);
    codex.press("Escape");
    lab.expect(&[Idle]);
}
