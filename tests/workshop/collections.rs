//! `install` from repositories and collections, zipped and unzipped, and from several sources.

use std::collections::BTreeMap;
use std::fs;
use std::io::{Cursor, Write};
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::{Output, Stdio};

use serde_json::json;
use testkit::home::Home;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::shelf::{files, names, pet, place, png, trashed};

/// A repository's files and links, by their paths.
#[derive(Default, Clone)]
struct Repository {
    files: BTreeMap<String, Vec<u8>>,
    links: BTreeMap<String, String>,
}

impl Repository {
    fn new() -> Self {
        Self::default().file("README.md", "# Pets").file(".github/pet.json", "{}")
    }

    fn file(mut self, path: &str, content: impl Into<Vec<u8>>) -> Self {
        self.files.insert(path.trim_start_matches('/').into(), content.into());
        self
    }

    fn link(mut self, path: &str, target: &str) -> Self {
        self.links.insert(path.into(), target.into());
        self
    }

    fn manifest(self, folder: &str, id: &str) -> Self {
        let manifest = json!({"id": id, "displayName": format!("The {id}"), "spritesheetPath": "spritesheet.png"});
        self.file(&format!("{folder}/pet.json"), manifest.to_string())
    }

    fn sheet(self, folder: &str, tint: u8) -> Self {
        self.file(&format!("{folder}/spritesheet.png"), png(9, tint))
    }

    fn pet(self, folder: &str, id: &str, tint: u8) -> Self {
        self.manifest(folder, id).sheet(folder, tint)
    }

    /// A home with `cat-main.zip`, as GitHub makes it, and the same unzipped as `cat-main`.
    fn downloaded(&self) -> Home {
        let (home, mut zip) = (Home::new(), ZipWriter::new(Cursor::new(Vec::new())));
        let options = SimpleFileOptions::default();
        zip.add_directory("cat-main/", options).unwrap();
        for (path, content) in &self.files {
            let path = format!("cat-main/{path}");
            home.write(&path, content);
            zip.start_file(path, options).unwrap();
            zip.write_all(content).unwrap();
        }
        for (path, target) in &self.links {
            let path = format!("cat-main/{path}");
            fs::create_dir_all(home.path(&path).parent().unwrap()).unwrap();
            symlink(target, home.path(&path)).unwrap();
            zip.add_symlink(path, target, options).unwrap();
        }
        home.write("cat-main.zip", zip.finish().unwrap().into_inner());
        home
    }

    /// Installs from the zip and from the folder, and checks that each prints the same, exits with
    /// `code` and installs exactly these pets. Returns what was printed.
    #[track_caller]
    fn gives(&self, flags: &[&str], code: i32, pets: &[(&str, u8)]) -> String {
        let [zipped, unzipped] = ["cat-main.zip", "./cat-main"].map(|source| {
            let home = self.downloaded();
            let Output { status, stdout, stderr } =
                home.deskimp(&["install", source]).args(flags).output().unwrap();
            let said = String::from_utf8([stdout, stderr].concat()).unwrap();
            assert_eq!(status.code(), Some(code), "{source}: {said}");
            let wanted: Vec<_> = pets.iter().map(|(name, _)| *name).collect();
            assert_eq!(names(&home.pet("")), wanted, "{source}: {said}");
            for (name, tint) in pets {
                assert!(files(&home.pet(name))["spritesheet.png"] == png(9, *tint), "{name}");
            }
            // The zip has one more folder at its top.
            let said = said.replace(home.path("").to_str().unwrap(), "").replace(source, "SOURCE");
            said.replace("/cat-main", "").replace("cat-main/", "").replace(" (cat-main)", "")
        });
        assert_eq!(zipped, unzipped);
        zipped
    }
}

fn three_pets() -> Repository {
    let repository = Repository::new().pet("pets/ant", "ant", 1).pet("pets/bee", "bee", 2);
    repository.pet("pets/cow", "cow", 3)
}

