//! `doctor --self-test`: what it reports, and that it keeps to its scratch homes.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use deskimp_core::alerts::Sound;
use deskimp_core::model::diagnostic::Diagnostic;
use testkit::desktop::{CORNER, Desk, until, wait_for};
use testkit::home::Home;
use testkit::screen::{BACKDROP, BOUNDS};

use crate::alerts::servers::Speaker;

crate::on_both_desktops!(it_passes_beside_the_users_own_pet, it_reads_a_scaled_screen);
crate::once!(
    without_a_compositor_a_tray_or_a_driver_it_says_so,
    wrong_pixels_fail,
    an_interruption_leaves_nothing_behind,
    a_pet_that_hangs_is_reported_and_ended,
);

const COMMAND: [&str; 3] = ["doctor", "--self-test", "--json"];
const DRAWING: [&str; 4] = ["cpu renderer", "cpu pixels", "gpu renderer", "gpu pixels"];

/// The lines of a self-test.
#[derive(Debug)]
struct Report(Vec<Diagnostic>);

impl Report {
    fn of(home: &Home) -> Self {
        Self::parse(&home.run(&COMMAND))
    }

    fn parse(json: &str) -> Self {
        Self(serde_json::from_str(json).unwrap())
    }

    #[track_caller]
    fn assert_line(&self, name: &str, (ok, limited): (bool, bool), words: &str) {
        let lines: Vec<_> = self.0.iter().filter(|line| line.topic.name() == name).collect();
        let is_right = matches!(lines[..], [line]
            if (line.ok, line.limited) == (ok, limited) && line.detail.contains(words));
        assert!(is_right, "{name} in {self:#?}");
    }

    #[track_caller]
    fn assert_passed(&self, names: &[&str]) {
        for name in names {
            self.assert_line(name, (true, false), "");
        }
    }

    #[track_caller]
    fn assert_not_tried(&self, name: &str, reason: &str) {
        self.assert_line(name, (true, true), &format!("not tried: {reason}"));
    }

    #[track_caller]
    fn assert_failed(&self, name: &str, words: &str) {
        self.assert_line(name, (false, false), words);
    }
}

/// Gives deskimp a temporary folder in which only the self-test writes.
fn give_temporary_folder(home: &mut Home, name: &str) -> PathBuf {
    let folder = home.path("").with_file_name(name);
    fs::create_dir(&folder).unwrap();
    home.environment.push(("TMPDIR", folder.display().to_string()));
    folder
}

/// The processes whose home is in this folder.
fn processes_in(folder: &Path) -> Vec<u32> {
    let variable = format!("HOME={}/", folder.display());
    let pids = fs::read_dir("/proc").unwrap().flatten();
    let pids = pids.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    let is_inside = |entry: &String| entry.starts_with(&variable);
    pids.filter(|&pid| deskimp_os::processes::environment(pid).iter().any(is_inside)).collect()
}

#[track_caller]
fn assert_nothing_is_left(folder: &Path) {
    assert_eq!(fs::read_dir(folder).unwrap().count(), 0);
    assert_eq!(processes_in(folder), [0; 0]);
}

/// The files of the user's own pet, with their sizes and times.
fn listing(home: &Home) -> Vec<u8> {
    let arguments = [".codex", ".config/deskimp", ".local", "-printf", "%p %s %T@\n"];
    home.command("find", &arguments).output().unwrap().stdout
}

fn it_passes_beside_the_users_own_pet(mut desk: Desk) {
    let speaker = Speaker::start(&desk.home);
    desk.home.configure("reduced_motion = true");
    desk.start_tray();
    desk.start();
    wait_for("the tray runs", || desk.home.check("tray").starts_with("a StatusNotifier"));
    let codex_home = desk.home.path(".codex").display().to_string();
    desk.home.environment.push(("CODEX_HOME", codex_home));
    let folder = give_temporary_folder(&mut desk.home, "tmp");
    let state = desk.home.paths().state_file();
    wait_for("the pet has saved", || fs::read_to_string(&state).unwrap().contains("swatch"));
    let files = listing(&desk.home);

    let report = Report::of(&desk.home);
    report.assert_passed(&DRAWING);
    report.assert_passed(&["pet", "display", "tray", "tray click", "agent", "card", "sound"]);
    if desk.home.environment.iter().any(|(name, _)| *name == "WAYLAND_DISPLAY") {
        report.assert_not_tried("hotkey", "on Wayland");
        report.assert_not_tried("hotkey press", "on Wayland");
    } else {
        report.assert_passed(&["hotkey", "hotkey press"]);
    }
    assert!(report.0.iter().all(|it| it.ok && !it.detail.contains("though")), "{report:#?}");
    speaker.wait_to_have_heard(&[Sound::Review]);

    assert_nothing_is_left(&folder);
    assert_eq!(listing(&desk.home), files);
    assert_eq!(desk.home.json("status")["activities"], serde_json::json!([]));
    assert!(desk.cell_in(CORNER).is_some());
    assert_eq!(desk.focus(), desk.app);
}

