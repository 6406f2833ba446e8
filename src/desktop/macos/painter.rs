//! The two ways to draw on a view: a Metal layer that wgpu adds to it, or a layer that holds an
//! image.

use std::ptr::{self, NonNull};
use std::sync::Arc;

use anyhow::Context;
use deskimp_core::model::scene::Scene;
use dispatch2::MainThreadBound;
use objc2::rc::Retained;
use objc2::{MainThreadMarker, MainThreadOnly, Message};
use objc2_app_kit::NSView;
use objc2_core_foundation::{CFData, CFRetained};
use objc2_core_graphics::{
    CGBitmapInfo, CGColorRenderingIntent, CGColorSpace, CGDataProvider, CGImage, CGImageAlphaInfo,
    kCGColorSpaceSRGB,
};
use objc2_foundation::{NSPoint, NSRect, NSSize};
use objc2_quartz_core::{CALayer, CAMetalLayer};
use wgpu::rwh::{
    AppKitWindowHandle, DisplayHandle, HandleError, HasDisplayHandle, HasWindowHandle, WindowHandle,
};

use crate::desktop::RendererChoice;
use crate::desktop::gpu_surface::{GpuWindow, is_software};
use crate::desktop::painter::Painter;
use crate::render::{Edges, cpu};

pub fn new(choice: RendererChoice, view: &NSView) -> Painter {
    if choice == RendererChoice::Cpu {
        return Painter::cpu("as asked");
    }
    let handle = Arc::new(SendableView(MainThreadBound::new(view.retain(), view.mtm())));
    Painter::gpu(move || {
        let instance = wgpu::InstanceDescriptor {
            backends: wgpu::Backends::METAL,
            flags: wgpu::InstanceFlags::empty(),
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        };
        let window = GpuWindow::new(instance, Arc::clone(&handle));
        move || window?.start(|adapter| choice == RendererChoice::Gpu || !is_software(adapter))
    })
}

/// Adds a layer with the scene at the top left of the view, at `scale` pixels to the point.
pub fn add_image(view: &NSView, scene: &Scene, scale: f64) -> anyhow::Result<Retained<CALayer>> {
    let image = render(scene).context("Core Graphics refused the picture")?;
    let points = |pixels: i32| f64::from(pixels) / scale;
    let size = NSSize::new(points(scene.bounds.width), points(scene.bounds.height));
    let layer = CALayer::new();
    layer.setFrame(NSRect::new(NSPoint::new(0.0, view.bounds().size.height - size.height), size));
    // SAFETY: a layer's contents may be a CGImage.
    unsafe { layer.setContents(Some(image.as_ref())) };
    view.layer().context("the view has no layer")?.addSublayer(&layer);
    Ok(layer)
}

/// Sets whether Metal's frames show with the current transaction, or in their own time.
pub fn present_with_transaction(view: &NSView, is_joined: bool) {
    // SAFETY: the list holds only layers, and nothing changes it while it is read.
    let layers = view.layer().and_then(|root| unsafe { root.sublayers() });
    for layer in layers.map(|layers| layers.to_vec()).unwrap_or_default() {
        if let Some(metal) = layer.downcast_ref::<CAMetalLayer>() {
            metal.setPresentsWithTransaction(is_joined);
        }
    }
}

/// wgpu adds a layer for each surface, and leaves it behind with its last frame and its device.
pub fn remove_layers(view: &NSView) {
    if let Some(root) = view.layer() {
        // SAFETY: the view has no subviews, so AppKit owns none of its layers.
        unsafe { root.setSublayers(None) };
    }
}

fn render(scene: &Scene) -> Option<CFRetained<CGImage>> {
    let bytes = CFData::from_bytes(cpu::render(scene, Edges::Blended).as_flattened());
    let provider = CGDataProvider::with_cf_data(Some(&bytes))?;
    let (width, height) = (scene.bounds.width as usize, scene.bounds.height as usize);
    // SAFETY: the constant never changes, the bytes are as described, and `decode` may be null.
    unsafe {
        CGImage::new(
            width,
            height,
            8,
            32,
            width * 4,
            CGColorSpace::with_name(Some(kCGColorSpaceSRGB)).as_deref(),
            CGBitmapInfo(CGImageAlphaInfo::PremultipliedLast.0),
            Some(&provider),
            ptr::null(),
            true,
            CGColorRenderingIntent::RenderingIntentDefault,
        )
    }
}

/// A view in a form that wgpu may send between threads. We use it only on the main one.
struct SendableView(MainThreadBound<Retained<NSView>>);

impl HasWindowHandle for SendableView {
    fn window_handle(&self) -> Result<WindowHandle<'_>, HandleError> {
        let view: &NSView = self.0.get(MainThreadMarker::new().ok_or(HandleError::Unavailable)?);
        let raw = AppKitWindowHandle::new(NonNull::from(view).cast());
        // SAFETY: `self` retains the view for as long as the handle is borrowed.
        Ok(unsafe { WindowHandle::borrow_raw(raw.into()) })
    }
}

impl HasDisplayHandle for SendableView {
    fn display_handle(&self) -> Result<DisplayHandle<'_>, HandleError> {
        Ok(DisplayHandle::appkit())
    }
}
