//! `deskimp start`, which leaves the pet running in the background.

use std::fs;
use std::path::Path;

use testkit::desktop::{CORNER, Desk, TINT, wait_for};
use testkit::home::Home;
use testkit::test_pet;

crate::on_both_desktops!(the_pet_outlives_its_terminal_and_keeps_nothing_of_its_starter);

/// Ends a pet that is nobody's child.
struct QuitOnDrop(Home);

impl Drop for QuitOnDrop {
    fn drop(&mut self) {
        let _ = self.0.deskimp(&["quit"]).output();
    }
}

/// The `/proc` folder of the process that was started detached in this home.
fn detached_pet(home: &Home) -> std::path::PathBuf {
    let has = |folder: &Path, file: &str, word: &str| {
        let content = fs::read(folder.join(file)).unwrap_or_default();
        content.split(|&byte| byte == 0).any(|it| it == word.as_bytes())
    };
    let variable = format!("HOME={}", home.variable("HOME"));
    let mut all = fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.path());
    all.find(|it| has(it, "cmdline", "--detached") && has(it, "environ", &variable)).unwrap()
}

fn the_pet_outlives_its_terminal_and_keeps_nothing_of_its_starter(desk: Desk) {
    let (home, _pet) = (&desk.home, QuitOnDrop(desk.home.clone()));
    test_pet::write_v2(&home.path("relative/pets/swatch"), TINT);
    home.configure("gaze = 'sideways'");
    // This returns only once every copy of the two pipes is closed.
    let line = r#"CODEX_HOME=relative "$0" start --renderer gpu 3>&1 7>&2"#;
    let output = home.command("sh", &["-c", line, &home.program]).output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success() && said.contains("sideways"), "{said}");
    assert_eq!(home.json("status")["pet"], "swatch");
    desk.wait_for_renderer("gpu");
    desk.wait_for_place(CORNER);
    assert_eq!(fs::read_link(detached_pet(home).join("cwd")).unwrap(), Path::new("/"));

    home.run(&["hide"]);
    home.run(&["start"]);
    assert_eq!(home.json("status")["visible"], true);
    home.run(&["quit"]);

    let line = r#""$0" start --renderer cpu && echo $$ >new && mv new shell; exec cat"#;
    let (mut terminal, _) = desk.open_terminal(&["sh", "-c", line, &home.program]);
    wait_for("it has started", || home.path("shell").exists());
    let shell = format!("/proc/{}/cwd", fs::read_to_string(home.path("shell")).unwrap().trim());
    terminal.signal("TERM");
    terminal.exit_code();
    wait_for("the terminal's shell is hung up", || !Path::new(&shell).exists());
    testkit::desktop::stays("the pet runs", || home.json("status")["visible"] == true);
}
