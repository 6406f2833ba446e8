//! Fuzz targets for the parsers that deskimp has of its own. `scripts/fuzz` runs them.

mod invariants;
pub mod mutator;
mod resident;
mod samples;
mod targets;

pub use targets::TARGETS;

pub struct Target {
    pub name: &'static str,
    /// Panics if deskimp mishandles the input.
    pub check: fn(&[u8]),
    pub seeds: fn() -> Vec<Vec<u8>>,
    /// The files and folders whose string literals are the format's keywords.
    pub sources: &'static [&'static str],
}

#[cfg(test)]
mod tests {
    use super::mutator::Mutator;
    use super::*;

    #[test]
    fn every_seed_passes_and_so_do_a_few_mutations() {
        for target in &TARGETS {
            let (seeds, mutator) = ((target.seeds)(), Mutator::with_words_of(target.sources));
            assert!(!seeds.is_empty(), "{}", target.name);
            for seed in seeds {
                (target.check)(&seed);
                let mutated =
                    (0..8).filter_map(|n| mutator.mutate(&seed, n, |_, length, _| length));
                mutated.for_each(|input| (target.check)(&input));
            }
        }
    }
}
