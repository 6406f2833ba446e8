//! Projects' pets, with real folders and real pets' files.

use std::fs;
use std::sync::Arc;
use std::time::Duration;

use deskimp_core::model::scene::{Layer, Scene};
use serde_json::json;
use testkit::home::Home;

use super::{STATE, TestApp, greeted_home, write_pet};

impl TestApp {
    fn work_in(&mut self, home: &Home, folder: &str) {
        let details = json!({"folder": home.path(folder)});
        self.run(json!({"command": "state", "state": "working", "id": folder, "details": details}));
    }

    /// Each project's name and pet, and how many threads it has.
    #[track_caller]
    fn wait_for_projects(&mut self, wanted: &[(&str, &str, usize)]) {
        self.wait_for(&format!("the projects are {wanted:?}"), |app| {
            let pets = app.status().project_pets;
            let busy = pets.iter().filter(|it| !it.activities.is_empty());
            busy.map(|it| (&*it.project, &*it.pet, it.activities.len())).eq(wanted.iter().copied())
        });
    }

    fn scenes_of(&self, layer: Layer) -> Vec<&Scene> {
        self.desktop.scenes.iter().filter(|it| it.0.layer == layer).map(|it| &it.1).collect()
    }
}

#[test]
fn links_worktrees_and_submodules_lead_to_their_project() {
    let home = greeted_home();
    for (file, text) in [
        (".git/HEAD", ""),
        ("code/shop/.git/worktrees/fix/commondir", "../..\n"),
        ("code/shop/lib/.git", "gitdir: ../.git/modules/lib\n"),
        ("trees/fix/.git", "gitdir: ../../code/shop/.git/worktrees/fix\n"),
        ("notes/todo.txt", ""),
    ] {
        home.write(file, text);
    }
    std::os::unix::fs::symlink(home.path("code"), home.path("link")).unwrap();
    write_pet(&home.pet("owl"), 90);
    home.configure("pet = 'swatch'\nproject_pets = { '~/link/shop' = 'OWL' }");
    let mut app = TestApp::start(&home);
    for folder in ["code/shop", "link/shop/gone", "code/shop/lib", "trees/fix/src", "notes", ""] {
        app.work_in(&home, &format!("./{folder}"));
    }
    app.wait_for_projects(&[("shop", "owl", 4)]);

    app.configure(&home, "pet = 'swatch'\npet_for_each_project = true");
    app.wait_for("the notes get a pet, and the home folder none", |app| {
        let pets = app.status().project_pets;
        pets.iter().map(|it| (&*it.project, it.activities.len())).eq([("shop", 4), ("notes", 1)])
    });
    app.wait_for("the tags are painted", |app| {
        app.advance(Duration::from_millis(50));
        app.scenes_of(Layer::Tag).len() == 2
    });
    drop(app);
    let saved = fs::read_to_string(home.path(STATE)).unwrap();
    assert!(saved.contains("\"shop\"") && !saved.contains("code"), "{saved}");
}

#[test]
fn equal_pets_share_frames_that_follow_their_files() {
    let home = greeted_home();
    home.configure(
        "pet = 'swatch'\nreduced_motion = true\nproject_pets = { a = 'owl', b = 'owl' }",
    );
    let mut app = TestApp::start(&home);
    app.work_in(&home, "a");
    app.wait_for("doctor says that the pet is missing", |app| {
        let checks = app.ask(json!({"command": "doctor"})).checks.unwrap();
        checks.iter().any(|it| it.detail.contains("no pet named \"owl\""))
    });
    assert_eq!(app.client.core.behavior().activities().ranked().len(), 1);
    write_pet(&home.pet("owl"), 90);
    app.wait_for_projects(&[("a", "owl", 1)]);
    app.work_in(&home, "b");
    app.wait_for_projects(&[("a", "owl", 1), ("b", "owl", 1)]);

    write_pet(&home.pet("owl"), 120);
    app.wait_for("both have the same new frames", |app| {
        let [_, a, b] = app.scenes_of(Layer::Pet)[..] else { return false };
        let (a, b) = (&a.quads[0].sprite, &b.quads[0].sprite);
        Arc::ptr_eq(a, b) && a.pixel(a.content().center())[2] == 120
    });
    fs::remove_dir_all(home.pet("owl")).unwrap();
    app.wait_for_projects(&[]);
    assert_eq!(app.client.core.behavior().activities().ranked().len(), 2);
}
