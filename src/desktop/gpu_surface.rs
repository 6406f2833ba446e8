//! A wgpu swapchain on one window. Any failure is an error, so that the caller can fall back.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Once, OnceLock};

use anyhow::{Context, anyhow, bail};
use deskimp_core::model::geometry::Size;
use deskimp_core::model::scene::Scene;
use wgpu::{AdapterInfo, CompositeAlphaMode, CurrentSurfaceTexture, DeviceType, TextureFormat};

use super::painter::DrawTarget;
use crate::render::{Edges, gpu};

/// A wgpu device and swapchain that draw Scenes on one window.
pub struct GpuSurface {
    renderer: gpu::Renderer,
    surface: wgpu::Surface<'static>,
    device: wgpu::Device,
    queue: wgpu::Queue,
    configuration: wgpu::SurfaceConfiguration,
    is_configured: bool,
    /// The first error or device loss, which wgpu reports through callbacks.
    failure: Arc<OnceLock<String>>,
    description: String,
}

/// A window that wgpu knows, with no device yet. macOS allows making one only on the main thread.
pub struct GpuWindow(wgpu::Instance, wgpu::Surface<'static>);

impl GpuWindow {
    pub fn new(
        instance: wgpu::InstanceDescriptor,
        window: impl wgpu::DisplayAndWindowHandle + 'static,
    ) -> anyhow::Result<Self> {
        surviving_panics(|| {
            let instance = wgpu::Instance::new(instance);
            let surface = instance.create_surface(window).map_err(|_| anyhow!("no driver"))?;
            Ok(Self(instance, surface))
        })
    }

    /// Of the adapters that `accepts` allows, starts the one that uses the least power.
    pub fn start(self, accepts: impl Fn(&AdapterInfo) -> bool) -> anyhow::Result<GpuSurface> {
        surviving_panics(|| GpuSurface::new(self, accepts))
    }
}

impl GpuSurface {
    fn new(
        GpuWindow(instance, surface): GpuWindow,
        accepts: impl Fn(&AdapterInfo) -> bool,
    ) -> anyhow::Result<Self> {
        let adapter = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()))
            .into_iter()
            .filter(|adapter| {
                accepts(&adapter.get_info()) && adapter.is_surface_supported(&surface)
            })
            .min_by_key(|adapter| power_rank(adapter.get_info().device_type))
            .context("no suitable adapter can draw on this display")?;
        let info = adapter.get_info();

        let offered = surface.get_capabilities(&adapter);
        let is_plain = |format: &TextureFormat| {
            matches!(format, TextureFormat::Bgra8Unorm | TextureFormat::Rgba8Unorm)
        };
        let format =
            offered.formats.iter().copied().find(is_plain).context("no 8-bit RGBA surface")?;
        let is_software_gl = info.backend == wgpu::Backend::Gl && is_software(&info);
        let alpha_mode = transparent_mode(&offered.alpha_modes, is_software_gl)
            .context("no transparent surface")?;
        let defaults = surface.get_default_config(&adapter, 1, 1).context("no usable surface")?;
        // Waiting for the display would stall input. We draw seldom, and the compositor syncs us.
        let present_mode = wgpu::PresentMode::AutoNoVsync;
        let configuration =
            wgpu::SurfaceConfiguration { format, alpha_mode, present_mode, ..defaults };

        let (device, queue) = gpu::request_device(&adapter)?;
        let failure = Arc::<OnceLock<String>>::default();
        let (on_error, on_loss) = (Arc::clone(&failure), Arc::clone(&failure));
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            drop(on_error.set(error.to_string()))
        }));
        device.set_device_lost_callback(move |_, cause| {
            drop(on_loss.set(format!("the device was lost: {cause}")))
        });
        let renderer = gpu::Renderer::new(device.clone(), queue.clone(), format);
        let description = format!("{} on {:?}", info.name, info.backend);
        let this = Self {
            renderer,
            surface,
            device,
            queue,
            configuration,
            is_configured: false,
            failure,
            description,
        };
        this.check().map(|()| this)
    }

    fn draw_frame(&mut self, scene: &Scene, edges: Edges, window: Size) -> anyhow::Result<()> {
        let size = (window.width.max(1) as u32, window.height.max(1) as u32);
        let is_current = std::mem::replace(&mut self.is_configured, true)
            && size == (self.configuration.width, self.configuration.height);
        (self.configuration.width, self.configuration.height) = size;
        let frame = acquire(|is_outdated| {
            if is_outdated || !is_current {
                self.surface.configure(&self.device, &self.configuration);
                self.check()?;
            }
            Ok(self.surface.get_current_texture())
        })?;
        if let Some(frame) = frame {
            self.renderer.render(scene, edges, &frame.texture);
            self.queue.present(frame);
        }
        Ok(())
    }

    fn check(&self) -> anyhow::Result<()> {
        self.failure.get().map_or(Ok(()), |cause| Err(anyhow!("{cause}")))
    }
}

