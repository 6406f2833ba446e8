//! Adds our hooks to the text of an agent's file, or removes them. A missing file is empty text.

use anyhow::ensure;
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::HookAgent;
use super::agent::HookFormat;
use super::entries::JsonEditor;

/// Stands for our path in a plugin's source.
const PROGRAM: &str = "\"deskimp\"";

/// Returns `text` with hooks that run `program`.
pub fn with_ours(agent: HookAgent, text: &str, program: &str) -> anyhow::Result<String> {
    match agent.format {
        HookFormat::Json(layout) => {
            after_bom(text, |text| JsonEditor { agent, layout }.add(text, program))
        }
        HookFormat::Plugin { source, mark, .. } => {
            ensure!(text.is_empty() || text.starts_with(mark), "deskimp did not write it");
            Ok(naming(source, program))
        }
    }
}

/// Returns `text` with our hooks taken out.
pub fn without_ours(agent: HookAgent, text: &str) -> anyhow::Result<String> {
    match agent.format {
        HookFormat::Json(layout) => {
            after_bom(text, |text| JsonEditor { agent, layout }.remove(text))
        }
        HookFormat::Plugin { mark, .. } => {
            Ok(if text.starts_with(mark) { "" } else { text }.into())
        }
    }
}

/// Whether `text` has any hook of ours.
pub fn is_present(agent: HookAgent, text: &str) -> bool {
    without_ours(agent, text).is_ok_and(|without| without != text)
}

/// Whether the user has changed anything that taking our hooks out would remove.
pub fn is_edited(agent: HookAgent, text: &str) -> bool {
    match agent.format {
        HookFormat::Json(layout) => {
            JsonEditor { agent, layout }.is_edited(text.trim_start_matches('\u{feff}'))
        }
        HookFormat::Plugin { .. } => !is_unedited_plugin(agent, text),
    }
}

/// Whether `text` is a plugin exactly as this release or an earlier one wrote it.
pub fn is_unedited_plugin(agent: HookAgent, text: &str) -> bool {
    let HookFormat::Plugin { source, earlier, .. } = agent.format else { return false };
    plugin_source(text).is_some_and(|found| {
        let hash: String = Sha256::digest(&found).iter().map(|it| format!("{it:02x}")).collect();
        found == source || earlier.contains(&hash.as_str())
    })
}

/// A plugin's source, with `program` as our path.
pub fn naming(source: &str, program: &str) -> String {
    source.replacen(PROGRAM, &Value::from(program).to_string(), 1)
}

/// Whether `text` is what [`naming`] makes of `source`, for any path.
pub fn is_from(source: &str, text: &str) -> bool {
    plugin_source(text).is_some_and(|found| found == source)
}

/// A written plugin, with [`PROGRAM`] back in place of our path.
fn plugin_source(text: &str) -> Option<String> {
    const DECLARATION: &str = "const program = ";
    let (head, rest) = text.split_once(DECLARATION)?;
    let (program, tail) = rest.split_once(";\n")?;
    serde_json::from_str::<String>(program).ok()?;
    Some(format!("{head}{DECLARATION}{PROGRAM};\n{tail}"))
}

/// Whether `text` is `original` with our hooks added and nothing else changed.
pub fn differs_only_by_ours(agent: HookAgent, text: &str, original: &str) -> bool {
    let round_trip = with_ours(agent, original, "deskimp").and_then(|t| without_ours(agent, &t));
    round_trip.is_ok_and(|expected| without_ours(agent, text).is_ok_and(|found| found == expected))
}

/// Edits the text after its byte order mark, and keeps the mark.
fn after_bom(
    text: &str,
    edit: impl FnOnce(&str) -> anyhow::Result<String>,
) -> anyhow::Result<String> {
    let body = text.trim_start_matches('\u{feff}');
    Ok(text[..text.len() - body.len()].to_owned() + &edit(body)?)
}
