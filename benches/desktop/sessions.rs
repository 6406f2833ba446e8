//! What an agent's event costs beside many other sessions.

use std::fs;
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::json;
use testkit::desktop::{CORNER, Desk};
use testkit::fake_claude::{self, Claude, Config};
use testkit::fake_codex::{self, Rig, Rollout};

use crate::agents::desk_with;
use crate::busy::FAR_AWAY;
use crate::hand::Hand;
use crate::measure::{Cost, SETTLING, WINDOW, time_until};
use crate::subject::{self, DESKTOPS};

const COUNTS: [u32; 4] = [5, 50, 500, 1000];
const EVENTS: u32 = 200;
const PAUSE: Duration = Duration::from_millis(15);
/// Long enough for any delay after an event to be over.
const AFTERMATH: Duration = Duration::from_millis(500);

/// One stand-in process, with a thread that is in a turn.
enum FakeSession {
    Claude(Claude),
    Codex(Rollout, #[expect(dead_code, reason = "it holds the lock")] fake_codex::FakeCodex),
}

impl FakeSession {
    fn claude(_: &Rig, config: &Config, index: u32) -> Self {
        let mut claude = config.start(&format!("session-{index}"));
        claude.say(fake_claude::prompt("Fix the till"));
        claude.set_status("busy");
        Self::Claude(claude)
    }

    fn codex(rig: &Rig, _: &Config, index: u32) -> Self {
        let id = fake_codex::id(index);
        let rollout = rig.rollout(&id, json!({}));
        let process = rig.codex(fake_codex::TERMINAL, &[&id]);
        rollout.add(&[fake_codex::event("task_started")]);
        Self::Codex(rollout, process)
    }

    /// Writes a line that changes no state.
    fn write_line(&self) {
        match self {
            Self::Claude(claude) => claude.say(json!({"type": "progress"})),
            Self::Codex(rollout, _) => rollout.add(&[fake_codex::event("token_count")]),
        }
    }

    /// Ends the last command and starts another, which changes the card's text.
    fn run_command(&self, round: u64) {
        let (id, last) = (format!("call-{}", round + 1), format!("call-{round}"));
        let command = format!("cargo test --package till refunds::case_{round}");
        match self {
            Self::Claude(claude) => {
                claude.say(fake_claude::result(&last));
                claude.say(fake_claude::call(&id, "Bash", json!({"command": command})));
            }
            Self::Codex(rollout, _) => {
                let arguments = json!({"cmd": command}).to_string();
                let items = [
                    json!({"type": "function_call_output", "call_id": last, "output": "ok"}),
                    json!({"type": "function_call", "name": "exec_command", "call_id": id,
                        "arguments": arguments}),
                ];
                rollout.add(&items.map(|item| json!({"type": "response_item", "payload": item})));
            }
        }
    }

    fn set_waiting(&mut self, is_waiting: bool) {
        match self {
            Self::Claude(claude) => claude.set_status(if is_waiting { "waiting" } else { "busy" }),
            Self::Codex(rollout, _) => {
                let kind = if is_waiting { "function_call" } else { "function_call_output" };
                let item = json!({"type": kind, "name": "request_user_input", "call_id": "call"});
                rollout.add(&[json!({"type": "response_item", "payload": item})]);
            }
        }
    }
}

pub fn many() {
    type Start = fn(&Rig, &Config, u32) -> FakeSession;
    for (agent, start) in
        [("Claude Code", FakeSession::claude as Start), ("Codex", FakeSession::codex)]
    {
        let (rig, config) = (Rig::new(), Config::new());
        let mut desk = desk_with(&rig, &config);
        // With no frames to draw, what is measured is the events' alone.
        desk.home.configure(&format!("{}\nreduced_motion = true", desk.home.settings()));
        desk.start();
        let pid = desk.pet.as_ref().unwrap().id();
        desk.tool("prlimit", &["--nofile=1024:1024", "--pid", &pid.to_string()]);
        let mut sessions = Vec::new();
        for count in COUNTS {
            sessions
                .extend((sessions.len() as u32..count).map(|index| start(&rig, &config, index)));
            time_until(|| listed(&desk) == count as usize);
            sleep(Duration::from_secs(3));
            let line = per_event(&desk, PAUSE, |_| sessions[0].write_line());
            let change =
                per_event(&desk, 3 * PAUSE, |round| sessions[0].set_waiting(round % 2 == 0));
            let lines =
                || (0..4).for_each(|_| each_in_a_second(&sessions, FakeSession::write_line));
            let busy = Cost::during(&desk, lines).percent_of_a_core;
            let [threads, descriptors] = ["task", "fd"]
                .map(|folder| fs::read_dir(format!("/proc/{pid}/{folder}")).unwrap().count());
            println!(
                "{count} {agent} sessions at work: a line takes {line:.0} µs and a change of state \
                 {change:.0} µs; with a line a second from each, {busy:.2}% of a core; \
                 {threads} threads, {descriptors} descriptors"
            );
        }
    }
}

/// One agent, and then five, that each start a command every second. Their cards show only under
/// the pointer.
pub fn busy() {
    for (desktop, new) in DESKTOPS {
        let (rig, config) = (Rig::new(), Config::new());
        let mut desk = subject::furnish(new("auto"));
        desk.home.environment.push(("CODEX_HOME", rig.home.display().to_string()));
        desk.home.environment.push(("CLAUDE_CONFIG_DIR", config.path("").display().to_string()));
        desk.home.configure(&format!("pet = '{}'\npet_folders = ['~/.codex/pets']", subject::NAME));
        desk.launch();
        let (hand, mut sessions, mut round) = (Hand::on(&desk), Vec::new(), 0);
        for count in [1, 5] {
            sessions.extend((sessions.len() as u32..count).map(|index| match index % 2 {
                0 => FakeSession::claude(&rig, &config, index),
                _ => FakeSession::codex(&rig, &config, index),
            }));
            time_until(|| listed(&desk) == count as usize);
            for (cards, pointer) in [("no card", FAR_AWAY), ("cards", CORNER.center())] {
                hand.move_to(pointer);
                let mut work = |length: Duration| {
                    for _ in 0..length.as_secs() {
                        round += 1;
                        each_in_a_second(&sessions, |session| session.run_command(round));
                    }
                };
                work(SETTLING);
                let cost = Cost::during(&desk, || work(WINDOW));
                println!("{desktop}, {count} busy, {cards}: {cost}");
            }
        }
    }
}

fn listed(desk: &Desk) -> usize {
    desk.home.json("status")["activities"].as_array().unwrap().len()
}

/// The pet's processor time for each event, in microseconds.
fn per_event(desk: &Desk, pause: Duration, mut event: impl FnMut(u32)) -> f64 {
    let start = Instant::now();
    let cost = Cost::during(desk, || {
        for round in 0..EVENTS {
            event(round);
            sleep(pause);
        }
        sleep(AFTERMATH);
    });
    cost.percent_of_a_core / 100.0 * start.elapsed().as_micros() as f64 / f64::from(EVENTS)
}

fn each_in_a_second(sessions: &[FakeSession], act: impl Fn(&FakeSession)) {
    let (start, gap) = (Instant::now(), Duration::from_secs(1) / sessions.len() as u32);
    for (session, index) in sessions.iter().zip(1..) {
        act(session);
        sleep((start + gap * index).saturating_duration_since(Instant::now()));
    }
}
