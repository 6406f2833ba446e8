//! Run folders, as OpenAI's hatch-pet skill leaves them: the strips lie in a folder below, and
//! `pet_request.json` names the pet.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::bail;
use deskimp_os::text_file::{self, Encoding};
use serde::Deserialize;

use super::folder;
use crate::pet::Problem;
use crate::pet::folder::is_litter;
use crate::pet::manifest::MAX_BYTES;

const REQUEST_NAME: &str = "pet_request.json";
/// Where the skill keeps the strips that it accepted.
pub const ACCEPTED: &str = "decoded";
/// Folders whose pictures are named after rows, but are not strips to use.
const NOT_STRIPS: [&str; 6] =
    ["references", "layout-guides", "rejected", "frames", "qa", "prompts"];
/// How many levels down, and in how many folders, strips are looked for.
const MAX_DEPTH: usize = 4;
const MAX_FOLDERS: usize = 2000;

/// What a run's `pet_request.json` says of its pet. Blank fields are `None`.
#[derive(Debug, Default, Deserialize)]
pub struct PetRequest {
    pub pet_id: Option<String>,
    pub display_name: Option<String>,
    pub description: Option<String>,
}

impl PetRequest {
    /// Reads the request of the run in `folder`. It is empty if there is none.
    pub fn find(folder: &Path) -> anyhow::Result<Self> {
        let strips = strip_folders(folder)?.pop().unwrap_or(folder.to_owned());
        // The user may have named the skill's folder of strips, and not the run around it.
        let run = folder.canonicalize().ok().filter(|folder| folder.ends_with(ACCEPTED));
        let inside = strips.ancestors().take_while(|above| above.starts_with(folder));
        let places = inside.chain(run.as_deref().and_then(Path::parent));
        match places.map(|place| place.join(REQUEST_NAME)).find(|file| file.exists()) {
            Some(file) => Self::read(&file)
                .map_err(|cause| Problem::new(&file, cause, "mend it, or remove it").into()),
            None => Ok(Self::default()),
        }
    }

    fn read(file: &Path) -> Result<Self, String> {
        let text = text_file::read(file, MAX_BYTES).map_err(|error| error.to_string())?;
        if text.encoding == Encoding::NotUnicode {
            return Err("it is not saved as UTF-8".into());
        }
        let Self { pet_id, display_name, description } =
            serde_json::from_str(&text.content).map_err(|error| error.to_string())?;
        let filled = |field: Option<String>| {
            field.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty())
        };
        // The skill adds a full stop even after a Chinese or Japanese one.
        let description = filled(description).map(|text| match text.strip_suffix('.') {
            Some(rest) if rest.ends_with(['。', '！', '？']) => rest.to_owned(),
            _ => text,
        });
        Ok(Self { pet_id: filled(pet_id), display_name: filled(display_name), description })
    }
}

/// The folders to take strips from, the one that wins first. Strips in `folder` itself are used
/// alone, except that they add to those of a run that is there.
pub fn strip_folders(folder: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let accepted = folder.join(ACCEPTED);
    let own = [folder.to_owned(), accepted].into_iter().filter(|own| folder::count_strips(own) > 0);
    let own: Vec<_> = own.collect();
    if !own.is_empty() {
        return Ok(own);
    }
    let mut found: Vec<_> = folders_below(folder)
        .into_iter()
        .map(|below| (folder::count_strips(&below), below))
        .filter(|(count, _)| *count > 0)
        .collect();
    if found.iter().any(|(_, below)| below.ends_with(ACCEPTED)) {
        found.retain(|(_, below)| below.ends_with(ACCEPTED));
    } else {
        // A folder with far fewer strips than another holds spare attempts.
        let most = found.iter().map(|(count, _)| *count).max().unwrap_or(0);
        found.retain(|(count, _)| count * 2 > most);
    }
    if let [(_, one), (_, other), ..] = &found[..] {
        bail!("both {} and {} hold strips; give the one to hatch", one.display(), other.display());
    }
    Ok(found.into_iter().map(|(_, below)| below).collect())
}

/// The folders that may hold strips, the nearest first. Links are not followed.
fn folders_below(folder: &Path) -> Vec<PathBuf> {
    let (mut all, mut level) = (Vec::new(), vec![folder.to_owned()]);
    for _depth in 0..MAX_DEPTH {
        let entries = level.iter().flat_map(fs::read_dir).flatten().flatten();
        level = entries
            .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()))
            .map(|entry| entry.path())
            .filter(|path| !is_litter(path) && !NOT_STRIPS.iter().any(|name| path.ends_with(name)))
            .take(MAX_FOLDERS - all.len())
            .collect();
        level.sort();
        all.extend_from_slice(&level);
    }
    all
}
