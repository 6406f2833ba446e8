//! The table of settings.
//!
//! To add a setting, give it a field in [`Settings`], a default, and a row in the table at the end
//! of this file. The parser, the writer and the template of `config.toml` all follow the table.
//!
//! A row starts with the variant of [`Change`] that sets it, and then gives:
//! - `key`: its name in `config.toml`;
//! - `description` and `example`: its two lines in the template, which keeps the rows' order;
//! - `field`: where [`Settings`] holds it;
//! - `read`: a function from a TOML value to the field's type, or to advice for the user;
//! - `write`: a function from the variant's value to a TOML value.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

use super::change::settings_table;
use super::galleries::{Gallery, Location};
use super::{ProjectPets, TerminalChoice, project_pets, read, write};
use crate::alerts::{AlertSettings, Sound};
use crate::model::hotkey::{Hotkey, HotkeyAction, Hotkeys, Key};
use crate::model::preferences::{DEFAULT_WIDTH, GazeMode, Preferences};
use crate::remote::Remote;

/// The values that `clear_after_minutes` may have.
pub const CLEAR_AFTER_MINUTES: RangeInclusive<f64> = 0.01..=10080.0;
/// The values that `pace` may have.
pub const PACES: RangeInclusive<f64> = 0.1..=6.0;

/// The value of every setting.
#[derive(Debug, Clone, PartialEq)]
pub struct Settings {
    pub pet: Option<String>,
    pub project_pets: ProjectPets,
    /// Whether each project that `project_pets` does not name has a pet of its own too.
    pub pet_for_each_project: bool,
    pub pet_folders: Vec<PathBuf>,
    /// Agents' home folders that are followed besides those that can be found.
    pub agent_homes: Vec<PathBuf>,
    /// The pet's width in logical pixels.
    pub size: i32,
    /// No two of them have the same keys.
    pub hotkeys: Hotkeys,
    /// The program that is given each change of state, and its arguments. Empty is off.
    pub on_event: Vec<String>,
    /// The other machines whose agents are followed. No two have the same name.
    pub remotes: Vec<Remote>,
    /// The name of the agent that the prompt starts, in lower case. `None` lets the prompt choose.
    pub ask_agent: Option<String>,
    pub terminal: TerminalChoice,
    pub hide_from_screen_share: bool,
    pub alerts: AlertSettings,
    /// The settings that the pet's behaviour uses. Its `reduced_motion` is not read from the file.
    pub preferences: Preferences,
    /// Whether to hold animations still. `None` follows the system.
    pub reduced_motion: Option<bool>,
    /// Whether the theme is dark. `None` follows the system.
    pub dark: Option<bool>,
    /// Where each gallery is, in the order of `Gallery::ALL`.
    pub galleries: [Location; 3],
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            pet: None,
            project_pets: ProjectPets::new(),
            pet_for_each_project: false,
            pet_folders: Vec::new(),
            agent_homes: Vec::new(),
            size: DEFAULT_WIDTH,
            hotkeys: Hotkeys::default().with(HotkeyAction::Toggle, Some(DEFAULT_HOTKEY)),
            on_event: Vec::new(),
            remotes: Vec::new(),
            ask_agent: None,
            terminal: TerminalChoice::Detect,
            hide_from_screen_share: false,
            alerts: AlertSettings::default(),
            preferences: Preferences::default(),
            dark: None,
            reduced_motion: None,
            galleries: Default::default(),
        }
    }
}

const IS_MACOS: bool = matches!(std::env::consts::OS.as_bytes(), b"macos");

const DEFAULT_HOTKEY: Hotkey = Hotkey {
    super_key: !IS_MACOS,
    ctrl: false,
    alt: true,
    shift: false,
    key: if IS_MACOS { Key::Space } else { Key::Character('p') },
};

