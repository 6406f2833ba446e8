//! Other machines on the settings page. The far machine is a folder, reached through `env`.

use std::fs;

use testkit::desktop::{Desk, wait_for};

crate::once!(a_machine_is_tested_given_a_relay_followed_and_removed);

fn a_machine_is_tested_given_a_relay_followed_and_removed(mut desk: Desk) {
    // The program gets a folder of its own, with a small relay beside it.
    let installed = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let relay = format!("#!/bin/sh\nexec {} \"$@\"\n", desk.home.program);
    fs::write(installed.path().join("deskimp-relay"), relay).unwrap();
    fs::hard_link(&desk.home.program, installed.path().join("deskimp")).unwrap();
    desk.home.program = installed.path().join("deskimp").display().to_string();
    let far = desk.home.path("far").display().to_string();
    fs::create_dir(&far).unwrap();
    let refusal = "echo 'me@box: Permission denied (publickey,password).' >&2; exit 255";
    desk.home.write("link", refusal);

    desk.start();
    let window = desk.open(&["pets", "--page", "settings"]);
    desk.click_on(&window, "Answer from cards");
    wait_for("answering is off", || desk.home.settings().contains("\nanswering = false"));
    desk.click_on(&window, "Name of the machine");
    desk.type_text("box");
    desk.click_on(&window, "Command that reaches it");
    desk.type_text(&format!("sh {}", desk.home.path("link").display()));
    desk.xdotool("key Return");
    window.wait_for_text("load your key with `ssh-add`");

    let link = format!("exec env -i HOME={far} XDG_RUNTIME_DIR={far} PATH=/usr/bin:/bin sh");
    desk.home.write("link", link);
    desk.click_on(&window, "Add the machine");
    window.wait_for_text("box has no relay");
    assert!(!desk.home.settings().contains("\nremotes"));
    desk.click_on(&window, "Copy the relay");
    window.wait_for_text("deskimp connect claude");
    window.wait_for_text("Connected");
    assert!(desk.home.run(&["remote", "list", "--json"]).contains("\"ok\": true"));

    desk.quit();
    window.wait_for_text("It connects once the pet is running");
    desk.home.write("link", refusal);
    desk.start();
    window.wait_for_text("Permission denied");
    desk.click_on(&window, "Remove box");
    window.wait_until_gone("Remove box");
    wait_for("the pet has dropped it", || {
        !desk.home.run(&["status", "--json"]).contains("\"box\"")
    });
}