impl DrawTarget for GpuSurface {
    fn draw(&mut self, scene: &Scene, edges: Edges, window: Size) -> anyhow::Result<()> {
        surviving_panics(|| self.draw_frame(scene, edges, window))?;
        self.check()
    }

    fn description(&self) -> &str {
        &self.description
    }
}

pub fn is_software(adapter: &AdapterInfo) -> bool {
    adapter.device_type == DeviceType::Cpu
}

/// Ranks adapters as wgpu does when asked for low power. Lower is better.
fn power_rank(kind: DeviceType) -> u8 {
    match kind {
        DeviceType::IntegratedGpu => 0,
        DeviceType::DiscreteGpu => 1,
        DeviceType::Other => 2,
        DeviceType::VirtualGpu => 3,
        DeviceType::Cpu => 4,
    }
}

/// Picks an alpha mode that keeps the window transparent. wgpu reports every GL surface as opaque,
/// and only the software driver is known to keep alpha anyway.
fn transparent_mode(
    offered: &[CompositeAlphaMode],
    is_software_gl: bool,
) -> Option<CompositeAlphaMode> {
    [CompositeAlphaMode::PreMultiplied, CompositeAlphaMode::Inherit]
        .into_iter()
        .chain(is_software_gl.then_some(CompositeAlphaMode::Opaque))
        .find(|mode| offered.contains(mode))
}

/// The texture for the next frame. `ask` is told whether the surface was found outdated.
///
/// A still pet may have no later frame, so getting no texture is an error, and the painter then draws
/// the frame another way. The exception is a covered window, which only macOS reports, and which its
/// back end draws again when it is uncovered.
fn acquire(
    mut ask: impl FnMut(bool) -> anyhow::Result<CurrentSurfaceTexture>,
) -> anyhow::Result<Option<wgpu::SurfaceTexture>> {
    let answer = match ask(false)? {
        CurrentSurfaceTexture::Outdated => ask(true)?,
        answer => answer,
    };
    match answer {
        CurrentSurfaceTexture::Success(frame) | CurrentSurfaceTexture::Suboptimal(frame) => {
            Ok(Some(frame))
        }
        CurrentSurfaceTexture::Occluded => Ok(None),
        CurrentSurfaceTexture::Timeout => bail!("the surface gave no frame in time"),
        CurrentSurfaceTexture::Outdated => bail!("the surface stayed outdated"),
        CurrentSurfaceTexture::Lost | CurrentSurfaceTexture::Validation => {
            bail!("the surface was lost")
        }
    }
}

/// Turns a panic into an error, since wgpu's back ends panic on some driver faults.
fn surviving_panics<T>(work: impl FnOnce() -> anyhow::Result<T>) -> anyhow::Result<T> {
    thread_local!(static IS_IN_DRIVER: Cell<bool> = const { Cell::new(false) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let report = panic::take_hook();
        // An unusable driver is common, so its panic is logged without a backtrace.
        panic::set_hook(Box::new(move |fault| match IS_IN_DRIVER.get() {
            true => tracing::debug!("{fault}"),
            false => report(fault),
        }));
    });
    IS_IN_DRIVER.set(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    IS_IN_DRIVER.set(false);
    outcome.unwrap_or_else(|_| Err(anyhow!("the driver failed")))
}

#[cfg(test)]
mod tests {
    use CurrentSurfaceTexture::{Occluded, Outdated, Timeout};

    use super::*;

    #[test]
    fn a_frame_that_times_out_or_stays_outdated_is_not_drawn() {
        assert!(acquire(|_| Ok(Timeout)).is_err());
        assert!(acquire(|_| Ok(Outdated)).is_err());
        let once_outdated = |is_renewed| Ok(if is_renewed { Occluded } else { Outdated });
        assert!(acquire(once_outdated).is_ok_and(|frame| frame.is_none()));
    }

    #[test]
    fn an_opaque_surface_serves_only_in_software_gl() {
        use CompositeAlphaMode::{Opaque, PreMultiplied};
        assert_eq!(transparent_mode(&[Opaque], false), None);
        assert_eq!(transparent_mode(&[Opaque], true), Some(Opaque));
        assert_eq!(transparent_mode(&[Opaque, PreMultiplied], false), Some(PreMultiplied));
    }
}
