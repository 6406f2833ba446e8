//! Running an agent that reports through hooks.

use std::fs::{self, File};
use std::os::unix::fs::OpenOptionsExt;
use std::process::Command;

use deskimp_core::activity::State;
use serde_json::{Value, json};

use crate::lab::{Lab, home, wait, write_scenario};
use crate::terminal::Terminal;

/// It needs approval, and then runs until [`open_gate`].
pub const GATED_COMMAND: &str = "touch approved.txt; cat gate";

/// Connects the agent in the agents' home, and defines `S:gated`, which calls its shell tool.
pub fn connect(lab: &Lab, agent: &str, shell_tool: &str) {
    let connect = lab.desk.home.deskimp(&["connect", agent]).env("HOME", home()).output();
    assert!(connect.unwrap().status.success());
    assert!(Command::new("mkfifo").arg(home().join("project/gate")).status().unwrap().success());
    let arguments = json!({"command": GATED_COMMAND, "description": "Wait"});
    write_scenario("gated", json!({"tool": shell_tool, "arguments": arguments}));
}

pub fn open_gate() {
    // Without this flag, the test would hang if the command never ran.
    let mut options = File::options();
    options.write(true).custom_flags(libc::O_NONBLOCK);
    wait("the command reads the gate", || options.open(home().join("project/gate")).is_ok());
}

/// Runs a command whose hooks can find the pet.
pub fn start(lab: &Lab, command: &[&str]) -> Terminal {
    let runtime = format!("XDG_RUNTIME_DIR={}", lab.desk.home.variable("XDG_RUNTIME_DIR"));
    Terminal::run(&[&[runtime.as_str()], command].concat())
}

/// Waits until the one activity has this value in a field.
#[track_caller]
pub fn expect_field(lab: &Lab, field: &str, value: &str) {
    wait(&format!("the {field} is {value:?}"), || {
        lab.desk.home.json("status")["activities"][0][field] == value
    });
}

/// Waits until the one activity has this value at a JSON pointer into its details.
#[track_caller]
pub fn expect_detail(lab: &Lab, pointer: &str, value: impl Into<Value>) {
    let value = value.into();
    let shown = || lab.desk.home.json("status")["activities"][0]["details"].take();
    wait(&format!("the detail {pointer} is {value}"), || shown().pointer(pointer) == Some(&value));
}

/// Sends a prompt that the model takes a minute over, and waits until the model has it.
#[track_caller]
pub fn begin_slow_turn(lab: &Lab, agent: &Terminal) {
    let requests = || fs::read_to_string(home().join("requests.jsonl")).unwrap().lines().count();
    let before = requests();
    agent.enter("S:slow");
    lab.wait_for(State::Working);
    wait("the model is asked", || requests() > before);
}
