//! `search`, against stand-ins for the galleries.

use std::fs;

use serde_json::{Value, json};
use testkit::fake_gallery::{
    CODEX_PETS_INDEX, CODEXPET_INDEX, FakeReply, GalleryServer, PETDEX_INDEX,
};
use testkit::home::Home;

fn stocked() -> (GalleryServer, Home) {
    GalleryServer::stocked(
        &["bobatea", "boba", "pip"],
        &["boba", "old-cat"],
        &["boba--cy", "rei--cy"],
    )
}

#[track_caller]
fn search(home: &Home, arguments: &[&str]) -> Value {
    serde_json::from_str(&home.run(&[&["search", "--json"], arguments].concat())).unwrap()
}

fn names(found: &Value) -> Vec<&str> {
    found["pets"].as_array().unwrap().iter().map(|pet| pet["name"].as_str().unwrap()).collect()
}

fn remarks(home: &Home, arguments: &[&str]) -> String {
    home.fail(&[&["search"], arguments].concat(), 0)
}

fn age_cache(home: &Home, gallery: &str, hours: i64) {
    let path = home.path(&format!(".cache/deskimp/galleries/{gallery}.json"));
    let mut index: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    let asked = &mut index["questions"][0]["asked"]["secs_since_epoch"];
    *asked = json!(asked.as_i64().unwrap() - hours * 3600);
    fs::write(path, index.to_string()).unwrap();
}

#[test]
fn every_gallery_is_searched_and_exact_names_come_first() {
    let (server, home) = stocked();
    assert_eq!(
        home.run(&["search", "Boba"]),
        "petdex:boba        BOBA, by Ana\n\
         codex-pets:boba    BOBA, by Bo\n\
         codexpet:boba--cy  BOBA, by Cy (CC BY-NC 4.0)\n\
         petdex:bobatea     BOBATEA, by Ana\n"
    );
    let found = search(&home, &["boba", "--limit", "3"]);
    assert_eq!((names(&found).len(), &found["total"]), (3, &json!(4)));
    let preview = |path, is_sheet| json!({"url": server.url(path), "is_sheet": is_sheet});
    assert_eq!(found["pets"][0]["preview"], preview("/assets/boba/sprite.png", true));
    assert_eq!(found["pets"][0]["thumbnail"], server.url("/assets/pets/boba/thumb.webp"));
    assert_eq!(found["pets"][1]["preview"], preview("/codex-pets/api/pets/boba/poster", false));
    assert_eq!(found["pets"][2]["license"], "CC BY-NC 4.0");
}

#[test]
fn words_match_in_any_order_and_any_field() {
    let (_server, home) = stocked();
    assert_eq!(names(&search(&home, &["sleeps", "CAT", "cute"])), ["codex-pets:old-cat"]);
    assert_eq!(names(&search(&home, &["玲 rei"])), ["codexpet:rei--cy"]);
    assert_eq!(search(&home, &["a&page=x#"])["galleries"][1]["problem"], Value::Null);
    assert_eq!(search(&home, &[])["total"], 7);
    assert!(remarks(&home, &["bobba"]).contains("No pet matches. Did you mean petdex:boba, "));
}

#[test]
fn a_gallery_that_is_down_or_malformed_leaves_the_others() {
    let faults = [
        (FakeReply::status(503), "answered 503 Service Unavailable; try again later"),
        (FakeReply::file("<html>"), "it is not JSON"),
        (FakeReply::file(""), "it is not JSON"),
        (FakeReply::json(json!({"error": 1})), "no list of pets"),
        (FakeReply::json(json!([{"renamed": 1}])), "none of its pets can be read"),
        (FakeReply::Raw(b"HTTP/1.1 200 X\r\nContent-Length: 99\r\n\r\n[]".into()), "cut off"),
        (FakeReply::Raw(Vec::new()), "cut off"),
        (FakeReply::gzipped(&vec![b' '; 33 << 20]), "larger than the limit of 32 MB"),
    ];
    for (reply, cause) in faults {
        let (server, home) = stocked();
        server.serve(CODEXPET_INDEX, reply);
        let found = search(&home, &["boba"]);
        assert_eq!(names(&found), ["petdex:boba", "codex-pets:boba", "petdex:bobatea"]);
        let problem = found["galleries"][2]["problem"].as_str().unwrap();
        assert!(problem.contains(cause), "{cause}: {problem}");
    }
}

