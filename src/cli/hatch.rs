//! `deskimp hatch`: makes a pet from strips of poses, and writes or installs it.

use std::io::Write;
use std::path::{self, Path, PathBuf};

use anyhow::bail;
use deskimp_os::paths::{Paths, resolved};
use deskimp_os::terminal;
use deskimp_pets::pet::catalog::Entry;
use deskimp_pets::workshop::check::examine;
use deskimp_pets::workshop::hatch::{self, BadStrip, BadStrips, FILE_NAMES, PetRequest, prompts};
use deskimp_pets::workshop::install::{self, Package, safe_name};
use deskimp_pets::workshop::output::{OutputWriter, OverwritePolicy};
use deskimp_pets::workshop::{PetSource, source};

use super::describe::{self, DescribeArguments, Drawn};
use super::install::{chosen_name, print_notes};
use super::{check, pets};

/// The arguments of `deskimp hatch`.
#[derive(clap::Args)]
pub struct HatchArguments {
    /// Holds a PNG, JPEG or WebP for each row, with its poses on flat green, magenta or blue, or
    /// on nothing: idle (6 poses), running-right (8), waving (4), jumping (5), failed (8), waiting
    /// (6), running (6, at work) and review (6). Optional: running-left, look-row-9 and
    /// look-row-10 (8 each). They may lie in a folder below it, as in a run of OpenAI's hatch-pet
    dir: PathBuf,
    /// Start DIR instead, with a checklist and a prompt for each strip
    #[arg(long, conflicts_with_all = ["output", "install", "name", "display_name", "description", "from"])]
    init: bool,
    /// Where to write the pet [default: DIR/NAME, or nowhere with --install]
    #[arg(long, short, value_name = "FOLDER")]
    output: Option<PathBuf>,
    /// Add the pet to the pets folder
    #[arg(long)]
    install: bool,
    /// Replace the files, or the installed pet, that are in the way. The old ones are kept
    #[arg(long, short)]
    force: bool,
    /// The name to give it [default: that of FOLDER, PET, the run's pet_request.json or DIR]
    #[arg(long, value_parser = chosen_name)]
    name: Option<String>,
    /// The name to show for it [default: NAME, or that in PET or pet_request.json]
    #[arg(long, value_name = "TEXT", value_parser = filled)]
    display_name: Option<String>,
    /// A sentence about it, for its manifest [default: that in PET or pet_request.json]
    #[arg(long, value_name = "TEXT", value_parser = filled)]
    description: Option<String>,
    /// Take every row that has no strip from this pet, as when adding gaze to a v1. A name or a folder
    #[arg(long, value_name = "PET")]
    from: Option<String>,
    #[command(flatten)]
    drawing: DescribeArguments,
}

