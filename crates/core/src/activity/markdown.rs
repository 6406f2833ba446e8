//! Markdown as blocks of plain text.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

/// A paragraph, heading, list item, table or piece of code, without its marks.
#[derive(Default)]
pub struct TextBlock {
    pub kind: BlockKind,
    pub text: String,
    /// How many lists it is inside.
    pub depth: u8,
    /// The bullet or number, on an item's first block.
    pub mark: Option<String>,
}

/// What a [`TextBlock`] was in the Markdown.
#[derive(Default, Clone, Copy, PartialEq, Eq)]
pub enum BlockKind {
    #[default]
    Paragraph,
    Heading,
    Item,
    /// Code or a table, which keeps its lines.
    Code,
}

pub fn blocks(markdown: &str) -> Vec<TextBlock> {
    let (mut blocks, mut current) = (Vec::new(), TextBlock::default());
    // The next number of each open list, if it has numbers.
    let mut lists: Vec<Option<u64>> = Vec::new();
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    for event in Parser::new_ext(markdown, options) {
        match event {
            Event::Start(Tag::List(first)) => lists.push(first),
            Event::End(TagEnd::List(_)) => _ = lists.pop(),
            Event::Start(
                tag @ (Tag::Paragraph
                | Tag::Heading { .. }
                | Tag::Item
                | Tag::Table(_)
                | Tag::HtmlBlock
                | Tag::CodeBlock(_)),
            ) => {
                let kind = match tag {
                    Tag::CodeBlock(_) | Tag::Table(_) => BlockKind::Code,
                    Tag::Heading { .. } => BlockKind::Heading,
                    _ if !lists.is_empty() => BlockKind::Item,
                    _ => BlockKind::Paragraph,
                };
                let mark = match (tag, lists.last_mut()) {
                    (Tag::Item, Some(Some(next))) => {
                        Some(std::mem::replace(next, *next + 1).to_string())
                    }
                    (Tag::Item, _) => Some("•".into()),
                    _ => current.mark.clone().filter(|_| current.text.is_empty()),
                };
                let depth = lists.len().try_into().unwrap_or(u8::MAX);
                let next = TextBlock { kind, text: String::new(), depth, mark };
                blocks.push(std::mem::replace(&mut current, next));
            }
            // `Vec<String>` parses as HTML, and must stay as it was written.
            Event::Text(text) | Event::Code(text) | Event::Html(text) | Event::InlineHtml(text) => {
                current.text.push_str(&text)
            }
            Event::TaskListMarker(is_done) => {
                current.mark = Some(if is_done { "✓" } else { "○" }.into())
            }
            Event::SoftBreak | Event::HardBreak => current.text.push(' '),
            Event::Start(Tag::TableCell)
                if !current.text.is_empty() && !current.text.ends_with('\n') =>
            {
                current.text.push_str(" · ")
            }
            Event::End(TagEnd::TableHead | TagEnd::TableRow) => current.text.push('\n'),
            _ => {}
        }
    }
    blocks.push(current);
    blocks.retain(|block| !block.text.trim().is_empty());
    blocks
}
