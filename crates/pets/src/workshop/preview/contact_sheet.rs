//! The contact sheet: every frame on one labelled page, with a v2's gaze on the right.

use std::time::Duration;

use deskimp_core::model::geometry::{Point, Rect, Size};
use deskimp_core::model::text::one_line;
use deskimp_paint::canvas::{Canvas, Shapes};
use deskimp_paint::fonts::Fonts;
use deskimp_paint::theme::Colour;
use image::RgbaImage;

use super::cells::PreviewCells;
use super::lettering::{Lettering, TextPen};
use super::{BACKGROUND, gaze_diagram};
use crate::pet::grid::Grid;
use crate::pet::row::Row;
use crate::pet::{Clip, Pet};
use crate::workshop::{PetSource, sheet};

const PAPER: Colour = [30, 28, 39, 255];
pub const PANEL: Colour = [40, 38, 52, 255];
const INK: Colour = [241, 239, 247, 255];
const FAINT_INK: Colour = [166, 162, 184, 255];
const TITLE: TextPen = TextPen { size: 76, bold: true, colour: INK };
const SUBTITLE: TextPen = TextPen { size: 30, bold: false, colour: FAINT_INK };
pub const HEADING: TextPen = TextPen { size: 32, bold: true, colour: INK };
pub const REMARK: TextPen = TextPen { size: 26, bold: false, colour: FAINT_INK };
const CAPTION: TextPen = TextPen { size: 21, bold: false, colour: FAINT_INK };

const MARGIN: i32 = 72;
const HEADER_HEIGHT: i32 = 230;
const HEADING_HEIGHT: i32 = 58;
const CAPTION_HEIGHT: i32 = 36;
const GAP: i32 = 10;
/// The space around a cell in its tile, so that the rounded corners cut nothing off.
const PADDING: i32 = 5;
const RADIUS: f32 = 16.0;
const TILE: Size = Size::new(Grid::V2.cell.width + 2 * PADDING, Grid::V2.cell.height + 2 * PADDING);
const PITCH: Size = Size::new(TILE.width + GAP, TILE.height + CAPTION_HEIGHT);
const COLUMNS: usize = 8;
/// The most frames shown for a row. A manifest may list a thousand.
const MAX_FRAMES: usize = 4 * COLUMNS;
const ROWS_WIDTH: i32 = COLUMNS as i32 * PITCH.width - GAP;
/// The width of the gaze panel, which fits one tile for each row.
const GAZE_WIDTH: i32 = Row::ALL.len() as i32 * PITCH.width - GAP;
const DESKTOPS: [(&str, Colour); 2] =
    [("On light", [250, 250, 252, 255]), ("On dark", [8, 8, 12, 255])];

/// A contact sheet that is being drawn.
pub struct ContactSheet<'a> {
    pub canvas: Canvas,
    pub lettering: Lettering<'a>,
    cells: &'a PreviewCells,
}

/// Draws the contact sheet as a PNG.
pub fn draw(source: &PetSource, cells: &PreviewCells, fonts: Option<&mut Fonts>) -> Vec<u8> {
    let pet = &source.pet;
    let has_gaze = pet.grid.version() == 2;
    let rows_end =
        HEADER_HEIGHT + Row::ALL.map(|row| height(&pet.animations[row])).iter().sum::<i32>();
    let strip = HEADING_HEIGHT + PITCH.height;
    let (desktops_x, desktops_width, end) = if has_gaze {
        (2 * MARGIN + ROWS_WIDTH, GAZE_WIDTH, rows_end)
    } else {
        (MARGIN, ROWS_WIDTH, rows_end + 2 * strip)
    };
    let size = Size::new(desktops_x + desktops_width + MARGIN, end + MARGIN - CAPTION_HEIGHT / 2);
    let canvas = Canvas::new(size).expect("the page is not empty");
    let mut page = ContactSheet { canvas, lettering: Lettering(fonts), cells };
    page.canvas.fill(Rect::at(Point::default(), size), 0.0, PAPER);
    page.header(source, size.width - 2 * MARGIN);

    let mut corner = Point::new(MARGIN, HEADER_HEIGHT);
    for row in Row::ALL {
        page.row(row, &pet.animations[row], corner);
        corner.y += height(&pet.animations[row]);
    }
    if has_gaze {
        corner = Point::new(desktops_x, HEADER_HEIGHT);
        page.heading("gaze", "16 directions, clockwise from straight up", corner);
        let room = 7 * strip - HEADING_HEIGHT - CAPTION_HEIGHT;
        let panel = Rect::new(corner.x, corner.y + HEADING_HEIGHT, GAZE_WIDTH, room);
        page.canvas.fill(panel, RADIUS, PANEL);
        gaze_diagram::draw(&mut page, pet.grid, panel.center());
        corner.y += 7 * strip;
    }
    for (name, colour) in DESKTOPS {
        page.desktop(name, colour, corner, desktops_width);
        corner.y += strip;
    }
    let image =
        RgbaImage::from_raw(size.width as u32, size.height as u32, page.canvas.into_bytes());
    sheet::encode_png(&image.expect("sized by the canvas"))
}

fn height(clip: &Clip) -> i32 {
    HEADING_HEIGHT + clip.frames.len().min(MAX_FRAMES).div_ceil(COLUMNS) as i32 * PITCH.height
}

