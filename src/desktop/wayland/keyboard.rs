//! The keys that steer a card or the pop-up menu. We have the keyboard only while one is open.
#![allow(unsafe_code)]

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering};

use smithay_client_toolkit::dispatch2::Dispatch2;
use wayland_client::protocol::wl_keyboard::{Event, KeyState, WlKeyboard};
use wayland_client::{Connection, QueueHandle, WEnum};
use xkbcommon_dl::{xkb_context_flags, xkb_keymap_compile_flags, xkb_keymap_format};

use super::session::WaylandSession;
use crate::desktop::keystroke::Keystroke;
use crate::desktop::linux::keysyms::{self, Keysym};

const LARGEST_KEYMAP: u32 = 4 << 20;
/// XKB counts keys from here.
const FIRST_KEYCODE: u32 = 8;

/// What the compositor has told us of one keyboard.
#[derive(Default)]
pub struct KeyboardData {
    /// The keymap's file and its length. It is compiled only when a key is pressed.
    keymap: Mutex<Option<(File, u32)>>,
    modifiers: AtomicU32,
}

impl Dispatch2<WlKeyboard, WaylandSession> for KeyboardData {
    fn event(
        &self,
        session: &mut WaylandSession,
        _: &WlKeyboard,
        event: Event,
        _: &Connection,
        _: &QueueHandle<WaylandSession>,
    ) {
        let Ok(mut keymap) = self.keymap.lock() else { return };
        match event {
            Event::Keymap { fd, size, .. } => *keymap = Some((fd.into(), size.min(LARGEST_KEYMAP))),
            Event::Key { key, state: WEnum::Value(KeyState::Pressed), .. } => {
                let symbols = keymap.as_ref().and_then(|(file, size)| look_up(file, *size, key));
                let modifiers = self.modifiers.load(Ordering::Relaxed);
                let pressed = keysyms::keystroke(symbols.unwrap_or_default(), modifiers);
                session.inputs.extend(pressed.and_then(Keystroke::input));
            }
            Event::Modifiers { mods_depressed, mods_latched, mods_locked, .. } => {
                self.modifiers.store(mods_depressed | mods_latched | mods_locked, Ordering::Relaxed)
            }
            Event::Enter { surface, .. } => session.handle_keyboard_focus(&surface, true),
            Event::Leave { surface, .. } => session.handle_keyboard_focus(&surface, false),
            _ => {}
        }
    }
}

/// The symbols that the key types without Shift and with it, in the first layout.
fn look_up(file: &File, size: u32, key: u32) -> Option<[Keysym; 2]> {
    let xkb = xkbcommon_dl::xkbcommon_option()?;
    let mut text = vec![0; size as usize + 1];
    file.read_exact_at(&mut text[..size as usize], 0).ok()?;
    // SAFETY: `text` ends in a zero, each object is checked before use, and the keysyms are read while
    // their keymap lives.
    unsafe {
        let context = (xkb.xkb_context_new)(xkb_context_flags::XKB_CONTEXT_NO_DEFAULT_INCLUDES);
        if context.is_null() {
            return None;
        }
        let keymap = (xkb.xkb_keymap_new_from_string)(
            context,
            text.as_ptr().cast(),
            xkb_keymap_format::XKB_KEYMAP_FORMAT_TEXT_V1,
            xkb_keymap_compile_flags::XKB_KEYMAP_COMPILE_NO_FLAGS,
        );
        (xkb.xkb_context_unref)(context);
        if keymap.is_null() {
            return None;
        }
        let at_level = |level| {
            let (code, mut keysyms) = (key + FIRST_KEYCODE, std::ptr::null());
            let count =
                (xkb.xkb_keymap_key_get_syms_by_level)(keymap, code, 0, level, &raw mut keysyms);
            if count > 0 { *keysyms } else { 0 }
        };
        let symbols = [0, 1].map(at_level);
        (xkb.xkb_keymap_unref)(keymap);
        Some(symbols)
    }
}
