//! winit's event loop: a frame for input or when egui asks for one, and otherwise sleep.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use deskimp_os::socket::Listener;
use egui::{Context, Theme, ViewportCommand, ViewportEvent, ViewportId, ViewportInfo};
use egui_winit::accesskit_winit::{self, WindowEvent as Assistance};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, DeviceEvents, EventLoopProxy};
use winit::keyboard::ModifiersState;
use winit::window::WindowId;

use super::window::WindowSurface;
use super::{Options, PlatformInfo, View, instance, keys, system};

/// The least time between frames. Nothing else limits the rate, since there is no GPU to wait for.
const SHORTEST_FRAME: Duration = Duration::from_micros(16_667);
/// The largest texture that egui may make, which is also the width of its glyph atlas.
const MAX_TEXTURE_SIDE: usize = 4096;

/// What other threads send to winit's event loop.
enum WindowMessage {
    Repaint(Instant),
    Raise(String),
    Assistance(Assistance),
    Quit,
}

impl From<accesskit_winit::Event> for WindowMessage {
    fn from(event: accesskit_winit::Event) -> Self {
        Self::Assistance(event.window_event)
    }
}

pub fn run<V: View>(
    listener: Option<Listener>,
    options: Options,
    view: impl FnOnce(&Context) -> anyhow::Result<V>,
) -> anyhow::Result<()> {
    let context = Context::default();
    let event_loop = system::event_loop::<WindowMessage>(&context)?;
    event_loop.listen_device_events(DeviceEvents::Never);
    let proxy = event_loop.create_proxy();
    let (to_raise, to_repaint, to_quit) = (proxy.clone(), proxy.clone(), proxy.clone());
    let is_closing = Arc::<AtomicBool>::default();
    let refuses_notes = Arc::clone(&is_closing);
    if let Some(listener) = listener {
        instance::listen(listener, move |note| {
            !refuses_notes.load(Ordering::SeqCst)
                && to_raise.send_event(WindowMessage::Raise(note)).is_ok()
        });
    }
    system::on_termination(move || _ = to_quit.send_event(WindowMessage::Quit));
    context.set_request_repaint_callback(move |request| {
        if let Some(time) = Instant::now().checked_add(request.delay) {
            let _ = to_repaint.send_event(WindowMessage::Repaint(time));
        }
    });

    let view = Some(view(&context)?);
    let (open, due, outcome) = (None, None, Ok(()));
    let (last_frame, held) = (Instant::now(), ModifiersState::empty());
    let mut host = WindowHost {
        view,
        is_closing,
        options,
        context,
        proxy,
        open,
        due,
        last_frame,
        held,
        outcome,
    };
    event_loop.run_app(&mut host)?;
    host.outcome
}

/// Receives winit's callbacks, and runs the view.
struct WindowHost<V> {
    /// `None` once the window has closed.
    view: Option<V>,
    /// Set while the view finishes its work. A second start must then wait and open a window of its
    /// own.
    is_closing: Arc<AtomicBool>,
    options: Options,
    context: Context,
    proxy: EventLoopProxy<WindowMessage>,
    open: Option<OpenWindow>,
    /// When the next frame is wanted.
    due: Option<Instant>,
    last_frame: Instant,
    held: ModifiersState,
    outcome: anyhow::Result<()>,
}

/// The state that exists only while the window is open.
struct OpenWindow {
    input: egui_winit::State,
    viewport: ViewportInfo,
    surface: WindowSurface,
    /// Whether the window has yet to ask for the focus once it shows.
    wants_focus: bool,
}

impl<V: View> WindowHost<V> {
    fn want_frame(&mut self, time: Instant) {
        self.due = Some(self.due.map_or(time, |due| due.min(time)));
    }

    fn open(&mut self, event_loop: &ActiveEventLoop) -> anyhow::Result<()> {
        let surface = WindowSurface::open(event_loop, &self.context, &self.options)?;
        let window = &surface.window;
        let mut input = egui_winit::State::new(
            self.context.clone(),
            ViewportId::ROOT,
            event_loop,
            Some(window.scale_factor() as f32),
            event_loop.system_theme(),
            Some(MAX_TEXTURE_SIDE),
        );
        input.init_accesskit(event_loop, window, self.proxy.clone());
        let mut viewport = ViewportInfo::default();
        egui_winit::update_viewport_info(&mut viewport, &self.context, window, true);
        system::show(window, self.options.floating);
        window.request_redraw();
        self.open = Some(OpenWindow { input, viewport, surface, wants_focus: true });
        self.ask_about_motion();
        Ok(())
    }

    fn ask_about_motion(&self) {
        if let Some(reduced) = system::reduces_motion() {
            PlatformInfo::change(&self.context, |info| info.reduced_motion = reduced);
        }
    }

