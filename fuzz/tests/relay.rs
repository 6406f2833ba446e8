//! Seeded chains of mutations of a relay's lines, which reach further than the single ones that
//! every target gets. `DESKIMP_FUZZ_CHAINS` makes more of them.

use deskimp_fuzz::TARGETS;
use deskimp_fuzz::mutator::Mutator;

const STEPS: u32 = 20;

#[test]
fn the_reader_survives_chains_of_mutations() {
    let chains = std::env::var("DESKIMP_FUZZ_CHAINS").map_or(21, |count| count.parse().unwrap());
    let target = TARGETS.iter().find(|target| target.name == "relay").unwrap();
    let mutator = Mutator::with_words_of(target.sources);
    for (chain, mut input) in (0..chains).zip((target.seeds)().into_iter().cycle()) {
        for step in 0..STEPS {
            (target.check)(&input);
            let mutated = mutator.mutate(&input, chain * STEPS + step, |_, length, _| length);
            input = mutated.unwrap_or(input);
        }
    }
}
