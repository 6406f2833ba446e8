//! The wgpu renderer, beside a window that does nothing but clear itself at the same pace.

use std::sync::Arc;
use std::thread::sleep;
use std::time::{Duration, Instant};

use testkit::desktop::{CORNER, Desk};
use winit::application::ApplicationHandler;
use winit::dpi::{PhysicalPosition, PhysicalSize};
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Window, WindowId, WindowLevel};

use crate::measure::{Cost, WINDOW, percentile};
use crate::{pets, subject};

/// Makes this program the empty window.
pub const FLAG: &str = "--be-an-empty-window";
/// A steady idle row's six frames take 6.6 s.
pub const FRAME: Duration = Duration::from_millis(1100);
/// Long enough for a hidden pet to give up its device.
const RELEASE: Duration = Duration::from_secs(35);

pub fn share() {
    let mut desk = subject::furnish(Desk::x11("gpu"));
    // The pet must draw as often as the empty window does.
    desk.home.environment.push(("DESKIMP_STEADY", "1".into()));
    pets::print_rest("X11, wgpu", &mut desk);
    let renderer = desk.home.check("renderer");
    assert!(renderer.starts_with("gpu"), "{renderer}");
    let backend = renderer.rsplit(' ').next().unwrap();

    print_hidden("X11, wgpu", &desk);

    let program = std::env::current_exe().unwrap().display().to_string();
    let empty = |desk: &Desk| desk.home.command(&program, &[FLAG, backend]);
    let start = percentile(&subject::starts(&mut desk, empty), 50);
    println!("An empty wgpu window: starts in {start:.0} ms; {}", Cost::once_settled(&desk));
    println!("Both by {renderer}");
    drop(desk);
    let mut desk = subject::furnish(Desk::sway("gpu"));
    pets::print_rest("sway, wgpu", &mut desk);
    print_hidden("sway, wgpu", &desk);
}

fn print_hidden(what: &str, desk: &Desk) {
    desk.home.run(&["hide"]);
    sleep(RELEASE);
    println!("{what}, hidden for {RELEASE:?}: {}", Cost::during(desk, || sleep(WINDOW)));
}

pub fn be_an_empty_window(backend: &str) {
    let backends = wgpu::Backends::from_comma_list(backend);
    let mut window = EmptyWindow { backends, parts: None, due: Instant::now() };
    EventLoop::new().unwrap().run_app(&mut window).unwrap();
}

struct EmptyWindow {
    backends: wgpu::Backends,
    parts: Option<(wgpu::Surface<'static>, wgpu::Device, wgpu::Queue)>,
    due: Instant,
}

impl ApplicationHandler for EmptyWindow {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let (width, height) = (CORNER.width as u32, CORNER.height as u32);
        let attributes = Window::default_attributes()
            .with_position(PhysicalPosition::new(CORNER.x, CORNER.y))
            .with_inner_size(PhysicalSize::new(width, height))
            .with_window_level(WindowLevel::AlwaysOnTop)
            .with_transparent(true)
            .with_decorations(false);
        let window = Arc::new(event_loop.create_window(attributes).unwrap());
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
            backends: self.backends,
            ..wgpu::InstanceDescriptor::new_with_display_handle(Box::new(window.clone()))
        });
        let surface = instance.create_surface(window).unwrap();
        let wishes = wgpu::RequestAdapterOptions {
            compatible_surface: Some(&surface),
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&wishes)).unwrap();
        let (device, queue) = deskimp::render::gpu::request_device(&adapter).unwrap();
        surface.configure(&device, &surface.get_default_config(&adapter, width, height).unwrap());
        self.parts = Some((surface, device, queue));
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if event == WindowEvent::RedrawRequested {
            self.due = Instant::now();
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if let Some((surface, device, queue)) = &self.parts
            && self.due <= Instant::now()
            && let wgpu::CurrentSurfaceTexture::Success(frame) = surface.get_current_texture()
        {
            clear(device, queue, &frame.texture);
            queue.present(frame);
            self.due = Instant::now() + FRAME;
        }
        event_loop.set_control_flow(ControlFlow::WaitUntil(self.due));
    }
}

pub fn clear(device: &wgpu::Device, queue: &wgpu::Queue, target: &wgpu::Texture) {
    let mut encoder = device.create_command_encoder(&Default::default());
    drop(encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: &target.create_view(&Default::default()),
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations {
                load: wgpu::LoadOp::Clear(wgpu::Color::BLUE),
                store: wgpu::StoreOp::Store,
            },
        })],
        ..Default::default()
    }));
    queue.submit([encoder.finish()]);
}
