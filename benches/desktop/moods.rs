//! What the pet costs over whole minutes of rest, fidgets included, and while it dozes.

use std::thread::sleep;
use std::time::Duration;

use crate::measure::{Cost, SETTLING};
use crate::subject::{self, DESKTOPS};

const MINUTES: usize = 3;
/// Long enough to count as away, nod off and stop drawing.
const FALLING_ASLEEP: Duration = Duration::from_secs(25);

pub fn costs() {
    for (desktop, new) in DESKTOPS {
        let mut desk = subject::furnish(new("auto"));
        desk.launch();
        sleep(SETTLING);
        let mut counts = Vec::new();
        let ten_seconds = || desk.wake_ups_during(|| sleep(Duration::from_secs(10)));
        let cost = Cost::during(&desk, || counts.resize_with(MINUTES * 6, ten_seconds));
        let busiest = counts.windows(6).map(|minute| minute.iter().sum::<u64>()).max().unwrap();
        let busiest = busiest as f64 / 60.0;
        println!("{desktop}, resting for {MINUTES} minutes: {cost}");
        println!("{desktop}, the busiest of those minutes: {busiest:.2} wake-ups a second");

        desk.quit();
        desk.home.environment.push(("DESKIMP_AWAY_AFTER_SECONDS", "2".into()));
        desk.launch();
        sleep(FALLING_ASLEEP);
        println!("{desktop}, dozing: {}", Cost::during(&desk, || sleep(Duration::from_secs(30))));
    }
}
