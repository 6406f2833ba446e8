//! Measures the real binary on the tests' scratch desktop, by pixels and by `/proc`.
//!
//! `scripts/bench [NAME…]` runs the named measurements, or all but the soak.

mod agents;
mod answering;
mod busy;
mod gpu;
mod hand;
mod measure;
mod moods;
mod offscreen;
mod peer;
mod pets;
mod picker;
mod projects;
mod remotes;
mod roaming;
mod sessions;
mod soak;
mod strain;
mod subject;
mod throw;

fn main() {
    let measurements: &[(&str, fn())] = &[
        ("peer", peer::compare),
        ("rest", pets::rest),
        ("moods", moods::costs),
        ("many", pets::many),
        ("gpu", gpu::share),
        ("offscreen", offscreen::share),
        ("busy", busy::costs),
        ("agents", sessions::busy),
        ("hand", busy::delays),
        ("throw", throw::costs),
        ("roam", roaming::costs),
        ("reload", pets::reload),
        ("latency", agents::latency),
        ("click", answering::click_to_agent),
        ("history", agents::history),
        ("long-line", agents::long_line),
        ("sessions", sessions::many),
        ("projects", projects::further_pets),
        ("remotes", remotes::many),
        ("hook", agents::hook),
        ("picker", picker::many_pets),
        ("flood", strain::flood),
        ("soak", soak::run),
    ];
    let mut wanted: Vec<_> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    match wanted.first().map(String::as_str) {
        Some(gpu::FLAG) => return gpu::be_an_empty_window(&wanted[1]),
        Some(offscreen::FLAG) => return offscreen::draw(&wanted[1]),
        _ => {}
    }
    let names: Vec<_> = measurements.iter().map(|&(name, _)| name).collect();
    if wanted.is_empty() {
        wanted.extend(names.iter().copied().filter(|&name| name != "soak").map(String::from));
    }
    let find = |word: &String| {
        let found = measurements.iter().find(|(name, _)| name == word);
        found.unwrap_or_else(|| panic!("{word:?} is none of {}", names.join(", "))).1
    };
    let chosen: Vec<_> = wanted.iter().map(find).collect();
    chosen.into_iter().for_each(|measure| measure());
}