    fn frame(&mut self, event_loop: &ActiveEventLoop) -> anyhow::Result<()> {
        let (Some(OpenWindow { input, viewport, surface, .. }), Some(view)) =
            (&mut self.open, &mut self.view)
        else {
            return Ok(());
        };
        let context = &self.context;
        (self.due, self.last_frame) = (None, Instant::now());
        egui_winit::update_viewport_info(viewport, context, &surface.window, false);
        let was_asked_to_close = viewport.close_requested();
        let mut raw_input = input.take_egui_input(&surface.window);
        raw_input.viewports.insert(ViewportId::ROOT, viewport.take());
        raw_input.system_theme =
            PlatformInfo::of(context).dark.map(Theme::from_dark_mode).or(raw_input.system_theme);

        let mut output = context.run_ui(raw_input, |ui| {
            let title = self.options.title;
            context.accesskit_node_builder(egui::accesskit_root_id(), |root| root.set_label(title));
            view.ui(ui);
            // egui may run a second pass, which gets no input.
            PlatformInfo::change(context, |info| info.pressed.clear());
        });

        surface.rasteriser.load(&mut output.textures_delta);
        let shown =
            surface.show(context, &context.tessellate(output.shapes, output.pixels_per_point));
        surface.rasteriser.free(&mut output.textures_delta);
        input.handle_platform_output(&surface.window, output.platform_output);

        let mut stays_open = !was_asked_to_close;
        if let Some(root) = output.viewport_output.remove(&ViewportId::ROOT) {
            stays_open |= root.commands.contains(&ViewportCommand::CancelClose);
            let (commands, window) = (root.commands, &surface.window);
            egui_winit::process_viewport_commands(context, viewport, commands, window, &mut vec![]);
        }
        if !stays_open || viewport.close_requested() {
            event_loop.exit();
        }
        shown
    }

    fn stop_on_error(&mut self, event_loop: &ActiveEventLoop, result: anyhow::Result<()>) {
        if result.is_err() {
            self.outcome = result;
            event_loop.exit();
        }
    }
}

impl<V: View> ApplicationHandler<WindowMessage> for WindowHost<V> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.open.is_none() {
            let opened = self.open(event_loop);
            self.stop_on_error(event_loop, opened);
        }
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, message: WindowMessage) {
        match (message, &mut self.open) {
            (WindowMessage::Repaint(time), _) => return self.want_frame(time),
            (WindowMessage::Quit, _) => return event_loop.exit(),
            (WindowMessage::Raise(note), Some(open)) => {
                system::bring_forward(&open.surface.window);
                self.view.iter_mut().for_each(|view| view.raised(&note));
            }
            (WindowMessage::Assistance(request), Some(open)) => match request {
                Assistance::InitialTreeRequested => self.context.enable_accesskit(),
                Assistance::ActionRequested(action) => {
                    open.input.on_accesskit_action_request(action)
                }
                Assistance::AccessibilityDeactivated => self.context.disable_accesskit(),
            },
            (_, None) => {}
        }
        self.want_frame(Instant::now());
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(open) = self.open.as_mut().filter(|_| !event_loop.exiting()) else { return };
        if open.input.on_window_event(&open.surface.window, &event).repaint {
            self.due = Some(self.last_frame);
        }
        match event {
            WindowEvent::ModifiersChanged(modifiers) => self.held = modifiers.state(),
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => {
                let hotkey = keys::hotkey(&event, self.held);
                PlatformInfo::change(&self.context, |info| info.pressed.extend(hotkey));
            }
            WindowEvent::Focused(true) => self.ask_about_motion(),
            WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::RedrawRequested | WindowEvent::CloseRequested => {
                if event == WindowEvent::CloseRequested {
                    open.viewport.events.push(ViewportEvent::Close);
                }
                let drawn = self.frame(event_loop);
                self.stop_on_error(event_loop, drawn);
            }
            _ => {}
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        // On X11 a request for the focus is dropped until the window shows, and not every window
        // manager gives it to a new window unasked.
        if let Some(OpenWindow { surface, wants_focus: wants_focus @ true, .. }) = &mut self.open
            && surface.window.is_visible() == Some(true)
        {
            *wants_focus = false;
            if !surface.window.has_focus() {
                surface.window.focus_window();
            }
        }
        let due = self.due.map(|due| due.max(self.last_frame + SHORTEST_FRAME));
        self.due = due.filter(|&due| due > Instant::now());
        if let (Some(open), Some(_), None) = (&self.open, due, self.due) {
            open.surface.window.request_redraw();
        }
        event_loop.set_control_flow(self.due.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    /// After Cmd+Q or a logout, macOS ends the process as soon as this returns.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.is_closing.store(true, Ordering::SeqCst);
        // The clipboard and the surface must go before the display does.
        self.open = None;
        self.view = None;
    }
}
