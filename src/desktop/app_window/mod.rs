//! An ordinary window around an egui view, drawn by the CPU. The resident pet never opens one.

mod event_loop;
mod instance;
mod keys;
mod place;
mod presenter;
#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;
mod window;

use deskimp_core::model::geometry::Rect;
use deskimp_core::model::hotkey::Hotkey;
use deskimp_os::paths::Paths;
use egui::{Context, Id, Ui, Vec2};

pub use self::system::OUTLINE;

/// The shape of a floating window, in logical pixels.
#[derive(Debug, Clone, Copy)]
pub struct Outline {
    /// The room for the shadow, which is added to each side of [`Options::size`].
    pub margin: f32,
    pub radius: f32,
}

impl Outline {
    #[cfg(not(windows))]
    const CARD_RADIUS: f32 = 14.0;
}

/// What a window shows. It is dropped however the window ends, so it can finish its work there.
pub trait View {
    fn ui(&mut self, ui: &mut Ui);

    /// A second start has brought this window forward, and left its [`SingleInstance::note`].
    fn raised(&mut self, _note: &str) {}
}

/// How to open a window.
pub struct Options {
    /// With `None`, any number may be open, and no other process can pass this one anything.
    pub single: Option<SingleInstance>,
    pub title: &'static str,
    pub size: Vec2,
    pub least_size: Vec2,
    /// Whether it is on top, has an [`Outline`] for a frame, and has a size that the user can't change.
    pub floating: bool,
    /// The window opens next to this, in logical pixels, where the system allows it.
    pub beside: Option<Rect>,
    /// The work area to stay inside, in logical pixels too. `None` is the whole monitor.
    pub within: Option<Rect>,
}

/// Keeps to one open window of a name.
pub struct SingleInstance {
    pub name: &'static str,
    /// Text to pass to the window of this name if one is already open.
    pub note: String,
}

/// Runs until the window closes, or brings forward the one that is already open.
pub fn run<V: View>(
    paths: &Paths,
    options: Options,
    view: impl FnOnce(&Context) -> anyhow::Result<V>,
) -> anyhow::Result<()> {
    let Some(SingleInstance { name, note }) = &options.single else {
        return event_loop::run(None, options, view);
    };
    match instance::claim_or_raise(paths, name, note)? {
        Some(listener) => event_loop::run(Some(listener), options, view),
        None => Ok(()),
    }
}

/// The key combinations pressed in this frame. egui's own events leave out the Super key.
pub fn pressed_keys(context: &Context) -> Vec<Hotkey> {
    PlatformInfo::of(context).pressed
}

/// Whether files can be dropped on the window. winit doesn't report them on Wayland.
pub fn takes_drops(context: &Context) -> bool {
    PlatformInfo::of(context).takes_drops
}

pub fn system_reduces_motion(context: &Context) -> bool {
    PlatformInfo::of(context).reduced_motion
}

/// What the system tells us that egui's input has no field for. It is stored in egui's context.
#[derive(Clone, Default)]
struct PlatformInfo {
    pressed: Vec<Hotkey>,
    takes_drops: bool,
    reduced_motion: bool,
    /// Dark mode, on systems where winit doesn't report it.
    dark: Option<bool>,
}

impl PlatformInfo {
    fn of(context: &Context) -> Self {
        context.data(|data| data.get_temp(Id::NULL)).unwrap_or_default()
    }

    fn change(context: &Context, change: impl FnOnce(&mut Self)) {
        context.data_mut(|data| change(data.get_temp_mut_or_default(Id::NULL)));
    }
}
