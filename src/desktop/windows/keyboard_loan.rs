//! Borrowing the keyboard for a card.
//!
//! The cards' windows can never be active, so a window of one unseen pixel comes to the foreground.
//! Windows allows that after our hotkey, and may refuse it after `deskimp card`.

use anyhow::ensure;
use deskimp_core::model::hotkey::Key;
use windows_sys::Win32::Foundation::{HWND, LPARAM, LRESULT, WPARAM};
use windows_sys::Win32::UI::Input::KeyboardAndMouse::{
    GetAsyncKeyState, GetKeyState, MAPVK_VK_TO_CHAR, MapVirtualKeyW, VIRTUAL_KEY, VK_CAPITAL,
    VK_CONTROL, VK_DOWN, VK_ESCAPE, VK_LEFT, VK_LWIN, VK_MENU, VK_NEXT, VK_NUMLOCK, VK_NUMPAD0,
    VK_NUMPAD9, VK_PRIOR, VK_RETURN, VK_RIGHT, VK_RWIN, VK_SHIFT, VK_TAB, VK_UP,
};
use windows_sys::Win32::UI::WindowsAndMessaging::{
    LWA_ALPHA, SetLayeredWindowAttributes, WM_ACTIVATE, WM_KEYDOWN, WM_KEYUP, WM_SYSKEYDOWN,
    WM_SYSKEYUP, WS_EX_LAYERED,
};

use super::apps::ForeignWindow;
use super::events::{self, WAKE_EVENT, Win32Event};
use super::window::{self, OwnedWindow};
use crate::desktop::keystroke::{Keystroke, must_not_spill};

const MODIFIERS: [VIRTUAL_KEY; 7] =
    [VK_SHIFT, VK_CONTROL, VK_MENU, VK_LWIN, VK_RWIN, VK_CAPITAL, VK_NUMLOCK];
const NAMED_KEYS: [(VIRTUAL_KEY, Key); 9] = [
    (VK_RETURN, Key::Enter),
    (VK_ESCAPE, Key::Escape),
    (VK_TAB, Key::Tab),
    (VK_LEFT, Key::Left),
    (VK_RIGHT, Key::Right),
    (VK_UP, Key::Up),
    (VK_DOWN, Key::Down),
    (VK_PRIOR, Key::PageUp),
    (VK_NEXT, Key::PageDown),
];
/// The bit of a key's message that says that the key was down already.
const WAS_DOWN: LPARAM = 1 << 30;

/// The keyboard. Dropping this gives it back, unless another window has taken it.
pub struct KeyboardLoan {
    window: OwnedWindow,
    lender: Option<ForeignWindow>,
}

impl KeyboardLoan {
    pub fn take() -> anyhow::Result<Self> {
        let lender = ForeignWindow::focused();
        let window = OwnedWindow::new("deskimp keys", "deskimp card", WS_EX_LAYERED, procedure)?;
        // SAFETY: The window is ours, and alive.
        unsafe { SetLayeredWindowAttributes(window.handle(), 0, 1, LWA_ALPHA) };
        window.show();
        ensure!(ForeignWindow(window.handle()).focus(), "Windows kept the focus where it is");
        Ok(Self { window, lender })
    }

    pub fn is_lost(&self) -> bool {
        ForeignWindow::focused().is_some_and(|focused| focused.0 != self.window.handle())
    }

    /// Whether a key is down that must not repeat in the window that gets the keyboard next.
    pub fn would_spill() -> bool {
        // SAFETY: It takes a number.
        let is_down = |code: VIRTUAL_KEY| unsafe { GetAsyncKeyState(code.into()) } < 0;
        NAMED_KEYS.into_iter().any(|(code, key)| must_not_spill(key) && is_down(code))
    }
}

impl Drop for KeyboardLoan {
    fn drop(&mut self) {
        if let Some(lender) = self.lender.filter(|_| !self.is_lost()) {
            lender.focus();
        }
    }
}

extern "system" fn procedure(window: HWND, message: u32, w: WPARAM, l: LPARAM) -> LRESULT {
    match message {
        // Not passed on, since Alt would enter the window's menu and Alt+F4 would close the pet.
        WM_KEYDOWN | WM_SYSKEYDOWN => {
            let pressed = keystroke(w as VIRTUAL_KEY, l & WAS_DOWN != 0);
            if let Some(input) = pressed.and_then(Keystroke::input) {
                events::post(Win32Event::Input(input));
            }
        }
        WM_KEYUP | WM_SYSKEYUP => WAKE_EVENT.wake(),
        WM_ACTIVATE => {
            events::post(Win32Event::FocusChanged);
            return window::default_procedure(window, message, w, l);
        }
        _ => return window::default_procedure(window, message, w, l),
    }
    0
}

/// `None` for a modifier.
fn keystroke(code: VIRTUAL_KEY, is_repeat: bool) -> Option<Keystroke> {
    if MODIFIERS.contains(&code) {
        return None;
    }
    // SAFETY: It takes a number.
    let is_held = |code: VIRTUAL_KEY| unsafe { GetKeyState(code.into()) } < 0;
    // SAFETY: It takes numbers.
    let unshifted = unsafe { MapVirtualKeyW(code.into(), MAPVK_VK_TO_CHAR) };
    // The codes of letters and of the top row's digits are their ASCII, in every layout.
    let character = match code {
        VK_NUMPAD0..=VK_NUMPAD9 => Some(char::from(b'0' + (code - VK_NUMPAD0) as u8)),
        0x30..=0x39 | 0x41..=0x5A => Some(char::from(code as u8).to_ascii_lowercase()),
        _ => None,
    };
    let named = NAMED_KEYS.into_iter().find(|&(known, _)| known == code).map(|(_, key)| key);
    Some(Keystroke {
        key: named.or(character.map(Key::Character)),
        shifted_digit: character.filter(|&it| it.is_ascii_digit() && u32::from(it) != unshifted),
        has_shift: is_held(VK_SHIFT),
        is_chord: [VK_CONTROL, VK_MENU, VK_LWIN, VK_RWIN].into_iter().any(is_held),
        is_repeat,
    })
}
