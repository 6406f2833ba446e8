//! One line of `deskimp doctor`: what it is about, and whether that works here.

use serde::{Deserialize, Serialize};

use super::hotkey::{Hotkey, HotkeyAction};
use super::monitor::Monitor;

/// What a [`Diagnostic`] is about. In JSON it is its [name](Self::name).
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub enum Topic {
    /// Whether a pet is running.
    Pet,
    Display,
    Compositor,
    Renderer,
    Hotkey(HotkeyAction),
    /// The program that the `on_event` setting names.
    OnEvent,
    /// Seeing the pointer outside our own windows.
    Gaze,
    FullScreen,
    ScreenShare,
    /// Finding and raising other programs' windows.
    Windows,
    HotReload,
    Saving,
    Tray,
    Sound,
    Notifications,
    Autostart,
    Fonts,
    Log,
    Settings,
    /// The installed pets.
    Pets,
    /// A source of agents' activity, such as `claude` or `codex daemon`. A name that only a newer
    /// deskimp knows is also kept here.
    Source(String),
}

impl Topic {
    /// Every topic that holds no value.
    const FIXED: &[Self] = &[
        Self::Pet,
        Self::Display,
        Self::Compositor,
        Self::Renderer,
        Self::OnEvent,
        Self::Gaze,
        Self::FullScreen,
        Self::ScreenShare,
        Self::Windows,
        Self::HotReload,
        Self::Saving,
        Self::Tray,
        Self::Sound,
        Self::Notifications,
        Self::Autostart,
        Self::Fonts,
        Self::Log,
        Self::Settings,
        Self::Pets,
    ];

    /// Every topic but [`Self::Source`].
    fn known() -> impl Iterator<Item = Self> {
        Self::FIXED.iter().cloned().chain(HotkeyAction::ALL.map(Self::Hotkey))
    }

    /// The name that `doctor` prints. Scripts rely on it.
    pub fn name(&self) -> &str {
        match self {
            Self::Pet => "pet",
            Self::Display => "display",
            Self::Compositor => "compositor",
            Self::Renderer => "renderer",
            Self::Hotkey(action) => action.words().topic,
            Self::OnEvent => "on_event",
            Self::Gaze => "gaze",
            Self::FullScreen => "full screen",
            Self::ScreenShare => "screen share",
            Self::Windows => "windows",
            Self::HotReload => "hot reload",
            Self::Saving => "saving",
            Self::Tray => "tray",
            Self::Sound => "sound",
            Self::Notifications => "notifications",
            Self::Autostart => "autostart",
            Self::Fonts => "fonts",
            Self::Log => "log",
            Self::Settings => "settings",
            Self::Pets => "pets",
            Self::Source(name) => name,
        }
    }
}

impl From<String> for Topic {
    fn from(name: String) -> Self {
        Self::known().find(|topic| topic.name() == name).unwrap_or(Self::Source(name))
    }
}

impl From<&str> for Topic {
    fn from(name: &str) -> Self {
        name.to_owned().into()
    }
}

impl From<Topic> for String {
    fn from(topic: Topic) -> Self {
        topic.name().to_owned()
    }
}

/// Whether something works here, and what to do if it doesn't.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Diagnostic {
    #[serde(rename = "name")]
    pub topic: Topic,
    /// False if it failed, so that there is something for the user to mend.
    pub ok: bool,
    /// True if this desktop doesn't support it, or supports only part of it.
    #[serde(default)]
    pub limited: bool,
    /// A sentence for the user. No code reads it.
    pub detail: String,
    /// For [`Topic::Hotkey`], the key that this process has registered. It is `None` where the
    /// desktop chooses the key.
    #[serde(skip)]
    pub registered_hotkey: Option<Hotkey>,
}

impl Diagnostic {
    /// Something that works.
    pub fn ok(topic: impl Into<Topic>, detail: impl Into<String>) -> Self {
        let (topic, detail) = (topic.into(), detail.into());
        Self { topic, ok: true, limited: false, detail, registered_hotkey: None }
    }

    /// Something that failed, and that the user can mend.
    pub fn missing(topic: impl Into<Topic>, detail: impl Into<String>) -> Self {
        Self { ok: false, ..Self::ok(topic, detail) }
    }

    /// Something that this desktop doesn't fully support. That is not a failure.
    pub fn limited(topic: impl Into<Topic>, detail: impl Into<String>) -> Self {
        Self { limited: true, ..Self::ok(topic, detail) }
    }

    /// The line that names the window system and its monitors.
    pub fn display(system: &str, monitors: &[Monitor]) -> Self {
        let describe = |Monitor { bounds, scale, .. }: &Monitor| {
            format!(", {}×{} at scale {scale}", bounds.width, bounds.height)
        };
        match monitors.iter().map(describe).collect::<String>() {
            none if none.is_empty() => {
                Self::missing(Topic::Display, format!("{system}, with no monitor"))
            }
            described => Self::ok(Topic::Display, system.to_owned() + &described),
        }
    }

    /// The key that is known to do `action`, according to these diagnostics.
    pub fn working_hotkey(all: &[Self], action: HotkeyAction) -> Option<Hotkey> {
        all.iter().find(|one| one.topic == Topic::Hotkey(action))?.registered_hotkey
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn json_has_the_documented_fields_and_every_topic_survives_it() {
        let limited = Diagnostic::limited(Topic::ScreenShare, "why");
        let expected =
            json!({"name": "screen share", "ok": true, "limited": true, "detail": "why"});
        assert_eq!(json!(limited), expected);
        for topic in Topic::known().chain([Topic::Source("codex daemon".into())]) {
            assert_eq!(serde_json::from_value::<Topic>(json!(topic)).unwrap(), topic);
        }
    }

    #[test]
    fn only_a_key_that_we_registered_is_known_to_work() {
        let (toggle, key) = (HotkeyAction::Toggle, "alt+p".parse().unwrap());
        let working = |one| Diagnostic::working_hotkey(&[one], toggle);
        assert_eq!(working(toggle.registered(key)), Some(key));
        assert_eq!(working(HotkeyAction::Ask.registered(key)), None);
        assert_eq!(working(toggle.works("Press F9")), None);
        assert_eq!(working(toggle.refused(key, "is taken")), None);
    }
}