#[test]
fn a_repository_of_one_pet_gives_it_under_its_id() {
    let new = Repository::new;
    for repository in [
        new().pet("", "licky", 1).file("qa/contact-sheet.png", "x"),
        new().pet("codex-native", "licky", 1).sheet("final", 2).sheet("run-2", 3),
        new().pet(".codex/pets/licky", "licky", 1).pet("node_modules/a/demo", "demo", 2),
        new().pet("pet", "licky", 1).link("AGENTS.md", "README.md").link("bin", "/usr/bin"),
        new().pet("pet", "licky", 1).link("loop", "."),
        new()
            .manifest("pet", "licky")
            .sheet("final", 1)
            .link("pet/spritesheet.png", "../final/spritesheet.png"),
    ] {
        assert!(repository.gives(&[], 0, &[("licky", 1)]).contains("left out"));
    }
    new().sheet("final", 1).gives(&[], 0, &[("cat", 1)]);
}

#[test]
fn copies_of_one_pet_are_one_pet() {
    let one = || Repository::new().pet("pets/licky", "licky", 1);
    for exact in [
        one().pet("docs/demo", "licky", 1),
        one().file("site/a/pet.json", "{}").sheet("site/a", 1),
        one()
            .manifest("site/a", "licky")
            .link("site/a/spritesheet.png", "../../pets/licky/spritesheet.png"),
    ] {
        assert!(!exact.gives(&[], 0, &[("licky", 1)]).contains("passed over"));
    }
    for older in ["pets/licky/drafts/first", "apps/demo/licky", "web/assets/pet"] {
        let said = one().pet(older, "licky", 2).gives(&[], 0, &[("licky", 1)]);
        assert!(said.contains(&format!("another sheet in \"{older}\"")), "{said}");
    }
    // These are not copies.
    one().pet("pets/twin", "twin", 1).gives(&["--all"], 0, &[("licky", 1), ("twin", 1)]);
    let styles = Repository::new().pet("cartoon", "licky", 1).pet("pixel", "licky", 2);
    styles.gives(&["--all"], 0, &[("licky-cartoon", 1), ("licky-pixel", 2)]);
}

#[test]
fn a_link_that_leaves_the_source_is_never_followed() {
    for target in ["/etc/passwd", "../../outside.png", "spritesheet.png", "missing.png"] {
        let repository = Repository::new().manifest("pet", "a").link("pet/spritesheet.png", target);
        assert!(repository.gives(&[], 1, &[]).contains("is a link"), "{target}");
    }
    let secret = Repository::new().sheet("pet", 1).file("token.json", "{}");
    assert!(secret.link("pet/pet.json", "../token.json").gives(&[], 1, &[]).contains("is a link"));
}

#[test]
fn a_collection_is_listed_whole_and_taken_whole_or_in_part() {
    let crowd = (0..40).fold(Repository::new(), |repository, number| {
        let name = format!("pet-number-{number:02}");
        repository.pet(&format!("pets/{name}"), &name, number)
    });
    let said = crowd.gives(&[], 1, &[]);
    assert!(said.contains("holds 40 pets") && said.contains("--all"), "{said}");
    assert!(said.contains("\n  40  pet-number-39  The pet-number-39 (pets/pet-number-39)\n"));
    assert_eq!(said.lines().count(), 42);

    let pets = three_pets();
    pets.gives(&["--pick", "COW,the ant", "--pick", "cow"], 0, &[("ant", 1), ("cow", 3)]);
    pets.gives(&["--pick", "bee", "--name", "buzz"], 0, &[("buzz", 2)]);
    assert!(pets.gives(&["--pick", "ant,dog"], 1, &[]).contains("no pet \"dog\""));
    let pets =
        pets.sheet("pets/dog", 4).sheet("pets/ant/source/final", 5).manifest("template", "x");
    let said = pets.gives(&["--all"], 0, &[("ant", 1), ("bee", 2), ("cow", 3), ("dog", 4)]);
    assert!(said.contains("Skipped SOURCE/template: its sheet"), "{said}");
}

#[test]
fn a_pet_with_others_below_it_is_installed_alone_and_they_are_listed() {
    let repository = Repository::new().pet("", "licky", 1).pet("extras/santa", "santa", 2);
    assert!(repository.gives(&[], 0, &[("licky", 1)]).contains("2  santa  The santa"));
    repository.gives(&["--all"], 0, &[("licky", 1), ("santa", 2)]);
}

