//! The desktop and the pet on which costs are measured, and starting a program there.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};
use std::{env, fs};

use deskimp_core::model::geometry::Rect;
use testkit::desktop::{CORNER, Desk, Process};
use testkit::screen::BACKDROP;

use crate::measure::time_until;

pub type NewDesk = fn(&'static str) -> Desk;

pub const DESKTOPS: [(&str, NewDesk); 2] = [("X11", Desk::x11), ("sway", Desk::sway)];
pub const NAME: &str = "subject";
const STARTS: usize = 11;

/// With a tray, both agents' folders, and the pet that `DESKIMP_BENCH_PET` names, or else the imp.
pub fn furnish(mut desk: Desk) -> Desk {
    let ours = || concat!(env!("CARGO_MANIFEST_DIR"), "/assets/pets/imp").into();
    let folder = env::var_os("DESKIMP_BENCH_PET").map_or_else(ours, PathBuf::from);
    for file in fs::read_dir(folder).expect("DESKIMP_BENCH_PET is a pet's folder") {
        let file = file.unwrap();
        let inside = format!(".codex/pets/{NAME}/{}", file.file_name().display());
        desk.home.write(&inside, fs::read(file.path()).unwrap());
    }
    for folder in [".codex/sessions", ".claude/sessions", ".claude/projects"] {
        fs::create_dir_all(desk.home.path(folder)).unwrap();
    }
    desk.home.enliven();
    desk.start_tray();
    sleep(Duration::from_secs(2));
    desk
}

pub fn deskimp(desk: &Desk) -> Command {
    desk.home.deskimp(&["--renderer", desk.renderer])
}

/// Reads one line of the screen, so that looking often costs little.
pub fn is_showing(desk: &Desk) -> bool {
    let line = Rect::new(CORNER.x - 100, CORNER.center().y, CORNER.width + 100, 1);
    desk.screen.pixels(line).iter().any(|&pixel| pixel != BACKDROP)
}

/// Replaces the program that is running, and returns how long the new one took to show.
pub fn start(desk: &mut Desk, command: &mut Command) -> Duration {
    desk.pet = None;
    time_until(|| !is_showing(desk));
    let start = Instant::now();
    desk.pet = Some(Process::spawn(command.stderr(Stdio::null())));
    time_until(|| is_showing(desk));
    start.elapsed()
}

/// The last is left running.
pub fn starts(desk: &mut Desk, mut prepare: impl FnMut(&Desk) -> Command) -> Vec<Duration> {
    let once = |_| {
        desk.pet = None;
        let mut command = prepare(desk);
        let time = start(desk, &mut command);
        sleep(Duration::from_millis(700));
        time
    };
    (0..STARTS).map(once).collect()
}
