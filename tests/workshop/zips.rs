//! `install` from zips: as people really make them, and as nobody should.

use std::io::{Cursor, Write};

use testkit::home::Home;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::shelf::{MANIFEST, files, names, pet, png};

/// Where these fields are in an entry of the zip's directory. Its local header has each 2 earlier.
const FLAGS: usize = 8;
const METHOD: usize = 10;
const CHECKSUM: usize = 16;
const SIZE: usize = 24;

/// The content of each entry goes by its name's ending.
fn zip(entries: &[&str]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::DEFAULT.compression_method(CompressionMethod::Deflated);
    for name in entries {
        let content = match name.to_lowercase().rsplit('.').next().unwrap() {
            "json" => MANIFEST.into(),
            "png" => png(9, 1),
            "link" => {
                zip.add_symlink(name, "elsewhere", options).unwrap();
                continue;
            }
            _ => Vec::new(),
        };
        zip.start_file(name, options).unwrap();
        zip.write_all(&content).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn pet_and(other: &str) -> Vec<u8> {
    zip(&["pet.json", "spritesheet.png", other])
}

fn positions(bytes: &[u8], part: &[u8]) -> Vec<usize> {
    (0..bytes.len()).filter(|&at| bytes[at..].starts_with(part)).collect()
}

fn renamed(mut zip: Vec<u8>, from: &str, to: &[u8]) -> Vec<u8> {
    for at in positions(&zip, from.as_bytes()) {
        zip[at..at + to.len()].copy_from_slice(to);
    }
    zip
}

/// A clean zip, but for one field of one entry.
fn forged(entry: usize, field: usize, value: &[u8]) -> Vec<u8> {
    let mut zip = pet_and("demo.mp4");
    for at in [positions(&zip, b"PK\x01\x02")[entry], positions(&zip, b"PK\x03\x04")[entry]]
        .into_iter()
        .zip([field, field - 2])
        .map(|(header, field)| header + field)
    {
        zip[at..at + value.len()].copy_from_slice(value);
    }
    zip
}

#[test]
fn every_usual_shape_gives_the_same_two_files() {
    let litter = ["__MACOSX/", "__MACOSX/w/._pet.json", "__MACOSX/w/pet.json", "w/.DS_Store"];
    let wrapped = ["w/", "w/pet.json", "w/spritesheet.png"];
    let in_gbk = zip(&["NAME/pet.json", "NAME/spritesheet.png"]);
    for (bytes, name) in [
        (pet_and("setup.exe"), "Boba"),
        (pet_and("qa/old/pet.json"), "Boba"),
        (pet_and("a.link"), "Boba"),
        (pet_and("preview.gif:Zone.Identifier"), "Boba"),
        (forged(2, SIZE, &(900_u32 << 20).to_le_bytes()), "Boba"),
        (forged(2, FLAGS, &[1]), "Boba"),
        (zip(&["./", "./pet.json", "./spritesheet.png"]), "Boba"),
        (zip(&["pet.json", "only.png"]), "Boba"),
        (zip(&[&litter[..], &wrapped].concat()), "w"),
        (zip(&["w\\", "w\\PET.JSON", "w\\SpriteSheet.PNG", "w\\preview.png"]), "w"),
        (
            zip(&["repo/readme", "repo/pets/玲玲/pet.json", "repo/pets/玲玲/spritesheet.png"]),
            "玲玲",
        ),
        (renamed(in_gbk, "NAME", b"\xC1\xE1\xC1\xE1"), "Boba"),
    ] {
        let home = Home::new();
        home.write("Boba (1).zip", bytes);
        home.run(&["install", "Boba (1).zip"]);
        assert_eq!(names(&home.pet("")), [name]);
        assert!(files(&home.pet(name)) == pet(1));
    }
}

#[test]
fn a_bad_zip_is_refused_with_its_cause_and_nothing_is_written() {
    let many: Vec<_> = (0..50_001).map(|index| format!("{index}/")).collect();
    let long_names: Vec<_> = (0..300).map(|index| format!("{index:060000}")).collect();
    let home = Home::new();
    for (bytes, cause) in [
        (pet_and("../up"), "\"../up\" leads outside"),
        (pet_and("a\\..\\..\\up"), "leads outside"),
        (pet_and("/top"), "leads outside"),
        (pet_and("C:\\top"), "leads outside"),
        (pet_and("../\x1b[2J"), "\"../ [2J\""),
        (renamed(zip(&["pet.json", "a.link"]), "a.link", b"aa.png"), "is a link"),
        (pet_and("./pet.json"), "is there twice"),
        (renamed(pet_and("two.json"), "two.json", b"pet.json"), "one name"),
        (forged(1, SIZE, &(33_u32 << 20).to_le_bytes()), "limit of 32 MB"),
        (forged(0, SIZE, &(2_u32 << 20).to_le_bytes()), "limit of 1 MB"),
        (forged(1, SIZE, &9_u32.to_le_bytes()), "\"spritesheet.png\" is damaged"),
        (forged(0, SIZE, &9999_u32.to_le_bytes()), "\"pet.json\" is damaged"),
        (forged(0, CHECKSUM, &[0; 4]), "\"pet.json\" is damaged"),
        (forged(1, FLAGS, &[1]), "encrypted"),
        (forged(1, METHOD, &[14]), "compressed in a rare way"),
        (zip(&many.iter().map(String::as_str).collect::<Vec<_>>()), "50001 entries"),
        (zip(&long_names.iter().map(String::as_str).collect::<Vec<_>>()), "limit of 16 MB"),
        (zip(&["dist/boba.zip"]), "but has \"dist/boba.zip\""),
        (zip(&["pet.json"]), "its sheet \"spritesheet.png\" is missing"),
        (zip(&[]), "no pet.json and no sheet"),
        (pet_and("x")[..300].to_vec(), "cut short"),
    ] {
        home.write("bad.zip", bytes);
        let complaint = home.fail(&["install", "bad.zip"], 1);
        assert!(
            complaint.contains("bad.zip: ") && complaint.contains(cause),
            "{cause}: {complaint}"
        );
        assert_eq!(names(&home.path("")), [".cache", ".local", "bad.zip"]);
    }
}

#[test]
fn pack_spares_a_zip_that_is_more_or_less_than_a_pet() {
    let home = Home::new();
    for entries in [&["photo.png"][..], &["pet.json", "spritesheet.png", ".git/HEAD"]] {
        home.write("mine.zip", zip(entries));
        assert!(home.fail(&["pack", "imp", "-o", "mine.zip"], 1).contains("exists"));
    }
}
