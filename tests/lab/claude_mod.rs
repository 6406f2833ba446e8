//! Our mod in the real Claude Code: `/pet`, Reply and Stop.

use std::fs;

use deskimp_core::activity::State::{Idle, Review, Working};
use serde_json::{Value, json};

use crate::hooked::{begin_slow_turn, open_gate};
use crate::lab::{Lab, home, wait, write_scenario};
use crate::terminal::{Terminal, kill};

crate::in_the_lab!(
    slash_pet_works_the_pet_and_tells_the_model_nothing,
    a_reply_arrives_as_the_users_and_stop_ends_the_work,
    the_agents_own_command_cannot_take_a_reply,
);

const CARD: &str = "claude:";
const LISTENER: &str = "claude-mod\0listen";

fn set_up(lab: &Lab, command: &str) {
    assert!(lab.desk.home.deskimp(&[command, "claude"]).output().unwrap().status.success());
}

/// Starts Claude Code with the pet's display and folders, and leave to run any command.
fn claude(lab: &Lab) -> Terminal {
    let pets = &lab.desk.home;
    let variables = [
        format!("DISPLAY={}", pets.variable("DISPLAY")),
        format!("XDG_RUNTIME_DIR={}", pets.variable("XDG_RUNTIME_DIR")),
        format!("XDG_STATE_HOME={}", pets.path(".local/state").display()),
        format!("XDG_CONFIG_HOME={}", pets.path(".config").display()),
    ];
    let command = ["claude", "--permission-mode", "default", "--allowedTools", "Bash"];
    let terminal =
        Terminal::run(&[&variables.each_ref().map(String::as_str)[..], &command].concat());
    terminal.wait_for("for shortcuts");
    terminal
}

/// The pids of the processes whose command lines end like this.
fn running(words: &str) -> Vec<String> {
    let processes = fs::read_dir("/proc").unwrap().flatten().filter(|process| {
        let line = fs::read_to_string(process.path().join("cmdline")).unwrap_or_default();
        line.trim_end_matches('\0').ends_with(words)
    });
    processes.map(|process| process.file_name().display().to_string()).collect()
}

fn requests() -> String {
    fs::read_to_string(home().join("requests.jsonl")).unwrap()
}

/// Whether the model has been sent a message of the user's that is exactly this text.
fn has_user_said(text: &str) -> bool {
    let all = requests();
    all.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok()).any(|request| {
        let messages = request["body"]["messages"].as_array().into_iter().flatten();
        messages.filter(|it| it["role"] == "user").any(|message| {
            let mut blocks = message["content"].as_array().into_iter().flatten();
            blocks.any(|block| block["text"] == text)
        })
    })
}

/// Defines `S:name`, which runs this command.
fn write_command(name: &str, command: &str) {
    write_scenario(name, json!({"tool": "Bash", "arguments": {"command": command}}));
}

fn make_gate() {
    let made = std::process::Command::new("mkfifo").arg(home().join("project/gate")).status();
    assert!(made.unwrap().success());
}

fn reply(lab: &Lab, text: &str) {
    lab.desk.press_button(CARD, "reply");
    lab.desk.send_reply(text);
}

#[track_caller]
fn wait_for_reply_button(lab: &Lab, is_there: bool) {
    lab.desk.bring_out_card(CARD);
    wait(&format!("whether there is a Reply button is {is_there}"), || {
        let cards = lab.desk.cards();
        cards.first().is_some_and(|it| it.buttons.iter().any(|it| it.name == "reply") == is_there)
    });
}

