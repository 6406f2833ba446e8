//! Showing an agent's Markdown. Links, images and HTML are only text here: nothing is opened or fetched.

use egui::text::LayoutJob;
use egui::{Align, FontId, Frame, Grid, Label, Margin, RichText, Stroke, TextFormat, Ui, vec2};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::ui::theme::{self, Palette};

pub const LINE_HEIGHT: f32 = 21.0;
const INDENT: f32 = 22.0;
/// Deeper lists and quotes are indented no further.
const MAX_DEPTH: usize = 6;

/// A run of text in one style.
#[derive(Debug, Clone, Default, PartialEq)]
struct Span {
    text: String,
    is_bold: bool,
    is_italic: bool,
    is_struck: bool,
    is_code: bool,
}

/// A paragraph, heading, list item, table cell or piece of code.
#[derive(Debug, Default, PartialEq)]
struct Block {
    kind: BlockKind,
    /// How many lists and quotes it is in.
    depth: usize,
    /// The bullet or number before it.
    marker: Option<String>,
    spans: Vec<Span>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
enum BlockKind {
    #[default]
    Prose,
    Heading,
    Code,
    /// A cell of a table with this many columns.
    Cell(usize),
}

pub fn show(ui: &mut Ui, markdown: &str) {
    let blocks = parse(markdown);
    let is_one_table =
        |a: &Block, b: &Block| matches!(a.kind, BlockKind::Cell(_)) && a.kind == b.kind;
    for (index, group) in blocks.chunk_by(is_one_table).enumerate() {
        let block = &group[0];
        ui.horizontal_top(|ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            let (_, gutter) =
                ui.allocate_space(vec2(INDENT * block.depth.min(MAX_DEPTH) as f32, 0.0));
            if let Some(marker) = &block.marker {
                let (font, ink) = (FontId::proportional(14.0), Palette::of(ui.ctx()).faint);
                let corner = gutter.right_top() - vec2(7.0, -2.0);
                ui.painter().text(corner, egui::Align2::RIGHT_TOP, marker, font, ink);
            }
            ui.vertical(|ui| match block.kind {
                BlockKind::Cell(columns) => table(ui, index, group, columns),
                BlockKind::Code => {
                    code(ui, &block.spans.iter().map(|it| &*it.text).collect::<String>())
                }
                _ => _ = ui.add(Label::new(lay_out(ui, block)).wrap()),
            });
        });
    }
}

fn table(ui: &mut Ui, index: usize, cells: &[Block], columns: usize) {
    const GAP: f32 = 20.0;
    let widest = (ui.available_width() / columns as f32 - GAP).max(GAP);
    let grid = Grid::new(index).striped(true).spacing(vec2(GAP, 4.0)).max_col_width(widest);
    grid.show(ui, |ui| {
        for row in cells.chunks(columns) {
            row.iter().for_each(|cell| _ = ui.add(Label::new(lay_out(ui, cell)).wrap()));
            ui.end_row();
        }
    });
}

/// Draws text as it is, in a box.
pub fn code(ui: &mut Ui, text: &str) {
    let palette = Palette::of(ui.ctx());
    let frame = Frame::new().fill(palette.raised).corner_radius(theme::CONTROL_RADIUS);
    frame.inner_margin(Margin::symmetric(12, 9)).show(ui, |ui| {
        ui.set_width(ui.available_width());
        let text = RichText::new(text.trim_end()).font(FontId::monospace(12.5)).color(palette.text);
        ui.add(Label::new(text.line_height(Some(19.0))).wrap());
    });
}

fn lay_out(ui: &Ui, block: &Block) -> LayoutJob {
    let (palette, mut job) = (Palette::of(ui.ctx()), LayoutJob::default());
    for span in &block.spans {
        let font_id = match block.kind {
            BlockKind::Heading => theme::bold(15.5),
            _ if span.is_code => FontId::monospace(14.0),
            _ if span.is_bold => theme::bold(14.0),
            _ => FontId::proportional(14.0),
        };
        let color = if span.is_code { palette.accent_text } else { palette.text };
        let format = TextFormat {
            italics: span.is_italic,
            strikethrough: if span.is_struck { Stroke::new(1.0, color) } else { Stroke::NONE },
            line_height: Some(LINE_HEIGHT),
            valign: Align::TOP,
            ..TextFormat::simple(font_id, color)
        };
        job.append(&span.text, 0.0, format);
    }
    job
}

