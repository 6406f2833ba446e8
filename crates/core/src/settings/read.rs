//! The functions that read a setting's TOML value. An error tells the user what to write instead.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

use toml_edit::Value;

use super::TerminalChoice;
use super::galleries::Location;
use crate::alerts::{AlertSettings, Sound};
use crate::model::hotkey::Hotkey;
use crate::model::preferences::{GazeMode, WIDTHS};
use crate::remote::Remote;

/// Reads on or off.
pub fn switch(value: &Value) -> Result<bool, String> {
    as_switch(value).ok_or_else(|| "write true or false".into())
}

/// Reads a number of minutes that must lie in `range`.
pub fn minutes_in(value: &Value, range: RangeInclusive<f64>) -> Result<Duration, String> {
    Ok(Duration::from_secs_f64(number_in(value, range)? * 60.0))
}

/// Reads "on", "off" or a gallery's address.
pub fn location(value: &Value) -> Result<Location, String> {
    match (as_switch(value), keyword(value).as_deref(), value.as_str()) {
        (Some(true), ..) => Ok(Location::Standard),
        (Some(false), ..) | (_, Some(""), _) => Ok(Location::Off),
        (_, Some(word), Some(address))
            if word.starts_with("https://") || word.starts_with("http://") =>
        {
            Ok(Location::At(address.trim().to_owned()))
        }
        _ => Err("write an https:// address, \"on\" or \"off\"; until then it is off".into()),
    }
}

/// Reads a pet's name. A blank name means that no pet is chosen.
pub fn pet(value: &Value) -> Result<Option<String>, String> {
    let name = value.as_str().ok_or("write a pet's folder name in quotes")?;
    Ok((!name.trim().is_empty()).then(|| name.to_owned()))
}

/// Reads one folder or a list of folders.
pub fn folders(value: &Value) -> Result<Vec<PathBuf>, String> {
    let paths: Option<Vec<&str>> = match value {
        Value::Array(list) => list.iter().map(Value::as_str).collect(),
        single => single.as_str().map(|path| vec![path]),
    };
    let paths = paths.ok_or("write a list of folders, such as [\"~/pets\"]")?;
    Ok(paths.into_iter().filter(|path| !path.trim().is_empty()).map(PathBuf::from).collect())
}

