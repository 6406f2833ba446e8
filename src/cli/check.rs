//! `check`: why a pet does or doesn't show up.

use std::io::{self, Write};
use std::path::Path;

use anyhow::bail;
use deskimp_core::model::text::one_line;
use deskimp_os::paths::Paths;
use deskimp_pets::workshop::check::{
    CellFinding, CheckReport, CheckTarget, CheckTargets, CheckVerdict, Fault, FaultCode, PetRoots,
    Validator,
};
use deskimp_pets::workshop::fix::{self, FixResult};
use serde_json::json;

/// A fault in more cells than this is summed up.
const MAX_LISTED: usize = 4;

/// The arguments of `deskimp check`.
#[derive(clap::Args)]
pub struct CheckArguments {
    /// A name from `deskimp list`, a pet's folder, a zip, a sheet, or a folder of pets
    pet: String,
    /// Also fail unless it obeys the format's authoring rules
    #[arg(long)]
    strict: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// First mend what is mechanical, such as a BOM or a rim of background. The original is kept
    #[arg(long)]
    fix: bool,
}

pub fn run(out: &mut impl Write, paths: &Paths, arguments: CheckArguments) -> anyhow::Result<()> {
    let places = PetRoots::new(super::pets::roots(paths), paths.codex_home.clone());
    let originals = arguments.fix.then(|| paths.state.join("originals"));
    match CheckTargets::find(&places.roots, &arguments.pet)? {
        CheckTargets::One(pet) => check_one(out, *pet, &places, originals.as_deref(), &arguments),
        CheckTargets::Several(pets) => {
            check_several(out, pets, &places, originals.as_deref(), &arguments)
        }
    }
}

/// Checks one pet. With a folder for its `originals`, it is mended first.
fn check_one(
    out: &mut impl Write,
    mut pet: CheckTarget,
    places: &PetRoots,
    originals: Option<&Path>,
    arguments: &CheckArguments,
) -> anyhow::Result<()> {
    let fixed = originals.map_or(Ok(None), |originals| fix::apply_to(&mut pet, originals))?;
    let report = pet.examine(places);
    let printed = if arguments.json {
        writeln!(out, "{:#}", to_json(&report, fixed.as_ref()))
    } else if arguments.fix {
        print_fixed(out, fixed.as_ref()).and_then(|()| print(out, &report, arguments.strict))
    } else {
        print(out, &report, arguments.strict)
    };
    // Check the verdict before any printing error, so that a closed pipe does not change the exit
    // code.
    let name = one_line(&report.name, 255);
    if let Some(fault) = report.objections(Validator::Deskimp).next().filter(|_| !report.plays()) {
        bail!("{name} can't be played: {}; {}", fault.message, fault.fix);
    }
    if arguments.strict && !report.passes_strict() {
        bail!("{name} breaks the authoring rules: {}", codes(&report, Validator::Strict));
    }
    Ok(printed?)
}

/// Checks each pet, printing as it goes. One that fails does not stop the rest.
fn check_several(
    out: &mut impl Write,
    pets: Vec<CheckTarget>,
    places: &PetRoots,
    originals: Option<&Path>,
    arguments: &CheckArguments,
) -> anyhow::Result<()> {
    let (total, mut all, mut printed) = (pets.len(), Vec::new(), Ok(()));
    let (mut playing, mut strict, mut fixable, mut unfixed) = (0, 0, 0, 0);
    for mut pet in pets {
        let fixed = originals.map_or(Ok(None), |originals| fix::apply_to(&mut pet, originals));
        let error = fixed.as_ref().err().map(|error| one_line(&format!("{error:#}"), 4096));
        let (fixed, report) = (fixed.unwrap_or_default(), pet.examine(places));
        playing += usize::from(report.plays());
        strict += usize::from(report.passes_strict());
        fixable += usize::from(report.faults.iter().any(|fault| fault.fixable));
        unfixed += usize::from(error.is_some());
        if arguments.json {
            let mut json = to_json(&report, fixed.as_ref());
            json["fix_error"] = error.into();
            all.push(json);
        } else if printed.is_ok() {
            printed = print_briefly(out, &report, fixed.as_ref(), error.as_deref());
        }
    }
    let summary = if arguments.json {
        format!("{:#}", json!(all))
    } else {
        let offer = match fixable {
            0 => String::new(),
            _ if arguments.fix => String::new(),
            _ => format!(" With faults that --fix mends: {fixable}."),
        };
        format!("Pets: {total}. Playable: {playing}. Meeting the authoring rules: {strict}.{offer}")
    };
    let printed = printed.and_then(|()| writeln!(out, "{summary}"));
    if playing < total {
        bail!("{} of {total} can't be played", total - playing);
    }
    if unfixed > 0 {
        bail!("{unfixed} of {total} could not be fixed");
    }
    if arguments.strict && strict < total {
        bail!("the authoring rules are not met by {} of {total}", total - strict);
    }
    Ok(printed?)
}

/// Prints one of several reports: its verdict, and a line for each fault.
fn print_briefly(
    out: &mut impl Write,
    report: &CheckReport,
    fixed: Option<&FixResult>,
    fix_error: Option<&str>,
) -> io::Result<()> {
    let verdict = match (report.plays(), report.passes_strict()) {
        (false, _) => "can't be played",
        (true, false) => "plays, but breaks the authoring rules",
        (true, true) => "plays",
    };
    writeln!(out, "{}: {verdict}", heading(report))?;
    if let Some(fixed) = fixed {
        let codes: Vec<_> = fixed.faults.iter().map(|fault| fault.code.name()).collect();
        let original = one_line(&fixed.original.to_string_lossy(), 4096);
        writeln!(out, "  fixed {}; the original is in {original}", codes.join(", "))?;
    }
    if let Some(error) = fix_error {
        writeln!(out, "  not fixed: {error}")?;
    }
    // These two would be repeated for nearly every pet of a collection.
    let is_usual = |fault: &Fault| matches!(fault.code, FaultCode::NotInstalled | FaultCode::CliV2);
    for fault in report.faults.iter().filter(|fault| !is_usual(fault)) {
        writeln!(out, "  [{}] {}", fault.code.name(), fault.message)?;
    }
    writeln!(out)
}

