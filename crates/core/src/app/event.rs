//! What the core is told, and what it asks for in return.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Instant, SystemTime};

use serde_json::Value;

use super::PromptId;
use crate::activity::card::MeasureText;
use crate::activity::dialog::{AnsweringMode, Instruction};
use crate::activity::kept::{KeptChange, KeptThread};
use crate::activity::window::{FindWindowError, Sighting, SoughtThread};
use crate::activity::{Activity, AgentEvent, Host, ThreadId};
use crate::agents::FoundAgent;
use crate::alerts::{Alert, TrayStatus};
use crate::behavior::ReplyHeading;
use crate::behavior::popup::Measure;
use crate::group::WantedPet;
use crate::model::diagnostic::Diagnostic;
use crate::model::geometry::Point;
use crate::model::hotkey::Hotkey;
use crate::model::input::Input;
use crate::model::location::WindowBounds;
use crate::model::menu::{AppWindowKind, Menu};
use crate::model::scene::PetId;
use crate::model::sprite::Sprite;
use crate::pet::choice::LoadReason;
use crate::pet::frames::Frames;
use crate::pet::index::PetIndex;
use crate::projects::FolderFacts;
use crate::protocol::{HandedOver, Request, Response, StateChange};
use crate::remote::{LinkEvent, Remote};
use crate::settings::state::PersistentState;
use crate::settings::{Change, Doubt, Settings};

/// Names a control request until it is answered.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct RequestId(pub u64);

/// Something that happened outside the core.
pub enum Event {
    /// Time has passed. Send it at each wake-up.
    Tick,
    /// Where the pets' randomness starts. The same seed and events give the same behaviour.
    Seed(u64),
    /// From now on the pets also do things unprompted, such as fidgeting.
    Enliven,
    /// The time of day. Send it before each tick.
    Clock(SystemTime),
    Input(Input),
    Desktop(DesktopStatus),
    Request(RequestId, Request),
    Agent(Host, AgentEvent),
    /// News from the link to the remote of this name.
    Link(Arc<str>, LinkEvent),
    /// The activities of a pet on another display that has made way for this one.
    Inherited(Vec<HandedOver>),
    /// What an earlier run kept, the oldest first. Send [`Event::Clock`] before it.
    Restored(Vec<KeptThread>),
    /// Whether the user has left the machine.
    Away(bool),
    /// A process from [`Effect::WatchProcess`] has ended.
    ProcessEnded(u32),
    /// Someone else has edited the settings file.
    SettingsEdited {
        before: Box<Settings>,
        after: Box<Settings>,
    },
    /// Why the private choices stand in for the settings, or `None` once they no longer do.
    SettingsDoubt(Option<Doubt>),
    /// Whether the pet starts at login.
    Autostart(bool),
    /// The user's own autostart entry was changed or removed, and the log says where it is kept.
    AutostartEntryKept,
    /// The installed pets, and why their files can't be watched, if they can't.
    Pets {
        index: PetIndex,
        watch_failure: Option<String>,
    },
    PetLoaded(LoadedPet),
    /// Answers [`Effect::LoadProjectPets`] for one ticket, and again whenever that pet's frames
    /// change: its exact name and its frames, or why it can't be played.
    ProjectPetLoaded(u64, Result<(String, Arc<Frames>), String>),
    /// Answers [`Effect::LookAtFolders`], for each of them.
    FoldersFound(Vec<(PathBuf, FolderFacts)>),
    Thumbnail(String, Arc<Sprite>),
    /// Answers [`Effect::PrepareGreeting`]. The key shows and hides the pet, if one works here.
    GreetingPrepared(Option<Hotkey>, Vec<FoundAgent>),
    /// Answers [`Effect::CheckFocus`] for the threads that are in the focused window.
    FocusChecked(Vec<Sighting>),
    /// Answers [`Effect::CheckTitles`]: whether each title that could be read asks for the user.
    TitlesChecked(Vec<(ThreadId, bool)>),
    /// Answers [`Effect::Visit`]: the thread is in front now, or why it may not be.
    Visited(Box<Activity>, Result<(), FindWindowError>),
    /// Answers [`Effect::FindWindow`] for the activity with this serial. `None` if it is out of view.
    WindowFound(u64, Option<WindowBounds>),
    /// The user clicked the notification for this thread.
    NotificationClicked(ThreadId),
    /// Answers [`Effect::OpenMenu`]: how to measure our own menu's text, or `None` if the system
    /// shows the menu.
    MenuOpened(Option<Box<dyn Measure>>),
    /// How to measure cards' text now that the fonts are loaded, or `None` once they are dropped.
    Fonts(Option<Box<dyn MeasureText>>),
    /// This pet's cards as they are now have been on screen, at rest, since this time.
    CardsDrawn(PetId, Instant),
    /// The user has sent this text from the window of an [`Effect::OpenReply`].
    Typed(PromptId, String),
    /// That window has closed, or could not open.
    PromptClosed(PromptId),
    /// The windows are drawn and the loop is about to sleep, so this is the time to trim memory.
    TurnEnded,
    /// Something large has been dropped, so there is memory to hand back.
    MemoryFreed,
    /// The system has asked us to end, or the display has gone.
    Quit,
}

