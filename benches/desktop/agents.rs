//! How soon an agent's write reaches the screen, and what its history costs.

use std::fs::{self, File};
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::json;
use testkit::desktop::{CORNER, Desk, Process, TINT};
use testkit::fake_claude::{self, Config};
use testkit::fake_codex::{self, Rig};
use testkit::test_pet;

use crate::measure::{Cost, megabytes, print_times, time_until};

const ROUNDS: usize = 40;
pub const WORKING: u32 = 7;
pub const WAITING: u32 = 6;
const REVIEW: u32 = 8;

pub fn desk_with(codex: &Rig, claude: &Config) -> Desk {
    let mut desk = Desk::x11("cpu");
    desk.home.environment.push(("CODEX_HOME", codex.home.display().to_string()));
    desk.home.environment.push(("CLAUDE_CONFIG_DIR", claude.path("").display().to_string()));
    desk.home.configure("pet = 'swatch'\npet_folders = ['~/.codex/pets']");
    desk
}

pub fn time_to_row(desk: &Desk, row: u32, write: impl FnOnce()) -> Duration {
    sleep(Duration::from_millis(150));
    let start = Instant::now();
    write();
    time_until(|| desk.cell_in(CORNER).is_some_and(|cell| cell.1 == row));
    start.elapsed()
}

pub fn latency() {
    let (rig, config) = (Rig::new(), Config::new());
    let mut desk = desk_with(&rig, &config);
    desk.start();
    let rollout = rig.rollout(&fake_codex::id(1), json!({}));
    let _owner = rig.codex(fake_codex::TERMINAL, &[&fake_codex::id(1)]);
    let mut session = config.start("a");
    session.set_status("idle");

    let mut times = [const { Vec::new() }; 5];
    for _ in 0..ROUNDS {
        times[0].push(time_to_row(&desk, WORKING, || {
            rollout.add(&[fake_codex::event("task_started")])
        }));
        times[1].push(time_to_row(&desk, REVIEW, || {
            rollout.add(&[fake_codex::event("task_complete")])
        }));
        desk.home.run(&["dismiss"]);
        session.say(fake_claude::prompt("Go on"));
        times[2].push(time_to_row(&desk, WORKING, || session.set_status("busy")));
        times[3].push(time_to_row(&desk, WAITING, || session.set_status("waiting")));
        time_to_row(&desk, WORKING, || session.set_status("busy"));
        times[4].push(time_to_row(&desk, REVIEW, || session.finish()));
        desk.home.run(&["dismiss"]);
    }
    let names = [
        "Codex starts",
        "Codex finishes",
        "Claude Code starts",
        "Claude Code waits",
        "Claude Code finishes",
    ];
    names.into_iter().zip(times).for_each(|(name, times)| print_times(name, times));
    println!("At rest, with both agents open: {}", Cost::once_settled(&desk));
}

pub fn history() {
    let (empty, full) = (Rig::new(), Rig::new());
    for index in 0..20_000 {
        let day =
            format!("{}/{:02}/{:02}", 2023 + index % 3, index / 3 % 12 + 1, index / 36 % 28 + 1);
        let name =
            format!("rollout-{}T00-00-00-{}.jsonl", day.replace('/', "-"), fake_codex::id(index));
        let path = full.home.join("sessions").join(day).join(name);
        fake_codex::append(&path, format!("{}\n", fake_codex::event("task_started")).as_bytes());
        if index == 0 {
            File::options().write(true).open(path).unwrap().set_len(10 << 30).unwrap();
        }
    }
    // The largest is open in a Codex, as a resumed thread would be.
    let _owner = full.codex(fake_codex::TERMINAL, &[&fake_codex::id(0)]);
    let mut desk = desk_with(&empty, &Config::new());
    test_pet::write_v2(&desk.home.pet("swatch"), TINT);
    let mut start = |rig: &Rig| {
        desk.pet = Some(Process::spawn(desk.home.deskimp(&[]).env("CODEX_HOME", &rig.home)));
        let time = time_until(|| desk.cell_in(CORNER).is_some());
        desk.quit();
        desk.wait_until_hidden();
        time
    };
    // Taking turns spreads any drift in the machine's load over both.
    let (without, with) = (0..ROUNDS).map(|_| (start(&empty), start(&full))).unzip();
    print_times("Start to first pixels", without);
    print_times("Start to first pixels, with 20,000 old rollouts", with);
}

pub fn long_line() {
    let rig = Rig::new();
    let mut desk = desk_with(&rig, &Config::new());
    desk.start();
    let rollout = rig.rollout(&fake_codex::id(1), json!({}));
    let _owner = rig.codex(fake_codex::TERMINAL, &[&fake_codex::id(1)]);
    let finish = |message: String| {
        time_to_row(&desk, WORKING, || rollout.add(&[fake_codex::event("task_started")]));
        // This resets the peak.
        fs::write(format!("/proc/{}/clear_refs", desk.pet.as_ref().unwrap().id()), "5").unwrap();
        let before = megabytes(&desk, "status", "VmRSS:");
        let line = json!({"type": "event_msg", "payload": {"type": "task_complete", "last_agent_message": message}});
        time_to_row(&desk, REVIEW, || rollout.add(&[line]));
        sleep(Duration::from_millis(500));
        megabytes(&desk, "status", "VmHWM:") - before
    };
    finish("Done.".into());
    let (short, long) = (finish("Done.".into()), finish("x".repeat(50 << 20)));
    println!(
        "Peak memory added by a finish and its card: {short:.1} MB; with a 50 MB line: {long:.1} MB"
    );
}

pub fn hook() {
    let mut desk = Desk::x11("cpu");
    desk.home.write(
        "payload",
        r#"{"session_id": "a", "hook_event_name": "BeforeAgent", "prompt": "Go"}"#,
    );
    for pet in ["no pet", "a pet"] {
        let run = |_| {
            let payload = File::open(desk.home.path("payload")).unwrap();
            let start = Instant::now();
            assert!(
                desk.home
                    .deskimp(&["hook", "gemini"])
                    .stdin(payload)
                    .output()
                    .unwrap()
                    .status
                    .success()
            );
            start.elapsed()
        };
        print_times(&format!("`deskimp hook` with {pet}"), (0..200).map(run).collect());
        if desk.pet.is_none() {
            desk.start();
        }
    }
    desk.wait_for_row(CORNER, WORKING);
}
