//! The results of a check. Scripts depend on the faults' codes.

use std::path::PathBuf;

use deskimp_core::model::text::one_line;
use serde::{Serialize, Serializer};

use crate::pet::grid::Grid;
use crate::pet::row::Row;

const MAX_MESSAGE_LENGTH: usize = 1000;

/// The result of checking one pet.
#[derive(Debug, Clone)]
pub struct CheckReport {
    pub name: String,
    pub display_name: String,
    /// The pet's folder, zip or sheet, or `None` for a built-in pet.
    pub folder: Option<PathBuf>,
    /// The sheet's grid, or `None` if it could not be determined.
    pub grid: Option<Grid>,
    /// The faults, the most serious first.
    pub faults: Vec<Fault>,
}

impl CheckReport {
    pub fn plays(&self) -> bool {
        self.verdict(Validator::Deskimp) != CheckVerdict::No
    }

    pub fn passes_strict(&self) -> bool {
        self.verdict(Validator::Strict) != CheckVerdict::No
    }

    pub fn verdict(&self, validator: Validator) -> CheckVerdict {
        self.objections(validator).next().map_or(CheckVerdict::Yes, Fault::verdict)
    }

    /// The same report, with no offer to mend anything.
    pub(super) fn unfixable(mut self) -> Self {
        self.faults.iter_mut().for_each(|fault| fault.fixable = false);
        self
    }

    /// The faults that decide one validator's verdict.
    pub fn objections(&self, validator: Validator) -> impl Iterator<Item = &Fault> {
        let all = self.faults.iter().filter(move |fault| fault.stops.contains(&validator));
        let gravest = all.clone().map(Fault::verdict).max();
        all.filter(move |fault| Some(fault.verdict()) == gravest)
    }
}

/// A program, or a set of rules, that may accept or reject a pet.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Validator {
    Deskimp,
    CodexApp,
    /// The format's authoring rules, which `--strict` enforces.
    Strict,
    CodexCli,
}

impl Validator {
    pub const ALL: [Self; 4] = [Self::Deskimp, Self::CodexApp, Self::CodexCli, Self::Strict];
}

/// Whether a validator accepts a pet.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum CheckVerdict {
    Yes,
    /// The validator would accept the pet, but does not look in its folder.
    Unseen,
    No,
}

/// The kind of a fault. Its name appears in the output of `deskimp check`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FaultCode {
    NotAPet,
    BadManifest,
    BadSheet,
    Blank,
    NotInstalled,
    NotInCodex,
    Shadowed,
    Shadows,
    TooDeep,
    ManifestName,
    Encoding,
    LooseJson,
    Version,
    SheetPath,
    SheetType,
    SheetSize,
    CliV2,
    CliManifest,
    NoAlpha,
    EmptyCell,
    OpaqueCell,
    UnusedCell,
    NoNeutral,
    HiddenColour,
    KeyLeft,
    KeyFringe,
    GreenPet,
    GazeSize,
    GazeBaseline,
    CellEdge,
}

impl FaultCode {
    pub fn name(self) -> &'static str {
        match self {
            Self::NotAPet => "not-a-pet",
            Self::BadManifest => "bad-manifest",
            Self::BadSheet => "bad-sheet",
            Self::Blank => "blank",
            Self::NotInstalled => "not-installed",
            Self::NotInCodex => "not-in-codex",
            Self::Shadowed => "shadowed",
            Self::Shadows => "shadows",
            Self::TooDeep => "too-deep",
            Self::ManifestName => "manifest-name",
            Self::Encoding => "encoding",
            Self::LooseJson => "loose-json",
            Self::Version => "version",
            Self::SheetPath => "sheet-path",
            Self::SheetType => "sheet-type",
            Self::SheetSize => "sheet-size",
            Self::CliV2 => "cli-v2",
            Self::CliManifest => "cli-manifest",
            Self::NoAlpha => "no-alpha",
            Self::EmptyCell => "empty-cell",
            Self::OpaqueCell => "opaque-cell",
            Self::UnusedCell => "unused-cell",
            Self::NoNeutral => "no-neutral",
            Self::HiddenColour => "hidden-colour",
            Self::KeyLeft => "key-left",
            Self::KeyFringe => "key-fringe",
            Self::GreenPet => "green-pet",
            Self::GazeSize => "gaze-size",
            Self::GazeBaseline => "gaze-baseline",
            Self::CellEdge => "cell-edge",
        }
    }
}

impl Serialize for FaultCode {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

/// One kind of fault, however many cells have it. Its text is safe to print.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Fault {
    pub code: FaultCode,
    pub message: String,
    pub fix: String,
    /// Whether `fix::apply` mends it.
    pub fixable: bool,
    /// The validators that reject the pet for this fault. It is empty if the fault is only a note.
    pub stops: Vec<Validator>,
    /// The cells that have the fault, in sheet order.
    pub cells: Vec<CellFinding>,
}

impl Fault {
    pub(super) fn new(code: FaultCode, message: impl AsRef<str>, fix: impl AsRef<str>) -> Self {
        Self {
            code,
            message: one_line(message.as_ref(), MAX_MESSAGE_LENGTH),
            fix: one_line(fix.as_ref(), MAX_MESSAGE_LENGTH),
            fixable: false,
            stops: Vec::new(),
            cells: Vec::new(),
        }
    }

    fn verdict(&self) -> CheckVerdict {
        match self.code {
            FaultCode::NotInstalled | FaultCode::NotInCodex | FaultCode::Shadowed => {
                CheckVerdict::Unseen
            }
            _ => CheckVerdict::No,
        }
    }

    /// Sets the validators that reject a pet for this fault.
    pub(super) fn stopping(self, validators: &[Validator]) -> Self {
        Self { stops: validators.to_vec(), ..self }
    }

    pub(super) fn fixable(self, fixable: bool) -> Self {
        Self { fixable, ..self }
    }

    /// Attaches the cells that have the fault. Returns `None` if there are none.
    pub(super) fn found_in(self, cells: impl Iterator<Item = CellFinding>) -> Option<Self> {
        Some(Self { cells: cells.collect(), ..self }).filter(|fault| !fault.cells.is_empty())
    }
}

/// What was measured in one cell. Rows and columns count from 0.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct CellFinding {
    pub row: usize,
    pub column: usize,
    pub row_name: String,
    /// The number of pixels that `measurement` is about.
    pub pixels: usize,
    pub measurement: String,
}

impl CellFinding {
    pub(super) fn new(grid: Grid, cell: usize, pixels: usize, measurement: String) -> Self {
        let (row, column) = (cell / grid.columns as usize, cell % grid.columns as usize);
        let is_standard = grid.version() == 2 || (grid.columns, grid.rows) == (8, Grid::V1.rows);
        let row_name = match Row::ALL.get(row) {
            _ if !is_standard => format!("row-{row}"),
            Some(row) => row.name().into(),
            None => format!("look-row-{row}"),
        };
        Self { row, column, row_name, pixels, measurement }
    }
}
