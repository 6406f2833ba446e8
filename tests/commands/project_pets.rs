//! `use --project`.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use deskimp_core::settings::parse;
use testkit::home::Home;

fn home_with_a_shop() -> (Home, String) {
    let home = Home::new();
    fs::create_dir_all(home.path("code/shop/api")).unwrap();
    let shop = home.path("code/shop").display().to_string();
    (home, shop)
}

#[track_caller]
fn assert_saved(home: &Home, expected: &[(&str, &str)]) {
    let settings = parse(&home.settings()).unwrap().settings;
    let saved: Vec<_> = settings.project_pets.iter().map(|(it, pet)| (&**it, &**pet)).collect();
    let expected: Vec<_> = expected.iter().map(|&(it, pet)| (Path::new(it), pet)).collect();
    assert_eq!((saved, &settings.pet), (expected, &None));
}

#[test]
fn a_folder_has_one_entry_however_it_is_spelled() {
    let (home, shop) = home_with_a_shop();
    let mut from_inside = home.deskimp(&["use", "Tinbot", "--project", ".."]);
    assert!(from_inside.current_dir(home.path("code/shop/api")).status().unwrap().success());
    assert_saved(&home, &[("~/code/shop", "tinbot")]);

    symlink(&shop, home.path("link")).unwrap();
    home.run(&["use", "axolotl", "--project", &format!("{}/", home.path("link").display())]);
    assert_saved(&home, &[("~/code/shop", "axolotl")]);

    fs::remove_dir_all(&shop).unwrap();
    home.run(&["use", "--main", "--project", &shop]);
    assert_saved(&home, &[]);
}

#[test]
fn a_project_stays_with_the_main_pet_where_it_would_get_another() {
    let (home, shop) = home_with_a_shop();
    home.run(&["use", "tinbot", "--project", &shop]);
    home.run(&["use", "--main", "--project", &format!("{shop}/api")]);
    assert_saved(&home, &[("~/code/shop", "tinbot"), ("~/code/shop/api", "")]);

    home.configure("pet_for_each_project = true");
    home.run(&["use", "--main", "--project", &shop]);
    assert_eq!(
        parse(&home.settings()).unwrap().settings.project_pets[Path::new("~/code/shop")],
        ""
    );
}

#[test]
fn a_wrong_pet_or_folder_is_named() {
    let (home, shop) = home_with_a_shop();
    home.write("notes", "");
    let (notes, missing) = (home.path("notes").display().to_string(), format!("{shop}s"));
    for (arguments, cause) in [
        (["use", "tinbo", "--project", &shop], "tinbot"),
        (["use", "imp", "--project", &notes], "is not a folder"),
        (["use", "imp", "--project", &missing], "cannot find"),
        (["use", "--main", "--project", &shop], "has no pet of its own"),
    ] {
        let said = home.fail(&arguments, 1);
        assert!(said.contains(cause), "{said}");
    }
    home.fail(&["use", "--main"], 2);
    home.fail(&["use", "imp", "--main", "--project", &shop], 2);
}