/// Gathers the parser's events into blocks.
#[derive(Default)]
struct Builder {
    blocks: Vec<Block>,
    current: Block,
    /// The style of the next text.
    style: Span,
    /// The lists and quotes that are open, each numbered list with its next number.
    nesting: Vec<Option<u64>>,
    /// How many columns the latest table has.
    columns: usize,
}

fn parse(markdown: &str) -> Vec<Block> {
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let mut builder = Builder::default();
    Parser::new_ext(markdown, options).for_each(|event| builder.take(event));
    builder.end_block();
    builder.blocks
}

impl Builder {
    fn take(&mut self, event: Event) {
        match event {
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                self.write(&text, false)
            }
            Event::Code(text) => self.write(&text, true),
            Event::SoftBreak | Event::HardBreak => self.write("\n", false),
            Event::TaskListMarker(is_done) => self.write(if is_done { "☑ " } else { "☐ " }, false),
            Event::Start(tag) => self.start(tag),
            Event::End(tag) => self.end(tag),
            _ => {}
        }
    }

    fn start(&mut self, tag: Tag) {
        match tag {
            Tag::Strong | Tag::TableHead => self.style.is_bold = true,
            Tag::Emphasis => self.style.is_italic = true,
            Tag::Strikethrough => self.style.is_struck = true,
            Tag::Table(columns) => {
                self.end_block();
                self.columns = columns.len().max(1);
            }
            Tag::TableCell => {
                self.current.kind = BlockKind::Cell(self.columns);
                // An empty cell keeps its place.
                self.write("", false);
            }
            Tag::Heading { .. } | Tag::CodeBlock(_) => {
                self.end_block();
                let is_code = matches!(tag, Tag::CodeBlock(_));
                self.current.kind = if is_code { BlockKind::Code } else { BlockKind::Heading };
            }
            Tag::List(_) | Tag::BlockQuote(_) => {
                self.end_block();
                self.nesting.push(if let Tag::List(first) = tag { first } else { None });
            }
            Tag::Item => {
                let number = self.nesting.last_mut().and_then(Option::as_mut);
                let number = number.map(|next| format!("{}.", std::mem::replace(next, *next + 1)));
                self.current.marker = Some(number.unwrap_or_else(|| "•".into()));
            }
            _ => {}
        }
    }

    fn end(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Strong => self.style.is_bold = false,
            TagEnd::Emphasis => self.style.is_italic = false,
            TagEnd::Strikethrough => self.style.is_struck = false,
            TagEnd::Link | TagEnd::Image => {}
            TagEnd::TableCell => self.end_block(),
            _ => {
                self.end_block();
                self.style = Span::default();
                if matches!(tag, TagEnd::List(_) | TagEnd::BlockQuote(_)) {
                    self.nesting.pop();
                }
            }
        }
    }

    fn write(&mut self, text: &str, is_code: bool) {
        self.current.spans.push(Span { text: text.into(), is_code, ..self.style });
    }

    fn end_block(&mut self) {
        if !self.current.spans.is_empty() {
            self.blocks
                .push(Block { depth: self.nesting.len(), ..std::mem::take(&mut self.current) });
        }
        self.current.kind = BlockKind::Prose;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_become_structure_and_html_stays_text() {
        let answer = "## Done\n\nIt **works** <b>now</b>.\n\n3. one\n   - `two`\n4. three\n\n```\na *b*\n```\n\n| a | b |\n|-|-|\n| | d |";
        let line = |block: Block| {
            let text: String = block.spans.iter().map(|span| &*span.text).collect();
            format!("{:?} {} {} {text}", block.kind, block.depth, block.marker.unwrap_or_default())
        };
        let expected = [
            "Heading 0  Done",
            "Prose 0  It works <b>now</b>.",
            "Prose 1 3. one",
            "Prose 2 • two",
            "Prose 1 4. three",
            "Code 0  a *b*\n",
            "Cell(2) 0  a",
            "Cell(2) 0  b",
            "Cell(2) 0  ",
            "Cell(2) 0  d",
        ];
        assert_eq!(parse(answer).into_iter().map(line).collect::<Vec<_>>(), expected);
    }
}