pub fn run(out: &mut impl Write, paths: &Paths, arguments: HatchArguments) -> anyhow::Result<()> {
    let HatchArguments {
        dir,
        init,
        output,
        install,
        force,
        name,
        display_name,
        description,
        from,
        mut drawing,
    } = arguments;
    drawing.hide_description()?;
    let writer = OutputWriter::new(paths);
    if init {
        let refuse = OverwritePolicy::Refuse("add --force to replace it");
        let kept = writer.write(
            &dir,
            &prompts::files(),
            if force { OverwritePolicy::BackUp } else { refuse },
        )?;
        let checklist = dir.join(prompts::CHECKLIST_NAME);
        writeln!(out, "Wrote the prompts. Start with {}", checklist.display())?;
        return print_notes(out, kept.as_slice());
    }
    let base = from.map(|typed| source::locate(&pets::roots(paths), &typed)).transpose()?;
    let base = base.as_ref().map(PetSource::open).transpose()?;
    let display_name = display_name.or_else(|| name.clone());
    let request = PetRequest::find(&dir)?;
    let name = name
        .or_else(|| name_of(output.as_ref()?))
        .or_else(|| safe_name(&base.as_ref()?.name))
        .or_else(|| safe_name(&request.pet_id.or(request.display_name)?))
        .or_else(|| name_of(&dir))
        .unwrap_or("pet".into());
    let mut output = output.or_else(|| (!install).then(|| dir.join(&name)));
    if install {
        let installed = install::destination(&paths.pets_folder(), &name)?;
        output = output_beside_install(&installed, &dir, output)?;
        if !force {
            install::ensure_name_is_free(&paths.pets_folder(), &name)?;
        }
    }
    let base_folder = base.as_ref().and_then(|base| base.pet.sheet_path.as_ref()?.parent());
    let replaces_base =
        output.as_deref().zip(base_folder).is_some_and(|(a, b)| resolved(a) == resolved(b));
    let policy = match (force, replaces_base) {
        (true, true) => OverwritePolicy::BackUpEvenOurs,
        (true, false) => OverwritePolicy::BackUp,
        (false, true) => bail!(
            "this would replace the pet given with --from; add --force, or choose a folder with -o"
        ),
        (false, false) => {
            OverwritePolicy::Refuse("add --force to replace it, or choose a folder with -o")
        }
    };

    let drawn = describe::run(paths, &dir, &name, base.as_ref(), &drawing)?;
    let mut pet = hatch::hatch(&dir, &name, base.as_ref())
        .inspect_err(|error| show_bad_strips(error, &writer))?;
    let described = drawn.as_ref().and_then(Drawn::description).map(str::to_owned);
    let description =
        description.or(described.filter(|_| base.is_none() && request.description.is_none()));
    for (key, text) in [("displayName", display_name), ("description", description)] {
        text.into_iter().for_each(|text| pet.manifest.set(key, text));
    }
    let (manifest, mut folders) = (pet.manifest.text().as_bytes(), Vec::new());
    let mut kept = None;
    if let Some(folder) = output {
        let files: Vec<_> = FILE_NAMES.into_iter().zip([&pet.sheet[..], manifest]).collect();
        kept = writer.write(&folder, &files, policy)?;
        folders.push(folder);
    }
    if install {
        let package = Package::new(&dir, Some(manifest), pet.sheet)?;
        // If the install fails, still say where the replaced files were backed up.
        let installed = install::put(&paths.pets_folder(), &name, &package, force)
            .inspect_err(|_| drop(print_notes(out, kept.as_slice())))?;
        pet.notes.extend(installed.notes);
        folders.push(installed.folder);
    }
    pet.notes.extend(kept);
    let report = examine(&Entry::open(&folders[0]), None);
    let mut print = || -> anyhow::Result<()> {
        for folder in &folders {
            writeln!(out, "Hatched {name} (v{}) in {}", pet.grid.version(), folder.display())?;
        }
        print_notes(out, &pet.notes)?;
        writeln!(out)?;
        Ok(check::print(out, &report, true)?)
    };
    // Check the verdict before any printing error, so that a closed pipe does not change the exit
    // code.
    let printed = print();
    if !report.passes_strict() {
        bail!("{name} was written, but does not pass the strict check");
    }
    drawn.into_iter().for_each(Drawn::finish);
    printed
}

fn filled(text: &str) -> Result<String, &'static str> {
    Some(text.trim().to_owned()).filter(|text| !text.is_empty()).ok_or("it is blank")
}

/// Checks that neither the strips nor the output is inside `installed`, which installing replaces.
/// Returns the output folder, or `None` if the install itself writes it.
fn output_beside_install(
    installed: &Path,
    strips: &Path,
    output: Option<PathBuf>,
) -> anyhow::Result<Option<PathBuf>> {
    let replaced = resolved(installed);
    if resolved(strips).starts_with(&replaced) {
        bail!(
            "installing would replace {}, strips and all; move them out of it, or use --name",
            replaced.display()
        );
    }
    // Where the pet is a link, only the link is replaced. Its target is a folder like any other.
    let is_inside = |folder: &Path| match installed.is_symlink() {
        true => path::absolute(folder).is_ok_and(|folder| folder.starts_with(installed)),
        false => resolved(folder).starts_with(&replaced),
    };
    match output {
        Some(folder) if is_inside(&folder) && resolved(&folder) == replaced => Ok(None),
        Some(folder) if is_inside(&folder) => bail!(
            "installing would replace {}, output and all; choose another folder with -o",
            replaced.display()
        ),
        output => Ok(output),
    }
}

fn name_of(folder: &Path) -> Option<String> {
    safe_name(&resolved(folder).file_name()?.to_string_lossy())
}

fn show_bad_strips(error: &anyhow::Error, writer: &OutputWriter) {
    for strip in error.downcast_ref().into_iter().flat_map(|BadStrips(strips)| strips) {
        let _ = writeln!(terminal::stderr(), "{strip}");
        if let BadStrip::Miscounted(miscount) = strip {
            let _ = match miscount.save_picture(writer) {
                Ok(path) => writeln!(terminal::stderr(), "  they are marked in {}", path.display()),
                Err(error) => {
                    writeln!(terminal::stderr(), "  can't save a picture of them: {error:#}")
                }
            };
        }
    }
}
