//! The tray icon, the pop-up menu, and the messages that Windows broadcasts to every program.
//!
//! An open menu blocks its thread until it closes. So these have their own thread, and the pet
//! keeps moving.

use std::ptr::null;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::time::{Duration, Instant};

use anyhow::Context;
use deskimp_core::alerts::TrayStatus;
use deskimp_core::model::diagnostic::{Diagnostic, Topic};
use deskimp_core::model::geometry::{Point, Rect, Size};
use deskimp_core::model::input::Input;
use deskimp_core::model::menu::Menu;
use deskimp_os::process;
use tray_icon::dpi::PhysicalPosition;
use tray_icon::menu::ContextMenu;
use windows_sys::Win32::Foundation::{HWND, LPARAM, LRESULT, WPARAM};
use windows_sys::Win32::System::Console::SetConsoleCtrlHandler;
use windows_sys::Win32::UI::WindowsAndMessaging::{
    EndMenu, FindWindowW, PBT_APMRESUMEAUTOMATIC, PostMessageW, WM_APP, WM_DISPLAYCHANGE,
    WM_DWMCOMPOSITIONCHANGED, WM_ENDSESSION, WM_POWERBROADCAST, WM_SETTINGCHANGE,
};
use windows_sys::core::BOOL;
use windows_sys::w;

use super::apps::ForeignWindow;
use super::events::{self, WakeEvent, Win32Event};
use super::window::{self, OwnedWindow};
use super::{appearance, capture};
use crate::desktop::tray::{self, NativeTray};

const WM_CLOSE_MENU: u32 = WM_APP;
/// How long we hold up a sign-out. After five seconds, Windows would name us as being in the way.
const TIME_TO_SAVE: Duration = Duration::from_secs(3);
const TIME_TO_LEAVE_THE_TRAY: Duration = Duration::from_millis(500);

/// A message to the shell's thread.
enum ShellCommand {
    Tray(Menu),
    TrayStatus(TrayStatus),
    PopUp(Menu, Point),
    Stop,
}

/// The handle to the thread that owns the tray icon and the menus.
pub struct ShellThread {
    commands: Sender<ShellCommand>,
    wake_event: Arc<WakeEvent>,
    window: usize,
    /// Receives the window's handle, and disconnects when the thread has cleaned up.
    thread: Receiver<anyhow::Result<usize>>,
}

impl ShellThread {
    /// The icon appears with the first menu.
    pub fn start() -> anyhow::Result<Self> {
        let ((commands, inbox), (started, thread)) = (mpsc::channel(), mpsc::channel());
        let wake_event = Arc::new(WakeEvent::new());
        let thread_wake_event = Arc::clone(&wake_event);
        process::spawn_named("menus", move || {
            match OwnedWindow::new("deskimp shell", "", 0, procedure) {
                Ok(window) => {
                    let _ = started.send(Ok(window.handle() as usize));
                    serve(&window, &thread_wake_event, &inbox);
                }
                Err(error) => drop(started.send(Err(error))),
            }
        });
        let window = thread.recv().context("the menus' thread has ended")??;
        // SAFETY: The handler has the right type, and may run on any thread.
        unsafe { SetConsoleCtrlHandler(Some(on_console_closing), 1) };
        Ok(Self { commands, wake_event, window, thread })
    }

    pub fn set_tray_menu(&self, menu: Menu) {
        self.send(ShellCommand::Tray(menu));
    }

    pub fn set_tray_status(&self, status: TrayStatus) {
        self.send(ShellCommand::TrayStatus(status));
    }

    pub fn pop_up(&self, menu: Menu, at: Point) {
        self.close_menu();
        self.send(ShellCommand::PopUp(menu, at));
    }

    fn close_menu(&self) {
        // SAFETY: It accepts any handle, and the message carries no pointer.
        unsafe { PostMessageW(self.window as HWND, WM_CLOSE_MENU, 0, 0) };
    }

