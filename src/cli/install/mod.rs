//! `deskimp install` and `deskimp remove`.

mod choose;

use std::ffi::OsString;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, anyhow, bail, ensure};
use clap::error::ErrorKind;
use deskimp_core::model::text::one_line;
use deskimp_os::paths::Paths;
use deskimp_os::terminal::say;
use deskimp_pets::gallery;
use deskimp_pets::pet::Problem;
use deskimp_pets::pet::catalog::{Catalog, Entry};
use deskimp_pets::workshop::collection::{Collection, FoundPet};
use deskimp_pets::workshop::install::{self, safe_name};
use deskimp_pets::workshop::remove;

use super::{pets, search};

/// The arguments of `deskimp install`.
#[derive(clap::Args)]
pub struct InstallArguments {
    /// A folder, zip or sheet; the URL of a pet's page in a gallery, or of a zip, sheet or
    /// pet.json; or a name from `deskimp search`, such as boba or petdex:boba. A file or folder of
    /// that name wins
    #[arg(required = true, value_name = "SOURCE")]
    sources: Vec<OsString>,
    /// Install every pet of a source that holds several
    #[arg(long, conflicts_with_all = ["name", "pick"])]
    all: bool,
    /// Install only these pets of the source
    #[arg(long, value_name = "PET,...", value_delimiter = ',')]
    pick: Vec<String>,
    /// Replace a pet of the same name. The old one goes to the trash
    #[arg(long, short)]
    force: bool,
    /// The name to give it [default: that of its folder, file or gallery entry; in a repository,
    /// its id]
    #[arg(long, value_parser = chosen_name)]
    name: Option<String>,
    /// Switch to it afterwards, or to the first of several
    #[arg(long = "use")]
    switch: bool,
}

impl InstallArguments {
    /// Exits as for any bad usage if an option that is about one pet or source is given several.
    fn exit_if_misused(&self) {
        let complaint = match (self.sources.len(), self.pick.len()) {
            (2.., _) | (_, 2..) if self.name.is_some() => "--name can name only one pet\n",
            (2.., 1..) => "--pick chooses from only one source\n",
            _ => return,
        };
        clap::Error::raw(ErrorKind::ArgumentConflict, complaint).exit()
    }
}

/// Parses `--name`. An unsafe name is refused, not silently changed.
pub fn chosen_name(typed: &str) -> Result<String, String> {
    match safe_name(typed) {
        Some(name) if name == typed => Ok(name),
        Some(name) => Err(format!("some systems can't give a folder that name; try {name:?}")),
        None => Err("no folder can have that name".into()),
    }
}

pub fn install(
    out: &mut impl Write,
    paths: &Paths,
    arguments: InstallArguments,
) -> anyhow::Result<()> {
    arguments.exit_if_misused();
    let pets_folder = paths.pets_folder();
    print_notes(out, &install::recover(&pets_folder)?)?;
    if let (Some(name), false) = (&arguments.name, arguments.force) {
        install::ensure_name_is_free(&pets_folder, name)?;
    }
    let mut run = InstallRun {
        out,
        paths,
        arguments: &arguments,
        is_batch: arguments.sources.len() > 1 || arguments.all,
        names: Vec::new(),
        failures: 0,
        printed: Ok(()),
    };
    for source in &arguments.sources {
        let result = run.install_source(source.as_ref());
        run.settle(result)?;
    }
    if let Some(name) = run.names.first().filter(|_| arguments.switch) {
        pets::switch(paths, name.clone()).with_context(|| format!("can't switch to {name}"))?;
    }
    ensure!(run.failures == 0, "{} installed, {} failed", run.names.len(), run.failures);
    run.printed
}

/// One `install` command, and what it has done so far.
struct InstallRun<'a, W> {
    out: &'a mut W,
    paths: &'a Paths,
    arguments: &'a InstallArguments,
    /// Whether several pets may be wanted. One that fails then does not stop the rest.
    is_batch: bool,
    /// The names of the pets that were installed, or were there already.
    names: Vec<String>,
    failures: usize,
    /// The first error in printing. It is held back, so that a closed pipe stops no install.
    printed: anyhow::Result<()>,
}

