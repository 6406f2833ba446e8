//! Copilot CLI, in a terminal and headless.

use std::fs;
use std::thread::sleep;
use std::time::{Duration, Instant};

use deskimp_core::activity::State::{Failed, Idle, Review, Waiting, Working};
use serde_json::json;
use testkit::desktop::Desk;

use crate::claude_cards::{expect_details, init_repository};
use crate::lab::{Lab, home, wait, write_scenario};
use crate::terminal::{Terminal, kill, tmux};

crate::in_the_lab!(
    works_asks_and_fails_beside_old_hooks,
    plans_is_killed_resumed_and_quit,
    runs_headless
);

const READY: &str = "/ commands";
const APPROVAL: &str = "Do you want to run this command?";

impl Terminal {
    pub fn copilot(arguments: &[&str]) -> Self {
        let terminal = Self::run(&[&["copilot"], arguments].concat());
        terminal.wait_for(READY);
        terminal
    }

    /// Copilot heeds two only if it reads them apart and yet quickly, so they may need repeating.
    fn escape_twice(&self) {
        let mut pressed: Option<Instant> = None;
        wait("the turn is taken back", || {
            let text = self.text();
            let is_at_prompt = text.contains("@ files") || text.contains(READY);
            if !is_at_prompt && pressed.is_none_or(|time| time.elapsed() > Duration::from_secs(8)) {
                for _ in 0..2 {
                    sleep(Duration::from_millis(200));
                    tmux(&self.socket, &["send-keys", "-t", &self.pane, "Escape"]);
                }
                pressed = Some(Instant::now());
            }
            is_at_prompt
        });
    }
}

/// Sets up the hooks of the first release, so that they would reach the lab's pet.
fn add_old_hooks(lab: &Lab) {
    let pet = &lab.desk.home;
    let [folder, runtime] = ["HOME", "XDG_RUNTIME_DIR"].map(|name| pet.variable(name));
    let program = format!("env HOME={folder} XDG_RUNTIME_DIR={runtime} {}", pet.program);
    let hooks =
        include_str!("../commands/hooks/released/copilot.json").replace("PROGRAM", &program);
    fs::create_dir(home().join(".copilot/hooks")).unwrap();
    fs::write(home().join(".copilot/hooks/deskimp.json"), hooks).unwrap();
}

fn works_asks_and_fails_beside_old_hooks(lab: Lab) {
    add_old_hooks(&lab);
    init_repository("fix/till");
    let copilot = Terminal::copilot(&[]);
    copilot.enter("S:prose");
    lab.expect(&[Working, Review]);
    lab.expect_card("copilot", "May I overwrite notes.txt?");
    let answer = "I have stopped before writing anything. May I overwrite notes.txt?";
    let details = json!({
        "subject": {"answer": answer}, "prompt": "S:prose", "branch": "fix/till",
        "context": {"tokens": 10, "window": 128_000},
    });
    expect_details(&lab, "review", details);

    copilot.enter("S:approve");
    copilot.wait_for(APPROVAL);
    lab.expect(&[Working, Waiting]);
    lab.expect_card("copilot", "sleep 3; touch approved.txt");
    let command = json!({"command": "sleep 3; touch approved.txt"});
    expect_details(&lab, "waiting", json!({"subject": command, "reason": "Create a file"}));
    copilot.press("Enter");
    lab.wait_for(Working);
    lab.expect(&[Working, Review]);

    copilot.enter("S:approve");
    copilot.wait_for(APPROVAL);
    lab.expect(&[Working, Waiting]);
    copilot.press("Escape");
    lab.expect(&[Working, Idle]);
    copilot.wait_for(READY);

    copilot.enter("S:ask");
    copilot.wait_for("enter accept");
    lab.expect(&[Working, Waiting]);
    lab.expect_card("copilot", "Which colour?");
    let options = ["Red", "Blue"].map(|label| json!({"label": label, "description": null}));
    let question = json!({"text": "Which colour?", "options": options});
    expect_details(&lab, "waiting", json!({"subject": {"questions": [question]}}));
    copilot.press("Enter");
    lab.expect(&[Working, Review]);

    copilot.enter("S:subap");
    copilot.wait_for(APPROVAL);
    lab.expect(&[Working, Waiting]);
    lab.expect_card("copilot", "touch approved.txt");
    expect_details(&lab, "waiting", json!({"subject": command, "prompt": "S:subap"}));
    copilot.press("Enter");
    lab.expect(&[Working, Review]);

    copilot.enter("S:e400");
    lab.expect(&[Working, Failed]);
    lab.expect_card("copilot", "mock e400");

    copilot.enter("S:slow");
    lab.wait_for(Working);
    copilot.press("C-c");
    lab.expect(&[Working, Idle]);
}

fn plans_is_killed_resumed_and_quit(mut lab: Lab) {
    let plan = json!({"summary": "Add a till", "actions": ["interactive"], "recommendedAction": "interactive"});
    write_scenario("plan", json!({"tool": "exit_plan_mode", "arguments": plan}));
    let copilot = Terminal::copilot(&["--plan"]);
    copilot.enter("S:plan");
    copilot.wait_for("Plan Ready for Review");
    lab.restart_pet(Desk::launch);
    lab.expect(&[Waiting]);
    lab.expect_card("copilot", "Approve the plan");
    expect_details(&lab, "waiting", json!({"subject": {"plan": "Add a till"}}));
    copilot.press("Enter");
    lab.expect(&[Working, Review]);

    // Esc twice, before any output, takes the turn back.
    copilot.enter("S:slow");
    lab.wait_for(Working);
    copilot.wait_for("esc esc");
    copilot.escape_twice();
    lab.expect(&[Working, Idle]);
    copilot.press("C-u");

    copilot.enter("S:approve");
    copilot.wait_for(APPROVAL);
    lab.expect(&[Working, Waiting]);
    kill(&copilot.child("copilot"));
    lab.expect(&[Idle]);

    let copilot = Terminal::copilot(&["--continue"]);
    copilot.enter("S:plain");
    lab.expect(&[Working, Review]);
    copilot.enter("/exit");
    lab.expect(&[Idle]);
}

fn runs_headless(lab: Lab) {
    for (prompt, ending) in [("S:approve", Review), ("S:e400", Failed)] {
        Terminal::run(&["copilot", "-p", prompt]).wait_for_exit();
        lab.expect(&[Working, ending]);
        lab.dismiss();
    }
    // With no terminal above it either, as from cron, only a failure would stay.
    write_scenario("nightly", json!({"think": 3}));
    let mut run = std::process::Command::new("setsid");
    let mut run = run.args(["--wait", "copilot", "-s", "-p", "S:nightly"]).spawn().unwrap();
    lab.wait_for(Working);
    assert!(run.wait().unwrap().success());
    lab.expect(&[Working, Idle]);
}