fn facts(pet: &Pet) -> String {
    let (Size { width, height }, cell) = (pet.grid.sheet_size(), pet.grid.cell);
    format!(
        "v{}  ·  {width}×{height}  ·  cells of {}×{}",
        pet.grid.version(),
        cell.width,
        cell.height
    )
}

fn purpose(row: Row) -> &'static str {
    match row {
        Row::Idle => "at rest",
        Row::RunningRight => "dragged right",
        Row::RunningLeft => "dragged left",
        Row::Waving => "a greeting",
        Row::Jumping => "under the pointer",
        Row::Failed => "an agent failed",
        Row::Waiting => "an agent is waiting",
        Row::Working => "an agent is working",
        Row::Review => "an agent is done",
    }
}

impl ContactSheet<'_> {
    /// Draws a cell, and returns whether it had anything in it.
    pub fn pose(&mut self, cell: usize, centre: Point) -> bool {
        let size = self.cells.size;
        let area = Rect::at(centre - Point::new(size.width / 2, size.height / 2), size);
        self.cells.get(cell).map(|sprite| self.canvas.image(sprite, area)).is_some()
    }

    /// Draws the pet's name and description. Text that no font can draw is left out, since it would
    /// show as boxes.
    fn header(&mut self, source: &PetSource, room: i32) {
        let Self { canvas, lettering, .. } = self;
        let mut names =
            source.pet.display_name.clone().into_iter().chain([one_line(&source.name, 60)]);
        let name = names.find(|name| lettering.covers(name)).unwrap_or("Pet".into());
        let facts = facts(&source.pet);
        let facts_width = lettering.width(&facts, REMARK) + REMARK.size;
        lettering.draw(canvas, &name, TITLE, Point::new(MARGIN, 108), room - facts_width - MARGIN);
        let start = Point::new(MARGIN + room - facts_width + REMARK.size, 122);
        lettering.draw(canvas, &facts, REMARK, start, facts_width);
        let description = source.manifest.get("description");
        let description = description.and_then(|value| Some(one_line(value.as_str()?, 300)));
        if let Some(text) = description.filter(|text| lettering.covers(text)) {
            lettering.draw(canvas, &text, SUBTITLE, Point::new(MARGIN, 182), room);
        }
    }

    fn heading(&mut self, name: &str, remark: &str, corner: Point) {
        let start = corner + Point::new(2, HEADING_HEIGHT / 2);
        let width = self.lettering.draw(&mut self.canvas, name, HEADING, start, ROWS_WIDTH) + 20;
        let start = start + Point::new(width, 2);
        self.lettering.draw(&mut self.canvas, remark, REMARK, start, ROWS_WIDTH - width);
    }

    fn caption(&mut self, text: &str, tile: Rect) {
        let centre = Point::new(tile.center().x, tile.bottom() + CAPTION_HEIGHT / 2);
        self.lettering.centre(&mut self.canvas, text, CAPTION, centre);
    }

    fn row(&mut self, row: Row, clip: &Clip, corner: Point) {
        let length: Duration = clip.frames.iter().map(|frame| frame.duration).sum();
        let count = match clip.frames.len() {
            1 => "1 frame".into(),
            count if count > MAX_FRAMES => format!("the first {MAX_FRAMES} of {count} frames"),
            count => format!("{count} frames"),
        };
        let remark = format!("{}  ·  {count}  ·  {:.2} s", purpose(row), length.as_secs_f64());
        self.heading(row.name(), &remark, corner);
        for slot in 0..clip.frames.len().min(MAX_FRAMES).next_multiple_of(COLUMNS) {
            let tile = tile(corner, slot % COLUMNS, slot / COLUMNS);
            let Some(frame) = clip.frames.get(slot) else {
                self.canvas.fill(tile, RADIUS, PANEL);
                continue;
            };
            let is_drawn = self.cells.get(frame.cell).is_some();
            self.canvas.fill(tile, RADIUS, if is_drawn { BACKGROUND } else { PANEL });
            if !self.pose(frame.cell, tile.center()) {
                self.lettering.centre(&mut self.canvas, "blank", REMARK, tile.center());
            }
            self.caption(&format!("{:.0} ms", frame.duration.as_secs_f64() * 1e3), tile);
        }
    }

    /// Draws one pose from each row, as it would stand on a desktop of this colour.
    fn desktop(&mut self, name: &str, colour: Colour, corner: Point, width: i32) {
        self.heading(name, "", corner);
        let band = Rect { width, ..tile(corner, 0, 0) };
        self.canvas.fill(band, RADIUS, colour);
        let has_room_for_all = width >= GAZE_WIDTH;
        let rows = Row::ALL.into_iter().filter(|&row| has_room_for_all || row != Row::RunningLeft);
        for (column, row) in rows.enumerate() {
            let (frames, tile) = (&self.cells.played[row].frames, tile(corner, column, 0));
            self.pose(frames[frames.len() / 2].cell, tile.center());
            self.caption(row.name(), tile);
        }
    }
}

fn tile(corner: Point, column: usize, line: usize) -> Rect {
    let offset =
        Point::new(column as i32 * PITCH.width, HEADING_HEIGHT + line as i32 * PITCH.height);
    Rect::at(corner + offset, TILE)
}
