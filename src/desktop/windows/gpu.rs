//! Starting wgpu on DirectX 12, without loading a driver that would be of no use.

use std::num::NonZeroIsize;
use std::ptr::null;
use std::rc::Rc;

use deskimp_core::model::diagnostic::{Diagnostic, Topic};
use wgpu::rwh::{
    DisplayHandle, HandleError, HasDisplayHandle, HasWindowHandle, Win32WindowHandle, WindowHandle,
};
use windows_sys::Win32::Graphics::Gdi::{
    DISPLAY_DEVICE_ATTACHED_TO_DESKTOP, DISPLAY_DEVICEW, EnumDisplayDevicesW,
};
use windows_sys::Win32::UI::WindowsAndMessaging::{GetSystemMetrics, SM_REMOTESESSION};

use super::window::{OwnedWindow, from_wide};
use crate::desktop::RendererChoice;
use crate::desktop::gpu_surface::{GpuSurface, GpuWindow, is_software};
use crate::desktop::painter::Painter;

const NO_GPU: &str = "this display has no GPU";

/// A painter for `window`, which must be a [composed](super::canvas::composed) one.
pub fn painter(choice: RendererChoice, window: Rc<OwnedWindow>) -> Painter {
    match choice {
        RendererChoice::Cpu => Painter::cpu("as asked"),
        RendererChoice::Auto if !has_gpu() => Painter::cpu(NO_GPU),
        _ => Painter::gpu(move || {
            let target = SendableHwnd(window.handle() as isize);
            move || start(choice, target)
        }),
    }
}

fn start(choice: RendererChoice, target: SendableHwnd) -> anyhow::Result<GpuSurface> {
    let mut instance = wgpu::InstanceDescriptor {
        backends: wgpu::Backends::DX12,
        flags: wgpu::InstanceFlags::empty(),
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    };
    let dx12 = &mut instance.backend_options.dx12;
    // A swapchain made straight on a window is opaque.
    dx12.presentation_system = wgpu::Dx12SwapchainKind::DxgiFromVisual;
    // FXC comes with Windows. DXC would be loaded from anywhere on PATH.
    dx12.shader_compiler = wgpu::Dx12Compiler::Fxc;
    // Waiting for a display that is off would stall the event loop.
    dx12.latency_waitable_object = wgpu::Dx12UseFrameLatencyWaitableObject::None;
    GpuWindow::new(instance, target)?
        .start(|adapter| choice == RendererChoice::Gpu || !is_software(adapter))
}

/// `doctor`'s line for what `--renderer auto` would try.
pub fn probe() -> Diagnostic {
    match has_gpu() {
        true => Diagnostic::ok(Topic::Renderer, "there is a GPU, so wgpu is tried first"),
        false => Diagnostic::ok(Topic::Renderer, format!("cpu: {NO_GPU}")),
    }
}

fn has_gpu() -> bool {
    let adapter = |index| {
        let size = size_of::<DISPLAY_DEVICEW>() as u32;
        let mut device = DISPLAY_DEVICEW { cb: size, ..Default::default() };
        // SAFETY: The structure states its own size.
        (unsafe { EnumDisplayDevicesW(null(), index, &mut device, 0) } != 0).then_some(device)
    };
    // SAFETY: It takes only a number.
    let is_remote = unsafe { GetSystemMetrics(SM_REMOTESESSION) } != 0;
    let mut adapters = (0..).map_while(adapter);
    !is_remote
        && adapters.any(|device| {
            device.StateFlags & DISPLAY_DEVICE_ATTACHED_TO_DESKTOP != 0
                && is_hardware(&from_wide(&device.DeviceID))
        })
}

/// Whether this device id is a real GPU. Vendor 1414 is Microsoft, whose adapters are virtual. On
/// Arm the GPU is not on the PCI bus.
fn is_hardware(id: &str) -> bool {
    let id = id.to_ascii_uppercase();
    (id.starts_with(r"PCI\") || id.starts_with(r"ACPI\"))
        && !["VEN_0000", "VEN_1414"].iter().any(|vendor| id.contains(vendor))
}

/// A window's handle in a form that wgpu may send between threads.
struct SendableHwnd(isize);

impl HasWindowHandle for SendableHwnd {
    fn window_handle(&self) -> Result<WindowHandle<'_>, HandleError> {
        let handle = NonZeroIsize::new(self.0).ok_or(HandleError::Unavailable)?;
        // SAFETY: The painter holds the window, and drops its surface first.
        Ok(unsafe { WindowHandle::borrow_raw(Win32WindowHandle::new(handle).into()) })
    }
}

impl HasDisplayHandle for SendableHwnd {
    fn display_handle(&self) -> Result<DisplayHandle<'_>, HandleError> {
        Ok(DisplayHandle::windows())
    }
}
