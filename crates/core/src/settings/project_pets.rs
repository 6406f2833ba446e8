//! The `project_pets` setting, which may be an inline table or a section, and changes one entry at
//! a time.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use toml_edit::{Item, Value};

use super::{Change, edit, tables};

pub(super) const KEY: &str = "project_pets";
const HOW: &str = r#"write { "~/code/shop" = "fox" }"#;

/// Each project's folder, as the user wrote it, and its pet's name. An empty name keeps the project
/// with the main pet.
pub type ProjectPets = BTreeMap<PathBuf, String>;

pub(super) fn read(value: &Value) -> Result<ProjectPets, String> {
    let entry = |(folder, pet): (&str, &Value)| {
        let pet = pet.as_str().filter(|_| !folder.trim().is_empty()).ok_or(HOW)?;
        Ok((folder.into(), if pet.trim().is_empty() { String::new() } else { pet.into() }))
    };
    value.as_inline_table().ok_or(HOW)?.iter().map(entry).collect()
}

pub(super) fn write(pets: &ProjectPets) -> Value {
    pets.iter().map(|(folder, pet)| (folder.display().to_string(), pet.as_str())).collect()
}

/// Reads the setting in either of its forms.
pub(super) fn read_item(item: &Item) -> Result<ProjectPets, String> {
    read(&tables::value_of(KEY, item)?)
}

/// Returns the text of `config.toml` with one folder's pet set or removed. The other entries are
/// left as they were written.
pub(super) fn edit_one(text: &str, folder: &Path, pet: Option<&str>) -> Result<String, String> {
    let edited = tables::edit(text, KEY, |item| {
        let table = item.as_table_like_mut().ok_or_else(|| format!("mend `{KEY}` first: {HOW}"))?;
        // A folder can be spelled in several ways, such as with a slash at its end.
        let keys = table.iter().map(|(key, _)| key.to_owned());
        let mut spellings: Vec<_> = keys.filter(|key| Path::new(key) == folder).collect();
        let kept = pet.and_then(|_| spellings.pop());
        spellings.iter().for_each(|key| drop(table.remove(key)));
        let Some(pet) = pet else { return Ok(()) };
        let key = kept.unwrap_or_else(|| folder.display().to_string());
        match table.get_mut(&key).and_then(Item::as_value_mut) {
            Some(old) => {
                let decor = old.decor().clone();
                *old = pet.into();
                *old.decor_mut() = decor;
            }
            None => drop(table.insert(&key, Item::Value(pet.into()))),
        }
        read_item(item).map(drop).map_err(|cause| format!("mend `{KEY}` first: {cause}"))
    })?;
    match (edited, pet) {
        (Some(edited), _) => Ok(edited),
        (None, Some(pet)) => edit(text, &Change::ProjectPets([(folder.into(), pet.into())].into())),
        (None, None) => Ok(text.to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::settings::{PendingChanges, Settings, parse, template};

    fn giving(folder: &str, pet: Option<&str>) -> Change {
        Change::ProjectPet(folder.into(), pet.map(Into::into))
    }

    #[test]
    fn every_way_to_write_it_reads_alike_and_is_edited_in_place() {
        let expected = parse(r"project_pets = { '~/a' = 'fox', 'C:\b.c' = 'owl' }").unwrap();
        assert_eq!(expected.settings.project_pets.len(), 2);
        for before in [
            "project_pets = { '~/a' = 'fox' } # mine\n",
            "Project-Pets = {\n  # mine\n  '~/a' = 'fox',\n}\n",
            "project_pets.'~/a' = 'fox' # mine\n",
            "[project_pets]\r\n# mine\r\n'~/a' = 'fox'\r\n",
        ] {
            let added = edit(before, &giving(r"C:\b.c", Some("owl"))).unwrap();
            assert_eq!(parse(&added).unwrap(), expected, "{added}");
            assert_eq!(edit(&added, &giving(r"C:\b.c", None)).unwrap(), before);
            let changed = edit(before, &giving("~/a/", Some("owl"))).unwrap();
            assert_eq!(changed, before.replace("'fox'", "\"owl\""));
        }
        let text = template::text();
        assert_eq!(edit(&text, &giving("~/a", None)).unwrap(), text);
        assert_eq!(
            edit(&text, &giving("~/a", Some("fox"))).unwrap(),
            text.replace("# project_pets = {}", r#"project_pets = { "~/a" = "fox" }"#)
        );
    }

    #[test]
    fn a_bad_table_is_named_and_never_overwritten() {
        for (text, cause) in [
            ("[project_pets]\n'~/a' = 'fox'\npet = 'imp'", "move [project_pets] to the end"),
            ("project_pets = { '~/a' = 1 }", HOW),
            ("project_pets = ['fox']", HOW),
        ] {
            assert!(parse(text).unwrap().problems[0].contains(cause), "{text}");
            assert!(edit(text, &giving("~/b", Some("owl"))).unwrap_err().contains(cause));
        }
    }

    #[test]
    fn unsaved_changes_to_different_folders_all_count() {
        let mut unsaved = PendingChanges::default();
        for (folder, pet) in
            [("a", Some("fox")), ("b", Some("owl")), ("c", Some("cat")), ("a", None)]
        {
            unsaved.add(giving(folder, pet));
        }
        let project_pets = [("a".into(), "imp".into()), ("c".into(), "mine".into())].into();
        let edited = Settings { project_pets, ..Settings::default() };
        let mut before = edited.clone();
        giving("c", None).apply(&mut before);
        unsaved.yield_to_edit(&before, &edited);
        let expected = [("b".into(), "owl".into()), ("c".into(), "mine".into())];
        assert_eq!(unsaved.laid_over(edited).project_pets, expected.into());
    }
}
