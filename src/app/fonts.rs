//! The system's fonts, loaded when text is first needed and dropped when none is.

use std::sync::{Arc, Mutex, MutexGuard};

use deskimp_core::activity::card::{MeasureText, Typeface};
use deskimp_core::behavior::popup::Measure;
use deskimp_core::model::menu::Item;
use deskimp_os::{mutex, process};
use deskimp_paint::fonts::Fonts;

use super::message::{Message, MessageSender};

/// Loads the fonts on another thread when they are first asked for.
pub struct LazyFonts {
    sender: MessageSender,
    state: FontsState,
}

enum FontsState {
    Absent,
    Loading,
    Ready(SharedFonts),
    Failed,
}

/// The loaded fonts. The core holds them too, to measure text.
#[derive(Clone)]
pub struct SharedFonts(Arc<Mutex<Box<Fonts>>>);

impl LazyFonts {
    pub fn new(sender: MessageSender) -> Self {
        Self { sender, state: FontsState::Absent }
    }

    /// Starts loading them if need be. The event loop is woken when they are ready.
    pub fn get(&mut self) -> Option<SharedFonts> {
        if matches!(self.state, FontsState::Absent) {
            self.state = FontsState::Loading;
            let sender = self.sender.clone();
            process::spawn_named("fonts", move || {
                sender.send(Message::Fonts(Fonts::load().map(Box::new)))
            });
        }
        let FontsState::Ready(fonts) = &self.state else { return None };
        Some(fonts.clone())
    }

    pub fn set(&mut self, loaded: Result<Box<Fonts>, String>) {
        self.state = match loaded {
            Ok(fonts) => FontsState::Ready(SharedFonts(Arc::new(Mutex::new(fonts)))),
            Err(cause) => {
                tracing::warn!("cannot show menus or cards: {cause}");
                FontsState::Failed
            }
        };
    }

    /// Returns whether there was anything to drop.
    pub fn release(&mut self) -> bool {
        let is_loaded = matches!(self.state, FontsState::Ready(_) | FontsState::Failed);
        if is_loaded {
            self.state = FontsState::Absent;
        }
        is_loaded
    }
}

impl SharedFonts {
    pub fn lock(&self) -> MutexGuard<'_, Box<Fonts>> {
        mutex::lock(&self.0)
    }
}

impl Measure for SharedFonts {
    fn panel_width(&mut self, items: &[Item], scale: f64) -> i32 {
        self.lock().panel_width(items, scale)
    }
}

impl MeasureText for SharedFonts {
    fn text_width(&mut self, text: &str, typeface: Typeface) -> f32 {
        self.lock().text_width(text, typeface)
    }
}
