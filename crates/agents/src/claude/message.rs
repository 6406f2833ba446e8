//! Reading the content of a transcript's messages.

use deskimp_core::activity::sanitize;
use serde_json::Value;

use crate::tool_input::items;

/// The blocks of one type in a message's content.
pub fn blocks<'a>(content: &'a Value, kind: &'a str) -> impl Iterator<Item = &'a Value> {
    items(content).filter(move |block| block["type"] == kind)
}

/// The texts in a message's content, which is a string or a list of blocks.
pub fn texts(content: &Value) -> impl Iterator<Item = &str> {
    let of_blocks = blocks(content, "text").filter_map(|block| block["text"].as_str());
    content.as_str().into_iter().chain(of_blocks)
}

pub fn is_interruption(content: &Value) -> bool {
    texts(content).next().is_some_and(|text| text.starts_with("[Request interrupted"))
}

/// What the user typed, without the context that Claude Code or an IDE adds to it.
pub fn typed_prompt(content: &Value) -> Option<String> {
    texts(content).find_map(|text| {
        let text = text.trim();
        if !is_wrapped(text) {
            return sanitize(text);
        }
        if text.starts_with("<command-") {
            let arguments = inside(text, "command-args").unwrap_or_default();
            return sanitize(&format!("{} {arguments}", inside(text, "command-name")?));
        }
        let command = inside(text, "bash-input").filter(|_| text.starts_with("<bash-input>"))?;
        sanitize(&format!("!{command}"))
    })
}

/// Whether a text is all in Claude Code's tags. Their names have a dash or an underscore.
fn is_wrapped(text: &str) -> bool {
    let tag = text.strip_prefix('<').and_then(|rest| rest.split([' ', '>']).next());
    tag.is_some_and(|tag| tag.contains(['-', '_'])) && text.ends_with('>')
}

fn inside<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    Some(text.split_once(&format!("<{tag}>"))?.1.split_once(&format!("</{tag}>"))?.0)
}