fn it_reads_a_scaled_screen(desk: Desk) {
    desk.set_scale(1.5);
    let report = Report::of(&desk.home);
    report.assert_line("display", (true, false), "at scale 1.5");
    report.assert_passed(&DRAWING);
}

fn without_a_compositor_a_tray_or_a_driver_it_says_so(mut desk: Desk) {
    desk.as_x11().compositor = None;
    wait_for("the compositor has gone", || !desk.screen.is_owned("_NET_WM_CM_S0"));
    desk.home.environment.push(("__EGL_VENDOR_LIBRARY_FILENAMES", "none.json".into()));
    desk.home.configure("hotkey = 'shift+f9'");
    desk.start();
    let report = Report::of(&desk.home);
    report.assert_failed("compositor", "cut-out");
    report.assert_passed(&["cpu renderer", "cpu pixels"]);
    report.assert_failed("gpu renderer", "wgpu failed");
    report.assert_not_tried("gpu pixels", "`gpu renderer` failed");
    report.assert_not_tried("tray", "no StatusNotifier tray");
    report.assert_failed("hotkey", "shift+f9 is held by another program");
    report.assert_not_tried("hotkey press", "`hotkey` failed");
    report.assert_not_tried("sound", "neither PipeWire");
    assert_eq!(desk.home.json("status")["visible"], true);
}

fn wrong_pixels_fail(mut desk: Desk) {
    desk.as_x11().compositor = None;
    wait_for("the compositor has gone", || !desk.screen.is_owned("_NET_WM_CM_S0"));
    let dimming = ["--config", "/dev/null", "--opacity-rule", "85:width < 600"];
    let _picom = desk.spawn("picom", &[&["--backend", "xrender"][..], &dimming].concat());
    wait_for("the compositor runs", || desk.screen.is_owned("_NET_WM_CM_S0"));
    let report = Report::of(&desk.home);
    report.assert_failed("cpu pixels", "a solid patch");
    report.assert_failed("gpu pixels", "a solid patch");
}

fn an_interruption_leaves_nothing_behind(mut desk: Desk) {
    // A socket's path would be too long in this folder, so the pet puts it in another.
    let folder = give_temporary_folder(&mut desk.home, &"long".repeat(25));
    for signal in ["INT", "TERM"] {
        // A test run in the background passes on an ignored SIGINT.
        let arguments = [&["--default-signal", &*desk.home.program][..], &COMMAND].concat();
        let mut test = desk.spawn("env", &arguments);
        let socket = until("a pet listens", || {
            let home = fs::read_dir(&folder).unwrap().next()?.ok()?.path();
            fs::read_link(home.join("data/deskimp/control.sock")).ok()
        });
        wait_for("a pet shows", || desk.screen.extent(BOUNDS, |it| it != BACKDROP).is_some());
        test.signal(signal);
        assert_eq!(test.exit_code(), Some(1));
        assert_nothing_is_left(&folder);
        assert!(!socket.starts_with(&folder) && !socket.parent().unwrap().exists(), "{socket:?}");
        desk.wait_until_hidden();
    }
}

fn a_pet_that_hangs_is_reported_and_ended(mut desk: Desk) {
    let folder = give_temporary_folder(&mut desk.home, "tmp");
    let test = desk.home.deskimp(&COMMAND).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
    let test = test.unwrap();
    wait_for("a pet is stopped", || {
        let stop = |pid: u32| desk.spawn("kill", &["-STOP", &pid.to_string()]).exit_code();
        processes_in(&folder).pop().and_then(stop) == Some(0)
    });
    let output = test.wait_with_output().unwrap();
    let report = Report::parse(&String::from_utf8(output.stdout).unwrap());
    assert!(output.status.success());
    let is_hang = |line: &Diagnostic| !line.ok && line.detail.contains("the pet did not");
    assert!(report.0.iter().any(is_hang), "{report:#?}");
    assert_nothing_is_left(&folder);
}

#[test]
fn with_no_display_nothing_passes_and_nothing_private_is_printed() {
    let mut home = Home::new();
    let own = home.path("").components().collect::<PathBuf>().with_file_name("Ada Lovelace");
    let host = fs::read_to_string("/proc/sys/kernel/hostname").unwrap().trim().to_owned();
    fs::create_dir(&own).unwrap();
    // The error quotes this. Since it is a path, no server is asked.
    let display = format!("{}/x11 of Marzipan at {host} or /srv/secret", own.display());
    let variables = [("HOME", own.display().to_string()), ("USER", "marzipan".into())];
    home.environment.extend(variables.into_iter().chain([("DISPLAY", display)]));

    let report = Report::of(&home);
    report.assert_failed("pet", "the display <path> of <user> at <host> or <path> (from DISPLAY)");
    for name in DRAWING.into_iter().chain(["tray", "hotkey", "agent"]) {
        report.assert_not_tried(name, "the pet does not run");
    }
    let text = home.run(&["doctor", "--self-test"]);
    assert!(text.contains("\n!! pet ") && text.contains("\n-- cpu pixels   not tried"), "{text}");
    assert_eq!(fs::read_dir(own).unwrap().count(), 0);
}
