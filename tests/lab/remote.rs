//! The real Codex and Claude Code on another machine, reached through a real sshd.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::Command;

use deskimp_core::activity::State;
use serde_json::{Value, json};
use testkit::desktop::Desk;

use crate::lab::{Lab, home, wait, write_scenario};
use crate::remote_network::{HOST, Network};
use crate::terminal::{Terminal, kill};

crate::in_the_lab!(waits_are_allowed_and_finishes_outlast_a_cut_link);

const AGENTS: [&str; 2] = ["claude", "codex"];
/// It records that it ran, and goes on until the test lets it end.
const JOB: &str = "echo ran >>$1; until [ -e go ]; do sleep 0.1; done";

fn in_project(name: &str) -> PathBuf {
    home().join("project").join(name)
}

fn read(name: &str) -> String {
    fs::read_to_string(in_project(name)).unwrap_or_default()
}

/// Installs deskimp and Claude Code's hook in the agents' home.
fn install_on_far_side(program: &str) {
    let installed = home().join(".local/bin/deskimp");
    fs::create_dir_all(installed.parent().unwrap()).unwrap();
    symlink(program, &installed).unwrap();
    assert!(Command::new(installed).args(["connect", "claude"]).status().unwrap().success());
}

/// Starts the pet on the near network, with no agent of its own.
fn launch_on_near_side(desk: &mut Desk, network: &Network) {
    let agents_home = home().display().to_string();
    let is_agents = |value: &str| value.starts_with(&format!("{agents_home}/."));
    desk.home.environment.retain(|(_, value)| !is_agents(value));
    let ssh = json!(network.ssh());
    desk.home.configure(&format!(
        "on_event = ['sh', '-c', 'cat >>events']\nremotes = {{ {HOST} = {ssh} }}"
    ));
    let script =
        format!("#!/bin/sh\nexec {} '{}' \"$@\"\n", network.on_near_side(), desk.home.program);
    desk.home.write("near-deskimp", script);
    desk.tool("chmod", &["+x", "near-deskimp"]);
    let wrapper = desk.home.path("near-deskimp").display().to_string();
    let program = std::mem::replace(&mut desk.home.program, wrapper);
    desk.start();
    desk.home.program = program;
}

/// Waits until an agent's only thread is on the far side and in this state, and returns it.
#[track_caller]
fn wait_for_state(lab: &Lab, agent: &str, state: &str) -> Value {
    let mut threads = Vec::new();
    wait(&format!("{agent} on {HOST} is {state}"), || {
        threads = lab.desk.home.json("status")["activities"].as_array().unwrap().clone();
        threads.retain(|thread| thread["agent"] == agent);
        matches!(&threads[..], [only] if only["state"] == state && only["host"] == HOST)
    });
    threads.remove(0)
}

#[track_caller]
fn wait_for_source(lab: &Lab, is_ok: bool) {
    wait(&format!("the source {HOST} has ok = {is_ok}"), || {
        let sources = lab.desk.home.json("status")["sources"].take();
        sources.as_array().unwrap().iter().any(|it| it["name"] == HOST && it["ok"] == is_ok)
    });
}

/// The names of the buttons on an agent's card that would reach the agent.
fn buttons(lab: &Lab, agent: &str) -> Vec<String> {
    lab.desk.bring_out_card(agent);
    let is_sent = |name: &String| ["allow", "deny", "stop", "reply"].contains(&name.as_str());
    lab.desk.buttons(agent).into_iter().filter(is_sent).collect()
}

/// The last words of each of an agent's finishes that the pet has announced.
fn finishes(lab: &Lab, agent: &str) -> Vec<String> {
    let log = fs::read_to_string(lab.desk.home.path("events")).unwrap_or_default();
    let events = log.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let finishes = events.filter(|it| it["agent"] == agent && it["state"] == "review");
    finishes.map(|it| it["message"].as_str().unwrap_or_default().into()).collect()
}

#[track_caller]
fn expect_finishes(lab: &Lab, agent: &str, expected: &[&str]) {
    let last = expected.last().copied();
    wait(&format!("{agent} has said {last:?}"), || {
        finishes(lab, agent).last().map(String::as_str) == last
    });
    assert_eq!(finishes(lab, agent), expected);
}

fn waits_are_allowed_and_finishes_outlast_a_cut_link(mut lab: Lab) {
    install_on_far_side(&lab.desk.home.program);
    let network = Network::start();
    lab.restart_pet(|desk| launch_on_near_side(desk, &network));
    wait_for_source(&lab, true);

    fs::write(in_project("job"), JOB).unwrap();
    let codex_call = json!({"cmd": "sh job codex", "sandbox_permissions": "require_escalated", "yield_time_ms": 300_000});
    let calls = [("Bash", json!({"command": "sh job claude"})), ("exec_command", codex_call)];
    let terminals = [Terminal::claude(&[]), Terminal::codex(&[])];
    for ((agent, terminal), (tool, arguments)) in AGENTS.iter().zip(&terminals).zip(calls) {
        write_scenario(agent, json!({"tool": tool, "arguments": arguments, "answer": "Job done."}));
        terminal.enter(&format!("S:{agent}"));
        let thread = wait_for_state(&lab, agent, "waiting");
        assert!(thread["id"].as_str().unwrap().ends_with(&format!("@{HOST}")));
        lab.wait_for(State::Waiting);
        wait("its card has Allow", || buttons(&lab, agent).contains(&"allow".into()));
        assert_eq!(read(agent), "");
        lab.desk.press_button(thread["id"].as_str().unwrap(), "allow");
        wait("the command has run once", || read(agent) == "ran\n");
        wait_for_state(&lab, agent, "working");
    }
    wait("Codex can be stopped", || buttons(&lab, "codex").contains(&"stop".into()));

    network.cut();
    fs::write(in_project("go"), "").unwrap();
    terminals.iter().for_each(|terminal| terminal.wait_for("Job done."));
    wait_for_source(&lab, false);
    for agent in AGENTS {
        let thread = wait_for_state(&lab, agent, "unreachable");
        assert_eq!(thread["message"], format!("{HOST} can’t be reached"));
        assert_eq!(buttons(&lab, agent), [""; 0]);
        assert_eq!(finishes(&lab, agent), [""; 0]);
    }

    network.mend();
    wait_for_source(&lab, true);
    for agent in AGENTS {
        assert_eq!(wait_for_state(&lab, agent, "review")["message"], "Job done.");
        expect_finishes(&lab, agent, &["Job done."]);
    }
    lab.wait_for(State::Review);

    write_scenario("reply", json!({"answer": "Replied."}));
    wait("Codex takes replies", || buttons(&lab, "codex").contains(&"reply".into()));
    lab.desk.press_button("codex", "reply");
    lab.desk.send_reply("S:reply");
    expect_finishes(&lab, "codex", &["Job done.", "Replied."]);

    // The link breaks just after that finish, so the next relay reports it again.
    let (pet, logins) = (lab.desk.pet.as_ref().unwrap().id().to_string(), network.logins());
    let ssh = Command::new("pgrep").args(["-P", &pet, "-x", "ssh"]).output().unwrap().stdout;
    kill(String::from_utf8(ssh).unwrap().trim());
    lab.desk.home.run(&["dismiss"]);
    wait("the pet logs in again", || network.logins() > logins);
    wait_for_source(&lab, true);
    write_scenario("last", json!({"answer": "The last."}));
    terminals.iter().for_each(|terminal| terminal.enter("S:last"));
    expect_finishes(&lab, "claude", &["Job done.", "The last."]);
    expect_finishes(&lab, "codex", &["Job done.", "Replied.", "The last."]);
}