/// What the desktop says of itself.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct DesktopStatus {
    /// `gpu` or `cpu`.
    pub renderer: &'static str,
    /// The key that shows and hides the pet because the system refused the default one.
    pub spare_hotkey: Option<Hotkey>,
}

/// A pet whose frames are ready.
pub struct LoadedPet {
    pub name: String,
    pub frames: Arc<Frames>,
    pub reason: LoadReason,
    /// The request that chose it, which is answered once the choice is saved.
    pub request: Option<RequestId>,
}

/// Something that the core needs done. One that carries a request also answers it.
#[derive(Debug, Clone, PartialEq)]
pub enum Effect {
    Reply(RequestId, Box<Response>),
    /// Answer with the desktop's diagnostics, then the files', then these.
    Diagnose(RequestId, Vec<Diagnostic>),
    SaveSetting(Change, Option<RequestId>),
    SaveState(PersistentState),
    /// Save these changes to the results and waits that outlast the pet.
    Keep(Vec<KeptChange>),
    ReloadSettings(RequestId),
    SetAutostart(bool),
    /// Switch to this pet, or refuse and change nothing.
    SelectPet(String, Option<RequestId>),
    /// Switch to this pet as soon as it can be played.
    WantPet(String),
    /// Look for pets in these folders too.
    SetPetFolders(Vec<PathBuf>),
    /// The pet is now drawn this many device pixels wide.
    CutFrames(i32),
    /// Keep the frames of these pets up to date, and of no other project's.
    LoadProjectPets(Vec<WantedPet>),
    /// Find where these folders really are, and which repositories they are in.
    LookAtFolders(Vec<PathBuf>),
    LoadThumbnail(String),
    StartAgents,
    /// Follow the agents in these folders too.
    SetAgentHomes(Vec<PathBuf>),
    /// Pass a hook's payload to this agent's adapter.
    PassHook(&'static str, Value),
    /// Give this to the program that the `on_event` setting names.
    RunOnEvent(Box<StateChange>),
    /// Pass what the user has said to this agent's adapters.
    Instruct {
        host: Host,
        agent: String,
        instruction: Instruction,
    },
    SetAnswering(AnsweringMode),
    /// Keep a link to each of these, and to no other.
    SetRemotes(Vec<Remote>),
    /// The computer has slept, so make each link anew now.
    Reconnect,
    /// Open the prompt for a reply. Its text must come back by a way that nothing else can write to.
    OpenReply(PromptId, ReplyHeading),
    /// Tell that window that its text has arrived, or why not.
    ReplyOutcome(PromptId, Result<(), String>),
    WatchProcess(u32),
    UnwatchProcess(u32),
    /// See whether the hotkey works, and which agents are on this computer.
    PrepareGreeting,
    /// See which of these threads the focused window shows.
    CheckFocus(Vec<SoughtThread>),
    /// See which of these threads have a terminal whose title asks for the user.
    CheckTitles(Vec<SoughtThread>),
    /// Go to where this thread lives.
    Visit(Box<SoughtThread>),
    /// See where this thread's window is, and change nothing.
    FindWindow(Box<SoughtThread>),
    OpenMenu(Menu, Point),
    SetTrayMenu(Menu),
    SetTrayStatus(TrayStatus),
    Alert(Alert),
    OpenWindow(AppWindowKind),
    OpenPetsFolder,
    /// Take our windows down for a moment, so that the window manager shows them afresh.
    ShowAfresh,
    /// Hand unused memory back to the system.
    TrimMemory,
    Quit,
}
