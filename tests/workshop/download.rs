//! The half of `install` that downloads, against stand-ins for the galleries.

use std::fs;
use std::ops::ControlFlow;
use std::time::Duration;

use deskimp_pets::gallery::{CachePolicy, Cancelled, DownloadProgress, Galleries, Location};
use serde_json::json;
use testkit::fake_gallery::{
    CHECKSUMS, CODEX_PETS_INDEX, FakeReply, GalleryServer, MANIFEST, PETDEX_INDEX, gzip, sheet_png,
    zip,
};
use testkit::home::Home;

#[track_caller]
fn assert_installs(home: &Home, source: &str, folder: &str) {
    home.run(&["install", source]);
    assert_eq!(fs::read(home.pet(folder).join("spritesheet.png")).unwrap(), sheet_png());
}

#[track_caller]
fn assert_refuses(home: &Home, source: &str, cause: &str) {
    let complaint = home.fail(&["install", source], 1);
    assert!(complaint.contains(cause), "{cause}: {complaint}");
    assert_eq!(fs::read_dir(home.pet("")).map_or(0, Iterator::count), 0);
}

fn library(server: &GalleryServer, home: &Home) -> Galleries {
    let locations = [Location::Off, Location::At(server.url("/codex-pets")), Location::Off];
    Galleries::new(&home.path("cache"), &locations)
}

#[test]
fn a_pet_is_installed_by_name_from_each_gallery() {
    let (server, home) = GalleryServer::stocked(&["pip"], &["cat"], &["rei--cy"]);
    assert_installs(&home, "Pip", "pip");
    let referer = format!("referer: {}/", server.address);
    let is_for_sheet = |head: &&String| head.contains("sprite.png");
    assert!(server.take_requests().iter().find(is_for_sheet).unwrap().contains(&referer));
    assert_installs(&home, "codex-pets.net:cat", "cat");
    assert_installs(&home, "rei", "rei--cy");
}

#[test]
fn the_address_of_a_gallerys_page_installs_its_pet() {
    let (server, mut home) = GalleryServer::stocked(&["pip", "boba"], &["cat"], &["rei--cy"]);
    // Any request for a public address would come here, and go no further.
    let proxy = GalleryServer::start();
    home.environment.push(("HTTPS_PROXY", proxy.address.clone()));
    // The search leaves this pet out, though it has a page.
    server.serve(CODEX_PETS_INDEX, FakeReply::Pages(Vec::new()));
    assert_refuses(&home, "https://petdex.dev/pets/bobba", "did you mean petdex:boba?");
    assert!(home.run(&["search", "https://petdex.dev/pets/pip"]).starts_with("petdex:pip "));
    for (page, name) in [
        ("https://petdex.dev/zh/pets/pip?ref=x", "pip"),
        (&server.url("/petdex/pets/boba"), "boba"),
        ("https://codex-pets.net/#/pets/cat", "cat"),
        ("https://codexpet.top/pets/rei--cy", "rei--cy"),
    ] {
        assert_installs(&home, page, name);
    }
    home.configure("");
    let complaint = home.fail(&["install", "https://petdex.dev/pets/pip"], 1);
    assert!(complaint.contains("petdex is turned off"), "{complaint}");
    assert_eq!(proxy.take_requests(), [""; 0]);
}

#[test]
fn petdexs_files_get_its_referrer_when_given_by_address() {
    let (server, home) = GalleryServer::stocked(&["pip"], &[], &[]);
    assert_installs(&home, &server.url("/assets/pip/sprite.png"), "pip");
    assert_installs(&home, &server.url("/assets/pip/petjson.json"), "served");

    let other = GalleryServer::start();
    assert_installs(&home, &other.serve("/boba.zip", FakeReply::file(zip())), "boba");
    assert!(!other.take_requests().concat().contains("referer"));
}

#[test]
fn a_name_is_never_guessed_at() {
    let (_server, home) = GalleryServer::stocked(&["boba"], &["boba"], &["doro--a", "doro--b"]);
    assert_refuses(&home, "boba", "\n  petdex:boba  BOBA, by Ana\n  codex-pets:boba  BOBA, by Bo");
    assert_refuses(&home, "codexpet:doro", "several pets");
    assert_refuses(&home, "petdex:bbao", "try `deskimp search`");
    assert_refuses(&home, "petdex:obba", "did you mean petdex:boba?");
    assert_refuses(&home, "pokedex:boba", "there are petdex, codex-pets, codexpet");
    assert_refuses(&home, "petdex:", "must follow the colon");
    assert_installs(&home, "petdex:boba", "boba");
    assert_installs(&home, "codexpet:doro--b", "doro--b");
}

