//! The system's fonts for egui: the same as the cards use, each mapped when a letter first needs it.

use std::sync::{Arc, Mutex};

use deskimp_core::activity::card::Typeface;
use deskimp_core::model::geometry::{Point, Rect, Size};
use deskimp_paint::canvas::Canvas;
use deskimp_paint::fonts::{Fonts, Style};
use egui::epaint::text::{
    FallbackRequest, FontInsert, FontPriority, FontProvider, GlyphBitmap, GlyphRasterizer,
    GlyphRasterizerRequest, RasterizedGlyph, VariationCoords, has_emoji_presentation,
};
use egui::{ColorImage, Context, FontData, FontFamily, FontTweak, vec2};

pub fn install(context: &Context) -> anyhow::Result<()> {
    let fonts = Fonts::load().map_err(anyhow::Error::msg)?;
    let provider = Arc::new(SystemFontProvider(Mutex::new(fonts)));
    context.add_font_provider(provider.clone());
    let emoji = GlyphRasterizer::new("emoji", move |request| provider.colour_emoji(request));
    context.add_glyph_rasterizer(emoji.with_priority(FontPriority::Highest));
    Ok(())
}

pub fn bold_family() -> FontFamily {
    FontFamily::Name("bold".into())
}

/// Gives egui the system's fonts.
struct SystemFontProvider(Mutex<Fonts>);

impl SystemFontProvider {
    /// Draws a colour emoji as a bitmap. egui draws only outlines, which colour fonts don't have.
    fn colour_emoji(&self, request: &GlyphRasterizerRequest) -> Option<RasterizedGlyph> {
        /// How far the middle of a line is above its baseline, in ems.
        const MIDDLE: f32 = 0.35;
        let (emoji, em) = (request.cluster, request.font_size_px);
        if !has_emoji_presentation(emoji) {
            return None;
        }
        let (mut fonts, style) = (self.0.lock().ok()?, Style::plain(em, 1.0));
        let size = Size::new(fonts.width(emoji, style) + 1, (em * 1.5) as i32);
        let mut canvas = Canvas::new(size)?;
        fonts.draw(&mut canvas, emoji, style, [0, 0, 0, 255], Rect::at(Point::default(), size));
        let sides = [size.width as usize, size.height as usize];
        let image = ColorImage::from_rgba_premultiplied(sides, &canvas.into_bytes());
        // An emoji that came out black is an outline, so leave it for egui to draw in the text's
        // colour.
        image.pixels().iter().find(|pixel| pixel.to_array()[..3] != [0; 3])?;
        let offset_px = vec2(0.0, -(size.height as f32 / 2.0 + em * MIDDLE).round());
        let bitmap = GlyphBitmap { image, offset_px, is_color: true };
        Some(RasterizedGlyph { bitmap, advance_px: size.width as f32 })
    }
}

impl FontProvider for SystemFontProvider {
    fn fonts_for_family(&self, family: &FontFamily) -> Vec<FontInsert> {
        Vec::from_iter(self.font_for(&FallbackRequest { cluster: "a", family }))
    }

    fn font_for(&self, request: &FallbackRequest) -> Option<FontInsert> {
        let is_bold = *request.family == bold_family();
        let typeface = match request.family {
            FontFamily::Monospace => Typeface::Monospace,
            _ if is_bold => Typeface::Bold,
            _ => Typeface::Plain,
        };
        let face = self.0.lock().ok()?.face_for(request.cluster, typeface)?;
        // A variable font holds every weight, and any other ignores this.
        let weight: f32 = if is_bold { 700.0 } else { 400.0 };
        let coords = VariationCoords::new([(b"wght", weight)]);
        let (name, index) = (format!("{} {weight}", face.name), face.index);
        let data = FontData::from_blob(Arc::new(face), index);
        let data = data.tweak(FontTweak { coords, ..FontTweak::default() });
        Some(FontInsert { name, data, families: Vec::new() })
    }
}
