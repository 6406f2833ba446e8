//! The folder that a pet is drawn in. It is an ordinary folder of strips, with a record beside them.
//!
//! No picture is ever deleted or overwritten: one that is replaced moves to `rejected/`.

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, bail};
use deskimp_os::text_file::{self, Encoding};
use deskimp_os::{atomic, paths, private};
use image::ImageFormat;
use serde::{Deserialize, Serialize};

use super::plan::{BadAttempt, Subject};
use crate::pet::catalog::name_of;
use crate::pet::folder::is_litter;
use crate::pet::{Problem, sheet};
use crate::workshop::hatch::{ACCEPTED, portrait, strip_folders};

const RECORD: &str = "drawing.json";
const LOCK: &str = ".drawing.lock";
const REJECTED: &str = "rejected";
const LIKES: &str = "like";
const MAX_RECORD_BYTES: u64 = 1 << 20;

/// What must be remembered to resume, beyond which pictures there are.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    pub description: String,
    /// The names of our copies of the pictures that the character should look like.
    pub likes: Vec<String>,
    /// The pet that the character was taken from, and that supplies the other rows.
    pub base: Option<BasePet>,
    /// Whether the character was drawn here, and the user has not accepted it yet.
    pub is_unapproved: bool,
    /// For each picture that is being drawn, the folder where Codex will save it.
    pub ordered: BTreeMap<String, PathBuf>,
    /// For each strip that is not settled, its bad attempts.
    pub attempts: BTreeMap<String, Vec<BadAttempt>>,
}

/// A pet that a drawing adds rows to.
#[derive(Debug, Serialize, Deserialize)]
pub struct BasePet {
    pub name: String,
    pub has_gaze: bool,
}

/// The record's file. Its one key tells it from another program's file of the same name.
#[derive(Serialize, Deserialize)]
struct RecordFile<R> {
    deskimp_drawing: R,
}

/// A picture's content, which is known to decode.
pub struct Picture {
    bytes: Vec<u8>,
    extension: &'static str,
}

impl Picture {
    pub fn read(file: &Path) -> Result<Self, Problem> {
        portrait::verify(file)?;
        let bytes = text_file::read_bytes(file, sheet::MAX_BYTES)
            .map_err(|error| Problem::unreadable(file, &error))?;
        let extension = image::guess_format(&bytes).map_or("png", |it| it.extensions_str()[0]);
        Ok(Self { bytes, extension })
    }

    pub fn png(bytes: Vec<u8>) -> Self {
        Self { bytes, extension: "png" }
    }
}

/// A drawing's folder, which no other process draws in while this lives.
pub struct DrawingFolder {
    pub path: PathBuf,
    pub record: Record,
    _lock: File,
}

