//! The functions that turn a setting into a TOML value. Those in `read.rs` do the reverse.

use std::path::PathBuf;
use std::time::Duration;

use toml_edit::Value;

use super::TerminalChoice;
use super::galleries::Location;
use crate::alerts::Sound;
use crate::model::hotkey::Hotkey;
use crate::model::preferences::GazeMode;
use crate::remote::Remote;

/// Writes a boolean or a number as it is.
pub fn plain(value: &(impl Into<Value> + Copy)) -> Value {
    (*value).into()
}

pub fn text(text: &str) -> Value {
    text.into()
}

pub fn folders(folders: &[PathBuf]) -> Value {
    folders.iter().map(|folder| folder.display().to_string()).collect()
}

pub fn sounds(sounds: &[Sound]) -> Value {
    sounds.iter().map(|sound| sound.name()).collect()
}

pub fn size(width: &i32) -> Value {
    i64::from(*width).into()
}

pub fn minutes(duration: &Duration) -> Value {
    (duration.as_secs_f64() / 60.0).into()
}

pub fn hotkey(hotkey: &Option<Hotkey>) -> Value {
    hotkey.map_or("off".into(), |hotkey| hotkey.to_string().into())
}

pub fn terminal(terminal: &TerminalChoice) -> Value {
    match terminal {
        TerminalChoice::Detect => "auto".into(),
        TerminalChoice::Named(name) => name.into(),
        TerminalChoice::Words(words) => words.iter().collect(),
    }
}

pub fn command(words: &[String]) -> Value {
    words.iter().collect()
}

pub fn remotes(remotes: &[Remote]) -> Value {
    remotes.iter().map(|remote| (&remote.name, command(&remote.command))).collect()
}

pub fn gaze(gaze: &GazeMode) -> Value {
    match gaze {
        GazeMode::Idle => "idle".into(),
        GazeMode::Always => "always".into(),
        GazeMode::Off => "off".into(),
    }
}

pub fn switch_or_auto(is_on: &Option<bool>) -> Value {
    is_on.map_or("auto".into(), Value::from)
}

pub fn theme(is_dark: &Option<bool>) -> Value {
    is_dark.map_or("auto", |is_dark| if is_dark { "dark" } else { "light" }).into()
}

pub fn location(location: &Location) -> Value {
    match location {
        Location::Standard => "on".into(),
        Location::Off => "off".into(),
        Location::At(address) => address.into(),
    }
}
