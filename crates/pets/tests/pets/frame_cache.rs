//! Frames that come back from disk are the ones that were cut, or none.

use std::fs;
use std::path::{Path, PathBuf};

use deskimp_pets::pet::catalog::Entry;
use deskimp_pets::pet::frame_cache::{load, store};
use deskimp_pets::pet::frames::Frames;
use testkit::test_pet;

fn write_pet(folder: &Path, manifest: &str, tint: u8) -> Entry {
    test_pet::write(folder, manifest, &test_pet::sheet((96, 104), 8, 11, tint));
    Entry::open(folder)
}

fn cut(entry: &Entry, width: i32) -> Frames {
    let pet = entry.pet.as_ref().unwrap();
    pet.cut_frames(&pet.decode().unwrap(), width).unwrap()
}

fn files(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|file| file.unwrap().path()).collect()
}

#[test]
fn stored_frames_serve_only_their_own_sheet_manifest_and_width() {
    let [pet, cache] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let (pet, cache) = (pet.path(), cache.path());
    let entry = write_pet(pet, "{}", 10);
    let fresh = cut(&entry, 64);
    store(cache, &entry, &fresh).unwrap();

    let loaded = load(cache, &Entry::open(pet), 64).unwrap();
    assert!((0..88).all(|cell| loaded.cell(cell) == fresh.cell(cell)));
    assert_eq!((loaded.filter, &loaded.animations), (fresh.filter, &fresh.animations));
    assert!(loaded.suits(64) && load(cache, &entry, 65).is_none());

    fs::write(pet.join("pet.json"), r#"{"animations": {"idle": {"frames": [7, 6]}}}"#).unwrap();
    assert!(load(cache, &Entry::open(pet), 64).is_none());
    assert!(load(cache, &write_pet(pet, "{}", 11), 64).is_none());
}

#[test]
fn a_damaged_file_is_passed_over_and_only_a_few_are_kept() {
    let [pet, cache] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let (entry, cache) = (write_pet(pet.path(), "{}", 10), cache.path());
    store(cache, &entry, &cut(&entry, 64)).unwrap();
    let path = files(cache).remove(0);
    let whole = fs::read(&path).unwrap();
    let with =
        |at: usize, number: i32| [&whole[..at], &number.to_le_bytes(), &whole[at + 4..]].concat();
    let cut_short = [0, 3, 100, whole.len() - 4].map(|length| whole[..length].to_vec());
    let misplaced =
        [4, 8, 12, 16].into_iter().flat_map(|at| [-1, i32::MAX, i32::MIN].map(|it| with(at, it)));
    let overwritten = [vec![0; whole.len()], with(whole.len() / 2, 0x1234_5678)];
    for damaged in cut_short.into_iter().chain(misplaced).chain(overwritten) {
        fs::write(&path, damaged).unwrap();
        assert!(load(cache, &entry, 64).is_none());
    }

    (60..78).for_each(|width| assert!(store(cache, &entry, &cut(&entry, width)).is_some()));
    assert_eq!(files(cache).len(), 16);
    assert!(store(&pet.path().join("pet.json"), &entry, &cut(&entry, 64)).is_none());
}

#[test]
fn frames_in_use_outlive_their_file_being_overwritten_or_emptied() {
    let [pet, cache] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let (entry, cache) = (write_pet(pet.path(), "{}", 10), cache.path());
    let fresh = cut(&entry, 64);
    let in_use = [store(cache, &entry, &fresh).unwrap(), load(cache, &entry, 64).unwrap()];
    for content in [vec![7; 4 << 20], Vec::new()] {
        files(cache).iter().for_each(|file| fs::write(file, &content).unwrap());
        assert!(in_use.iter().all(|it| (0..88).all(|cell| it.cell(cell) == fresh.cell(cell))));
    }
}
