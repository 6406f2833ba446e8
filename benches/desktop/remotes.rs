//! What links to many other machines cost the pet, and how soon their events show.

use std::thread::sleep;
use std::time::Duration;

use deskimp_core::remote::wire::BEAT_EVERY;
use serde_json::json;
use testkit::desktop::Desk;
use testkit::fake_relay::FakeRemote;

use crate::agents::{WAITING, WORKING, time_to_row};
use crate::measure::{Cost, SETTLING, percentile, time_until};

const HOSTS: usize = 20;
const SESSIONS: usize = 25;
const ROUNDS: usize = 60;
const BEAT: Duration = Duration::from_secs(BEAT_EVERY);
/// With no frames to draw, the wake-ups are the links' alone.
const STILL: &str = "reduced_motion = true";

pub fn many() {
    let mut desk = Desk::x11("cpu");
    desk.home.configure(STILL);
    desk.start();
    let alone = at_rest(&desk);

    let remotes: Vec<_> = (0..HOSTS).map(|_| FakeRemote::install()).collect();
    let named = remotes.iter().zip(0..).map(|(it, index)| format!("h{index} = {}", it.prefix()));
    let setting = format!("remotes = {{ {} }}", named.collect::<Vec<_>>().join(", "));
    desk.home.configure(&format!("{STILL}\n{setting}"));
    let relays: Vec<_> = remotes.iter().map(|remote| remote.accept(BEAT)).collect();
    relays.iter().for_each(|relay| relay.say(json!({"type": "caught_up"})));
    print_share("An idle host", alone, at_rest(&desk));

    for relay in &relays {
        (0..SESSIONS).for_each(|session| relay.report(&session.to_string(), "working"));
    }
    let listed = || desk.home.json("status")["activities"].as_array().unwrap().len();
    time_until(|| listed() == HOSTS * SESSIONS);
    print_share(&format!("A host with {SESSIONS} quiet sessions at work"), alone, at_rest(&desk));

    desk.home.configure(&format!("sounds = []\n{setting}"));
    sleep(SETTLING);
    let round = |index: usize| {
        let (relay, id) = (&relays[index % HOSTS], (index % SESSIONS).to_string());
        [(WAITING, "waiting"), (WORKING, "working")]
            .map(|(row, state)| time_to_row(&desk, row, || relay.report(&id, state)))
    };
    let times: Vec<_> = (0..ROUNDS).flat_map(round).collect();
    let [median, high, worst] = [50, 95, 100].map(|percent| percentile(&times, percent));
    println!(
        "An event of one of {HOSTS} hosts of {SESSIONS} sessions, to pixels: median {median:.1} ms, \
         95th percentile {high:.1} ms, worst {worst:.1} ms, of {}",
        times.len()
    );
}

/// Over a whole number of beats.
fn at_rest(desk: &Desk) -> Cost {
    sleep(SETTLING);
    Cost::during(desk, || sleep(2 * BEAT))
}

fn print_share(what: &str, alone: Cost, linked: Cost) {
    let each = |figure: fn(Cost) -> f64| (figure(linked) - figure(alone)) / HOSTS as f64;
    println!(
        "{what}: {:.2} wake-ups in 10 s, {:.0} KB (PSS), of which {:.0} KB is no file's",
        each(|cost| cost.wake_ups * 10.0),
        each(|cost| cost.megabytes * 1024.0),
        each(|cost| cost.anonymous * 1024.0),
    );
}
