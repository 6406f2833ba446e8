//! Use of every kind that goes on and on, to find what the pet never gives back.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/e2e/alerts/servers.rs"]
mod servers;

use std::fs;
use std::thread::sleep;
use std::time::{Duration, Instant};

use deskimp_core::activity::dialog::{Dialog, DialogBody};
use deskimp_core::model::geometry::Point;
use serde_json::json;
use testkit::desktop::{CORNER, Desk, TINT, eighths, wait_for};
use testkit::fake_codex::{self, Rig};
use testkit::fake_codex_daemon::{Daemon, command_request};
use testkit::fake_relay::{FakeRelay, FakeRemote};
use testkit::test_pet;

use self::servers::{Dunst, Speaker};
use crate::measure::megabytes;
use crate::strain::{ControlClient, SOCKET};
use crate::subject::DESKTOPS;

const STRETCHES: usize = 5;
const STATES: [&str; 5] = ["working", "waiting", "review", "failed", "idle"];
/// The project of each script's thread. Two of them have a pet.
const PROJECTS: [&str; 7] = ["north", "south", "a", "b", "c", "d", "e"];
const BEAT: Duration = Duration::from_secs(1);
const HEART: [u8; 3] = [255, 105, 140];

/// A pet, and all that keeps it busy.
struct Soak {
    desk: Desk,
    client: ControlClient,
    daemon: Daemon,
    relay: FakeRelay,
    rounds: usize,
}

/// Fails unless the pet holds as much after the last stretch as it did after the first.
pub fn run() {
    for (desktop, new) in DESKTOPS {
        for (renderer, seconds) in [("cpu", 40), ("gpu", 10)] {
            println!("{desktop}, {renderer}:");
            run_on(new(renderer), Duration::from_secs(seconds));
        }
    }
}

/// Each stretch has rounds for this long, and then once what takes a hand or a wait.
fn run_on(mut desk: Desk, rounds_last: Duration) {
    let (rig, thread, remote) = (Rig::new(), fake_codex::id(1), FakeRemote::install());
    rig.rollout(&thread, json!({}));
    let _processes = (rig.codex(fake_codex::DAEMON, &[&thread]), rig.codex(&[], &[]));
    let loaded = json!({"id": thread, "cwd": rig.project, "status": {"type": "active"}});
    let daemon = Daemon::start(&rig.home, vec![loaded]).interactive();
    let (speaker, dunst) = (Speaker::start(&desk.home), Dunst::start(&desk));
    desk.home.environment.push(("CODEX_HOME", rig.home.display().to_string()));
    desk.home.enliven();
    desk.home.configure(&format!(
        "pet = 'swatch'\npet_folders = ['~/.codex/pets']\nnotification_text = true\n\
         project_pets = {{ north = 'pet0', south = 'pet1' }}\nremotes = {{ box = {} }}",
        remote.prefix()
    ));
    test_pet::write_v2(&desk.home.pet("swatch"), TINT);
    desk.start_tray();
    desk.launch();
    wait_for("the pet joins the daemon", || !daemon.calls("thread/read").is_empty());
    let client = ControlClient::connect(&desk.home.path(SOCKET));
    let mut soak = Soak { desk, client, daemon, relay: connect(&remote), rounds: 0 };

    let mut held = Vec::new();
    for stretch in 0..STRETCHES {
        let start = Instant::now();
        while start.elapsed() < rounds_last {
            soak.play_round();
        }
        soak.clear_up();
        soak.answer_requests(stretch);
        soak.stroke_and_throw();
        drop(soak.relay);
        soak.relay = connect(&remote);
        soak.raise_alert(&dunst);
        held.push(soak.measure());
    }
    assert!(!speaker.heard().is_empty(), "no alert made a sound");
    let (first, last) = (held[0], held[STRETCHES - 1]);
    assert!(last.0 <= first.0 * 1.15 && last.1 <= first.1 && last.2 <= first.2, "it has grown");
}

fn connect(remote: &FakeRemote) -> FakeRelay {
    let relay = remote.accept(BEAT);
    relay.say(json!({"type": "caught_up"}));
    relay
}

