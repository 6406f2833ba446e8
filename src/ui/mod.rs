//! What the picker and the prompt share: their look, their controls, how their windows open, and
//! the terminal that the prompt uses and the picker's settings page describes.

pub mod chooser;
mod fonts;
pub mod terminal;
pub mod theme;
pub mod widgets;
pub mod window;

/// Returns a function with which another thread can make the window draw again.
pub fn repainter(context: &egui::Context) -> impl Fn() + Send + Sync + use<> {
    let context = context.clone();
    move || context.request_repaint()
}
