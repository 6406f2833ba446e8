//! What each further pet costs.

use std::fs;
use std::thread::sleep;
use std::time::Duration;

use testkit::desktop::Desk;

use crate::measure::{Cost, time_until};
use crate::subject::{self, DESKTOPS};

const FURTHER_PETS: usize = 7;

/// The same threads are measured on the main pet alone, and then each with a different pet.
pub fn further_pets() {
    for (desktop, new) in DESKTOPS {
        for state in ["working", "review"] {
            let mut desk = subject::furnish(new("auto"));
            let [alone, together] = [false, true].map(|each| cost(&mut desk, state, each));
            let each = |of: fn(Cost) -> f64| (of(together) - of(alone)) / FURTHER_PETS as f64;
            println!("{desktop}, {state}, one pet: {alone}");
            println!("{desktop}, {state}, eight pets: {together}");
            println!(
                "{desktop}, {state}, each further pet: {:.2} MB (PSS), {:.2} wake-ups a second",
                each(|it| it.megabytes),
                each(|it| it.wake_ups),
            );
        }
    }
}

fn cost(desk: &mut Desk, state: &str, has_pet_for_each: bool) -> Cost {
    desk.pet = None;
    // Copies count as different pets, so that none shares its frames.
    for copy in (0..FURTHER_PETS).map(|n| desk.home.pet(&format!("copy{n}"))) {
        fs::create_dir_all(&copy).unwrap();
        for file in fs::read_dir(desk.home.pet(subject::NAME)).unwrap().map(Result::unwrap) {
            fs::copy(file.path(), copy.join(file.file_name())).unwrap();
        }
    }
    let entries =
        (0..FURTHER_PETS).filter(|_| has_pet_for_each).map(|n| format!("p{n} = 'copy{n}'\n"));
    desk.home.configure(&format!(
        "pet = '{}'\n[project_pets]\n{}",
        subject::NAME,
        String::from_iter(entries)
    ));
    desk.launch();
    for project in (0..FURTHER_PETS).map(|n| format!("p{n}")) {
        desk.home.run(&["state", state, "--id", &project, "--project", &project]);
    }
    let wanted = if has_pet_for_each { FURTHER_PETS } else { 0 };
    time_until(|| desk.home.json("status")["project_pets"].as_array().unwrap().len() == wanted);
    // A result's animation slows down after its first passes.
    sleep(Duration::from_secs(3));
    Cost::once_settled(desk)
}
