//! The hotkeys, and the keys that steer a card or the pop-up menu.
//!
//! We grab the key ourselves because the global-hotkey crate polls 20 times a second on X11.

use deskimp_core::model::diagnostic::Diagnostic;
use deskimp_core::model::hotkey::{Hotkey, HotkeyAction, Hotkeys, Key};
use deskimp_core::model::input::Input;
use x11rb::connection::Connection;
use x11rb::errors::ReplyError;
use x11rb::protocol::xproto::{
    ConnectionExt, Grab, GrabMode, KeyPressEvent, Keycode, Keysym, ModMask, Timestamp,
};

use super::display::X11Display;
use crate::desktop::keystroke::{Keystroke, must_not_spill};
use crate::desktop::linux::keysyms;

const NUM_LOCK: Keysym = 0xFF7F;
const SCROLL_LOCK: Keysym = 0xFF14;

/// A hotkey's key and modifiers, or why we don't have them.
type GrabResult = Result<(Keycode, u16), String>;

/// Grabs the hotkeys, and converts key events into input.
pub struct X11Keyboard {
    layout: X11Keymap,
    hotkeys: Hotkeys,
    grabbed: Vec<(HotkeyAction, Hotkey, GrabResult)>,
    last_release: Option<(Keycode, Timestamp)>,
}

impl X11Keyboard {
    pub fn new(display: &X11Display) -> anyhow::Result<Self> {
        Ok(Self {
            layout: X11Keymap::read(display)?,
            hotkeys: Hotkeys::default(),
            grabbed: Vec::new(),
            last_release: None,
        })
    }

    pub fn set_hotkeys(&mut self, display: &X11Display, hotkeys: Hotkeys) {
        if std::mem::replace(&mut self.hotkeys, hotkeys) != hotkeys {
            self.grab_again(display);
        }
    }

    pub fn handle_layout_change(&mut self, display: &X11Display) -> anyhow::Result<()> {
        let layout = X11Keymap::read(display)?;
        if layout != self.layout {
            self.layout = layout;
            self.grab_again(display);
        }
        Ok(())
    }

    pub fn handle_release(&mut self, event: &KeyPressEvent) {
        self.last_release = Some((event.detail, event.time));
    }

    pub fn handle_press(&self, event: &KeyPressEvent) -> Option<Input> {
        let modifiers = u16::from(event.state) & 0xFF & !self.layout.locks;
        let pressed = Ok((event.detail, modifiers));
        // A held key repeats as a release and a press at the same instant.
        let is_repeat = self.last_release == Some((event.detail, event.time));
        if let Some(&(action, ..)) = self.grabbed.iter().find(|(.., grab)| *grab == pressed) {
            return (!is_repeat).then_some(Input::Hotkey(action));
        }
        Keystroke { is_repeat, ..self.layout.keystroke(event.detail, event.state.into())? }.input()
    }

    /// Whether a key is down that must not repeat in the window that gets the keyboard next.
    pub fn would_spill(&self, display: &X11Display) -> anyhow::Result<bool> {
        let down = display.connection.query_keymap()?.reply()?.keys;
        let is_down = |code: &Keycode| down[usize::from(code / 8)] & (1 << (code % 8)) != 0;
        let key = |code| self.layout.keystroke(code, 0)?.key;
        Ok((0..=Keycode::MAX).filter(is_down).filter_map(key).any(must_not_spill))
    }

    pub fn checks(&self) -> Vec<Diagnostic> {
        self.hotkeys.checks(self.grabbed.iter().map(|(action, hotkey, outcome)| match outcome {
            Ok(_) => action.registered(*hotkey),
            Err(cause) => action.refused(*hotkey, cause),
        }))
    }

    fn grab_again(&mut self, display: &X11Display) {
        drop(display.connection.ungrab_key(Grab::ANY, display.root, ModMask::ANY));
        let before = self.checks();
        let grab = |(action, hotkey)| (action, hotkey, self.grab(display, hotkey));
        self.grabbed = self.hotkeys.iter().map(grab).collect();
        for check in self.checks().iter().filter(|check| !check.ok && !before.contains(check)) {
            tracing::warn!("the hotkey {}", check.detail);
        }
    }

