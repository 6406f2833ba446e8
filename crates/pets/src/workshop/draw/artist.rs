//! What draws the pictures, as the rest of this module sees it. Only tests use another than Codex.

use std::fmt;
use std::path::PathBuf;
use std::time::SystemTime;

use super::Subject;

/// Something that draws pictures from prompts, several at once.
pub trait Artist {
    /// Starts a picture. Its outcome comes later, as [`News::Finished`].
    fn order(&mut self, order: Order);
    /// Waits for the next news.
    fn wait(&mut self) -> News;
    /// Abandons the pictures that are not finished, and frees what drawing needs.
    fn rest(&mut self);
}

/// The request for one picture.
#[derive(Debug, Clone)]
pub struct Order {
    pub subject: Subject,
    pub prompt: String,
    /// The pictures to draw from, by absolute path.
    pub references: Vec<PathBuf>,
}

/// What an artist reports.
#[derive(Debug, Clone, PartialEq)]
pub enum News {
    /// The picture will be saved in this folder, even if we are no longer there to hear of it.
    Began(Subject, PathBuf),
    /// The picture's file, or why there is none.
    Finished(Subject, Result<PathBuf, Failure>),
    /// The artist has met this trouble, and is trying again.
    Retrying(String),
    /// Nothing has happened, but the caller was asked to stop waiting.
    Woken,
}

/// Why no picture came. Where it holds text, that is Codex's own, on one line.
#[derive(Debug, Clone, PartialEq)]
pub enum Failure {
    NotInstalled,
    NotSignedIn,
    ToolTurnedOff,
    /// The model answered in words, and has not been seen to have an image tool.
    NoTool(String),
    /// The model or the image service would not draw this one picture.
    Refused(String),
    Limit {
        /// In seconds since the Unix epoch.
        resets_at: Option<u64>,
        said: String,
    },
    Broken(String),
}

impl Failure {
    /// Whether the other pictures would fail in the same way.
    pub fn stops_everything(&self) -> bool {
        !matches!(self, Self::Refused(_))
    }

    /// Whether trying again later is likely to work.
    pub fn passes(&self) -> bool {
        matches!(self, Self::Limit { .. })
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (cause, said) = match self {
            Self::NotInstalled => ("Codex was not found; install it, and put `codex` on PATH", ""),
            Self::NotSignedIn => ("Codex is not signed in; run `codex login`", ""),
            Self::ToolTurnedOff => (
                "Codex's image tool is turned off; run `codex features enable image_generation`",
                "",
            ),
            Self::NoTool(said) => (
                "Codex did not use its image tool, which needs a ChatGPT sign-in on a paid plan",
                &**said,
            ),
            Self::Refused(said) => ("Codex refused to draw it, or was unable to", &**said),
            Self::Limit { said, .. } => ("Codex's usage limit is reached", &**said),
            Self::Broken(cause) => return write!(f, "Codex failed: {cause}"),
        };
        f.write_str(cause)?;
        if let Self::Limit { resets_at: Some(time), .. } = self {
            let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
            match time.saturating_sub(now).div_ceil(60) {
                0 => f.write_str(", and should have reset by now")?,
                1 => f.write_str(", and resets in a minute")?,
                minutes @ ..120 => write!(f, ", and resets in {minutes} minutes")?,
                minutes @ ..2880 => write!(f, ", and resets in {} hours", minutes.div_ceil(60))?,
                minutes => write!(f, ", and resets in {} days", minutes.div_ceil(1440))?,
            }
        }
        if said.is_empty() { Ok(()) } else { write!(f, " (it said: \"{said}\")") }
    }
}