impl Soak {
    fn play_round(&mut self) {
        let (round, home) = (self.rounds, &self.desk.home);
        self.rounds += 1;
        // Most sheets are small, or there would be few rounds.
        let cell = if round.is_multiple_of(100) { (192, 208) } else { (24, 26) };
        let (name, draft) = (format!("pet{}", round % 3), home.path("draft"));
        test_pet::write(&draft, "{}", &test_pet::sheet(cell, 8, 11, round as u8));
        fs::create_dir_all(home.pet(&name)).unwrap();
        for file in ["pet.json", "spritesheet.png"] {
            fs::rename(draft.join(file), home.pet(&name).join(file)).unwrap();
        }
        self.client.ask(json!({"command": "use", "name": name}));
        self.client.ask(json!({"command": "set_size", "width": 48 + round % 150}));

        let (id, state) = (round % PROJECTS.len(), STATES[round % STATES.len()]);
        let subject = match state {
            "review" => json!({"answer": format!("# Done\n\n- `{round}` files\n- 玲 🎉")}),
            _ => json!({"command": format!("make test-{round} && git push")}),
        };
        // The pet remembers thousands of titles on purpose, so they come round again.
        self.client.ask(json!({
            "command": "state", "state": state, "id": id.to_string(), "project": PROJECTS[id],
            "title": format!("Round {}", round % 50), "pid": std::process::id(),
            "details": {"subject": subject, "progress": {"done": round % 9, "total": 9}},
        }));
        match state {
            "waiting" => self.ask_from_remote(&id.to_string()),
            _ => self.relay.report(&id.to_string(), state),
        }
        if round.is_multiple_of(10) {
            let request = command_request(&fake_codex::id(1), 1000 + round as u64, "make");
            self.daemon.ask(&request);
            for name in ["hide", "reload", "show"] {
                self.client.ask(json!({"command": name}));
            }
            self.daemon.resolve(&request, Some("completed"));
        }
    }

    fn ask_from_remote(&self, id: &str) {
        let command = format!("make deploy-{}", self.rounds);
        let dialog = Dialog::new(DialogBody::Command { command, folder: None });
        self.relay.report(id, "waiting");
        self.relay.say(json!({"type": "dialog", "id": id, "dialog": dialog}));
    }

    /// Leaves the main pet alone in its corner, with only Codex's thread.
    fn clear_up(&mut self) {
        for id in (0..PROJECTS.len()).map(|id| id.to_string()) {
            self.client.ask(json!({"command": "state", "state": "idle", "id": id}));
            self.relay.report(&id, "idle");
        }
        self.client.ask(json!({"command": "set_size", "width": CORNER.width}));
        self.client.ask(json!({"command": "use", "name": "swatch"}));
        // A project's pet lingers unless it is hidden.
        for name in ["hide", "reset_place", "show"] {
            self.client.ask(json!({"command": name}));
        }
        wait_for("only Codex's thread is left", || {
            self.desk.home.json("status")["activities"].as_array().unwrap().len() == 1
        });
        self.desk.wait_for_tint(TINT);
    }

    fn answer_requests(&mut self, stretch: usize) {
        let request = command_request(&fake_codex::id(1), stretch as u64, "make install");
        self.daemon.ask(&request);
        self.press("codex:", "allow");
        self.daemon.wait_for_answer(stretch);
        self.daemon.resolve(&request, Some("completed"));

        self.ask_from_remote("asks");
        self.press("asks@box", "deny");
        let instruction = self.relay.hear("instruct")["instruction"]["id"].take();
        self.relay.say(json!({"type": "outcome", "instruction": instruction}));
        self.relay.report("asks", "idle");
    }

    /// On Wayland a pointer that reaches a button before it is drawn has left the pet for good.
    fn press(&self, id: &str, button: &str) {
        self.desk.bring_out_card(id);
        sleep(Duration::from_millis(500));
        self.desk.press_button(id, button);
    }

    fn stroke_and_throw(&mut self) {
        let desk = &self.desk;
        wait_for("a heart rises", || {
            [3.0, 5.0].into_iter().any(|across| {
                desk.point_at(eighths(CORNER, across, 4.0));
                sleep(Duration::from_millis(60));
                desk.screen.extent(CORNER, |pixel| pixel == HEART).is_some()
            })
        });
        desk.flick(CORNER.center(), Point::new(-30, -20), 16);
        desk.point_at(Point::new(5, 5));
    }

    fn raise_alert(&mut self, dunst: &Dunst) {
        let sent = dunst.sent().len();
        self.client.ask(json!({"command": "hide"}));
        self.client.ask(json!({"command": "state", "state": "failed", "id": "0"}));
        wait_for("a notification is sent", || dunst.sent().len() > sent);
        self.clear_up();
    }

    /// Its memory in megabytes, its threads and its descriptors, once the alert is over.
    fn measure(&self) -> (f64, usize, usize) {
        let desk = &self.desk;
        // The CPU draws until a driver has started.
        wait_for("its renderer draws", || desk.home.json("status")["renderer"] == desk.renderer);
        sleep(Duration::from_secs(3));
        let pid = desk.pet.as_ref().unwrap().id();
        let [threads, descriptors] =
            ["task", "fd"].map(|part| fs::read_dir(format!("/proc/{pid}/{part}")).unwrap().count());
        let (memory, rounds) = (megabytes(desk, "smaps_rollup", "Anonymous:"), self.rounds);
        println!(
            "  after {rounds} rounds: {memory:.1} MB of no file's, {threads} threads, {descriptors} descriptors"
        );
        (memory, threads, descriptors)
    }
}
