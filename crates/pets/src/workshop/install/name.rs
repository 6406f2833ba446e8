//! Folder names that mean the same on every system, since pets are synced and passed on.

use deskimp_core::model::text::one_line;

/// The longest name, in bytes. It leaves room in Windows' 260 characters for the rest of the path.
const MAX_LENGTH: usize = 96;
const ENDINGS: [&str; 4] = [".zip", ".webp", ".png", ".json"];
/// File and folder names that are too generic to name a pet.
const GENERIC_NAMES: &str = "archive assets build codex codex-pet dist docs download files final heads \
    latest main master out output package pet pet-package petjson pets public raw refs release \
    releases sheet source sprite spritesheet src zip";
/// The usual names of a repository's default branch, as they end the name of its download.
const BRANCHES: [&str; 5] = ["main", "master", "develop", "trunk", "HEAD"];

/// The nearest safe name, or `None` if nothing of `wanted` is left.
pub fn safe_name(wanted: &str) -> Option<String> {
    let plain = one_line(wanted, 1000).replace(['/', '\\', ':', '*', '?', '"', '<', '>', '|'], "-");
    // A leading dot hides a pet, and a leading dash reads as a flag.
    let plain = plain.trim_start_matches(['.', ' ', '-']);
    let name = if is_reserved(cut(plain)) { format!("pet-{plain}") } else { plain.into() };
    Some(cut(&name).to_owned()).filter(|name| !name.is_empty())
}

/// Shortens a name to the limit, and trims the dots and spaces that Windows drops from the end.
fn cut(name: &str) -> &str {
    name[..name.floor_char_boundary(MAX_LENGTH)].trim_end_matches(['.', ' '])
}

/// Whether a system reserves the name, as Windows does `CON`.
fn is_reserved(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_uppercase();
    let is_port = |number: &str| number.chars().count() == 1 && "0123456789¹²³".contains(number);
    ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$", "__MACOSX"].contains(&stem.as_str())
        || stem.strip_prefix("COM").or(stem.strip_prefix("LPT")).is_some_and(is_port)
}

/// Derives a pet's name from a file's name, without the endings that browsers and galleries add.
pub fn from_file_name(file_name: &str) -> Option<String> {
    let stem = ENDINGS.into_iter().fold(file_name, without_ending);
    let copy = stem.strip_suffix(')').and_then(|stem| stem.rsplit_once(" ("));
    let stem = copy.filter(|(_, count)| count.parse::<u8>().is_ok()).map_or(stem, |(stem, _)| stem);
    let name = safe_name(without_ending(stem, ".codex-pet"))?;
    (!GENERIC_NAMES.split(' ').any(|word| word.eq_ignore_ascii_case(&name))).then_some(name)
}

/// A name without the branch, version or commit that ends a repository's download, as in
/// `cat-main`, `cat-1.2.0` and `cat-bf6e7fe`.
pub fn without_revision(name: &str) -> &str {
    let Some((stem, end)) = name.rsplit_once('-') else { return name };
    let numbers = end.strip_prefix('v').unwrap_or(end);
    let is_version =
        numbers.contains('.') && numbers.split('.').all(|it| it.parse::<u32>().is_ok());
    let is_commit = [7, 12, 40].contains(&end.len())
        && end.chars().all(|c| c.is_ascii_hexdigit())
        && end.contains(|c: char| c.is_ascii_digit());
    if BRANCHES.contains(&end) || is_version || is_commit { stem } else { name }
}

/// The names for more pets that are called `name`: `name-2`, `name-3` and so on.
pub fn numbered(name: &str) -> impl Iterator<Item = String> {
    // Shorten the name first, so that the limit on its length does not cut off the number.
    let stem = &name[..name.floor_char_boundary(MAX_LENGTH - 6)];
    (2..100_000).map(move |number| format!("{stem}-{number}"))
}

pub fn has_file_ending(name: &str) -> bool {
    ENDINGS.iter().any(|ending| without_ending(name, ending) != name)
}

fn without_ending<'a>(name: &'a str, ending: &str) -> &'a str {
    let parts = name.split_at_checked(name.len().saturating_sub(ending.len()));
    parts.filter(|(_, own)| own.eq_ignore_ascii_case(ending)).map_or(name, |(stem, _)| stem)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn names_are_changed_only_where_some_system_would_object() {
        for (wanted, safe) in [
            ("玲玲 Zoë--v1.2", "玲玲 Zoë--v1.2"),
            ("../../a\\b:c", "a-b-c"),
            (".hidden. ", "hidden"),
            ("nul", "pet-nul"),
            ("Com¹ .txt", "pet-Com¹ .txt"),
            ("com10", "com10"),
            ("a\x1b\nb", "a b"),
            (&"玲".repeat(90), &"玲".repeat(32)),
        ] {
            assert_eq!(safe_name(wanted).as_deref(), Some(safe));
        }
        assert_eq!(safe_name("../.."), None);
        assert_eq!(from_file_name("Boba.codex-pet (2).ZIP").as_deref(), Some("Boba"));
        assert_eq!(from_file_name("spritesheet.webp"), None);
    }

    proptest! {
        #[test]
        fn a_safe_name_is_its_own_safe_name(wanted in "(con|[ ./\\\\:a玲\\x00-]){0,120}") {
            if let Some(name) = safe_name(&wanted) {
                prop_assert_eq!(safe_name(&name), Some(name));
            }
        }
    }
}
