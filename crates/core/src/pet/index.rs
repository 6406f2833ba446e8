//! The installed pets, at a few words each: enough to offer them in a menu and to choose one.

use std::cmp::Reverse;
use std::sync::Arc;
use std::time::SystemTime;

use crate::model::text::one_line;

/// What is known of a pet without its files.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct PetSummary {
    pub name: Box<str>,
    pub display_name: Box<str>,
    /// In brief, why it can't be played.
    pub fault: Option<Box<str>>,
    /// When its folder appeared, if that is known.
    pub added: Option<SystemTime>,
    pub is_built_in: bool,
    /// Names its folder across renames, where that can be told.
    pub folder_id: Option<u64>,
}

/// Every pet that can be chosen.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct PetIndex {
    /// By display name.
    pub pets: Vec<Arc<PetSummary>>,
    /// The names of the built-in pets. The first shows when the user has none.
    pub built_in: Vec<&'static str>,
}

impl PetIndex {
    pub fn get(&self, name: &str) -> Option<&Arc<PetSummary>> {
        self.pets.iter().find(|pet| *pet.name == *name)
    }

    /// The pet that the user means by `typed`, or a message that says why there is none.
    pub fn find(&self, typed: &str) -> Result<&Arc<PetSummary>, String> {
        find(
            &self.pets,
            typed,
            |pet| (&pet.name, pet.display_name.to_string()),
            |pet| pet.is_built_in,
        )
    }

    /// The user's playable pets.
    pub fn newest_first(&self) -> Vec<&Arc<PetSummary>> {
        let is_offered = |pet: &&Arc<PetSummary>| pet.added.is_some() && pet.fault.is_none();
        let mut pets: Vec<_> = self.pets.iter().filter(is_offered).collect();
        pets.sort_by_key(|pet| Reverse(pet.added));
        pets
    }
}

/// Finds a pet by its exact name, or else by its name or display name in any case. There the
/// user's pets come before the built-in ones.
pub fn find<'a, T>(
    pets: &'a [T],
    typed: &str,
    names: impl Fn(&T) -> (&str, String),
    is_built_in: impl Fn(&T) -> bool,
) -> Result<&'a T, String> {
    if let Some(pet) = pets.iter().find(|pet| names(pet).0 == typed) {
        return Ok(pet);
    }
    let wanted = typed.trim().to_lowercase();
    let matching = |test: &dyn Fn(String) -> bool| -> Vec<&T> {
        let passes = |pet: &&T| {
            let (name, display_name) = names(pet);
            test(name.to_lowercase()) || test(display_name.to_lowercase())
        };
        pets.iter().filter(passes).collect()
    };
    let some_of = |pets: &[&T]| {
        pets.iter().take(5).map(|pet| one_line(names(pet).0, 255)).collect::<Vec<_>>().join(", ")
    };
    let mut named = matching(&|label| label == wanted);
    if !named.iter().all(|pet| is_built_in(pet)) {
        named.retain(|pet| !is_built_in(pet));
    }
    match named[..] {
        [only] => Ok(only),
        [] => match &matching(&|label| label.contains(&wanted))[..] {
            [] => Err(format!("there is no pet named {typed:?}; `deskimp list` shows them all")),
            similar => {
                Err(format!("there is no pet named {typed:?}; did you mean {}?", some_of(similar)))
            }
        },
        ref several => {
            Err(format!("several pets are called {typed:?}; choose one of {}", some_of(several)))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_display_name_means_the_users_pet_before_a_built_in_one() {
        let pets = ["fox", "my-fox"];
        let found = |typed| find(&pets, typed, |name| (name, "Fox".into()), |name| *name == "fox");
        assert_eq!((found("Fox"), found("fox")), (Ok(&"my-fox"), Ok(&"fox")));
    }

    #[test]
    fn a_suggested_name_stays_on_one_line() {
        let error =
            find(&["a\nFake line"], "a", |name| (name, String::new()), |_| false).unwrap_err();
        assert!(error.ends_with("did you mean a Fake line?"), "{error}");
    }
}
