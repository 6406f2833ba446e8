//! Enough of a tool call to tell whether a hook's request is about it, in little memory.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::Value;

use crate::jsonl::uncut_start;

const MAX_TEXTS: usize = 64;

/// A tool's name, and hashes of the texts in its input.
#[derive(Debug, Clone)]
pub struct CallDigest {
    name: u64,
    texts: Vec<TextDigest>,
}

/// One text of a call's input.
#[derive(Debug, Clone)]
struct TextDigest {
    /// A JSON pointer to it.
    pointer: String,
    /// If the transcript's parser cut it, how many bytes at its start were hashed.
    start: Option<usize>,
    hash: u64,
}

impl CallDigest {
    pub fn of(name: &str, input: &Value) -> Self {
        let mut digest = Self { name: hash(name), texts: Vec::new() };
        digest.add(String::new(), input);
        digest
    }

    /// Whether a request has all the call's texts. It may have more, since Claude Code fills in
    /// defaults.
    pub fn matches(&self, name: &str, input: &Value) -> bool {
        let has = |it: &TextDigest| {
            let text = compared(&it.pointer, input.pointer(&it.pointer)?.as_str()?);
            Some(hash(text.get(..it.start.unwrap_or(text.len()))?) == it.hash)
        };
        self.name == hash(name) && self.texts.iter().all(|text| has(text) == Some(true))
    }

    fn add(&mut self, pointer: String, value: &Value) {
        match value {
            _ if self.texts.len() >= MAX_TEXTS => {}
            Value::String(text) => {
                let text = compared(&pointer, text);
                let start = uncut_start(text);
                let hash = hash(start.unwrap_or(text));
                self.texts.push(TextDigest { pointer, start: start.map(str::len), hash });
            }
            Value::Array(items) => {
                for (index, item) in items.iter().enumerate() {
                    self.add(format!("{pointer}/{index}"), item);
                }
            }
            Value::Object(fields) => {
                for (key, field) in fields {
                    let key = key.replace('~', "~0").replace('/', "~1");
                    self.add(format!("{pointer}/{key}"), field);
                }
            }
            _ => {}
        }
    }
}

/// Claude Code makes a file's path absolute for its hooks, so only the file's name is compared.
fn compared<'a>(pointer: &str, text: &'a str) -> &'a str {
    match pointer {
        "/file_path" | "/notebook_path" => text.rsplit(['/', '\\']).next().unwrap_or(text),
        _ => text,
    }
}

fn hash(text: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    text.hash(&mut hasher);
    hasher.finish()
}