    fn send(&self, command: ShellCommand) {
        let _ = self.commands.send(command);
        self.wake_event.wake();
    }
}

/// Waits for the icon to be removed. Otherwise it would stay in the tray until the pointer passes
/// over it.
impl Drop for ShellThread {
    fn drop(&mut self) {
        self.close_menu();
        self.send(ShellCommand::Stop);
        let _ = self.thread.recv_timeout(TIME_TO_LEAVE_THE_TRAY);
    }
}

pub fn check_tray() -> Diagnostic {
    // SAFETY: The class name ends in nul, and any title will do.
    match unsafe { FindWindowW(w!("Shell_TrayWnd"), null()) }.is_null() {
        false => Diagnostic::ok(Topic::Tray, "in the taskbar, perhaps among its hidden icons"),
        true => Diagnostic::missing(
            Topic::Tray,
            "no taskbar is running; a right click on the pet opens the same menu",
        ),
    }
}

fn serve(window: &OwnedWindow, wake_event: &WakeEvent, commands: &Receiver<ShellCommand>) {
    appearance::refresh_menu_theme();
    capture::hook_menus();
    let mut tray = NativeTray::new(|action| events::post(Win32Event::Input(Input::Chose(action))));
    loop {
        match commands.try_recv() {
            Ok(ShellCommand::Tray(menu)) => tray.set_menu(&menu),
            Ok(ShellCommand::TrayStatus(status)) => tray.set_status(status),
            Ok(ShellCommand::PopUp(menu, at)) => {
                // A pending request to close the last menu must be handled before this one opens.
                wake_event.wait(Some(Instant::now()));
                pop_up(window, &menu, at)
            }
            Err(TryRecvError::Empty) => wake_event.wait(None),
            Ok(ShellCommand::Stop) | Err(TryRecvError::Disconnected) => return,
        }
    }
}

fn pop_up(owner: &OwnedWindow, menu: &Menu, at: Point) {
    let menu = match tray::native_menu(menu) {
        Ok(menu) => menu,
        Err(error) => return tracing::warn!("cannot open the menu: {error:#}"),
    };
    // The menu takes its scale from the monitor that its owner is on.
    owner.place(Rect::at(at, Size::new(1, 1)));
    // A menu needs the focus, to receive keys and to close at a click elsewhere.
    let before = ForeignWindow::focused();
    let corner = Some(PhysicalPosition::new(0, 0).into());
    // SAFETY: The window is alive, and this thread's.
    unsafe { menu.show_context_menu_for_hwnd(owner.handle() as isize, corner) };
    if let Some(before) =
        before.filter(|_| ForeignWindow::focused() == Some(ForeignWindow(owner.handle())))
    {
        before.focus();
    }
}

extern "system" fn procedure(window: HWND, message: u32, w: WPARAM, l: LPARAM) -> LRESULT {
    match message {
        WM_SETTINGCHANGE => {
            appearance::refresh_menu_theme();
            events::post(Win32Event::DesktopChanged)
        }
        WM_DISPLAYCHANGE | WM_DWMCOMPOSITIONCHANGED => events::post(Win32Event::DesktopChanged),
        WM_POWERBROADCAST if w == PBT_APMRESUMEAUTOMATIC as WPARAM => {
            events::post(Win32Event::DesktopChanged)
        }
        WM_ENDSESSION if w != 0 => quit_while_windows_waits(),
        // SAFETY: It takes nothing.
        WM_CLOSE_MENU => _ = unsafe { EndMenu() },
        _ => {}
    }
    window::default_procedure(window, message, w, l)
}

/// Handles the console closing, and Ctrl+C. If the pet hasn't quit in time, the default handler
/// ends it.
extern "system" fn on_console_closing(_event: u32) -> BOOL {
    quit_while_windows_waits();
    0
}

/// Asks the pet to quit, and blocks while it saves. Windows ends the process once we return.
fn quit_while_windows_waits() {
    events::post(Win32Event::Input(Input::Closed));
    std::thread::sleep(TIME_TO_SAVE);
}