/// The pet's name, version and place.
fn heading(report: &CheckReport) -> String {
    let version = report.grid.map(|grid| format!(", v{}", grid.version())).unwrap_or_default();
    let place = report.folder.as_ref().map_or("built in".into(), |path| path.to_string_lossy());
    format!("{}{version} ({})", report.display_name, one_line(&place, 4096))
}

fn to_json(report: &CheckReport, fixed: Option<&FixResult>) -> serde_json::Value {
    json!({
        "name": report.name,
        "display_name": report.display_name,
        "path": report.folder.as_ref().map(|folder| folder.display().to_string()),
        "version": report.grid.map(|grid| grid.version()),
        "ok": report.plays(),
        "strict": report.passes_strict(),
        "verdicts": {
            "deskimp": report.verdict(Validator::Deskimp),
            "codex_app": report.verdict(Validator::CodexApp),
            "codex_cli": report.verdict(Validator::CodexCli),
        },
        "faults": report.faults,
        "fixed": fixed.iter().flat_map(|fixed| &fixed.faults).map(|fault| fault.code).collect::<Vec<_>>(),
        "original": fixed.map(|fixed| fixed.original.display().to_string()),
    })
}

fn print_fixed(out: &mut impl Write, fixed: Option<&FixResult>) -> io::Result<()> {
    let Some(fixed) = fixed else {
        return writeln!(out, "There is nothing that --fix can mend.\n");
    };
    for fault in &fixed.faults {
        writeln!(out, "fixed [{}] {}", fault.code.name(), fault.message)?;
    }
    writeln!(out, "The original is in {}\n", one_line(&fixed.original.to_string_lossy(), 4096))
}

/// Prints a report for a person to read. With `strict`, a broken authoring rule is an error and not
/// a warning.
pub fn print(out: &mut impl Write, report: &CheckReport, strict: bool) -> io::Result<()> {
    writeln!(out, "{}\n", heading(report))?;
    for validator in Validator::ALL {
        let (label, yes, no) = match validator {
            Validator::Deskimp => ("deskimp", "plays it", "can't play it"),
            Validator::CodexApp => ("Codex app", "takes it", "won't take it"),
            Validator::CodexCli => ("Codex CLI", "takes it", "won't take it"),
            Validator::Strict => ("Authoring rules", "met", "not met"),
        };
        let verdict = match report.verdict(validator) {
            CheckVerdict::Yes => yes.into(),
            CheckVerdict::Unseen => {
                format!("would take it, but won't find it: {}", codes(report, validator))
            }
            CheckVerdict::No => format!("{no}: {}", codes(report, validator)),
        };
        writeln!(out, "  {label:17}{verdict}")?;
    }
    for fault in &report.faults {
        let stops = |validator| fault.stops.contains(&validator);
        let level = if stops(Validator::Strict) && (strict || stops(Validator::Deskimp)) {
            "error"
        } else if fault.stops.is_empty() || fault.code == FaultCode::CliV2 {
            "note"
        } else {
            "warning"
        };
        writeln!(out, "\n{level} [{}] {}", fault.code.name(), fault.message)?;
        print_cells(out, fault)?;
        let offer = if fault.fixable { " (`deskimp check --fix` does this)" } else { "" };
        writeln!(out, "  fix: {}{offer}", fault.fix)?;
    }
    Ok(())
}

fn codes(report: &CheckReport, validator: Validator) -> String {
    report.objections(validator).map(|fault| fault.code.name()).collect::<Vec<_>>().join(", ")
}

fn print_cells(out: &mut impl Write, fault: &Fault) -> io::Result<()> {
    let line = |cell: &CellFinding| {
        format!("{}, column {}: {}", cell.row_name, cell.column, cell.measurement)
    };
    let most = fault.cells.iter().rev().max_by_key(|cell| cell.pixels);
    let Some(most) = most.filter(|_| fault.cells.len() > MAX_LISTED) else {
        return fault.cells.iter().try_for_each(|cell| writeln!(out, "  {}", line(cell)));
    };
    let rows: Vec<_> = fault.cells.chunk_by(|a, b| a.row == b.row).collect();
    let columns = |row: &&[CellFinding]| {
        let runs = row.chunk_by(|a, b| a.column + 1 == b.column).map(|run| match run {
            [first, .., last] => format!("{}-{}", first.column, last.column),
            _ => run[0].column.to_string(),
        });
        format!("{} {}", row[0].row_name, runs.collect::<Vec<_>>().join(","))
    };
    let listed: Vec<_> = rows.iter().take(MAX_LISTED).map(columns).collect();
    let rest = match rows.len() - listed.len() {
        0 => String::new(),
        1 => "; and one more row".into(),
        more => format!("; and {more} more rows"),
    };
    writeln!(out, "  {} cells: {}{rest}", fault.cells.len(), listed.join("; "))?;
    let are_alike = fault.cells.iter().all(|cell| cell.pixels == most.pixels);
    writeln!(out, "  {} {}", if are_alike { "first in" } else { "most in" }, line(most))
}
