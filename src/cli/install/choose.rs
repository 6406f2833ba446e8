//! Choosing which pets of a collection to install.

use std::io::{self, IsTerminal, Write};

use anyhow::{anyhow, bail};
use deskimp_core::model::text::one_line;
use deskimp_os::terminal::{self, say};
use deskimp_pets::workshop::collection::{Collection, FoundPet};

const HOW_TO_CHOOSE: &str = "Add --all, or --pick with names from this list.";

/// The pets to install, of which there is at least one. If the options and the collection leave the
/// choice open, it asks at the terminal. With no terminal, it fails with the list.
pub fn choose<'a>(
    collection: &'a Collection,
    all: bool,
    pick: &[String],
) -> anyhow::Result<Vec<&'a FoundPet>> {
    if all {
        return Ok(collection.pets.iter().collect());
    }
    if !pick.is_empty() {
        let find = |typed: &String| collection.find(typed).ok_or_else(|| no_such(typed));
        let picked = pick.iter().map(find).collect::<Result<_, _>>();
        return picked.map(distinct).map_err(|cause| anyhow!("{cause}. {}", list(collection)));
    }
    if let Some(main) = collection.main() {
        return Ok(vec![main]);
    }
    let mut errors = terminal::stderr();
    if !io::stdin().is_terminal() || !errors.0.is_terminal() {
        bail!("{}\n{HOW_TO_CHOOSE}", list(collection));
    }
    say(list(collection));
    loop {
        write!(errors, "Install which? Give numbers or names, such as 1 3-5, or all: ")?;
        let mut answer = String::new();
        io::stdin().read_line(&mut answer)?;
        match parse_answer(collection, answer.trim()) {
            Ok(chosen) if chosen.is_empty() => bail!("no pet was chosen"),
            Ok(chosen) => return Ok(distinct(chosen)),
            Err(cause) => say(cause),
        }
    }
}

/// Tells of the pets that lie below the main one, which was installed alone.
pub fn others(collection: &Collection) -> String {
    format!("{}\nOnly the first was taken. {HOW_TO_CHOOSE}", list(collection))
}

/// Every pet, one to a line: its number, name, display name and folder.
fn list(collection: &Collection) -> String {
    let Collection { origin, pets, .. } = collection;
    let width = pets.iter().map(|pet| pet.name.chars().count()).max().unwrap_or(0).min(40);
    let line = |(number, pet): (usize, &FoundPet)| {
        let place = one_line(&pet.place.to_string_lossy(), 200);
        let place = (!place.is_empty()).then(|| format!("({place})"));
        let details: Vec<_> = pet.display_name.clone().into_iter().chain(place).collect();
        format!("\n{number:4}  {:width$}  {}", pet.name, details.join(" ")).trim_end().to_owned()
    };
    let lines: String = (1..).zip(pets).map(line).collect();
    let count = if pets.len() == 1 { "1 pet".into() } else { format!("{} pets", pets.len()) };
    format!("{} holds {count}:{lines}", origin.display())
}

/// Reads numbers, ranges and names. Only commas separate names that have spaces.
fn parse_answer<'a>(collection: &'a Collection, answer: &str) -> Result<Vec<&'a FoundPet>, String> {
    if answer.eq_ignore_ascii_case("all") {
        return Ok(collection.pets.iter().collect());
    }
    let numbered = |word: &str| {
        let (first, last) = word.split_once('-').unwrap_or((word, word));
        let pets =
            collection.pets.get(first.parse::<usize>().ok()?.checked_sub(1)?..last.parse().ok()?);
        pets.filter(|pets| !pets.is_empty())
    };
    let meant =
        |word: &str| numbered(word).or_else(|| collection.find(word).map(std::slice::from_ref));
    let mut chosen = Vec::new();
    for part in answer.split(',') {
        match meant(part.trim()) {
            Some(pets) => chosen.extend(pets),
            None => {
                for word in part.split_whitespace() {
                    chosen.extend(meant(word).ok_or_else(|| no_such(word))?);
                }
            }
        }
    }
    Ok(chosen)
}

fn no_such(typed: &str) -> String {
    format!("there is no pet {:?} to pick", one_line(typed, 100))
}

/// Drops the pets that were named a second time.
fn distinct(mut pets: Vec<&FoundPet>) -> Vec<&FoundPet> {
    let mut seen = std::collections::HashSet::new();
    pets.retain(|pet| seen.insert(pet.name.clone()));
    pets
}
