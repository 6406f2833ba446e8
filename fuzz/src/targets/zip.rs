//! Installing a zip into a scratch folder.
//!
//! The input is a zip, or else a list of entries to make one of, whose checksums are then true.

use std::fs;
use std::io::{Cursor, Write};
use std::path::PathBuf;

use deskimp_pets::pet::catalog::Entry;
use deskimp_pets::workshop::collection::Collection;
use deskimp_pets::workshop::install::{self, Package};
use serde_json::{Value, json};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::invariants::{assert_fit_to_show, assert_playable, assert_ready_to_install};
use crate::{Target, samples};

pub const TARGET: Target = Target {
    name: "zip",
    check,
    seeds,
    sources: &[
        "crates/pets/src/pet/folder.rs",
        "crates/core/src/pet/manifest.rs",
        "fuzz/src/targets/zip.rs",
    ],
};

fn check(input: &[u8]) {
    let bytes = serde_json::from_slice(input).map_or(input.to_vec(), |entries| zipped(&entries));
    if !bytes.starts_with(b"PK") {
        return;
    }
    let scratch = tempfile::tempdir().unwrap();
    // Deep, so that a name that climbs still lands where it is seen.
    let pets = scratch.path().join("a/b/pets");
    let zip = scratch.path().join("pet.zip");
    fs::write(&zip, bytes).unwrap();
    let mut expected = vec![zip.clone()];
    let packages = match Collection::open(&zip) {
        Ok(found) => {
            found.skipped.iter().for_each(|problem| assert_fit_to_show(&problem.cause, 400));
            found.pets.iter().take(8).map(|pet| found.package(pet)).collect()
        }
        Err(problem) => vec![Err(problem)],
    };
    for package in packages {
        match package {
            Ok(package) => expected.extend(install_and_load(pets.clone(), &package)),
            Err(problem) => assert_fit_to_show(&problem.cause, 400),
        }
    }
    expected.sort();
    assert_eq!(samples::files_below(scratch.path()), expected);
}

/// Returns the files that there should now be.
fn install_and_load(pets: PathBuf, package: &Package) -> [PathBuf; 2] {
    assert_ready_to_install(package);
    let name = package.name.as_deref().unwrap_or("pip");
    let folder = install::put(&pets, name, package, false).unwrap().folder;
    assert_eq!(folder.parent(), Some(&*pets));
    assert_playable(&Entry::open(&folder).pet.unwrap(), package.grid.sheet_size());
    package.files().map(|(name, _)| folder.join(name))
}

fn zipped(entries: &Value) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for entry in entries.as_array().into_iter().flatten() {
        let name = entry["name"].as_str().unwrap_or_default();
        let methods = [CompressionMethod::Stored, CompressionMethod::Deflated];
        let options = SimpleFileOptions::DEFAULT
            .compression_method(methods[usize::from(entry["deflate"] == true)])
            .large_file(entry["zip64"] == true);
        let content = match entry["content"].as_str() {
            Some("png") => samples::V1_PNG.clone(),
            Some("webp") => samples::V2_WEBP.clone(),
            _ => entry["content"].to_string().into(),
        };
        // The writer refuses some names, such as one that it has had.
        if entry["content"] == "link" {
            let _ = zip.add_symlink(name, "..", options);
        } else if zip.start_file(name, options).is_ok() {
            zip.write_all(&content).unwrap();
        }
    }
    zip.finish().map(Cursor::into_inner).unwrap_or_default()
}

fn seeds() -> Vec<Vec<u8>> {
    let file = |name, content: Value| json!({"name": name, "content": content});
    let manifest = json!({"id": "pip", "name": "Pip", "spritesheetPath": "art/pip.webp"});
    let lists = [
        json!([file("pet.json", json!({})), file("spritesheet.png", json!("png"))]),
        json!([file("w/pet.json", manifest), file("w/art/pip.webp", json!("webp"))]),
        json!([file("__MACOSX/._a", json!(0)), file("玲\\only.png", json!("png"))]),
        json!([{"name": "SpriteSheet.webp", "content": "webp", "deflate": true, "zip64": true}]),
        json!([file("a/pet.json", json!({})), file("b/pet.json", json!({}))]),
        json!([file("pet.json", json!("link"))]),
        json!([
            file("r-main/a/spritesheet.png", json!("png")),
            file("r-main/b/spritesheet.webp", json!("webp"))
        ]),
    ];
    lists.iter().map(zipped).chain(samples::one_each(&lists)).collect()
}