settings_table! {
    Pet(String) {
        key: "pet",
        description: "A name from `deskimp list`",
        example: r#""imp""#,
        field: pet,
        read: read::pet,
        write: write::text,
    }
    ProjectPets(ProjectPets) {
        key: "project_pets",
        description: r#"Projects that have a pet of their own: { "~/code/shop" = "fox" }"#,
        example: "{}",
        field: project_pets,
        read: project_pets::read,
        write: project_pets::write,
    }
    PetForEachProject(bool) {
        key: "pet_for_each_project",
        description: "Every other project gets a pet too, while it has threads",
        example: "false",
        field: pet_for_each_project,
        read: read::switch,
        write: write::plain,
    }
    PetFolders(Vec<PathBuf>) {
        key: "pet_folders",
        description: "More folders to look for pets in",
        example: r#"["~/pets"]"#,
        field: pet_folders,
        read: read::folders,
        write: write::folders,
    }
    Size(i32) {
        key: "size",
        description: "Width in logical pixels, 48 to 576",
        example: "112",
        field: size,
        read: read::size,
        write: write::size,
    }
    Hotkey(Option<Hotkey>) {
        key: "hotkey",
        description: r#"Shows and hides the pet; or "off". On macOS it is "alt+space""#,
        example: r#""super+alt+p""#,
        field: hotkeys[HotkeyAction::Toggle],
        read: read::hotkey,
        write: write::hotkey,
    }
    AskHotkey(Option<Hotkey>) {
        key: "ask_hotkey",
        description: r#"Opens the quick prompt, such as "super+alt+a""#,
        example: r#""off""#,
        field: hotkeys[HotkeyAction::Ask],
        read: read::hotkey,
        write: write::hotkey,
    }
    GoHotkey(Option<Hotkey>) {
        key: "go_hotkey",
        description: r#"Goes to the thread that needs you, such as "super+alt+g""#,
        example: r#""off""#,
        field: hotkeys[HotkeyAction::Go],
        read: read::hotkey,
        write: write::hotkey,
    }
    CardHotkey(Option<Hotkey>) {
        key: "card_hotkey",
        description: r#"Opens the leading card for keys, such as "super+alt+k""#,
        example: r#""off""#,
        field: hotkeys[HotkeyAction::Card],
        read: read::hotkey,
        write: write::hotkey,
    }
    AskAgent(String) {
        key: "ask_agent",
        description: r#"The agent that the prompt starts, such as "codex" or "claude""#,
        example: r#""auto""#,
        field: ask_agent,
        read: read::agent,
        write: write::text,
    }
    Terminal(TerminalChoice) {
        key: "terminal",
        description: r#"Where it starts: a name, or the words before the command: ["st", "-e"]"#,
        example: r#""auto""#,
        field: terminal,
        read: read::terminal,
        write: write::terminal,
    }
    Gaze(GazeMode) {
        key: "gaze",
        description: r#"When it watches the pointer: "idle", "always" or "off""#,
        example: r#""idle""#,
        field: preferences.gaze,
        read: read::gaze,
        write: write::gaze,
    }
    Pace(f64) {
        key: "pace",
        description: "Speed at rest, 0.1 to 6",
        example: "1.0",
        field: preferences.pace,
        read: |value| read::number_in(value, PACES),
        write: write::plain,
    }
    ReducedMotion(Option<bool>) {
        key: "reduced_motion",
        description: r#"true, false, or "auto" to follow the system"#,
        example: r#""auto""#,
        field: reduced_motion,
        read: read::switch_or_auto,
        write: write::switch_or_auto,
    }
    Roam(bool) {
        key: "roam",
        description: "Strolls now and then, and walks to the window of an agent that waits",
        example: "false",
        field: preferences.roam,
        read: read::switch,
        write: write::plain,
    }
    Dark(Option<bool>) {
        key: "theme",
        description: r#"Of cards, menus and windows: "light", "dark" or "auto""#,
        example: r#""auto""#,
        field: dark,
        read: read::theme,
        write: write::theme,
    }
    Mini(bool) {
        key: "mini",
        description: "Only the badge and cards, without the character",
        example: "false",
        field: preferences.mini,
        read: read::switch,
        write: write::plain,
    }
    Privacy(bool) {
        key: "privacy",
        description: "Hides threads' titles and messages",
        example: "false",
        field: preferences.privacy,
        read: read::switch,
        write: write::plain,
    }
    Sounds(Vec<Sound>) {
        key: "sounds",
        description: r#"The states that make a sound: any of "waiting", "failed" and "done" (or "review")"#,
        example: r#"["waiting", "failed"]"#,
        field: alerts.sounds,
        read: read::sounds,
        write: write::sounds,
    }
    Notifications(bool) {
        key: "notifications",
        description: "Sends a system notification while the pet is out of sight",
        example: "true",
        field: alerts.notifications,
        read: read::switch,
        write: write::plain,
    }
    NotificationText(bool) {
        key: "notification_text",
        description: "Notifications give the thread's title, project and message",
        example: "false",
        field: alerts.notification_text,
        read: read::switch,
        write: write::plain,
    }
    Answering(bool) {
        key: "answering",
        description: "Cards have buttons that answer agents, reply to them and stop them",
        example: "true",
        field: preferences.answering,
        read: read::switch,
        write: write::plain,
    }
    HideForFullScreen(bool) {
        key: "hide_for_full_screen",
        description: "Steps aside while a full-screen app covers its monitor",
        example: "true",
        field: preferences.hide_for_full_screen,
        read: read::switch,
        write: write::plain,
    }
    HideFromScreenShare(bool) {
        key: "hide_from_screen_share",
        description: "Keeps out of shares and screenshots, where the system allows",
        example: "false",
        field: hide_from_screen_share,
        read: read::switch,
        write: write::plain,
    }
    ClearAfter(Duration) {
        key: "clear_after_minutes",
        description: "How long finished work waits to be seen",
        example: "60",
        field: preferences.clear_after,
        read: |value| read::minutes_in(value, CLEAR_AFTER_MINUTES),
        write: write::minutes,
    }
    AgentHomes(Vec<PathBuf>) {
        key: "agent_homes",
        description: "More agents' homes to follow. Those like ~/.claude-work are found unasked",
        example: r#"["~/work/claude"]"#,
        field: agent_homes,
        read: read::folders,
        write: write::folders,
    }
    ShowUnattendedResults(bool) {
        key: "show_unattended_results",
        description: "Runs with no terminal, as from cron, leave a card when they succeed too",
        example: "false",
        field: preferences.show_unattended_results,
        read: read::switch,
        write: write::plain,
    }
    OnEvent(Vec<String>) {
        key: "on_event",
        description: r#"Is given each change of state as JSON: ["program", "argument"]"#,
        example: "[]",
        field: on_event,
        read: read::command,
        write: write::command,
    }
    Remotes(Vec<Remote>) {
        key: "remotes",
        description: "Other machines whose agents show here; see `deskimp remote add`",
        example: "{}",
        field: remotes,
        read: read::remotes,
        write: write::remotes,
    }
    GalleryPetdex(Location) {
        key: "gallery_petdex",
        description: r#"Where `deskimp search` looks: "on", "off" or another address."#,
        example: r#""on""#,
        field: galleries[Gallery::Petdex as usize],
        read: read::location,
        write: write::location,
    }
    GalleryCodexPets(Location) {
        key: "gallery_codex_pets",
        description: "The same, for codex-pets.net",
        example: r#""on""#,
        field: galleries[Gallery::CodexPets as usize],
        read: read::location,
        write: write::location,
    }
    GalleryCodexpet(Location) {
        key: "gallery_codexpet",
        description: "The same, for codexpet.top",
        example: r#""on""#,
        field: galleries[Gallery::Codexpet as usize],
        read: read::location,
        write: write::location,
    }
}