#[test]
fn a_pet_newer_than_the_cache_is_found_and_a_gallery_that_is_down_is_named() {
    let (server, home) = GalleryServer::stocked(&["old"], &[], &[]);
    home.run(&["search"]);
    server.stock_codexpet(&["new--cy"]);
    server.serve(PETDEX_INDEX, FakeReply::status(503));
    assert_refuses(&home, "absent", "answered 503");
    server.stock_codexpet(&["newer--cy"]);
    assert!(home.fail(&["install", "newer"], 0).contains("petdex: "));
    assert!(home.pet("newer--cy").is_dir());
}

#[test]
fn files_that_differ_from_their_checksums_are_refused() {
    let (server, home) = GalleryServer::stocked(&[], &[], &["rei--cy"]);
    let faults = [
        ("/codexpet/pets/rei--cy/pet.json", FakeReply::file(MANIFEST.replace('A', "B")), "SHA-256"),
        ("/codexpet/pets/rei--cy/spritesheet.webp", FakeReply::file("ab"), "the sheet has 2 bytes"),
        (
            CHECKSUMS,
            FakeReply::json(json!({"pets": {"rei--cy": {"spritesheetSha256": "0"}}})),
            "SHA-256",
        ),
        (CHECKSUMS, FakeReply::status(500), "answered 500"),
        (CHECKSUMS, FakeReply::json(json!([])), "holds no checksums"),
    ];
    for (path, reply, cause) in faults {
        server.serve(path, reply);
        assert_refuses(&home, "rei", cause);
        server.stock_codexpet(&["rei--cy"]);
    }
    server.serve(CHECKSUMS, FakeReply::status(404));
    assert!(home.fail(&["install", "rei"], 0).contains("no checksum"));
}

#[test]
fn an_address_may_be_of_a_zip_a_sheet_or_a_manifest() {
    let (server, home) = (GalleryServer::start(), Home::new());
    let serve = |path, reply| server.serve(path, reply);
    serve("/store/1", FakeReply::file(zip()));
    serve("/hop", FakeReply::redirect("store/1"));
    let address = serve("/a/download", FakeReply::redirect(&server.url("/hop")));
    assert_installs(&home, &address, "served");
    home.run(&["remove", "served"]);
    assert_installs(&home, &serve("/%E7%8E%B2.png", FakeReply::file(sheet_png())), "玲");

    let manifest =
        serve("/c/pet.json", FakeReply::file("\u{FEFF} {\"spritesheetPath\": \"x.webp\"}"));
    assert!(home.fail(&["install", &manifest], 1).contains("/c/x.webp; install the pet's zip"));
    serve("/c/spritesheet.png", FakeReply::gzipped(&sheet_png()));
    assert_installs(&home, &manifest, "c");
}

#[test]
fn an_address_names_a_pet_only_where_it_says_something() {
    let server = GalleryServer::start();
    for (path, content, name) in [
        ("/files/boba.v2.zip", zip(), "boba.v2"),
        ("/ana/boba/archive/refs/heads/main.zip", zip(), "served"),
        ("/ana/boba/releases/download/v1.0/pet.zip", zip(), "served"),
        ("/get.php", zip(), "served"),
        ("/ana/boba/raw/refs/heads/main/spritesheet.png", sheet_png(), "boba"),
    ] {
        assert_installs(&Home::new(), &server.serve(path, FakeReply::file(content)), name);
    }
}

#[test]
fn an_index_is_refused_before_it_fills_the_memory() {
    let (server, home) = GalleryServer::stocked(&[], &[], &[]);
    let long_base = json!({"assetBase": "a".repeat(5000), "pets": []});
    let crowded = json!({"pets": vec![0; 50_001]});
    for (index, cause) in [(long_base, "4096 characters"), (crowded, "over 50000 pets")] {
        server.serve(PETDEX_INDEX, FakeReply::json(index));
        fs::remove_dir_all(home.path(".cache")).ok();
        assert_refuses(&home, "petdex:boba", cause);
    }
}

