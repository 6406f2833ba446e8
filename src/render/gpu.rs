//! The wgpu renderer: draws a Scene into any texture. Windows and swapchains are the desktop's job.

use std::collections::VecDeque;
use std::sync::{Arc, Weak};

use deskimp_core::model::geometry::{Rect, Size};
use deskimp_core::model::posed::Mapping;
use deskimp_core::model::scene::{Quad, Scene};
use deskimp_core::model::sprite::Sprite;

use super::Edges;

const SHADER: &str = include_str!("../../shaders/quad.wgsl");

/// The most texels that stay on the GPU besides the last scene's. Every frame of a pet of the usual
/// size fits.
const MAX_KEPT_TEXELS: usize = 4 << 20;

/// The shader's `Quad`.
type Uniforms = [[f32; 4]; 6];

/// Draws Scenes with one wgpu pipeline.
pub struct Renderer {
    device: wgpu::Device,
    queue: wgpu::Queue,
    pipeline: wgpu::RenderPipeline,
    /// The frames that are on the GPU, the most recently drawn last.
    frames: VecDeque<ResidentFrame>,
}

/// A sprite's texture, and the uniforms that it was last drawn with.
struct ResidentFrame {
    sprite: Weak<Sprite>,
    texels: usize,
    uniforms: Option<Uniforms>,
    buffer: wgpu::Buffer,
    bindings: wgpu::BindGroup,
}

impl Renderer {
    /// `format` must not be an sRGB one, which would blend differently from the compositor.
    pub fn new(device: wgpu::Device, queue: wgpu::Queue, format: wgpu::TextureFormat) -> Self {
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some("quad"),
            source: wgpu::ShaderSource::Wgsl(SHADER.into()),
        });
        let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("quad"),
            layout: None,
            vertex: wgpu::VertexState {
                module: &module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module: &module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(wgpu::ColorTargetState {
                    format,
                    blend,
                    write_mask: wgpu::ColorWrites::ALL,
                })],
            }),
            primitive: wgpu::PrimitiveState {
                topology: wgpu::PrimitiveTopology::TriangleStrip,
                ..Default::default()
            },
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        Self { device, queue, pipeline, frames: VecDeque::new() }
    }

    /// Draws the scene at the target's top left, without scaling.
    pub fn render(&mut self, scene: &Scene, edges: Edges, target: &wgpu::Texture) {
        let window = Size::new(target.width() as i32, target.height() as i32);
        let mut drawn = Vec::new();
        for quad in &scene.quads {
            let mut frame = self.take_frame(&quad.sprite);
            let uniforms = uniforms(quad, window, edges);
            if frame.uniforms.replace(uniforms) != Some(uniforms) {
                self.queue.write_buffer(&frame.buffer, 0, bytemuck::bytes_of(&uniforms));
            }
            drawn.push(frame);
        }

        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &target.create_view(&Default::default()),
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations {
                    load: wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT),
                    store: wgpu::StoreOp::Store,
                },
            })],
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        for frame in &drawn {
            pass.set_bind_group(0, &frame.bindings, &[]);
            pass.draw(0..4, 0..1);
        }
        drop(pass);
        self.queue.submit([encoder.finish()]);
        self.evict();
        self.frames.extend(drawn);
    }

    /// Takes the sprite's frame out of the kept ones, or uploads it.
    fn take_frame(&mut self, sprite: &Arc<Sprite>) -> ResidentFrame {
        let kept = self.frames.iter().position(|it| it.sprite.as_ptr() == Arc::as_ptr(sprite));
        kept.and_then(|index| self.frames.remove(index)).unwrap_or_else(|| self.upload(sprite))
    }

    /// Drops the frames that can't come again, and then the oldest of those over the limit.
    fn evict(&mut self) {
        self.frames.retain(|frame| frame.sprite.strong_count() > 0);
        let mut texels: usize = self.frames.iter().map(|frame| frame.texels).sum();
        while texels > MAX_KEPT_TEXELS
            && let Some(oldest) = self.frames.pop_front()
        {
            texels -= oldest.texels;
        }
    }

    fn upload(&self, sprite: &Arc<Sprite>) -> ResidentFrame {
        let size = extent(sprite.content().size());
        let texture = self.device.create_texture(&wgpu::TextureDescriptor {
            label: Some("sprite"),
            size,
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rgba8Unorm,
            usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
            view_formats: &[],
            texture_binding_view_dimension: None,
        });
        let layout = wgpu::TexelCopyBufferLayout {
            bytes_per_row: Some(size.width * 4),
            ..Default::default()
        };
        let pixels = sprite.content_pixels();
        self.queue.write_texture(texture.as_image_copy(), pixels.as_flattened(), layout, size);
        let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("quad"),
            size: size_of::<Uniforms>() as u64,
            usage: wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let view = texture.create_view(&Default::default());
        let bindings = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("quad"),
            layout: &self.pipeline.get_bind_group_layout(0),
            entries: &[
                wgpu::BindGroupEntry { binding: 0, resource: buffer.as_entire_binding() },
                wgpu::BindGroupEntry {
                    binding: 1,
                    resource: wgpu::BindingResource::TextureView(&view),
                },
            ],
        });
        ResidentFrame {
            sprite: Arc::downgrade(sprite),
            texels: pixels.len(),
            uniforms: None,
            buffer,
            bindings,
        }
    }
}

/// A device that asks for no more than the oldest GPU has, and for small allocations.
pub fn request_device(
    adapter: &wgpu::Adapter,
) -> Result<(wgpu::Device, wgpu::Queue), wgpu::RequestDeviceError> {
    pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor {
        required_limits: wgpu::Limits {
            // DirectX 12 sets this many aside at the start, and the default is a million.
            max_non_sampler_bindings: 2048,
            ..wgpu::Limits::downlevel_webgl2_defaults().using_resolution(adapter.limits())
        },
        memory_hints: wgpu::MemoryHints::Manual {
            suballocated_device_memory_block_size: 1 << 20..8 << 20,
        },
        ..Default::default()
    }))
}

fn extent(size: Size) -> wgpu::Extent3d {
    wgpu::Extent3d {
        width: size.width as u32,
        height: size.height as u32,
        depth_or_array_layers: 1,
    }
}

fn uniforms(quad: &Quad, window: Size, edges: Edges) -> Uniforms {
    let floats = |Rect { x, y, width, height }| [x, y, width, height].map(|value| value as f32);
    let sprite = quad.sprite.size();
    let Mapping { origin, right, down, sharpness } = Mapping::of(quad);
    let has_transform = !quad.transform.is_none();
    let sharpness = if has_transform { sharpness } else { [quad.sharpness(); 2] };
    // The CPU rounds alpha to a byte before it compares.
    let opaque_from = (f32::from(edges.opaque_from(quad)) - 0.5) / 255.0;
    [
        floats(quad.extent()),
        floats(quad.sprite.content()),
        [sprite.width, sprite.height, window.width, window.height].map(|value| value as f32),
        [right[0], right[1], down[0], down[1]],
        [origin[0], origin[1], sharpness[0], sharpness[1]],
        [opaque_from, f32::from(has_transform), 0.0, 0.0],
    ]
}
