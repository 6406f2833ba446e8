//! Each kind of card, from the real Codex.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::process::Command;

use serde_json::{Value, json};

use crate::hooked::{expect_detail, expect_field};
use crate::lab::{Lab, home, wait, write_scenario};
use crate::terminal::Terminal;

crate::in_the_lab!(says_what_is_going_on);

fn says_what_is_going_on(lab: Lab) {
    let check_out = |branch| {
        let git = home().join("project/.git");
        fs::create_dir_all(&git).unwrap();
        fs::write(git.join("HEAD"), format!("ref: refs/heads/{branch}\n")).unwrap();
    };
    let config = home().join(".codex/config.toml");
    let settings = fs::read_to_string(&config).unwrap();
    fs::write(config, settings + "\n[tools.update_plan]\nenabled = true\n").unwrap();
    check_out("till");
    let codex = Terminal::codex(&[]);

    let command = "until [ -e ~/gate ]; do\n  sleep 0.1\ndone";
    let arguments = json!({
        "cmd": command, "yield_time_ms": 30_000,
        "sandbox_permissions": "require_escalated", "justification": "Wait for the gate?",
    });
    let answer = "## Done\n\n- **3 tests** still fail";
    write_scenario(
        "gated",
        json!({"tool": "exec_command", "arguments": arguments, "answer": answer}),
    );
    codex.enter("S:gated");
    codex.wait_for("Would you like to run");
    expect_field(&lab, "state", "waiting");
    expect_detail(&lab, "/subject/command", command);
    expect_detail(&lab, "/reason", "Wait for the gate?");
    expect_detail(&lab, "/prompt", "S:gated");
    expect_detail(&lab, "/branch", "till");
    expect_detail(&lab, "/folder", home().join("project").display().to_string());

    codex.press("y");
    expect_field(&lab, "state", "working");
    expect_detail(&lab, "/subject/command", command);
    check_out("refund");
    fs::write(home().join("gate"), "").unwrap();
    expect_detail(&lab, "/subject/answer", answer);
    expect_field(&lab, "message", "Done: 3 tests still fail");
    expect_detail(&lab, "/branch", "refund");
    expect_detail(&lab, "/context", json!({"tokens": 15, "window": 258_400}));
    expect_detail(&lab, "/quotas/0/used_percent", 42);
    expect_detail(&lab, "/quotas/1/window_minutes", 10_080);
    let status = lab.desk.home.json("status");
    assert!(status["activities"][0]["details"]["quotas"][0]["resets_at"].is_u64());

    // The stand-in reads its scenario at each request, so a pipe holds it until we reply.
    let pipe = home().join("scenarios/todo.json");
    assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let reply = |scenario: Value| {
        let mut options = File::options();
        options.write(true).custom_flags(libc::O_NONBLOCK);
        wait("the model is asked", || {
            options
                .open(&pipe)
                .and_then(|mut it| it.write_all(scenario.to_string().as_bytes()))
                .is_ok()
        });
    };
    let steps = [("Read", "completed"), ("Write", "in_progress"), ("Test", "pending")];
    let plan = steps.map(|(step, status)| json!({"step": step, "status": status}));
    codex.enter("S:todo");
    reply(json!({"tool": "update_plan", "arguments": {"plan": plan}}));
    expect_detail(&lab, "/progress", json!({"done": 1, "total": 3, "current": "Write"}));
    expect_field(&lab, "state", "working");
    reply(json!({}));
    expect_field(&lab, "state", "review");

    codex.enter("S:patch");
    let file = json!({"path": "note.txt", "kind": "create", "added": 1, "removed": 0});
    expect_field(&lab, "state", "waiting");
    expect_detail(&lab, "/subject/files", json!([file]));
    codex.wait_for("Would you like to make");
    codex.press("y");
    expect_field(&lab, "state", "review");

    codex.press("BTab");
    codex.wait_for("Plan mode");
    codex.enter("S:ask");
    codex.wait_for("enter to submit answer");
    expect_detail(&lab, "/subject/questions/0/text", "Which colour?");
    expect_detail(
        &lab,
        "/subject/questions/0/options/1",
        json!({"label": "Blue", "description": "b"}),
    );
    codex.press("Enter");
    expect_field(&lab, "state", "review");

    codex.enter("S:plan");
    expect_detail(&lab, "/subject/plan", "1. Read\n2. Write\n");
}