impl<W: Write> InstallRun<'_, W> {
    fn install_source(&mut self, source: &Path) -> anyhow::Result<()> {
        let collection = obtain(self.paths, source)?;
        for problem in &collection.skipped {
            say(format_args!("Skipped {}", told(problem)));
        }
        let InstallArguments { all, pick, name, .. } = self.arguments;
        let chosen = choose::choose(&collection, *all, pick)?;
        ensure!(name.is_none() || chosen.len() == 1, "--name can name only one pet");
        self.is_batch |= chosen.len() > 1;
        for pet in &chosen {
            let result = self.install_pet(&collection, pet);
            self.settle(result)?;
        }
        if !all && pick.is_empty() && collection.main().is_some() && collection.pets.len() > 1 {
            say(choose::others(&collection));
        }
        Ok(())
    }

    fn install_pet(&mut self, collection: &Collection, pet: &FoundPet) -> anyhow::Result<()> {
        let pets_folder = self.paths.pets_folder();
        let package = collection.package(pet).map_err(|problem| anyhow!(told(&problem)))?;
        let name = self.arguments.name.as_ref().unwrap_or(&pet.name);
        let is_repeated = self.names.iter().any(|it| it.to_lowercase() == name.to_lowercase());
        if self.is_batch && install::is_installed(&pets_folder, name, &package) {
            self.print(&format!("{name} is installed already"), &[]);
            self.names.extend((!is_repeated).then(|| name.clone()));
            return Ok(());
        }
        // Not even `--force` lets one pet replace another from the same command.
        ensure!(
            !is_repeated,
            "{}: another pet was just installed as {name}; install this one by itself, with --name",
            collection.origin_of(pet).display()
        );
        let namesake = Entry::open_named(&pets::roots(self.paths), name);
        let installed = install::put(&pets_folder, name, &package, self.arguments.force)?;

        let mut notes = [package.notes, installed.notes].concat();
        if let Some(hidden) = namesake.filter(|_| !installed.replaced) {
            let which =
                hidden.folder.map_or("the built-in pet".into(), |at| at.display().to_string());
            notes.push(format!("it hides {which}, which has the same name"));
        }
        let verb = if installed.replaced { "Replaced" } else { "Installed" };
        let (name, version) = (installed.name, package.grid.version());
        self.print(
            &format!("{verb} {name} (v{version}) in {}", installed.folder.display()),
            &notes,
        );
        self.names.push(name);
        Ok(())
    }

    /// In a batch, prints and counts a failure. Otherwise, returns it.
    fn settle(&mut self, result: anyhow::Result<()>) -> anyhow::Result<()> {
        match result {
            Err(error) if self.is_batch => {
                say(format_args!("deskimp: {error:#}"));
                self.failures += 1;
                Ok(())
            }
            other => other,
        }
    }

    fn print(&mut self, line: &str, notes: &[String]) {
        if self.printed.is_ok() {
            let written = writeln!(self.out, "{line}").map_err(Into::into);
            self.printed = written.and_then(|()| print_notes(self.out, notes));
        }
    }
}

/// Lists the pets at a local path if there is one, and otherwise downloads them.
fn obtain(paths: &Paths, source: &Path) -> anyhow::Result<Collection> {
    match (source.symlink_metadata(), source.to_str().filter(|it| gallery::is_remote(it))) {
        (Ok(_), None) => Collection::open(source).map_err(|problem| anyhow!(told(&problem))),
        (Ok(_), Some(name)) => Collection::open(source).map_err(|problem| {
            let problem = told(&problem);
            anyhow!("{problem}\nFor a gallery's pet, give its full name, as in petdex:{name}")
        }),
        (Err(_), Some(remote)) => Collection::from_download(search::download(paths, remote)?)
            .map_err(|problem| anyhow!(told(&problem))),
        (Err(error), None) => bail!(
            "{}: {error}; give a folder, a zip, a sheet, an https:// address, or a name from \
             `deskimp search`",
            source.display()
        ),
    }
}

/// A problem's message, cleaned since it may quote a stranger's manifest.
fn told(problem: &Problem) -> String {
    one_line(&problem.to_string(), 2000)
}

pub fn remove(out: &mut impl Write, paths: &Paths, typed: &str) -> anyhow::Result<()> {
    print_notes(out, &install::recover(&paths.pets_folder())?)?;
    let settings = pets::settings_or_defaults(paths);
    let roots = paths.pet_roots(&settings.pet_folders);
    let catalog = Catalog::scan(&roots, &Catalog::default());
    let entry = catalog.find(typed).map_err(|cause| anyhow!(cause))?;
    let link_target = entry.folder.as_ref().and_then(|folder| folder.read_link().ok());
    let folder = remove::remove(entry)?;
    writeln!(out, "Moved {} to the trash", one_line(&folder.to_string_lossy(), 2000))?;

    let mut notes = Vec::new();
    notes.extend(link_target.map(|target| format!("it was a link; {target:?} is untouched")));
    let uncovered = Entry::open_named(&roots, &entry.name);
    let is_chosen =
        settings.pet.is_some_and(|name| catalog.find(&name).is_ok_and(|it| it.name == entry.name));
    if uncovered.is_none() && is_chosen {
        notes.push("your settings still choose it; `deskimp use` picks another".into());
    }
    let uncovered = uncovered.and_then(|entry| entry.folder);
    notes.extend(uncovered.map(|other| format!("{} has that name too", other.display())));
    print_notes(out, &notes)
}

pub fn print_notes(out: &mut impl Write, notes: &[String]) -> anyhow::Result<()> {
    Ok(notes.iter().try_for_each(|note| writeln!(out, "  note: {}", one_line(note, 2000)))?)
}
