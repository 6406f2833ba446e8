//! Changing one value in the text of `config.toml`, and keeping everything else.

use toml_edit::Item;

use super::parse::document;
use super::{Change, project_pets, template};
use crate::model::text::folded;

/// Returns the text with the change made. It fails, saying why, if the text is not TOML or has a
/// section where the value belongs.
pub fn edit(text: &str, change: &Change) -> Result<String, String> {
    if let Change::ProjectPet(folder, pet) = change {
        return project_pets::edit_one(text, folder, pet.as_deref());
    }
    let (key, value) = (change.key(), change.to_toml());
    let is_the_key = |written: &str| folded(written) == folded(key);
    let mut current = document(text).map_err(|error| error.to_string())?;
    if !current.iter().any(|(written, _)| is_the_key(written)) {
        let in_use = template::with_line_in_use(text, key).and_then(|text| document(&text).ok());
        current = in_use.filter(|document| document.contains_key(key)).unwrap_or(current);
    }
    let mut document = current.into_mut();
    let mut is_set = false;
    for (_, item) in document.iter_mut().filter(|(written, _)| is_the_key(written)) {
        let Item::Value(old) = item else {
            return Err(format!("[{key}] is a section, where a value belongs; mend that line"));
        };
        let decor = old.decor().clone();
        (*old, is_set) = (value.clone(), true);
        *old.decor_mut() = decor;
    }
    let edited = if is_set {
        document.to_string()
    } else if document.is_empty() {
        // toml_edit would put the first key above a file's opening comments.
        let line_break = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
        format!("{text}{line_break}{key} = {value}\n")
    } else {
        document.insert(key, Item::Value(value));
        document.to_string()
    };
    Ok(if text.contains("\r\n") {
        edited.replace("\r\n", "\n").replace('\n', "\r\n")
    } else {
        edited
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_keeps_comments_order_spelling_and_line_ends() {
        let before = "# Mine.\r\nSize = 100 # not too big\r\n\r\nunknown = 1\r\n";
        let resized = edit(before, &Change::Size(150)).unwrap();
        assert_eq!(resized, before.replace("100", "150"));
        assert_eq!(
            edit(before, &Change::Pet("玲".into())).unwrap(),
            format!("{before}pet = \"玲\"\r\n")
        );
    }

    #[test]
    fn an_edit_reaches_every_spelling_of_its_key() {
        let edited = edit("privacy = true\nPrivacy = true\n", &Change::Privacy(false)).unwrap();
        assert_eq!(edited, "privacy = false\nPrivacy = false\n");
    }
}
