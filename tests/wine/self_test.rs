//! `doctor --self-test`, beside a pet of the user's own.

use std::fs;

use deskimp_core::model::diagnostic::Diagnostic;
use testkit::desktop::CORNER;

use crate::bottle::Bottle;

crate::under_wine!(it_tries_what_wine_has_and_leaves_nothing_behind);

fn it_tries_what_wine_has_and_leaves_nothing_behind(mut desk: Bottle) {
    desk.start();
    let json = desk.home.run(&["doctor", "--self-test", "--json"]);
    let report: Vec<Diagnostic> = serde_json::from_str(&json).unwrap();
    let named = |test: fn(&Diagnostic) -> bool| -> Vec<_> {
        report.iter().filter(|line| test(line)).map(|line| line.topic.name()).collect()
    };
    // Wine 8 has no DirectComposition, and its taskbar can't be asked about icons.
    assert_eq!(named(|line| !line.ok), ["gpu renderer"], "{json}");
    assert_eq!(named(|line| line.limited), ["gpu pixels", "tray", "tray click", "sound"], "{json}");
    let passed = named(|line| line.ok && !line.limited);
    for name in ["pet", "cpu pixels", "hotkey press", "agent", "card"] {
        assert!(passed.contains(&name), "{json}");
    }
    assert!(!json.contains("tester") && !json.contains(r":\\"), "{json}");

    let temporary = desk.windows(&["cmd", "/c", "echo %TEMP%"]);
    let folder = desk.windows(&["winepath", "--unix", temporary.trim()]);
    let left = fs::read_dir(folder.trim()).unwrap().map(|entry| entry.unwrap().file_name());
    assert_eq!(left.filter(|name| name.to_string_lossy().starts_with("deskimp")).count(), 0);
    assert!(desk.cell_in(CORNER).is_some());
}
