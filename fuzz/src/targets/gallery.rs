//! A gallery's index, as each of the three galleries reads it from a loopback server, and again
//! from the cache. A search fetches none of the addresses in it.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{LazyLock, Mutex};
use std::thread;

use deskimp_pets::gallery::{CachePolicy, Galleries, Location};
use serde_json::json;

use crate::invariants::assert_fit_to_show;
use crate::{Target, samples};

pub const TARGET: Target = Target {
    name: "gallery",
    check,
    seeds,
    sources: &[
        "crates/pets/src/gallery/codex_pets.rs",
        "crates/pets/src/gallery/listing.rs",
        "crates/pets/src/gallery/petdex.rs",
    ],
};

static INDEX: Mutex<Vec<u8>> = Mutex::new(Vec::new());
/// The address of a server that answers every request with [`INDEX`].
static SITE: LazyLock<String> = LazyLock::new(|| {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
            let index = INDEX.lock().unwrap();
            let head = "HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n";
            let _ = stream.write_all(&[head.as_bytes(), &index].concat());
        }
    });
    address
});

fn check(input: &[u8]) {
    *INDEX.lock().unwrap() = input.into();
    let cache = tempfile::tempdir().unwrap();
    let galleries = Galleries::new(cache.path(), &[(); 3].map(|()| Location::At(SITE.clone())));
    let found = galleries.search("", CachePolicy::Latest).unwrap().listings;
    for listing in &found {
        assert!(!listing.slug.contains(['/', '\\', ' ']) && !listing.slug.starts_with(['.', '-']));
        assert_fit_to_show(&listing.display_name, 120);
        let texts = [&listing.description, &listing.author, &listing.license];
        texts.into_iter().flatten().for_each(|text| assert_fit_to_show(text, 1000));
    }
    assert_eq!(galleries.search("", CachePolicy::Offline).unwrap().listings, found);
    galleries.search("bobo", CachePolicy::Offline).unwrap();
}

fn seeds() -> Vec<Vec<u8>> {
    let row = json!({"slug": "boba--ana", "id": "boba", "displayName": "玲", "description": "Tea",
        "tags": ["cat"], "localized_names": {"zh": "玲"}, "author": "Ana", "license": "MIT",
        "spriteVersionNumber": 2, "downloadUrl": "/a.zip", "zipUrl": "a.zip", "posterUrl": "a.png"});
    samples::one_each([
        json!({"pets": [row], "totalPages": 1}),
        json!({"assetBase": "/assets", "fields": ["slug", "displayName", "spritesheet", "petJson"],
            "pets": [["boba", "Boba", "boba/sprite.webp", "boba/pet.json"]], "totalPages": 2}),
    ])
}
