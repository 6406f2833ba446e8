//! Runs winit's event loop, turns its events into input, and takes a turn before each sleep.

use std::cell::RefCell;
use std::os::fd::AsFd;
use std::panic;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, anyhow};
use deskimp_core::model::geometry::{Point, Size};
use deskimp_core::model::input::{Button, Input};
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::{ElementState, MouseButton, MouseScrollDelta, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, DeviceEvents, EventLoop, EventLoopProxy};
use winit::platform::run_on_demand::EventLoopExtRunOnDemand;
use winit::platform::x11::EventLoopBuilderExtX11;
use winit::window::WindowId;

use super::desktop::X11Desktop;
use super::display::X11Display;
use super::listener::{self, X11Event};
use super::session::X11Session;
use super::{raw_input, xlib_exit};
use crate::desktop::linux::disconnect::{self, DisconnectDetector};
use crate::desktop::linux::portal;
use crate::desktop::linux::shortcut::PortalShortcuts;
use crate::desktop::linux::tray_thread::TrayHandle;
use crate::desktop::pointer::PointerSource;
use crate::desktop::window_set::is_menu;
use crate::desktop::{Desktop, DesktopClient, Next, RendererChoice, Waker, host};

const PIXELS_PER_NOTCH: f64 = 40.0;
const MISSING_LIBRARY: &str = "an X11 library is missing; on Debian, install libx11-xcb1, libxcursor1, libxi6 and libxkbcommon-x11-0";

/// What other threads send to winit's event loop.
enum X11LoopEvent {
    Wake,
    Input(Input),
    Server(X11Event),
}

/// Runs until the client quits or the display goes away.
pub fn run(
    renderer: RendererChoice,
    waker: &Waker,
    client: &mut dyn DesktopClient,
) -> anyhow::Result<()> {
    let client = SharedClient(RefCell::new(client));
    let on_io_error = || {
        disconnect::log_disconnect();
        DesktopClient::finish(&mut &client);
    };
    xlib_exit::with_io_error_handler(&on_io_error, || run_winit(renderer, waker, &client))
}

/// The client, which Xlib's error handler also needs in order to save. Any call to winit or to a
/// driver may run that handler, so the client is borrowed only while one of its own methods runs.
struct SharedClient<'a>(RefCell<&'a mut dyn DesktopClient>);

impl DesktopClient for &SharedClient<'_> {
    fn handle(&mut self, now: Instant, input: Input) {
        self.0.borrow_mut().handle(now, input);
    }

    fn update(&mut self, now: Instant, desktop: &mut dyn Desktop) -> Next {
        self.0.borrow_mut().update(now, desktop)
    }

    fn finish(&mut self) {
        if let Ok(mut client) = self.0.try_borrow_mut() {
            client.finish();
        }
    }
}

fn run_winit(renderer: RendererChoice, waker: &Waker, client: &SharedClient) -> anyhow::Result<()> {
    let display = Arc::new(X11Display::open()?);
    super::set_first_connection(None);
    // winit panics when it can't load xkbcommon.
    let built =
        panic::catch_unwind(|| EventLoop::<X11LoopEvent>::with_user_event().with_x11().build());
    let mut event_loop = built.map_err(|_| anyhow!(MISSING_LIBRARY))?.context(MISSING_LIBRARY)?;
    let sockets = [xlib_exit::socket(&event_loop)?, display.connection.stream().as_fd()];
    let disconnect = DisconnectDetector::new(&sockets)?;
    event_loop.listen_device_events(DeviceEvents::Never);
    raw_input::stop_raw_input(&event_loop, display.root)?;

    let (to_wake, to_signal) = (event_loop.create_proxy(), event_loop.create_proxy());
    waker.connect(move || drop(to_wake.send_event(X11LoopEvent::Wake)));
    listener::start(&display, move |signal| {
        drop(to_signal.send_event(X11LoopEvent::Server(signal)))
    })?;

    let to_theme = event_loop.create_proxy();
    portal::follow_appearance(move |portal_appearance| {
        drop(
            to_theme
                .send_event(X11LoopEvent::Server(X11Event::PortalAppearance(portal_appearance))),
        )
    });

    let proxy = event_loop.create_proxy();
    let mut handler = X11EventHandler {
        client,
        display,
        renderer,
        proxy,
        session: None,
        cursor: Point::default(),
        failure: None,
    };
    let Some(outcome) = disconnect.run(|| event_loop.run_app_on_demand(&mut handler)) else {
        if let Some(session) = &mut handler.session {
            session.windows.main_mut().painter.abandon_gpu("the display has gone");
        }
        std::mem::forget((handler, event_loop));
        disconnect::log_disconnect();
        return Ok(());
    };
    // A GPU surface must go while winit's connection is still open.
    handler.session = None;
    outcome?;
    handler.failure.map_or(Ok(()), Err)
}

/// Receives winit's callbacks.
struct X11EventHandler<'a, 'b> {
    client: &'a SharedClient<'b>,
    display: Arc<X11Display>,
    renderer: RendererChoice,
    proxy: EventLoopProxy<X11LoopEvent>,
    /// `None` until winit has started.
    session: Option<X11Session>,
    /// Where the pointer last moved to over one of our windows.
    cursor: Point,
    /// The error that stopped the event loop.
    failure: Option<anyhow::Error>,
}