/// Reads the states that make a sound: one, a list, or on or off for the usual ones or none.
pub fn sounds(value: &Value) -> Result<Vec<Sound>, String> {
    let one = |value: &Value| Sound::named(value.as_str()?);
    let listed: Option<Vec<_>> = match (value, as_switch(value)) {
        (Value::Array(list), _) => list.iter().map(one).collect(),
        (_, Some(true)) => Some(AlertSettings::default().sounds),
        (_, Some(false)) => Some(Vec::new()),
        (single, None) => one(single).map(|sound| vec![sound]),
    };
    let listed = listed.ok_or(r#"write a list of "waiting", "failed" and "done", or "off""#)?;
    Ok(Sound::ALL.into_iter().filter(|sound| listed.contains(sound)).collect())
}

/// Reads the pet's width.
pub fn size(value: &Value) -> Result<i32, String> {
    let width =
        number(value).map(|width| width.round() as i32).filter(|width| WIDTHS.contains(width));
    width.ok_or_else(|| format!("write a width from {} to {}", WIDTHS.start(), WIDTHS.end()))
}

/// Reads a number that must lie in `range`.
pub fn number_in(value: &Value, range: RangeInclusive<f64>) -> Result<f64, String> {
    let number = number(value).filter(|number| range.contains(number));
    number.ok_or_else(|| format!("write a number from {} to {}", range.start(), range.end()))
}

/// Reads whether the theme is dark. `None` follows the system.
pub fn theme(value: &Value) -> Result<Option<bool>, String> {
    match keyword(value).as_deref() {
        Some("auto" | "system") => Ok(None),
        Some("dark") => Ok(Some(true)),
        Some("light") => Ok(Some(false)),
        _ => Err("write \"auto\", \"light\" or \"dark\"".into()),
    }
}

/// Reads a hotkey. `None` means that it is off.
pub fn hotkey(value: &Value) -> Result<Option<Hotkey>, String> {
    if as_switch(value) == Some(false) || keyword(value).as_deref() == Some("") {
        return Ok(None);
    }
    value.as_str().ok_or("write keys such as \"super+alt+p\", or \"off\"")?.parse().map(Some)
}

/// Reads an agent's name, in lower case. `None` lets the prompt choose.
pub fn agent(value: &Value) -> Result<Option<String>, String> {
    let name = keyword(value).ok_or("write an agent's name in quotes, such as \"codex\"")?;
    Ok(Some(name).filter(|name| !matches!(name.as_str(), "" | "auto")))
}

/// Reads "auto", a terminal's name, or a list of a program and its arguments.
pub fn terminal(value: &Value) -> Result<TerminalChoice, String> {
    let words = |list: &toml_edit::Array| -> Option<Vec<String>> {
        list.iter().map(|word| word.as_str().map(str::to_owned)).collect()
    };
    match (value.as_str().map(str::trim), value.as_array().and_then(words)) {
        (Some(name), _) if name.is_empty() || name.eq_ignore_ascii_case("auto") => {
            Ok(TerminalChoice::Detect)
        }
        (Some(name), _) => Ok(TerminalChoice::Named(name.into())),
        (_, Some(words)) if words.is_empty() => Ok(TerminalChoice::Detect),
        (_, Some(words)) if !words[0].trim().is_empty() => Ok(TerminalChoice::Words(words)),
        _ => {
            Err("write \"auto\", a name such as \"kitty\", or a list such as [\"st\", \"-e\"]"
                .into())
        }
    }
}

/// Reads a list of a program and its arguments. An empty list means that it is off.
pub fn command(value: &Value) -> Result<Vec<String>, String> {
    if as_switch(value) == Some(false) || keyword(value).as_deref() == Some("") {
        return Ok(Vec::new());
    }
    let words: Option<Vec<String>> = value
        .as_array()
        .and_then(|list| list.iter().map(|it| it.as_str().map(Into::into)).collect());
    words
        .filter(|words| words.first().is_none_or(|program| !program.trim().is_empty()))
        .ok_or_else(|| "write a list of words in quotes: [\"program\", \"argument\"]".into())
}

/// Reads a table of names, each with the words that run a program there.
pub fn remotes(value: &Value) -> Result<Vec<Remote>, String> {
    const HOW: &str = r#"write { box = [], web = ["docker", "exec", "-i", "web"] }"#;
    let table = value.as_inline_table().ok_or(HOW)?;
    let remote = |(name, words): (&str, &Value)| {
        super::remotes::check_name(name)?;
        words.as_array().ok_or(HOW)?;
        Ok(Remote { name: name.into(), command: command(words)? })
    };
    table.iter().map(remote).collect()
}

/// Reads when the pet watches the pointer.
pub fn gaze(value: &Value) -> Result<GazeMode, String> {
    match (keyword(value).as_deref(), as_switch(value)) {
        (Some("idle"), _) | (_, Some(true)) => Ok(GazeMode::Idle),
        (Some("always"), _) => Ok(GazeMode::Always),
        (_, Some(false)) => Ok(GazeMode::Off),
        _ => Err("write \"idle\", \"always\" or \"off\"".into()),
    }
}

/// Reads on or off. `None` follows the system.
pub fn switch_or_auto(value: &Value) -> Result<Option<bool>, String> {
    if matches!(keyword(value).as_deref(), Some("auto" | "system")) {
        return Ok(None);
    }
    as_switch(value).map(Some).ok_or_else(|| "write true, false or \"auto\"".into())
}

/// The value as trimmed, lower-case text, if it is a string.
fn keyword(value: &Value) -> Option<String> {
    value.as_str().map(|word| word.trim().to_lowercase())
}

/// The value as on or off, if it is a boolean or a word such as "yes".
pub fn as_switch(value: &Value) -> Option<bool> {
    value.as_bool().or_else(|| match keyword(value)?.as_str() {
        "true" | "on" | "yes" => Some(true),
        "false" | "off" | "no" | "none" => Some(false),
        _ => None,
    })
}

/// The value as a number. It may be in quotes, and may end in "px".
fn number(value: &Value) -> Option<f64> {
    match value {
        Value::Integer(whole) => Some(*whole.value() as f64),
        Value::Float(fraction) => Some(*fraction.value()),
        _ => keyword(value)?.trim_end_matches("px").trim().parse().ok(),
    }
}
