//! Gemini CLI, in a terminal and headless.

use std::fs;

use deskimp_core::activity::State::{Failed, Idle, Review, Waiting, Working};
use serde_json::json;

use crate::hooked::{self, GATED_COMMAND, begin_slow_turn, expect_detail, expect_field, open_gate};
use crate::lab::{Lab, wait, write_scenario};
use crate::terminal::{Terminal, kill};

crate::in_the_lab!(works_asks_and_fails, starts_sub_agents_and_is_killed, runs_headless);

const APPROVAL: &str = "Allow execution of";

fn start(lab: &Lab) -> Terminal {
    hooked::connect(lab, "gemini", "run_shell_command");
    let gemini = hooked::start(lab, &["gemini"]);
    gemini.wait_for("Type your message");
    gemini
}

/// How many file watchers and process handles the pet has open.
fn watch_descriptors(lab: &Lab) -> usize {
    let folder = format!("/proc/{}/fd", lab.desk.pet.as_ref().unwrap().id());
    let targets = fs::read_dir(folder).unwrap().filter_map(|it| it.ok()?.path().read_link().ok());
    let targets = targets.map(|target| target.display().to_string());
    targets.filter(|target| target.contains("inotify") || target.contains("pidfd")).count()
}

fn works_asks_and_fails(lab: Lab) {
    let gemini = start(&lab);
    gemini.enter("S:prose");
    lab.expect(&[Working, Review]);
    expect_field(&lab, "message", "May I overwrite notes.txt?");
    let answer = "I have stopped before writing anything. May I overwrite notes.txt?";
    expect_detail(&lab, "/subject/answer", answer);
    expect_detail(&lab, "/context/tokens", 15);
    expect_field(&lab, "title", "S:prose");

    gemini.enter("S:gated");
    gemini.wait_for(APPROVAL);
    lab.expect(&[Working, Waiting]);
    lab.expect_card("gemini", &format!("Run: {GATED_COMMAND}"));
    expect_detail(&lab, "/reason", "Wait");
    expect_detail(&lab, "/prompt", "S:gated");
    let during_turn = watch_descriptors(&lab);
    gemini.press("Enter");
    lab.wait_for(Working);
    expect_detail(&lab, "/subject/command", GATED_COMMAND);
    open_gate();
    lab.expect(&[Working, Review]);
    wait("its two watchers and its process are let go", || {
        watch_descriptors(&lab) + 3 <= during_turn
    });

    gemini.enter("S:approve");
    gemini.wait_for(APPROVAL);
    lab.expect(&[Working, Waiting]);
    gemini.press("Escape");
    lab.expect(&[Idle]);

    gemini.enter("S:ask");
    gemini.wait_for("Enter to select");
    lab.expect(&[Working, Waiting]);
    lab.expect_card("gemini", "Which colour?");
    expect_detail(&lab, "/subject/questions/0/options/1/label", "Blue");
    gemini.press("Enter");
    lab.expect(&[Working, Review]);

    begin_slow_turn(&lab, &gemini);
    gemini.press("Escape");
    lab.expect(&[Working, Idle]);

    gemini.enter("S:e429");
    gemini.wait_for("2. Stop");
    gemini.press("2");
    lab.expect(&[Working, Failed]);
    expect_field(&lab, "message", "API Error: mock e429");
    gemini.enter("/quit");
    lab.expect(&[Idle]);
}

fn starts_sub_agents_and_is_killed(lab: Lab) {
    let gemini = start(&lab);
    let arguments = json!({"agent_name": "generalist", "prompt": "S:gated"});
    write_scenario("parent", json!({"tool": "invoke_agent", "arguments": arguments}));
    gemini.enter("S:parent");
    gemini.wait_for(APPROVAL);
    lab.expect(&[Working, Waiting]);
    lab.expect_card("gemini", GATED_COMMAND);
    gemini.press("Enter");
    lab.wait_for(Working);
    open_gate();
    lab.expect(&[Working, Review]);
    lab.expect_card("gemini", "Mock answer.");

    // A sub-agent goes on after a denial. Here it thinks for long, so no hook ends the wait.
    gemini.enter("S:parent");
    gemini.wait_for(APPROVAL);
    lab.expect(&[Working, Waiting]);
    write_scenario("gated", json!({"think": 600}));
    gemini.press("Escape");
    lab.wait_for(Working);

    kill(&gemini.child("gemini"));
    lab.expect(&[Working, Idle]);
}

fn runs_headless(lab: Lab) {
    hooked::connect(&lab, "gemini", "run_shell_command");
    for (prompt, ending, words) in
        [("S:shell", Review, "Mock answer."), ("S:e400", Failed, "error")]
    {
        hooked::start(&lab, &["gemini", "-p", prompt]).wait_for_exit();
        lab.expect(&[Working, ending]);
        lab.expect_card("gemini", words);
        lab.dismiss();
    }
}
