//! The `remotes` setting, which may be an inline table or a section, and changes one entry at a time.

use toml_edit::Item;

use super::{Change, edit, read, tables, write};
use crate::agents::AGENTS;
use crate::model::diagnostic::Topic;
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
    read::remotes(&tables::value_of(KEY, item)?)
}

impl RemoteEdit {
    /// Returns the text of `config.toml` with this change made, or says why it can't be.
    pub fn apply(&self, text: &str) -> Result<String, String> {
        match self {
            Self::Add(remote) => {
                check_name(&remote.name)?;
                match tables::edit(text, KEY, |item| add(item, remote))? {
                    Some(edited) => Ok(edited),
                    None => edit(text, &Change::Remotes(vec![remote.clone()])),
                }
            }
            Self::Remove(name) => {
                let unknown =
                    || format!("there is no remote named {name}; `deskimp remote list` names them");
                let remove = |item: &mut Item| {
                    let removed = item.as_table_like_mut().and_then(|table| table.remove(name));
                    removed.map(drop).ok_or_else(unknown)
                };
                tables::edit(text, KEY, remove)?.ok_or_else(unknown)
            }
        }
    }
}

fn add(item: &mut Item, Remote { name, command }: &Remote) -> Result<(), String> {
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
