//! Choosing what wgpu may draw with, before any driver is loaded.
//!
//! A compositor may end a client whose pictures come from a GPU other than its own. Vulkan also
//! wakes every GPU just to list it, so on a machine with several, `auto` does not start wgpu.

use std::path::Path;

use anyhow::anyhow;
use deskimp_core::model::diagnostic::{Diagnostic, Topic};
use rustix::fs::Dev;
use wgpu::{AdapterInfo, Backends};

use super::devices::DisplayGpu;
use crate::desktop::RendererChoice;
use crate::desktop::gpu_surface::{GpuSurface, GpuWindow, is_software};
use crate::desktop::painter::Painter;

const NO_GPU: &str = "this display names no GPU";
const SEVERAL_GPUS: &str = "starting wgpu would wake this machine's other GPU";

/// A display that wgpu might draw on.
pub trait GpuDisplay {
    /// The only wgpu back end whose software driver works on this kind of display.
    const IN_SOFTWARE: Backends;

    /// The number of the device file that the display draws with.
    fn device(&self) -> Option<Dev>;
}

/// One way to start wgpu.
#[derive(Debug, Clone, PartialEq)]
enum GpuAttempt {
    /// Vulkan on this GPU. GL is not tried, since it never says whether it keeps alpha.
    Hardware(DisplayGpu),
    Software(Backends),
}

impl GpuAttempt {
    fn backends(&self) -> Backends {
        match self {
            Self::Hardware(_) => Backends::VULKAN,
            Self::Software(backends) => *backends,
        }
    }

    fn accepts(&self, adapter: &AdapterInfo) -> bool {
        match self {
            Self::Hardware(gpu) => {
                !is_software(adapter)
                    && gpu.is_adapter(adapter.vendor, adapter.device, &adapter.device_pci_bus_id)
            }
            Self::Software(_) => is_software(adapter),
        }
    }
}

/// What to try, in order, or why the CPU draws.
fn plan(
    choice: RendererChoice,
    find_gpu: impl FnOnce() -> Option<DisplayGpu>,
    in_software: Backends,
) -> Result<Vec<GpuAttempt>, &'static str> {
    match choice {
        RendererChoice::Cpu => Err("as asked"),
        RendererChoice::Auto => match find_gpu().ok_or(NO_GPU)? {
            gpu if gpu.is_alone => Ok(vec![GpuAttempt::Hardware(gpu)]),
            _ => Err(SEVERAL_GPUS),
        },
        RendererChoice::Gpu => {
            let hardware = find_gpu().map(GpuAttempt::Hardware);
            Ok(hardware.into_iter().chain([GpuAttempt::Software(in_software)]).collect())
        }
    }
}

fn plan_for<D: GpuDisplay>(
    display: &D,
    choice: RendererChoice,
) -> Result<Vec<GpuAttempt>, &'static str> {
    plan(choice, || DisplayGpu::find(Path::new("/sys"), display.device()?), D::IN_SOFTWARE)
}

/// A painter for this window, which uses the GPU if `choice` and the machine allow it.
pub fn painter<W>(display: &impl GpuDisplay, choice: RendererChoice, window: W) -> Painter
where
    W: wgpu::DisplayAndWindowHandle + Clone + std::fmt::Debug + 'static,
{
    let attempts = match plan_for(display, choice) {
        Ok(attempts) => attempts,
        Err(reason) => return Painter::cpu(reason),
    };
    Painter::gpu(move || {
        let (attempts, window) = (attempts.clone(), window.clone());
        move || start(&attempts, window)
    })
}

fn start<W>(attempts: &[GpuAttempt], window: W) -> anyhow::Result<GpuSurface>
where
    W: wgpu::DisplayAndWindowHandle + Clone + std::fmt::Debug + 'static,
{
    let mut causes = Vec::new();
    for attempt in attempts {
        let instance = wgpu::InstanceDescriptor {
            backends: attempt.backends(),
            flags: wgpu::InstanceFlags::empty(),
            ..wgpu::InstanceDescriptor::new_with_display_handle(Box::new(window.clone()))
        };
        let name = if attempt.backends() == Backends::GL { "GL" } else { "Vulkan" };
        let opened = GpuWindow::new(instance, window.clone());
        match opened.and_then(|window| window.start(|adapter| attempt.accepts(adapter))) {
            Ok(surface) => return Ok(surface),
            Err(error) => causes.push(format!("{name}: {error:#}")),
        }
    }
    Err(anyhow!(causes.join("; ")))
}

/// `doctor`'s line for what `--renderer auto` would try.
pub fn probe(display: &impl GpuDisplay) -> Diagnostic {
    match plan_for(display, RendererChoice::Auto) {
        Ok(_) => Diagnostic::ok(Topic::Renderer, "there is a GPU, so wgpu is tried first"),
        Err(reason) => Diagnostic::ok(Topic::Renderer, format!("cpu: {reason}")),
    }
}

#[cfg(test)]
mod tests {
    use super::GpuAttempt::{Hardware, Software};
    use super::*;

    const ALONE: DisplayGpu = DisplayGpu { pci: None, is_alone: true };
    const ONE_OF_TWO: DisplayGpu = DisplayGpu { pci: None, is_alone: false };

    #[test]
    fn auto_starts_wgpu_only_on_the_displays_gpu_and_only_if_there_is_no_other() {
        let auto = |gpu| plan(RendererChoice::Auto, || gpu, Backends::GL);
        assert_eq!(auto(Some(ALONE)), Ok(vec![Hardware(ALONE)]));
        assert_eq!(auto(Some(ONE_OF_TWO)), Err(SEVERAL_GPUS));
        assert_eq!(auto(None), Err(NO_GPU));
    }

    #[test]
    fn gpu_tries_the_displays_gpu_and_then_software() {
        let forced = |gpu| plan(RendererChoice::Gpu, || gpu, Backends::GL).unwrap();
        assert_eq!(forced(Some(ONE_OF_TWO)), [Hardware(ONE_OF_TWO), Software(Backends::GL)]);
        assert_eq!(forced(None), [Software(Backends::GL)]);
    }
}