fn slash_pet_works_the_pet_and_tells_the_model_nothing(mut lab: Lab) {
    set_up(&lab, "connect");
    lab.desk.quit();
    let terminal = claude(&lab);
    wait("the mod listens", || running(LISTENER).len() == 1);
    let pet = |line: &str, answer: &str| {
        let before = terminal.text().matches(answer).count();
        terminal.enter(line);
        wait(&format!("{line} says {answer:?}"), || {
            terminal.text().matches(answer).count() > before
        });
    };
    let status = || lab.desk.home.json("status");
    pet("/pet hide", "No pet is running.");
    pet("/pet --help $(touch ran)", "\"--help $(touch ran)\"");
    lab.desk.home.fail(&["status"], 1);
    pet("/pet", "swatch is on screen.");
    pet("/pet", "swatch is hidden.");
    assert_eq!(status()["visible"], false);
    pet("/pet show", "swatch is on screen.");
    pet("/pet hide", "swatch is hidden.");
    pet("/pet tinbot", "tinbot is on screen.");
    assert_eq!([&status()["pet"], &status()["visible"]], [&json!("tinbot"), &json!(true)]);
    pet("/pet swatch", "swatch is on screen.");
    assert_eq!(requests(), "");

    // The listener has noticed the pet that started after it.
    terminal.enter("S:plain");
    wait_for_reply_button(&lab, true);
    wait("the model is asked", || has_user_said("S:plain"));
    assert!(["/pet", "tinbot", "desktop pet"].iter().all(|it| !requests().contains(it)));

    // The pet outlives Claude Code, and the listener does not.
    kill(&terminal.pid);
    wait("the listener ends", || running(LISTENER).is_empty());
    assert_eq!(status()["pet"], "swatch");

    fs::create_dir(home().join(".claude/commands")).unwrap();
    fs::write(home().join(".claude/commands/pet.md"), "Feed my own pet. S:plain").unwrap();
    let terminal = claude(&lab);
    wait("the mod listens", || running(LISTENER).len() == 1);
    terminal.enter("/pet hide");
    wait("the user's own /pet runs", || requests().contains("Feed my own pet."));
    assert_eq!(status()["visible"], true);

    // Claude Code does not always notice that the mod has gone.
    wait_for_reply_button(&lab, true);
    set_up(&lab, "disconnect");
    assert!(!home().join(".claude/skills").exists());
    begin_slow_turn(&lab, &terminal);
    wait_for_reply_button(&lab, false);
    lab.desk.home.run(&["quit"]);
}

fn a_reply_arrives_as_the_users_and_stop_ends_the_work(lab: Lab) {
    set_up(&lab, "connect");
    make_gate();
    write_command("gated", "cat gate");
    let terminal = claude(&lab);
    terminal.enter("S:plain");
    lab.wait_for(Review);
    reply(&lab, "!touch ran S:gated");
    wait("the command runs", || !running("cat\0gate").is_empty());
    lab.wait_for(Working);
    assert!(has_user_said("!touch ran S:gated") && !home().join("project/ran").exists());

    reply(&lab, "and the tests");
    open_gate();
    wait("the model gets it in mid-turn", || {
        requests().contains(r"The user sent a new message while you were working:\nand the tests")
    });
    lab.wait_for(Review);

    terminal.enter("/clear");
    lab.wait_for(Idle);
    begin_slow_turn(&lab, &terminal);
    lab.desk.press_button(CARD, "stop");
    lab.wait_for(Idle);

    terminal.enter("S:gated now");
    wait("the command runs", || !running("cat\0gate").is_empty());
    lab.wait_for(Working);
    lab.desk.press_button(CARD, "stop");
    wait("the command is ended", || running("cat\0gate").is_empty());
    lab.wait_for(Idle);

    let task = json!({"description": "Dig", "prompt": "S:slow"});
    write_scenario("delegate", json!({"tool": "Agent", "arguments": task}));
    terminal.enter("S:delegate");
    terminal.wait_for("Waiting for 1 background agent");
    lab.desk.press_button(CARD, "stop");
    wait("the work ends", || lab.desk.home.json("status")["state"] != "working");
    terminal.wait_for("stopped from the pet");
    assert!(!requests().contains("<status>killed</status>"));
}

fn the_agents_own_command_cannot_take_a_reply(lab: Lab) {
    set_up(&lab, "connect");
    make_gate();
    // With `exec` it is Claude Code's own child, as the real listener is.
    write_command(
        "pose",
        &format!("cat gate; exec {} claude-mod listen <>gate", lab.desk.home.program),
    );
    let terminal = claude(&lab);
    terminal.enter("S:pose");
    wait_for_reply_button(&lab, true);
    let real = running(LISTENER);
    open_gate();
    wait_for_reply_button(&lab, false);

    // A killed listener is started again, so it is the other one's end that brings Reply back.
    let other = running(LISTENER).into_iter().find(|pid| !real.contains(pid)).unwrap();
    kill(&real[0]);
    wait("it is started again", || {
        running(LISTENER).iter().any(|it| *it != other && *it != real[0])
    });
    kill(&other);
    lab.wait_for(Review);
    wait_for_reply_button(&lab, true);
}
