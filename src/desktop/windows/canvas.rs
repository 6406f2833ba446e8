//! The windows that show a picture, and the CPU's two ways to put pixels on one.

use std::io;
use std::ptr::null_mut;

use deskimp_core::model::geometry::{Rect, Size};
use deskimp_core::model::sprite::Pixel;
use windows_sys::Win32::Foundation::{HWND, LPARAM, LRESULT, POINT, SIZE, WPARAM};
use windows_sys::Win32::Graphics::Dwm::{
    DWM_BB_BLURREGION, DWM_BB_ENABLE, DWM_BLURBEHIND, DwmEnableBlurBehindWindow,
};
use windows_sys::Win32::Graphics::Gdi::{
    AC_SRC_ALPHA, AC_SRC_OVER, BI_RGB, BITMAPINFO, BITMAPINFOHEADER, BLENDFUNCTION, BitBlt,
    CreateCompatibleDC, CreateDIBSection, CreateRectRgn, DIB_RGB_COLORS, DeleteDC, DeleteObject,
    GdiFlush, GetDC, HDC, ReleaseDC, SRCCOPY, SelectObject,
};
use windows_sys::Win32::UI::WindowsAndMessaging::{
    LWA_ALPHA, SetLayeredWindowAttributes, ULW_ALPHA, UpdateLayeredWindow, WINDOW_EX_STYLE,
    WM_PAINT, WS_EX_LAYERED, WS_EX_NOACTIVATE, WS_EX_NOREDIRECTIONBITMAP, WS_EX_TRANSPARENT,
};

use super::events::{self, Win32Event};
use super::window::{self, OwnedWindow, succeeded};

const CLICK_THROUGH: WINDOW_EX_STYLE = WS_EX_LAYERED | WS_EX_TRANSPARENT | WS_EX_NOACTIVATE;

/// A window for [`update_layered`]. Like the others here, it lets every click through.
pub fn layered(title: &str) -> anyhow::Result<OwnedWindow> {
    OwnedWindow::new("deskimp picture", title, CLICK_THROUGH, window::default_procedure)
}

/// A window with no pixels of its own, for DirectComposition to fill.
pub fn composed(title: &str) -> anyhow::Result<OwnedWindow> {
    repainted(title, WS_EX_NOREDIRECTIONBITMAP)
}

/// A window for [`update_glass`]. Unlike a [`layered`] one, it can be kept out of screen shares.
pub fn glass(title: &str) -> anyhow::Result<OwnedWindow> {
    let window = repainted(title, 0)?;
    // SAFETY: The window is alive, and the region is deleted only after the call has copied it.
    let result = unsafe {
        // Blurring an empty region makes the compositor use the window's alpha, and has no other
        // effect.
        let nowhere = CreateRectRgn(0, 0, -1, -1);
        let blur = DWM_BLURBEHIND {
            dwFlags: DWM_BB_ENABLE | DWM_BB_BLURREGION,
            fEnable: 1,
            hRgnBlur: nowhere,
            fTransitionOnMaximized: 0,
        };
        let result = DwmEnableBlurBehindWindow(window.handle(), &blur);
        DeleteObject(nowhere);
        result
    };
    anyhow::ensure!(result >= 0, "the compositor refused a clear window, with {result:#x}");
    Ok(window)
}

/// A window whose picture Windows may lose, and then asks for again.
fn repainted(title: &str, style: WINDOW_EX_STYLE) -> anyhow::Result<OwnedWindow> {
    extern "system" fn procedure(window: HWND, message: u32, w: WPARAM, l: LPARAM) -> LRESULT {
        if message == WM_PAINT {
            events::post(Win32Event::DesktopChanged);
        }
        window::default_procedure(window, message, w, l)
    }
    let window =
        OwnedWindow::new("deskimp repainted picture", title, style | CLICK_THROUGH, procedure)?;
    // A layered window stays unseen until it is given either pixels or an opacity.
    // SAFETY: The window is alive.
    succeeded(unsafe { SetLayeredWindowAttributes(window.handle(), 0, u8::MAX, LWA_ALPHA) } != 0)?;
    Ok(window)
}

