//! The `remotes` setting, which may be an inline table or a section, and changes one entry at a time.

use toml_edit::{Item, Value};

use super::parse::document;
use super::table::ROWS;
use super::{Change, edit, read, write};
use crate::agents::AGENTS;
use crate::model::diagnostic::Topic;
use crate::model::text::folded;
use crate::remote::Remote;

pub(super) const KEY: &str = "remotes";

/// A change to one remote. The others are left as they were written.
#[derive(Debug, Clone, PartialEq)]
pub enum RemoteEdit {
    Add(Remote),
    Remove(String),
}

/// Refuses a name that `status` or `doctor` gives to something on this computer.
pub(super) fn check_name(name: &str) -> Result<(), String> {
    Remote::check_name(name)?;
    let is_local = !matches!(Topic::from(name), Topic::Source(_))
        || name == "activities"
        || AGENTS.iter().any(|agent| agent.name == name);
    if is_local {
        return Err(format!(
            "`status` and `doctor` use the name {name} for this computer; choose another"
        ));
    }
    Ok(())
}

/// Reads the setting in either of its forms.
pub(super) fn read_item(item: &Item) -> Result<Vec<Remote>, String> {
    // A section takes in every line below it, and `terminal = ["st"]` must not be run as a link.
    let is_setting = |key: &&str| ROWS.iter().any(|row| folded(row.key) == folded(key));
    let mut keys = item.as_table().into_iter().flatten().map(|(key, _)| key);
    if let Some(key) = keys.find(is_setting) {
        return Err(format!("{key} is a setting; move [{KEY}] to the end of the file"));
    }
    read::remotes(&item.clone().into_value().unwrap_or_else(|_| false.into()))
}

impl RemoteEdit {
    /// Returns the text of `config.toml` with this change made, or says why it can't be.
    pub fn apply(&self, text: &str) -> Result<String, String> {
        let mut document = document(text).map_err(|error| error.to_string())?.into_mut();
        let found = document.iter_mut().filter(|(key, _)| folded(key) == KEY).last();
        let item = found.map(|(_, item)| item);
        let item = match (self, item) {
            (Self::Add(remote), None) => {
                check_name(&remote.name)?;
                return edit(text, &Change::Remotes(vec![remote.clone()]));
            }
            (Self::Add(remote), Some(item)) => {
                add(item, remote)?;
                item
            }
            (Self::Remove(name), item) => {
                let removed = item.and_then(|item| {
                    item.as_table_like_mut()?.remove(name)?;
                    Some(item)
                });
                removed.ok_or_else(|| {
                    format!("there is no remote named {name}; `deskimp remote list` names them")
                })?
            }
        };
        // A table that spans lines may hold comments, so only one on a single line is tidied.
        if let Some(table) = item.as_inline_table_mut()
            && !table.is_dotted()
            && !Value::from(table.clone()).decorated("", "").to_string().contains('\n')
        {
            table.fmt();
        }
        let edited = document.to_string().replace("\r\n", "\n");
        Ok(if text.contains("\r\n") { edited.replace('\n', "\r\n") } else { edited })
    }
}

fn add(item: &mut Item, Remote { name, command }: &Remote) -> Result<(), String> {
    check_name(name)?;
    let known = read_item(item).map_err(|cause| format!("mend `{KEY}` first: {cause}"))?;
    if let Some(taken) = known.iter().find(|it| it.name.eq_ignore_ascii_case(name)) {
        let name = &taken.name;
        return Err(format!(
            "there is a remote named {name} already; remove it, or choose another name"
        ));
    }
    if let Some(table) = item.as_table_like_mut() {
        table.insert(name, Item::Value(write::command(command)));
    }
    read_item(item)
        .map(drop)
        .map_err(|_| format!("{name} is the name of a setting; choose another"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::settings::{parse, template};

    fn adding(name: &str) -> RemoteEdit {
        RemoteEdit::Add(Remote { name: name.into(), command: Vec::new() })
    }

    #[test]
    fn every_way_to_write_it_reads_alike_and_is_edited_in_place() {
        let expected = parse("remotes = { web = ['docker'], 'me@a.b' = [] }").unwrap();
        assert_eq!(expected.settings.remotes.len(), 2);
        for before in [
            "remotes = { web = ['docker'] } # mine\n",
            "Remotes = {\n  # mine\n  web = ['docker'],\n}\n",
            "remotes.web = ['docker'] # mine\n",
            "[remotes]\r\n# mine\r\nweb = ['docker']\r\n",
        ] {
            let added = adding("me@a.b").apply(before).unwrap();
            assert_eq!(parse(&added).unwrap(), expected, "{added}");
            assert_eq!(RemoteEdit::Remove("me@a.b".into()).apply(&added).unwrap(), before);
        }
        let first = adding("box").apply(&template::text()).unwrap();
        assert_eq!(first, template::text().replace("# remotes = {}", "remotes = { box = [] }"));
    }

    #[test]
    fn what_is_no_list_of_words_is_never_run() {
        for (text, cause) in [
            ("[remotes]\nbox = []\nterminal = ['st']", "move [remotes] to the end"),
            ("remotes = { box = false }", "write { box = [], "),
            ("[remotes.box]\ncommand = ['ssh', 'box']", "write { box = [], "),
            ("[[remotes]]\nname = 'box'", "write { box = [], "),
            ("remotes = { codex = [] }", "for this computer"),
        ] {
            let parsed = parse(text).unwrap();
            assert!(parsed.settings.remotes.is_empty(), "{text}");
            assert!(parsed.problems[0].contains(cause), "{:?}", parsed.problems);
            assert!(adding("new").apply(text).unwrap_err().contains(cause));
        }
    }

    #[test]
    fn a_name_that_is_in_use_is_refused() {
        for name in ["Box", "claude", "display", "hotkey", "activities", "-oProxyCommand", "a b"] {
            assert!(adding(name).apply("remotes = { box = [] }").is_err(), "{name}");
        }
    }
}
