//! What a user can do on any desktop. The shared scenarios know no more than this.

use std::any::Any;

use deskimp_core::model::geometry::{Point, Rect};

use super::Process;

pub type Window = u32;

/// Places are pixels of the screen. Buttons are numbered as in X11, where 4 and 5 turn the wheel.
pub trait Session: Any {
    fn point_at(&self, point: Point);

    fn click(&self, point: Point, button: u8);

    /// Clicks without moving.
    fn tap(&self, button: u8);

    fn press(&self);

    /// Pauses first, so that the moves before it never make a throw.
    fn release(&self);

    /// Presses at `from`, makes this many steps 10 ms apart, and releases while still moving.
    fn flick(&self, from: Point, step: Point, count: i32);

    /// For keys. Its mouse commands are for X11 alone.
    fn xdotool(&self, words: &str);

    /// Where our apps have been clicked since the last call.
    fn clicks(&self) -> Vec<Point>;

    /// Opens a plain, focused window that fills this monitor, but is not full-screen.
    fn open_app(&self, monitor: Rect) -> Window;

    /// Opens a real terminal at the top left, with the focus.
    fn open_terminal(&self, command: &[&str]) -> (Process, Window);

    /// Reserves a strip along the bottom of this monitor.
    fn open_panel(&self, monitor: Rect, height: i32);

    fn spawn_tray(&self) -> Process;

    /// The window that keys go to.
    fn focus(&self) -> Window;

    fn activate(&self, window: Window);

    fn set_full_screen(&self, window: Window, wanted: bool);

    /// Workspaces count from 0.
    fn show_workspace(&self, workspace: u32);

    fn send_to_workspace(&self, window: Window, workspace: u32);

    /// Makes one monitor or two of these parts of the screen. The first is the main one.
    fn set_monitors(&self, monitors: &[Rect]);

    /// Scales a screen that is one monitor.
    fn set_scale(&self, scale: f64);

    /// Waits until `doctor` knows of this hotkey, and does what it says to do about it.
    fn set_up_hotkey(&self, hotkey: Option<&str>);

    /// Variables that let a program learn where the pointer is outside its own windows.
    fn reveal_the_pointer(&self) -> Vec<(&'static str, String)>;
}