/// Moves, sizes and fills the window in one step.
pub fn update_layered(window: &OwnedWindow, bounds: Rect, pixels: &[Pixel]) -> io::Result<()> {
    let blend = BLENDFUNCTION {
        BlendOp: AC_SRC_OVER as u8,
        BlendFlags: 0,
        SourceConstantAlpha: u8::MAX,
        AlphaFormat: AC_SRC_ALPHA as u8,
    };
    let (to, from) = (POINT { x: bounds.x, y: bounds.y }, POINT::default());
    let (window, size) = (window.handle(), SIZE { cx: bounds.width, cy: bounds.height });
    with_bitmap(bounds.size(), pixels, |source| {
        // SAFETY: The window and the source are alive, and the rest are references to locals.
        let outcome = unsafe {
            UpdateLayeredWindow(window, null_mut(), &to, &size, source, &from, 0, &blend, ULW_ALPHA)
        };
        succeeded(outcome != 0)
    })
}

/// Fills a [`glass`] window, which must be showing at this size.
pub fn update_glass(window: &OwnedWindow, size: Size, pixels: &[Pixel]) -> io::Result<()> {
    // SAFETY: The window and the source are alive, and the window's context is given back.
    with_bitmap(size, pixels, |source| unsafe {
        let target = GetDC(window.handle());
        let copied =
            succeeded(BitBlt(target, 0, 0, size.width, size.height, source, 0, 0, SRCCOPY) != 0);
        ReleaseDC(window.handle(), target);
        copied
    })
}

/// Returns what `draw` puts on a blank bitmap, with blue first in each pixel.
pub fn read_back(size: Size, draw: impl FnOnce(HDC) -> io::Result<()>) -> io::Result<Vec<Pixel>> {
    with_bitmap_then(size, &[], draw, <[Pixel]>::to_vec)
}

fn with_bitmap(
    size: Size,
    pixels: &[Pixel],
    draw: impl FnOnce(HDC) -> io::Result<()>,
) -> io::Result<()> {
    with_bitmap_then(size, pixels, draw, |_| ())
}

/// `read` gets the bitmap's pixels after `draw` has used it.
fn with_bitmap_then<T>(
    size: Size,
    pixels: &[Pixel],
    draw: impl FnOnce(HDC) -> io::Result<()>,
    read: impl FnOnce(&[Pixel]) -> T,
) -> io::Result<T> {
    let header = BITMAPINFOHEADER {
        biSize: size_of::<BITMAPINFOHEADER>() as u32,
        biWidth: size.width,
        // A negative height puts the top row first.
        biHeight: -size.height,
        biPlanes: 1,
        biBitCount: 32,
        biCompression: BI_RGB,
        ..Default::default()
    };
    let (info, mut bits) = (BITMAPINFO { bmiHeader: header, ..Default::default() }, null_mut());
    // SAFETY: A bitmap that was made has `size.area()` pixels at `bits`. It and the context are
    // deleted after their last use, the context first so that the bitmap is no longer selected.
    unsafe {
        let bitmap = CreateDIBSection(null_mut(), &info, DIB_RGB_COLORS, &mut bits, null_mut(), 0);
        succeeded(!bitmap.is_null())?;
        let stored = std::slice::from_raw_parts_mut(bits.cast::<Pixel>(), size.area());
        for (stored, &[red, green, blue, alpha]) in stored.iter_mut().zip(pixels) {
            *stored = [blue, green, red, alpha];
        }
        let context = CreateCompatibleDC(null_mut());
        SelectObject(context, bitmap);
        let drawn = draw(context).map(|()| {
            GdiFlush();
            read(std::slice::from_raw_parts(bits.cast(), size.area()))
        });
        DeleteDC(context);
        DeleteObject(bitmap);
        drawn
    }
}
