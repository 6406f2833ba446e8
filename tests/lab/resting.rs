//! What watching costs while the agents are idle, and what happens when the system can't watch.

use std::thread::sleep;
use std::time::{Duration, Instant};

use deskimp_core::activity::State::{Review, Working};
use testkit::desktop::Desk;

use crate::lab::{Lab, wait};
use crate::terminal::Terminal;

crate::in_the_lab!(idle_agents_add_no_wake_ups, running_out_of_watches_is_reported_and_survived);

const IDLE_LOOP: Duration = Duration::from_millis(6600);
const QUIET_SECONDS: u32 = 13;
/// Codex's late events, and the alarm for a user who has left, are over well before this.
const LONGEST_SETTLING: Duration = Duration::from_secs(150);

fn idle_agents_add_no_wake_ups(lab: Lab) {
    let during = |time| lab.desk.wake_ups_during(|| sleep(time));
    wait("start-up is over", || during(Duration::from_secs(2)) <= 4);
    let alone = during(IDLE_LOOP);

    let agents = [Terminal::codex(&[]), Terminal::claude(&[])];
    for agent in &agents {
        agent.enter("S:plain");
        lab.expect(&[Working, Review]);
        lab.dismiss();
    }
    // Both agents tidy up a few times after a turn, so not every stretch is a quiet one.
    // A frame can fall on either side of the count's edge.
    wait(&format!("it wakes only {alone} times a loop"), || during(IDLE_LOOP) <= alone + 1);

    // With no frames to draw, even a slow timer would show.
    lab.desk.home.run(&["hide"]);
    let (hidden_at, mut quiet_seconds) = (Instant::now(), 0);
    while quiet_seconds < QUIET_SECONDS {
        assert!(hidden_at.elapsed() < LONGEST_SETTLING, "it never sleeps without a break");
        quiet_seconds = if during(Duration::from_secs(1)) == 0 { quiet_seconds + 1 } else { 0 };
    }
}

fn running_out_of_watches_is_reported_and_survived(mut lab: Lab) {
    lab.restart_pet(launch_without_watches);
    for agent in ["claude", "codex"] {
        wait(&format!("a source of {agent} complains"), || {
            let output = lab.desk.home.deskimp(&["status"]).output().unwrap();
            let status = String::from_utf8_lossy(&output.stdout).to_lowercase();
            status.lines().any(|line| line.contains(agent) && line.contains("out of file watches"))
        });
    }
    for start in [Terminal::claude, Terminal::codex] {
        let agent = start(&[]);
        agent.enter("S:sub");
        lab.expect(&[Working, Review]);
        lab.dismiss();
    }
}

/// The limit is that of a new user namespace, so it binds the pet alone.
fn launch_without_watches(desk: &mut Desk) {
    let script = "echo 0 >/proc/sys/user/max_inotify_watches && exec \"$0\" --renderer cpu";
    let pet = env!("CARGO_BIN_EXE_deskimp");
    desk.pet = Some(desk.spawn("unshare", &["--map-root-user", "sh", "-c", script, pet]));
}
