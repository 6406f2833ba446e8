//! How soon a click on Allow reaches the agent.

use std::thread::sleep;
use std::time::{Duration, Instant};

use deskimp_core::model::geometry::Point;
use serde_json::json;
use testkit::desktop::{TINT, wait_for};
use testkit::fake_claude::Config;
use testkit::fake_codex::{self, Rig};
use testkit::fake_codex_daemon::{Daemon, command_request};
use testkit::test_pet;

use crate::agents::desk_with;
use crate::hand::Hand;
use crate::measure::percentile;

const ROUNDS: usize = 40;

/// From the release of the mouse button until a stand-in for Codex's daemon has read the answer.
pub fn click_to_agent() {
    let (rig, thread) = (Rig::new(), fake_codex::id(1));
    rig.rollout(&thread, json!({}));
    let _processes = (rig.codex(fake_codex::DAEMON, &[&thread]), rig.codex(&[], &[]));
    let loaded = json!({"id": thread, "cwd": rig.project, "status": {"type": "active"}});
    let daemon = Daemon::start(&rig.home, vec![loaded]).interactive();
    let mut desk = desk_with(&rig, &Config::new());
    test_pet::write_v2(&desk.home.pet("swatch"), TINT);
    desk.launch();
    wait_for("the pet joins the daemon", || !daemon.calls("thread/read").is_empty());

    let hand = Hand::on(&desk);
    let click = |round: usize| {
        let request = command_request(&thread, round as u64, &format!("make {round}"));
        daemon.ask(&request);
        desk.aim_at_button("codex:", "allow");
        hand.set_button(true);
        sleep(Duration::from_millis(50));
        let start = Instant::now();
        hand.set_button(false);
        let (came, answer) = daemon.wait_for_answer(round);
        assert_eq!(answer, json!({"id": round, "result": {"decision": "accept"}}));
        daemon.resolve(&request, Some("completed"));
        daemon.wait_for_subscriptions(&[]);
        hand.move_to(Point::new(5, 5));
        came - start
    };
    let times: Vec<_> = (0..ROUNDS).map(click).collect();
    let [median, worst] = [50, 100].map(|percent| percentile(&times, percent));
    println!("Click on Allow to Codex: median {median:.1} ms, worst {worst:.1} ms, of {ROUNDS}");
}
