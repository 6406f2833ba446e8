//! OpenCode, in a terminal and headless.

use std::fs;

use deskimp_core::activity::State::{Failed, Idle, Review, Waiting, Working};
use serde_json::json;

use crate::hooked::{self, GATED_COMMAND, begin_slow_turn, expect_detail, expect_field, open_gate};
use crate::lab::{Lab, home, write_scenario};
use crate::terminal::{Terminal, kill};

crate::in_the_lab!(works_asks_and_fails, works_with_earlier_plugins, runs_headless);

pub const APPROVAL: &str = "Permission required";

pub fn start(lab: &Lab) -> Terminal {
    let opencode = hooked::start(lab, &["opencode"]);
    opencode.wait_for("Ask anything");
    opencode
}

fn interrupt(opencode: &Terminal) {
    opencode.press("Escape");
    opencode.press("Escape");
}

fn works_asks_and_fails(lab: Lab) {
    hooked::connect(&lab, "opencode", "bash");
    let opencode = start(&lab);
    opencode.enter("S:prose");
    lab.expect(&[Working, Review]);
    expect_field(&lab, "message", "May I overwrite notes.txt?");
    let answer = "I have stopped before writing anything. May I overwrite notes.txt?";
    expect_detail(&lab, "/subject/answer", answer);
    expect_detail(&lab, "/context/tokens", 15);
    opencode.enter("/undo");
    lab.expect(&[Idle]);
    opencode.wait_for("message reverted");
    opencode.press("C-u");

    opencode.enter("S:gated");
    opencode.wait_for(APPROVAL);
    lab.expect(&[Working, Waiting]);
    lab.expect_card("opencode", &format!("Run: {GATED_COMMAND}"));
    expect_detail(&lab, "/reason", "Wait");
    expect_detail(&lab, "/prompt", "S:gated");
    expect_field(&lab, "title", "Mock title");
    opencode.press("Enter");
    lab.wait_for(Working);
    expect_detail(&lab, "/subject/command", GATED_COMMAND);
    open_gate();
    lab.expect(&[Working, Review]);

    opencode.enter("S:approve");
    opencode.wait_for(APPROVAL);
    lab.expect(&[Working, Waiting]);
    opencode.press("Escape");
    lab.expect(&[Idle]);

    opencode.enter("S:ask");
    opencode.wait_for("Which colour?");
    lab.expect(&[Working, Waiting]);
    lab.expect_card("opencode", "Which colour?");
    expect_detail(&lab, "/subject/questions/0/options/1/label", "Blue");
    opencode.press("Enter");
    lab.expect(&[Working, Review]);

    let todos = json!([{"content": "Write", "status": "in_progress", "priority": "high"}]);
    write_scenario("todo", json!({"tool": "todowrite", "arguments": {"todos": todos}}));
    opencode.enter("S:todo");
    expect_detail(&lab, "/progress/current", "Write");
    expect_field(&lab, "state", "review");
    lab.expect(&[Working, Review]);

    opencode.enter("S:subap");
    opencode.wait_for(APPROVAL);
    lab.expect(&[Working, Waiting]);
    lab.expect_card("opencode", "sleep 3; touch approved.txt");
    opencode.press("Enter");
    lab.expect(&[Working, Review]);

    begin_slow_turn(&lab, &opencode);
    interrupt(&opencode);
    lab.expect(&[Working, Idle]);

    opencode.enter("S:e429");
    opencode.wait_for("retrying");
    lab.wait_for(Working);
    interrupt(&opencode);
    lab.expect(&[Working, Idle]);

    opencode.enter("S:e400");
    lab.expect(&[Working, Failed]);
    lab.expect_card("opencode", "mock e400");
    opencode.enter("/exit");
    lab.expect(&[Idle]);
}

fn works_with_earlier_plugins(lab: Lab) {
    hooked::connect(&lab, "opencode", "bash");
    let program = format!("const program = {}", json!(lab.desk.home.program));
    for (plugin, stored_program) in [
        (include_str!("../commands/stored/opencode-plugin-v1.js"), "/opt/old/deskimp"),
        (include_str!("../commands/stored/opencode-plugin-v2.js"), "deskimp"),
    ] {
        let plugin = plugin.replace(&format!("const program = {stored_program:?}"), &program);
        fs::write(home().join(".config/opencode/plugins/deskimp.js"), plugin).unwrap();
        let opencode = start(&lab);
        opencode.enter("S:gated");
        opencode.wait_for(APPROVAL);
        lab.expect(&[Working, Waiting]);
        lab.expect_card("opencode", &format!("Run: {GATED_COMMAND}"));
        kill(&opencode.pid);
        lab.expect(&[Idle]);
    }
}

fn runs_headless(lab: Lab) {
    hooked::connect(&lab, "opencode", "bash");
    for (prompt, ending, words) in [
        ("S:shell", Review, "Mock answer."),
        ("S:approve", Failed, "Needed an approval. Run: sleep"),
    ] {
        hooked::start(&lab, &["opencode", "run", prompt]).wait_for_exit();
        lab.expect(&[Working, ending]);
        lab.expect_card("opencode", words);
        lab.dismiss();
    }
}