#[test]
fn a_bad_download_is_explained_and_installs_nothing() {
    let (server, home) = (GalleryServer::start(), Home::new());
    let raw = |headers: &str, body: &[u8]| {
        FakeReply::Raw([format!("HTTP/1.1 200 X\r\n{headers}\r\n\r\n").as_bytes(), body].concat())
    };
    let (zip, gzipped) = (zip(), gzip(&zip()));
    let faults = [
        (FakeReply::status(404), "answered 404 Not Found; check the address"),
        (FakeReply::status(403), "if a browser can"),
        (FakeReply::status(302), "answered 302"),
        (FakeReply::file("\n<!doctype html>"), "it is a web page"),
        (FakeReply::file("{\"spritesheetPath\": \"../a.png\"}"), "outside its folder"),
        (raw(&format!("Content-Length: {}", zip.len()), &zip[..99]), "cut off"),
        (raw("Transfer-Encoding: chunked", b"2\r\nPK\r\n"), "cut off"),
        (raw("Content-Encoding: gzip", &gzipped[..99]), "cut off"),
        (raw("Connection: close", &zip[..99]), "/pet.zip: "),
        (raw("Content-Length: 99999999999", b""), "larger than the limit of 1024 MB"),
        (FakeReply::redirect("/pet.zip"), "redirects more than 10 times"),
        (FakeReply::redirect("file:///pet.zip"), "is not HTTPS"),
    ];
    for (reply, cause) in faults {
        assert_refuses(&home, &server.serve("/pet.zip", reply), cause);
    }
    assert_refuses(&home, &server.address.replace("http", "ftp"), "is not HTTPS");
}

#[test]
fn the_proxy_is_used_for_all_but_this_computer_and_its_password_is_not_shown() {
    let (server, mut home) = GalleryServer::stocked(&["pip"], &[], &[]);
    let proxy = GalleryServer::start();
    proxy.serve("gallery.test:443", FakeReply::status(407));
    home.environment.push(("HTTPS_PROXY", proxy.address.replace("//", "//me:secret@")));

    let complaint = home.fail(&["install", "https://gallery.test/pet.zip"], 1);
    assert!(complaint.contains("through the proxy in HTTPS_PROXY"), "{complaint}");
    assert!(complaint.contains("407") && !complaint.contains("secret"), "{complaint}");
    let [request] = &proxy.take_requests()[..] else { panic!("not one request") };
    assert!(request.starts_with("CONNECT gallery.test:443") && request.contains("bWU6c2VjcmV0"));

    let downgrade = server.serve("/pet.zip", FakeReply::redirect("http://gallery.test/pet.zip"));
    assert_refuses(&home, &downgrade, "is not HTTPS");
    assert_installs(&home, "pip", "pip");
    assert_eq!(proxy.take_requests(), [""; 0]);
}

#[test]
fn a_server_that_falls_silent_is_given_up_on() {
    let (server, home) = (GalleryServer::start(), Home::new());
    let mut galleries = library(&server, &home);
    galleries.timeout = Duration::from_millis(200);
    for said in ["", "HTTP/1.1 200 X\r\nContent-Length: 9\r\n\r\nPK"] {
        let address = server.serve("/pet.zip", FakeReply::Stall(said.into()));
        let error = galleries.download(&address, &mut |_| ControlFlow::Continue(())).err().unwrap();
        assert!(format!("{error:#}").contains("silent"), "{error:#}");
    }
}

#[test]
fn a_caller_sees_progress_can_cancel_and_can_get_a_preview() {
    let (server, home) = GalleryServer::stocked(&[], &["cat"], &[]);
    let galleries = library(&server, &home);
    let cat = &galleries.search("cat", CachePolicy::Recent).unwrap().listings[0];
    let mut seen = Vec::new();
    let mut watcher = |progress| {
        seen.push(progress);
        ControlFlow::Continue(())
    };
    assert_eq!(galleries.download_preview(cat, &mut watcher).unwrap(), b"a poster");
    let [start, end] = [0, 8].map(|done| DownloadProgress { done, total: Some(8) });
    assert_eq!((seen.first(), seen.last()), (Some(&start), Some(&end)));

    let error = galleries.download_listing(cat, &mut |_| ControlFlow::Break(())).err().unwrap();
    assert!(error.is::<Cancelled>());
}
