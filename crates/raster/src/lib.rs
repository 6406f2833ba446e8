//! Drawing with the CPU: a Scene, or an egui window's meshes, to pixels. Like wgpu and the
//! compositors, it works on premultiplied sRGB bytes.
#![deny(clippy::print_stdout, clippy::print_stderr)]

pub mod cpu;
#[cfg(feature = "mesh")]
pub mod mesh;

use deskimp_core::model::scene::Quad;

/// What the desktop does with a window's half-transparent pixels.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Edges {
    /// A compositor blends them with what is behind.
    Blended,
    /// There is no compositor, so they would show as if over black. We draw them opaque instead,
    /// and the window is cut to shape.
    CutOut,
}

impl Edges {
    /// The least alpha at which one of this quad's pixels is drawn opaque.
    pub fn opaque_from(self, quad: &Quad) -> u8 {
        match self {
            Self::Blended => u8::MAX,
            Self::CutOut if quad.transform.is_none() => 1,
            // Fainter pixels are cut away unless they lie on another quad, and there they must blend.
            Self::CutOut => 96,
        }
    }
}