#[test]
fn with_every_gallery_down_it_fails_and_with_empty_ones_it_does_not() {
    let (server, home) = GalleryServer::stocked(&[], &[], &[]);
    assert_eq!(remarks(&home, &[]), "No pet matches.\n");
    let down = GalleryServer::start();
    home.configure(&server.settings().replace(&server.address, &down.address));
    let complaint = home.fail(&["search"], 1);
    assert_eq!(complaint.matches("answered 404").count(), 3, "{complaint}");
}

#[test]
fn petdexs_older_index_serves_and_a_bad_row_leaves_the_rest() {
    let (server, home) = GalleryServer::stocked(&[], &[], &[]);
    let row = |slug, zip: &str| json!({"slug": slug, "displayName": "A\x1b[2J\nB", "zipUrl": zip});
    let rows = json!([
        7,
        null,
        row("../up", "a"),
        row("file", "file:///a"),
        row("ok", "a"),
        row("ok", "b")
    ]);
    server.serve(PETDEX_INDEX, FakeReply::status(500));
    server.serve("/petdex/api/manifest", FakeReply::redirect("/v1.json"));
    server.serve("/v1.json", FakeReply::file(format!("\u{FEFF}{}", json!({"pets": rows}))));
    assert!(remarks(&home, &[]).contains("petdex: left out 4 of its pets"));
    assert_eq!(home.run(&["search"]), "petdex:ok  A [2J B\n");
}

#[test]
fn paging_ends_at_the_last_page_an_empty_one_or_the_bound() {
    let slugs: Vec<_> = (0..600).map(|n| format!("cat{n}")).chain(["cat".into()]).collect();
    let (server, home) =
        GalleryServer::stocked(&[], &slugs.iter().map(String::as_str).collect::<Vec<_>>(), &[]);
    let pages = || server.take_requests().iter().filter(|head| head.contains("page=")).count();

    let found = search(&home, &["cat1"]);
    assert_eq!((&found["total"], pages()), (&json!(111), 3));
    assert_eq!(found["galleries"][1]["partial"], false);

    let found = search(&home, &["cat"]);
    assert_eq!((&found["total"], pages()), (&json!(501), 10));
    assert_eq!(found["galleries"][1]["partial"], true);
    assert_eq!(names(&found)[0], "codex-pets:cat");

    server.serve(CODEX_PETS_INDEX, FakeReply::json(json!({"pets": [], "totalPages": 9})));
    assert_eq!((&search(&home, &["dog"])["total"], pages()), (&json!(0), 1));
}

#[test]
fn the_cache_serves_for_an_hour_and_refresh_passes_it_by() {
    let (server, home) = stocked();
    search(&home, &[]);
    server.take_requests();
    server.stock_petdex(&["boba-2"]);
    server.stock_codex_pets(&[]);
    assert_eq!(search(&home, &["boba"])["total"], 4);
    assert_eq!(server.take_requests(), [""; 0]);

    // A clock that was set back, and one that ran on.
    for hours in [-5, 2] {
        age_cache(&home, "petdex", hours);
        assert_eq!(search(&home, &["boba"])["total"], 3);
        assert_eq!(server.take_requests().len(), 1);
    }
    assert_eq!(
        names(&search(&home, &["boba", "--refresh"])),
        ["codexpet:boba--cy", "petdex:boba-2"]
    );
}

