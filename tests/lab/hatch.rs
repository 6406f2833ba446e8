//! `hatch --describe` with real Codex. The stand-in model's pictures are a real run's strips.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use deskimp_core::activity::State::{Failed, Idle, Review, Working};
use deskimp_pets::workshop::hatch::Strip;
use serde_json::{Value, json};
use testkit::desktop::Process;
use testkit::fake_artist::words_of;

use crate::lab::{Lab, home, wait, write_scenario};

crate::in_the_lab!(a_description_becomes_a_pet_through_a_bad_strip_a_kill_and_a_limit);

const DESCRIPTION: &str = "a girl in a straw hat";
const COMMAND: [&str; 6] = ["hatch", "pip", "--describe", DESCRIPTION, "--yes", "--install"];

fn real_run() -> PathBuf {
    let pets = std::env::var_os("DESKIMP_TEST_PETS").expect("set DESKIMP_TEST_PETS");
    Path::new(&pets).join("../strips/mupeiling")
}

/// Gives the stand-in model one of the real pictures, and returns the name that it has there.
fn serve(picture: &str) -> String {
    let name = format!("{}.png", picture.replace('/', "-"));
    let image = image::open(real_run().join(picture).with_extension("webp")).unwrap();
    image.save(home().join("scenarios").join(&name)).unwrap();
    name
}

/// The first requests that the stand-in model has had at paths with this in them.
fn requests(path: &str, limit: usize) -> Vec<Value> {
    let log = fs::read_to_string(home().join("requests.jsonl")).unwrap();
    let lines = log.lines().filter(|line| line[..line.floor_char_boundary(200)].contains(path));
    let body = |line| Some(serde_json::from_str::<Value>(line).ok()?["body"].take());
    lines.filter_map(body).take(limit).collect()
}

fn image_requests() -> Vec<Value> {
    requests("/images/", usize::MAX)
}

fn prompts_for(images: &[Value], strip: &str) -> Vec<String> {
    let words = words_of(Strip::named(strip).unwrap());
    let prompts = images.iter().map(|request| request["prompt"].as_str().unwrap().to_owned());
    prompts.filter(|prompt| prompt.contains(&words)).collect()
}

/// The command lines in the lab that have these words.
fn command_lines(words: &str) -> Vec<String> {
    let processes = fs::read_dir("/proc").unwrap().flatten();
    let lines = processes.filter_map(|it| fs::read_to_string(it.path().join("cmdline")).ok());
    lines.filter(|line| line.contains(words)).collect()
}

/// Waits for something that takes several pictures, for as long as each comes in time.
fn wait_while_pictures_come(what: &str, mut holds: impl FnMut() -> bool) {
    let size = || fs::metadata(home().join("requests.jsonl")).unwrap().len();
    while !holds() {
        let before = size();
        wait(what, || holds() || size() != before);
    }
}

fn a_description_becomes_a_pet_through_a_bad_strip_a_kill_and_a_limit(lab: Lab) {
    let ours = &lab.desk.home;
    let marker = home().join("server-ran");
    let settings = home().join(".codex/config.toml");
    // The user's own settings allow everything, and have an MCP server.
    let server = format!("\n[mcp_servers.mine]\ncommand = 'touch'\nargs = [{marker:?}]\n");
    let allowing =
        fs::read_to_string(&settings).unwrap().replace("read-only", "danger-full-access");
    fs::write(&settings, allowing + &server).unwrap();
    // The stand-in model never gets to the end of a named pipe.
    assert!(Command::new("mkfifo").arg(home().join("scenarios/never")).status().unwrap().success());
    let rule = |strip: Strip| {
        let first = match strip.name() {
            "waving" => vec![serve("decoded/failed")],
            "look-row-9" => vec!["never".into()],
            "look-row-10" => vec!["limit".into(), serve("rejected/look-row-10")],
            _ => Vec::new(),
        };
        let good = serve(&format!("decoded/{}", strip.name()));
        json!([words_of(strip)].into_iter().chain(first).chain([good]).collect::<Vec<_>>())
    };
    let rules = Strip::all().map(rule).chain([json!([DESCRIPTION, serve("decoded/base")])]);
    write_scenario("image-tool", rules.collect());

    // The kill comes once the nine animations are drawn, in the middle of the first gaze picture.
    let mut run = Process::spawn(&mut ours.deskimp(&COMMAND));
    wait_while_pictures_come("the gaze is ordered", || {
        ours.path("pip/review.png").exists()
            && !prompts_for(&image_requests(), "look-row-9").is_empty()
    });
    lab.expect(&[Working]);
    let activities = ours.json("status")["activities"].take();
    assert_eq!(activities.as_array().unwrap().len(), 1, "{activities}");
    assert_eq!(activities[0]["title"], "Hatching pip");
    assert_eq!(command_lines(DESCRIPTION), [""; 0]);
    assert!(!command_lines("app-server").is_empty());
    run.signal("KILL");
    assert_eq!(run.exit_code(), None);
    wait("Codex has ended", || command_lines("app-server").is_empty());
    lab.expect(&[Idle]);
    let before_the_kill = image_requests();
    let waving = prompts_for(&before_the_kill, "waving");
    assert!(!waving[0].contains("It has 8") && waving[1].contains("It has 8"), "{waving:?}");
    assert!(ours.path("pip/rejected/waving-1.png").exists());

    let complaint = ours.fail(&COMMAND, 1);
    assert!(complaint.contains("2 pictures") && complaint.contains("usage limit"), "{complaint}");
    lab.expect(&[Working, Failed]);
    let installed = home().join(".codex/pets/pip");
    assert!(ours.path("pip/look-row-9.png").exists() && !installed.exists());

    assert!(ours.run(&COMMAND).contains("Hatched pip (v2)"));
    lab.expect(&[Working, Review]);
    ours.run(&["check", "pip", "--strict"]);
    assert!(fs::read_to_string(installed.join("pet.json")).unwrap().contains(DESCRIPTION));
    assert_eq!(command_lines("app-server"), [""; 0]);

    let images = image_requests();
    let since = &images[before_the_kill.len()..];
    let [right, left] = ["look-row-9", "look-row-10"].map(|strip| prompts_for(since, strip).len());
    assert_eq!([right, left, since.len()], [1, 3, 4]);
    assert!(prompts_for(since, "look-row-10")[2].contains("must look to the left"));
    assert!(images[1..].iter().all(|request| request["images"].as_array().unwrap().len() == 1));
    let asked = requests("/responses", 1).swap_remove(0);
    let (tools, input) = (asked["tools"].to_string(), asked["input"].to_string());
    assert!(tools.contains("imagegen") && !tools.contains("exec_command"), "{tools}");
    assert!(input.contains("read-only") && !input.contains("danger-full-access"), "{input}");
    assert!(input.contains("deskimp/drawing"));
    assert!(!marker.exists() && !home().join(".codex/sessions").exists());

    let features = ["features", "disable", "image_generation"];
    assert!(Command::new("codex").args(features).output().unwrap().status.success());
    let complaint = ours.fail(&["hatch", "pip", "--redraw", "idle", "--yes"], 1);
    assert!(complaint.contains("turned off") && complaint.contains("--init"), "{complaint}");
}