impl DrawingFolder {
    /// Opens the folder, and makes it if need be.
    pub fn open(path: &Path) -> anyhow::Result<Self> {
        let cannot_write = || format!("can't write in {}", path.display());
        let absolute = path::absolute(path).with_context(cannot_write)?;
        if absolute.to_str().is_none() {
            bail!("{} is not Unicode, so Codex can't read it; choose another", absolute.display());
        }
        // A new strip here would hide from `hatch` those that lie further down.
        let places = if path.join(RECORD).exists() { Vec::new() } else { strip_folders(path)? };
        if let Some(below) = places.iter().find(|&it| it != path && *it != path.join(ACCEPTED)) {
            let run = below.parent().filter(|_| below.ends_with(ACCEPTED)).unwrap_or(below);
            bail!("{} holds strips; give that folder to finish them, or a new one", run.display());
        }
        fs::create_dir_all(path).with_context(cannot_write)?;
        let lock = File::options().create(true).append(true).read(true).open(path.join(LOCK));
        let lock = lock.with_context(cannot_write)?;
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            bail!("another deskimp is drawing in {}; wait for it, or stop it", path.display());
        }
        let file = path.join(RECORD);
        let record = match text_file::read(&file, MAX_RECORD_BYTES) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Record::default()),
            Err(error) => Err(error.to_string()),
            Ok(text) if text.encoding == Encoding::NotUnicode => Err("it is not UTF-8".into()),
            Ok(text) => serde_json::from_str(&text.content)
                .map(|file: RecordFile<Record>| file.deskimp_drawing)
                .map_err(|error| error.to_string()),
        };
        let remedy = "move it away and describe the pet again; the pictures will be kept";
        let record = record.map_err(|cause| Problem::new(&file, cause, remedy))?;
        Ok(Self { path: absolute, record, _lock: lock })
    }

    pub fn save_record(&self) -> anyhow::Result<()> {
        let file = RecordFile { deskimp_drawing: &self.record };
        write(&self.path.join(RECORD), &serde_json::to_vec_pretty(&file)?)
    }

    /// The subject's picture, under any name that `hatch` takes. Those of a hatch-pet run in this
    /// folder are used too, but never changed.
    pub fn picture(&self, subject: Subject) -> Option<PathBuf> {
        picture_in(&self.path, subject).or_else(|| picture_in(&self.path.join(ACCEPTED), subject))
    }

    /// Makes this the subject's picture.
    pub fn put(&self, subject: Subject, picture: &Picture) -> anyhow::Result<()> {
        let is_same = |file: PathBuf| {
            text_file::read_bytes(&file, sheet::MAX_BYTES).is_ok_and(|old| old == picture.bytes)
        };
        if self.picture(subject).is_some_and(is_same) {
            return Ok(());
        }
        self.set_aside(subject)?;
        write(&self.path.join(subject.name()).with_extension(picture.extension), &picture.bytes)
    }

    /// Moves the subject's picture to the rejected ones.
    pub fn set_aside(&self, subject: Subject) -> anyhow::Result<()> {
        while let Some(file) = picture_in(&self.path, subject) {
            let extension = file.extension().unwrap_or_default().to_string_lossy();
            fs::create_dir_all(self.path.join(REJECTED))
                .and_then(|()| atomic::replace(&file, &self.free_name(subject, &extension)))
                .with_context(|| format!("can't move {} to {REJECTED}", file.display()))?;
        }
        Ok(())
    }

    /// Saves a picture among the rejected ones, and returns its name there.
    pub fn reject(&self, subject: Subject, picture: &Picture) -> anyhow::Result<String> {
        let file = self.free_name(subject, picture.extension);
        write(&file, &picture.bytes).map(|()| name_of(&file))
    }

    pub fn rejected(&self, name: &str) -> PathBuf {
        self.path.join(REJECTED).join(name_of(name.as_ref()))
    }

    fn free_name(&self, subject: Subject, extension: &str) -> PathBuf {
        let mut names =
            (1..).map(|it| self.rejected(&format!("{}-{it}.{extension}", subject.name())));
        names.find(|file| file.symlink_metadata().is_err()).expect("the numbers don't end")
    }

    /// Copies a picture that the character should look like, and returns the copy's name. It may be
    /// a private photo, so only the user can read the copy.
    pub fn copy_like(&self, picture: &Picture) -> anyhow::Result<String> {
        let name = format!("{:016x}.{}", paths::fingerprint(&picture.bytes), picture.extension);
        let copy = self.path.join(LIKES).join(&name);
        private::write(&copy, &picture.bytes)
            .with_context(|| format!("can't write {}", copy.display()))?;
        Ok(name)
    }

    pub fn likes(&self) -> Vec<PathBuf> {
        let file = |name: &String| self.path.join(LIKES).join(name_of(name.as_ref()));
        self.record.likes.iter().map(file).filter(|file| file.is_file()).collect()
    }
}

/// The picture that a file's name says it is.
pub fn subject_of(file: &Path) -> Option<Subject> {
    ImageFormat::from_path(file).ok().filter(|format| *format != ImageFormat::Gif)?;
    Subject::named(&file.file_prefix()?.to_string_lossy())
}

/// The pictures of a pet that are in a folder, or in a run below it.
pub fn pictures_below(folder: &Path) -> anyhow::Result<Vec<(Subject, PathBuf)>> {
    let places = [strip_folders(folder)?, vec![folder.to_owned()]].concat();
    let find = |subject| Some((subject, places.iter().find_map(|it| picture_in(it, subject))?));
    Ok(Subject::all().filter_map(find).collect())
}

fn picture_in(folder: &Path, subject: Subject) -> Option<PathBuf> {
    let files = fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path());
    // The last name is taken, so that `character` wins over `base`.
    files
        .filter(|file| subject_of(file) == Some(subject) && !is_litter(file) && file.is_file())
        .max()
}

fn write(file: &Path, content: &[u8]) -> anyhow::Result<()> {
    atomic::write(file, content).with_context(|| format!("can't write {}", file.display()))
}
