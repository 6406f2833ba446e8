//! The drafts on disk. Each is a numbered folder, and the page shows the highest.

use std::fs;
use std::path::{Path, PathBuf};

use deskimp_pets::workshop::draw::Drawing;

/// How many drafts are kept, the newest included.
pub const KEPT: u32 = 10;

/// The newest draft's folder, or one with a number that much higher.
pub fn newest(drafts: &Path, later_by: u32) -> PathBuf {
    drafts.join(numbers(drafts).pop().unwrap_or(1).saturating_add(later_by).to_string())
}

/// Deletes the drafts before the last [`KEPT`], except any that another deskimp has open.
pub fn delete_oldest(drafts: &Path) {
    for number in numbers(drafts).into_iter().rev().skip(KEPT as usize) {
        let folder = drafts.join(number.to_string());
        let is_free = Drawing::open(&folder).is_ok();
        if is_free && let Err(error) = fs::remove_dir_all(&folder) {
            tracing::warn!("cannot delete {}: {error}", folder.display());
        }
    }
}

/// In rising order.
fn numbers(drafts: &Path) -> Vec<u32> {
    let entries = fs::read_dir(drafts).into_iter().flatten().flatten();
    let mut numbers: Vec<_> =
        entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
    numbers.sort_unstable();
    numbers
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_oldest_drafts_are_deleted_and_none_that_is_open() {
        let drafts = tempfile::tempdir().unwrap();
        let drafts = drafts.path();
        (1..=13).for_each(|number| fs::create_dir(drafts.join(number.to_string())).unwrap());
        fs::create_dir(drafts.join("mine")).unwrap();
        let _open = Drawing::open(&drafts.join("2")).unwrap();
        delete_oldest(drafts);
        assert_eq!(numbers(drafts), Vec::from_iter([2].into_iter().chain(4..=13)));
        assert!(drafts.join("mine").exists());
        assert_eq!(newest(drafts, 1), drafts.join("14"));
    }
}
