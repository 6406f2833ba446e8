//! deskimp beside `codex-pet-in-linux`, a Qt pet: the same desktop and pet, one after the other.

use std::thread::sleep;
use std::time::Duration;
use std::{env, fs};

use testkit::desktop::{Desk, GREETED, STATE};

use crate::measure::{Cost, SETTLING, percentile};
use crate::subject;

pub fn compare() {
    let program =
        env::var("DESKIMP_BENCH_PEER").expect("run scripts/bench, which installs the peer");
    let mut desk = subject::furnish(Desk::x11("auto"));
    let peer = |desk: &Desk| desk.home.command(&program, &["--foreground", "--wake"]);
    let peer_starts = subject::starts(&mut desk, peer);
    let theirs = over_a_minute(&desk);

    let first_starts = subject::starts(&mut desk, |desk| {
        let _ = fs::remove_dir_all(desk.home.path(".cache/deskimp"));
        desk.home.write(STATE, GREETED);
        subject::deskimp(desk)
    });
    let later_starts = subject::starts(&mut desk, subject::deskimp);
    let ours = over_a_minute(&desk);
    desk.home.run(&["hide"]);
    let hidden = Cost::once_settled(&desk);

    println!("| At rest | Peer | deskimp | Ratio |\n|---|--:|--:|--:|");
    let row = |what: &str, digits: usize, theirs: f64, ours: f64| {
        println!("| {what} | {theirs:.digits$} | {ours:.digits$} | 1/{:.1} |", theirs / ours);
    };
    let median = |times: &[Duration]| percentile(times, 50);
    row("Memory (PSS), MB", 1, theirs.megabytes, ours.megabytes);
    row("Of that, not backed by a file", 1, theirs.anonymous, ours.anonymous);
    row("CPU, % of a core", 3, theirs.percent_of_a_core, ours.percent_of_a_core);
    row("Wake-ups a second", 2, theirs.wake_ups, ours.wake_ups);
    row("Start to first pixels, ms", 0, median(&peer_starts), median(&later_starts));
    row("The very first start, ms", 0, median(&peer_starts), median(&first_starts));
    println!("Hidden: {hidden}");
}

/// A resting pet fidgets now and then, so a shorter look would hit or miss one by chance.
fn over_a_minute(desk: &Desk) -> Cost {
    sleep(SETTLING);
    Cost::during(desk, || sleep(Duration::from_secs(60)))
}
