//! Reading the screen and pressing the hotkey, for the self-test.

use anyhow::{Context, ensure};
use deskimp_core::model::geometry::Rect;
use deskimp_core::model::hotkey::Key;
use x11rb::connection::{Connection, RequestConnection};
use x11rb::protocol::xproto::{
    ConnectionExt as _, ImageFormat, ImageOrder, KEY_PRESS_EVENT, KEY_RELEASE_EVENT, Keysym,
};
use x11rb::protocol::xtest::{self, ConnectionExt as _};
use x11rb::wrapper::ConnectionExt as _;

use super::display::X11Display;
use super::keyboard::X11Keymap;
use crate::desktop::linux::keysyms;
use crate::desktop::self_test::{NotTried, ScreenReader, desktop_area, picture_from_bgrx};

const LEFT_SHIFT: Keysym = 0xFFE1;

pub fn is_xwayland() -> anyhow::Result<bool> {
    Ok(X11Display::open()?.is_xwayland)
}

pub fn screen_reader() -> anyhow::Result<ScreenReader> {
    let (display, monitors) = (X11Display::open()?, super::monitors()?);
    ensure!(!display.is_xwayland, "XWayland does not have what the desktop shows");
    Ok(Box::new(move |area| {
        let X11Display { connection, root, .. } = &display;
        let Rect { x, y, width, height } = desktop_area(&monitors, area)?;
        let (format, size) = (ImageFormat::Z_PIXMAP, (width as u16, height as u16));
        let image = connection.get_image(format, *root, x as i16, y as i16, size.0, size.1, !0)?;
        let image = image.reply()?;
        let is_usual = connection.setup().image_byte_order == ImageOrder::LSB_FIRST;
        ensure!(image.depth == 24 && is_usual, "its pixels are in an unknown format");
        picture_from_bgrx(width, height, &image.data)
    }))
}

pub fn press_hotkey() -> anyhow::Result<()> {
    let display = X11Display::open()?;
    let (connection, layout) = (&display.connection, X11Keymap::read(&display)?);
    let can_press = connection.extension_information(xtest::X11_EXTENSION_NAME)?.is_some();
    ensure!(can_press, NotTried("this X server has no XTEST to press keys with".into()));
    let code = |keysym| layout.keycode_of(keysym).context("the keyboard lacks one of the keys");
    let (shift, key) = (code(LEFT_SHIFT)?, code(keysyms::keysym(Key::Function(9)))?);
    let (down, up) = (KEY_PRESS_EVENT, KEY_RELEASE_EVENT);
    // They are sent together, so that no key stays down if we end now.
    for (event, code) in [(down, shift), (down, key), (up, key), (up, shift)] {
        connection.xtest_fake_input(event, code, x11rb::CURRENT_TIME, display.root, 0, 0, 0)?;
    }
    Ok(connection.sync()?)
}
