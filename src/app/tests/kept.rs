//! The file that holds results and waits between runs.

use std::fs;
use std::process::{Command, Stdio};

use deskimp_core::activity::ThreadId;
use deskimp_core::model::location::SessionLocation;
use serde_json::{Value, json};
use testkit::home::Home;

use super::{TestApp, greeted_home};

fn saved(home: &Home) -> String {
    fs::read_to_string(home.paths().activity_file()).unwrap_or_default()
}

fn edit(home: &Home, change: impl FnOnce(&mut Value)) {
    let mut content = serde_json::from_str(&saved(home)).unwrap();
    change(&mut content);
    fs::write(home.paths().activity_file(), content.to_string()).unwrap();
}

fn ids(app: &mut TestApp) -> Vec<String> {
    app.status().activities.into_iter().map(|activity| activity.id).collect()
}

#[test]
fn a_process_is_never_taken_for_one_that_had_its_pid() {
    let home = greeted_home();
    let mut app = TestApp::start(&home);
    let mut owner = Command::new("cat").stdin(Stdio::piped()).spawn().unwrap();
    let (us, lineage) = (std::process::id(), json!({"pids": [owner.id()], "window": 5}));
    for (id, pid) in
        [("reused", Some(us)), ("ends", Some(owner.id())), ("lives", Some(us)), ("unowned", None)]
    {
        app.run(json!({"command": "state", "state": "waiting", "id": id, "pid": pid}));
    }
    app.run(json!({"command": "state", "state": "failed", "id": "result", "lineage": lineage}));
    drop(app);
    owner.kill().unwrap();
    owner.wait().unwrap();
    edit(&home, |content| content["threads"][0]["owner_started"] = json!(1));

    let has_location = |app: &TestApp| {
        let result = app.client.core.behavior().activities().get(&ThreadId::local("result"));
        result.unwrap().location != SessionLocation::Unknown
    };
    let mut app = TestApp::launch(&home);
    assert_eq!(ids(&mut app), ["unowned", "lives", "result"]);
    assert!(has_location(&app));
    drop(app);

    edit(&home, |content| content["epoch"] = json!("an earlier boot"));
    let mut app = TestApp::launch(&home);
    assert_eq!(ids(&mut app), ["unowned", "result"]);
    assert!(!has_location(&app));
}

#[test]
fn privacy_takes_text_off_the_disk_and_keeps_it_off() {
    let home = greeted_home();
    let mut app = TestApp::start(&home);
    let report = |id| {
        json!({"command": "state", "state": "review", "id": id, "title": "Secret", "message": "Secret",
            "details": {"prompt": "Secret", "subject": {"answer": "Secret"}}})
    };
    app.run(report("earlier"));
    app.wait_for("it is saved", |_| saved(&home).contains("Secret"));
    app.configure(&home, "privacy = true");
    app.wait_for("the text is gone", |_| !saved(&home).contains("Secret"));
    app.run(report("later"));
    drop(app);
    assert!(!saved(&home).contains("Secret"));
    assert_eq!(ids(&mut TestApp::launch(&home)), ["later", "earlier"]);
}

#[test]
fn a_damaged_or_newer_file_is_set_aside_and_named() {
    let home = greeted_home();
    let cases = [
        ("activity.json.damaged", r#"{"version": 1, "threads": [{"#, "EOF"),
        ("activity.json.damaged-2", r#"{"version": 2}"#, "of version 2"),
    ];
    for (aside, content, cause) in cases {
        fs::write(home.paths().activity_file(), content).unwrap();
        let mut app = TestApp::start(&home);
        app.run(json!({"command": "state", "state": "review"}));
        let checks = app.ask(json!({"command": "doctor"})).checks.unwrap();
        assert!(
            checks.iter().any(|it| it.detail.contains(aside) && it.detail.contains(cause)),
            "{checks:?}"
        );
        drop(app);
        assert_eq!(fs::read_to_string(home.paths().state.join(aside)).unwrap(), content);
        assert!(saved(&home).contains("review"));
    }
}
