//! A turned and squashed pet: the two renderers' agreement, and the real window.

use std::sync::Arc;

use deskimp::render::{Edges, cpu, gpu};
use deskimp_core::model::geometry::{Point, Rect, Size};
use deskimp_core::model::scene::{Filter, Quad, Scene};
use deskimp_core::model::sprite::{Pixel, Sprite};
use deskimp_core::model::transform::Transform;
use deskimp_pets::pet::Pet;
use testkit::desktop::{CORNER, Desk, eighths, is_solid_part_of, wait_for};
use testkit::screen::{BACKDROP, BOUNDS};

use crate::drawing::TOLERANCE;

/// A row of it is a multiple of 256 bytes, as a copy from a texture needs.
const WINDOW: Rect = Rect::new(0, 0, 256, 256);

crate::everywhere!(a_swung_pet_leaves_its_cell_and_then_no_trace);

fn a_swung_pet_leaves_its_cell_and_then_no_trace(mut desk: Desk) {
    desk.start();
    desk.home.run(&["move", "500", "300"]);
    let cell = Rect { x: 500, y: 300, ..CORNER };
    desk.wait_for_place(cell);
    let grip = eighths(cell, 4.0, 1.5);
    desk.point_at(grip);
    desk.wait_for_row(cell, 4);
    desk.press();
    // It is dragged only sideways, so only a turn makes it taller.
    let mut steps = [200, -200].into_iter().cycle();
    wait_for("it is turned", || {
        desk.point_at(grip + Point::new(steps.next().unwrap(), 0));
        let is_taller = |solid: Rect| solid.height > cell.height * 6 / 8 + 6;
        (0..5).any(|_| desk.solid_part(BOUNDS).is_some_and(is_taller))
    });
    desk.point_at(grip);
    wait_for("it hangs straight, and nothing is left around it", || {
        let drawn = desk.screen.extent(BOUNDS, |pixel| pixel != BACKDROP);
        drawn.is_some_and(|drawn| drawn.union(cell) == cell)
            && desk.solid_part(BOUNDS).is_some_and(|solid| is_solid_part_of(solid, cell))
    });
    desk.release();

    let margin = cell.origin() - Point::new(20, 20);
    desk.click(margin, 1);
    wait_for("a click in the window's margin passes through", || desk.clicks().contains(&margin));
}

#[test]
fn the_renderers_agree_on_posed_quads() {
    let pet = Pet::built_in();
    let imp = Arc::clone(pet.cut_frames(&pet.decode().unwrap(), 112).unwrap().cell(0).unwrap());
    let checks: Vec<_> = (0..143u8).map(|n| [n % 2 * 255, n, 0, 255]).collect();
    let checks = Arc::new(Sprite::new(Size::new(11, 13), &checks).unwrap());
    let poses = [
        Transform::NONE,
        Transform { degrees: 17.0, pivot: (0.4, 0.1), ..Transform::NONE },
        Transform { stretch: (1.22, 0.71), ..Transform::NONE },
        Transform { pivot: (0.5, 0.5), stretch: (0.8, 1.1), degrees: -140.0, shift: (0.6, -0.3) },
    ];
    let mut offscreen = Offscreen::new();
    for (sprite, filter) in [(&imp, Filter::Smooth), (&checks, Filter::Crisp)] {
        for transform in poses {
            let target = Rect::new(70, 60, 112, 121);
            let body = Quad { sprite: Arc::clone(sprite), target, filter, transform };
            let mark = Quad { target: Rect::new(150, 40, 40, 50), ..body.clone() };
            let scenes = [(Edges::Blended, vec![body.clone(), mark]), (Edges::CutOut, vec![body])];
            for (edges, quads) in scenes {
                let scene = Scene::new(WINDOW, quads);
                let (by_cpu, by_gpu) =
                    (cpu::render(&scene, edges), offscreen.render(&scene, edges));
                let rows = (0..WINDOW.height).map(|y| Rect { y, height: 1, ..WINDOW }).collect();
                let shown = if edges == Edges::CutOut { scene.runs(128) } else { rows };
                let indices = shown.iter().flat_map(|run| {
                    (run.x..run.right()).map(|x| (run.y * WINDOW.width + x) as usize)
                });
                let channels =
                    indices.flat_map(|index| by_cpu[index].into_iter().zip(by_gpu[index]));
                let worst = channels.map(|(a, b)| a.abs_diff(b)).max().unwrap();
                assert!(worst <= TOLERANCE, "{worst} for {filter:?}, {edges:?}, {transform:?}");
            }
        }
    }
}

/// The wgpu renderer, drawing into a texture that can be read.
struct Offscreen {
    renderer: gpu::Renderer,
    device: wgpu::Device,
    queue: wgpu::Queue,
}

impl Offscreen {
    const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

    fn new() -> Self {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
            backends: wgpu::Backends::VULKAN,
            flags: wgpu::InstanceFlags::empty(),
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        });
        let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
        let (device, queue) = gpu::request_device(&adapter).unwrap();
        let renderer = gpu::Renderer::new(device.clone(), queue.clone(), Self::FORMAT);
        Self { renderer, device, queue }
    }

    fn render(&mut self, scene: &Scene, edges: Edges) -> Vec<Pixel> {
        let (width, height) = (WINDOW.width as u32, WINDOW.height as u32);
        let size = wgpu::Extent3d { width, height, depth_or_array_layers: 1 };
        let texture = self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size,
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: Self::FORMAT,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
            view_formats: &[],
            texture_binding_view_dimension: None,
        });
        self.renderer.render(scene, edges, &texture);
        let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: (width * height * 4).into(),
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(width * 4), ..Default::default() };
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let destination = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
        encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, size);
        self.queue.submit([encoder.finish()]);
        buffer.map_async(wgpu::MapMode::Read, .., Result::unwrap);
        self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        buffer.get_mapped_range(..).unwrap().as_chunks().0.to_vec()
    }
}