#[test]
fn a_broken_pet_does_not_stop_the_rest() {
    let pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n";
    let pets =
        three_pets().file("pets/ant/spritesheet.png", pointer).file("pets/bee/pet.json", "{");
    let said = pets.gives(&["--all"], 1, &[("cow", 3)]);
    for part in ["pets/ant: its sheet is only a Git LFS", "pets/bee: ", "1 installed, 2 failed"] {
        assert!(said.contains(part), "{said}");
    }
}

#[test]
fn taking_a_collection_again_changes_only_what_is_forced_and_differs() {
    let home = three_pets().downloaded();
    home.run(&["install", "cat-main.zip", "--all", "--use"]);
    assert!(home.settings().contains("pet = \"ant\""));
    assert_eq!(home.run(&["install", "cat-main", "--all"]).matches("installed already").count(), 3);
    home.write("cat-main/pets/bee/spritesheet.png", png(9, 9));
    assert!(home.fail(&["install", "cat-main", "--all"], 1).contains("--force"));
    home.run(&["install", "cat-main", "--all", "--force"]);
    assert!(files(&home.pet("bee"))["spritesheet.png"] == png(9, 9));
    assert_eq!(trashed(&home).len(), 1);
}

#[test]
fn at_a_terminal_it_asks_which_until_the_answer_is_good() {
    for (typed, code, wanted) in [
        ("dog\n0\n2-9\n3 ant\n", 0, &["ant", "cow"][..]),
        ("the bee, 2-3\n", 0, &["bee", "cow"]),
        ("all\n", 0, &["ant", "bee", "cow"]),
        ("\n", 1, &[]),
    ] {
        let home = three_pets().downloaded();
        let command = format!("'{}' install cat-main.zip", home.program);
        let mut script = home.command("script", &["-qec", &command, "/dev/null"]);
        let script = script.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = script.spawn().expect("util-linux's script is installed");
        // The input stays open until the end, since `script` would pass its closing on.
        let mut input = child.stdin.take().unwrap();
        input.write_all(typed.as_bytes()).unwrap();
        let Output { status, stdout, .. } = child.wait_with_output().unwrap();
        let said = String::from_utf8_lossy(&stdout);
        assert_eq!(status.code(), Some(code), "{said}");
        assert_eq!(said.matches("Install which?").count(), typed.lines().count(), "{said}");
        assert_eq!(names(&home.pet("")), wanted);
    }
}

#[test]
fn several_sources_are_each_tried_and_none_replaces_another() {
    let home = Repository::new().pet("", "licky", 1).downloaded();
    place(&home, "a/pip", &pet(2));
    place(&home, "b/pip", &pet(3));
    home.write("boba.png", png(9, 4));
    assert!(
        home.run(&["install", "cat-main.zip", "cat-main"]).contains("licky is installed already")
    );

    let complaint = home.fail(&["install", "gone.zip", "a/pip", "b/pip", "boba.png", "-f"], 1);
    for part in ["gone.zip: No such file", "b/pip: another pet", "2 installed, 2 failed"] {
        assert!(complaint.contains(part), "{complaint}");
    }
    assert_eq!(names(&home.pet("")), ["boba", "licky", "pip"]);
    assert!(files(&home.pet("pip")) == pet(2));
    for usage in [
        &["install", "a", "b", "--name", "x"][..],
        &["install", "a", "b", "--pick", "x"],
        &["install", "a", "--pick", "x,y", "--name", "x"],
        &["install", "a", "--all", "--name", "x"],
        &["install"],
    ] {
        home.fail(usage, 2);
    }
}

#[test]
#[ignore = "needs DESKIMP_TEST_PETS"]
fn the_real_pets_install_as_one_collection() {
    let root = PathBuf::from(std::env::var_os("DESKIMP_TEST_PETS").expect("set DESKIMP_TEST_PETS"));
    let mut folders = names(&root);
    folders.retain(|name| root.join(name).is_dir());
    assert!(!folders.is_empty(), "that folder has no pets");
    let home = Home::new();
    home.run(&["install", root.to_str().unwrap(), "--all"]);
    assert_eq!(names(&home.pet("")), folders);
}