    fn grab(&self, display: &X11Display, hotkey: Hotkey) -> GrabResult {
        let keycode = self
            .layout
            .keycode_of(keysyms::keysym(hotkey.key))
            .or_else(|| qwerty_keycode(hotkey.key))
            .ok_or("is not on this keyboard layout")?;
        let held = [
            (hotkey.shift, ModMask::SHIFT),
            (hotkey.ctrl, ModMask::CONTROL),
            (hotkey.alt, ModMask::M1),
            (hotkey.super_key, ModMask::M4),
        ];
        let modifiers =
            held.iter().filter(|(held, _)| *held).fold(0, |all, &(_, mask)| all | u16::from(mask));
        // A grab matches modifiers exactly, so each combination of the lock keys needs its own.
        let locks = (0..=0xFF).filter(|locks| locks & !self.layout.locks == 0);
        let masks = locks.map(|locks| ModMask::from(modifiers | locks));
        let X11Display { connection, root, .. } = display;
        let grabbed = masks.clone().try_for_each(|mask| {
            connection
                .grab_key(false, *root, mask, keycode, GrabMode::ASYNC, GrabMode::ASYNC)?
                .check()
        });
        let Err(error) = grabbed else { return Ok((keycode, modifiers)) };
        masks.for_each(|mask| drop(connection.ungrab_key(keycode, *root, mask)));
        Err(match error {
            ReplyError::X11Error(_) => "is held by another program".to_owned(),
            ReplyError::ConnectionError(error) => format!("could not be registered ({error})"),
        })
    }
}

/// The key that has this letter on a US keyboard. It serves layouts with no Latin letters, such as
/// Russian.
fn qwerty_keycode(key: Key) -> Option<Keycode> {
    let Key::Character(letter) = key else { return None };
    let rows = [("qwertyuiop", 24), ("asdfghjkl", 38), ("zxcvbnm", 52)];
    rows.into_iter().find_map(|(row, first)| Some(first + row.find(letter)? as Keycode))
}

/// The X server's table of what each key types.
#[derive(PartialEq)]
pub struct X11Keymap {
    first_keycode: Keycode,
    keysyms_per_key: usize,
    keysyms: Vec<Keysym>,
    /// The modifier bits of Caps Lock, Num Lock and Scroll Lock.
    locks: u16,
}

impl X11Keymap {
    pub fn read(display: &X11Display) -> anyhow::Result<Self> {
        let setup = display.connection.setup();
        let count = setup.max_keycode - setup.min_keycode + 1;
        let keys = display.connection.get_keyboard_mapping(setup.min_keycode, count)?.reply()?;
        let mut layout = Self {
            first_keycode: setup.min_keycode,
            keysyms_per_key: usize::from(keys.keysyms_per_keycode).max(1),
            keysyms: keys.keysyms,
            locks: ModMask::LOCK.into(),
        };
        let modifiers = display.connection.get_modifier_mapping()?.reply()?.keycodes;
        for (bit, keycodes) in modifiers.chunks((modifiers.len() / 8).max(1)).enumerate() {
            let is_lock = |&keycode: &Keycode| {
                matches!(layout.keysyms_of(keycode), [NUM_LOCK | SCROLL_LOCK, ..])
            };
            if keycodes.iter().any(is_lock) {
                layout.locks |= 1 << bit;
            }
        }
        Ok(layout)
    }

    fn keysyms_of(&self, keycode: Keycode) -> &[Keysym] {
        let index = keycode.checked_sub(self.first_keycode);
        index
            .and_then(|index| self.keysyms.chunks(self.keysyms_per_key).nth(index.into()))
            .unwrap_or_default()
    }

    fn keystroke(&self, keycode: Keycode, modifiers: u16) -> Option<Keystroke> {
        let at_level = |level| self.keysyms_of(keycode).get(level).copied().unwrap_or_default();
        keysyms::keystroke([0usize, 1].map(at_level), modifiers.into())
    }

    /// The key that types this symbol, preferring one that does so unshifted in the first layout.
    pub fn keycode_of(&self, keysym: Keysym) -> Option<Keycode> {
        let level = |keycode| self.keysyms_of(keycode).iter().position(|&other| other == keysym);
        (0..=Keycode::MAX)
            .filter_map(|keycode| Some((level(keycode)?, keycode)))
            .min()
            .map(|(_, keycode)| keycode)
    }
}
