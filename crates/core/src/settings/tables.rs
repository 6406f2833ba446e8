//! What the settings that are tables share. Each may be written inline or as a section.

use toml_edit::{Item, Value};

use super::parse::document;
use super::table::ROWS;
use crate::model::text::folded;

/// The table that is written under `key`, as an inline value.
pub(super) fn value_of(key: &str, item: &Item) -> Result<Value, String> {
    // A section takes in every line below it, and `terminal = ["st"]` must not be run as a link.
    let is_setting = |key: &&str| ROWS.iter().any(|row| folded(row.key) == folded(key));
    let mut keys = item.as_table().into_iter().flatten().map(|(key, _)| key);
    if let Some(setting) = keys.find(is_setting) {
        return Err(format!("{setting} is a setting; move [{key}] to the end of the file"));
    }
    Ok(item.clone().into_value().unwrap_or_else(|_| false.into()))
}

/// Returns the text with the table under `key` changed, or `None` if it has no such key.
pub(super) fn edit(
    text: &str,
    key: &str,
    change: impl FnOnce(&mut Item) -> Result<(), String>,
) -> Result<Option<String>, String> {
    let mut document = document(text).map_err(|error| error.to_string())?.into_mut();
    let found = document.iter_mut().filter(|(written, _)| folded(written) == folded(key)).last();
    let Some((_, item)) = found else { return Ok(None) };
    change(item)?;
    // A table that spans lines may hold comments, so only one on a single line is tidied.
    if let Some(table) = item.as_inline_table_mut()
        && !table.is_dotted()
        && !Value::from(table.clone()).decorated("", "").to_string().contains('\n')
    {
        table.fmt();
    }
    let edited = document.to_string().replace("\r\n", "\n");
    Ok(Some(if text.contains("\r\n") { edited.replace('\n', "\r\n") } else { edited }))
}