#[test]
fn an_old_cache_serves_offline_or_in_an_outage_and_says_its_age() {
    let (server, home) = stocked();
    assert!(home.fail(&["search", "--offline"], 1).contains("petdex: nothing of it is cached"));
    assert_eq!(server.take_requests(), [""; 0]);
    search(&home, &["cat"]);
    search(&home, &["boba"]);
    age_cache(&home, "petdex", 73);
    server.take_requests();

    let said = remarks(&home, &["--offline"]);
    assert!(said.contains("petdex: using what was cached 3 days ago\n"), "{said}");
    assert!(said.contains("it may have more that match"), "{said}");
    assert_eq!(search(&home, &["--offline"])["total"], 7);
    assert_eq!(server.take_requests(), [""; 0]);

    server.serve(PETDEX_INDEX, FakeReply::status(500));
    let said = remarks(&home, &["pip"]);
    assert!(said.contains("try again later; using what was cached 3 days ago"), "{said}");
    assert_eq!(names(&search(&home, &["pip"])), ["petdex:pip"]);
}

#[test]
fn a_cache_from_before_the_clock_was_set_back_is_not_fresh() {
    let (server, home) = stocked();
    search(&home, &[]);
    age_cache(&home, "petdex", -1000);
    server.take_requests();
    search(&home, &[]);
    assert!(!server.take_requests().is_empty());
}

#[test]
fn a_cache_that_is_damaged_or_cannot_be_written_is_no_obstacle() {
    let (_server, home) = stocked();
    home.write(".cache/deskimp/galleries/petdex.json", "{\"site\":");
    home.write(".cache/deskimp/galleries/codexpet.json/in-the-way", "");
    assert_eq!(search(&home, &[])["total"], 7);
    assert!(remarks(&home, &[]).contains("codexpet: cannot write"));
}

#[test]
fn a_gallery_that_is_off_or_mistyped_is_not_asked() {
    let (server, home) = stocked();
    let petdex = server.url("/petdex/");
    home.configure(&format!(
        "gallery_petdex = '{petdex}'\ngallery_codexpet = 'of'\ngallery_codex_pets = false"
    ));
    assert!(remarks(&home, &[]).contains("until then it is off"));
    assert_eq!(server.take_requests().len(), 1);
    assert!(
        home.fail(&["install", "codexpet:rei"], 1).contains("turned off; see gallery_codexpet")
    );

    home.configure("gallery_petdex = off");
    assert!(home.fail(&["search"], 1).contains("line 1 is not valid TOML"));
}

#[test]
fn a_scratch_home_knows_no_real_gallery_and_no_proxy() {
    let home = Home::new();
    assert!(home.fail(&["search", "--offline"], 1).contains("every gallery is turned off"));
    let inherited = home.command("env", &[]).output().unwrap().stdout;
    assert!(!String::from_utf8_lossy(&inherited).to_lowercase().contains("_proxy="));
}

#[test]
fn a_gallery_in_front_of_the_words_is_searched_alone() {
    let (_server, home) = GalleryServer::stocked(&["boba", "pip"], &["boba"], &[]);
    assert_eq!(home.run(&["search", "petdex:boba"]), "petdex:boba  BOBA, by Ana\n");
}

#[test]
fn no_other_user_can_read_the_words_searched_for() {
    use std::os::unix::fs::PermissionsExt;
    let (_server, home) = stocked();
    let others = |path: &str| home.path(path).metadata().unwrap().permissions().mode() & 0o077;
    home.run(&["search", "boba"]);
    assert_eq!(
        ["", "galleries/codex-pets.json"].map(|it| others(&format!(".cache/deskimp/{it}"))),
        [0, 0]
    );

    // What an earlier version left open is closed by the next command.
    fs::set_permissions(home.path(".cache/deskimp"), fs::Permissions::from_mode(0o755)).unwrap();
    home.run(&["list"]);
    assert_eq!(others(".cache/deskimp"), 0);
}