impl X11EventHandler<'_, '_> {
    fn stop_on_error(&mut self, event_loop: &ActiveEventLoop, result: anyhow::Result<()>) {
        if let Err(error) = result {
            self.failure.get_or_insert(error);
            event_loop.exit();
        }
    }

    fn handle_window_event(&mut self, window: WindowId, event: WindowEvent) -> anyhow::Result<()> {
        let Some(session) = &mut self.session else { return Ok(()) };
        let found = session.windows.iter_mut().find(|(_, overlay)| overlay.window_id() == window);
        let Some((id, overlay)) = found else { return Ok(()) };
        let bounds = overlay.bounds().unwrap_or_default();
        match event {
            WindowEvent::RedrawRequested => overlay.damage(),
            WindowEvent::Resized(size) => {
                overlay.handle_resize(Size::new(size.width as i32, size.height as i32))
            }
            // The core sizes our windows. Left alone, winit would scale them a second time.
            WindowEvent::ScaleFactorChanged { mut inner_size_writer, .. } => {
                let _ = inner_size_writer.request_inner_size(PhysicalSize::new(
                    bounds.width.max(1) as u32,
                    bounds.height.max(1) as u32,
                ));
            }
            // A menu's input comes through our grab.
            _ if is_menu(id) => {}
            WindowEvent::CloseRequested | WindowEvent::Destroyed => {
                session.inputs.push(Input::Closed)
            }
            // A position inside a moving window is stale when it arrives, so the pointer is sampled
            // again.
            WindowEvent::CursorMoved { position, .. } => {
                self.cursor = bounds.origin() + Point::new(position.x as i32, position.y as i32);
                session.hovered = Some(window);
                session.pointer.mark_moved(Instant::now());
            }
            WindowEvent::CursorLeft { .. } => {
                session.hovered.take_if(|hovered| *hovered == window);
                session.pointer.mark_moved(Instant::now());
            }
            WindowEvent::MouseInput {
                state,
                button: pressed @ (MouseButton::Left | MouseButton::Right),
                ..
            } => {
                let button =
                    if pressed == MouseButton::Left { Button::Primary } else { Button::Secondary };
                if button == Button::Primary {
                    session.pointer.is_pressed = state.is_pressed();
                }
                session.inputs.push(match state {
                    // The pointer may have moved since the press, so report where the press
                    // happened.
                    ElementState::Pressed => Input::Pressed(button, self.cursor),
                    ElementState::Released => {
                        Input::Released(button, session.pointer.source.locate()?)
                    }
                });
            }
            WindowEvent::MouseWheel { delta, .. } => {
                session.inputs.push(Input::Wheel(match delta {
                    // winit reports both the press and the release of a wheel's button.
                    MouseScrollDelta::LineDelta(_, notches)
                        if notches.abs() == 1.0 && !session.pointer.source.has_scroll_axis()? =>
                    {
                        notches / 2.0
                    }
                    MouseScrollDelta::LineDelta(_, notches) => notches,
                    MouseScrollDelta::PixelDelta(pixels) => (pixels.y / PIXELS_PER_NOTCH) as f32,
                }))
            }
            _ => {}
        }
        Ok(())
    }

    fn take_turn(&mut self, event_loop: &ActiveEventLoop) -> anyhow::Result<()> {
        let Some(session) = &mut self.session else { return Ok(()) };
        let mut desktop = X11Desktop::new(session, event_loop);
        match host::take_turn(Instant::now(), &mut desktop, &mut self.client)? {
            Next::Sleep(deadline) => event_loop
                .set_control_flow(deadline.map_or(ControlFlow::Wait, ControlFlow::WaitUntil)),
            Next::Quit => event_loop.exit(),
        }
        Ok(())
    }
}

impl ApplicationHandler<X11LoopEvent> for X11EventHandler<'_, '_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let proxy = self.proxy.clone();
        let tray = TrayHandle::start(move |action| {
            drop(proxy.send_event(X11LoopEvent::Input(Input::Chose(action))))
        });
        let proxy = self.proxy.clone();
        let pressed =
            move |action| drop(proxy.send_event(X11LoopEvent::Input(Input::Hotkey(action))));
        let shortcut = self.display.is_xwayland.then(|| PortalShortcuts::new(pressed));
        let display = Arc::clone(&self.display);
        let started = X11Session::new(event_loop, display, self.renderer, tray, shortcut);
        let result = started.map(|session| self.session = Some(session));
        self.stop_on_error(event_loop, result);
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, message: X11LoopEvent) {
        let Some(session) = &mut self.session else { return };
        match message {
            X11LoopEvent::Wake => {}
            X11LoopEvent::Input(input) => session.inputs.push(input),
            X11LoopEvent::Server(signal) => {
                let result = session.handle_event(Instant::now(), signal);
                self.stop_on_error(event_loop, result);
            }
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, window: WindowId, event: WindowEvent) {
        let result = self.handle_window_event(window, event);
        self.stop_on_error(event_loop, result);
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let result = self.take_turn(event_loop);
        self.stop_on_error(event_loop, result);
    }
}
