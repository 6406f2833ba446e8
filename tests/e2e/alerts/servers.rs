//! A real sound server and a real notification server on a scratch desk.

use std::fs::{self, File};
use std::process::Stdio;
use std::sync::{Arc, Mutex};

use deskimp_core::alerts::{SAMPLE_RATE, Sound};
use testkit::desktop::{Desk, Process, until, wait_for};
use testkit::home::Home;
use zbus::blocking::{Connection, MessageIterator, connection, fdo};
use zbus::zvariant::OwnedValue;

const NOTIFICATIONS: &str = "org.freedesktop.Notifications";
const PATH: &str = "/org/freedesktop/Notifications";

/// PulseAudio with a null sink, and a recording of all that reaches the sink.
pub struct Speaker {
    _recorder: Process,
    pub server: Process,
    home: Home,
}

impl Speaker {
    pub fn start(home: &Home) -> Self {
        // A sink that rewinds would lose the start of a sound from the recording.
        let sink =
            format!("module-null-sink format=s16le channels=1 rate={SAMPLE_RATE} norewinds=1");
        let arguments = ["-n", "--exit-idle-time=-1", "--disable-shm", "--realtime=no"];
        let modules = ["-L", &sink, "-L", "module-native-protocol-unix"];
        let server = home.spawn("pulseaudio", &[&arguments[..], &modules].concat());
        let list = |what| home.command("pactl", &["list", "short", what]).output().unwrap().stdout;
        wait_for("the sound server listens", || home.path("../run/pulse/native").exists());
        wait_for("the sink is there", || !list("sinks").is_empty());
        let rate = format!("--rate={SAMPLE_RATE}");
        let arguments = [
            "-d",
            "null.monitor",
            "--raw",
            "--format=s16le",
            "--channels=1",
            &rate,
            "--latency-msec=50",
        ];
        let file = File::create(home.path("../recording")).unwrap();
        let recorder =
            Process::spawn(home.command("parec", &arguments).stdout(file).stderr(Stdio::null()));
        wait_for("the recording runs", || !list("source-outputs").is_empty());
        Self { _recorder: recorder, server, home: home.clone() }
    }

    /// The sounds so far that arrived whole, sample for sample. Anything else that is not silence
    /// is `None`.
    pub fn heard(&self) -> Vec<Option<Sound>> {
        let bytes = fs::read(self.home.path("../recording")).unwrap();
        let samples: Vec<_> = bytes.as_chunks().0.iter().copied().map(i16::from_le_bytes).collect();
        let audible = |sound: Sound| {
            let samples = sound.samples();
            let end = samples.iter().rposition(|&it| it != 0).unwrap();
            (sound, samples[..=end].iter().copied().skip_while(|&it| it == 0).collect::<Vec<_>>())
        };
        let (known, mut rest, mut heard) = (Sound::ALL.map(audible), &samples[..], Vec::new());
        while let Some(start) = rest.iter().position(|&it| it != 0) {
            let found = known.iter().find(|(_, samples)| rest[start..].starts_with(samples));
            heard.push(found.map(|(sound, _)| *sound));
            rest = found.map_or(&[], |(_, samples)| &rest[start + samples.len()..]);
        }
        heard
    }

    #[track_caller]
    pub fn wait_to_have_heard(&self, sounds: &[Sound]) {
        let expected: Vec<_> = sounds.iter().copied().map(Some).collect();
        wait_for(&format!("the sink has had just {sounds:?}"), || self.heard() == expected);
    }
}

/// dunst, and the summary and body of each notification that was sent to it.
pub struct Dunst {
    pub server: Process,
    bus: Connection,
    sent: Arc<Mutex<Vec<[String; 2]>>>,
}

impl Dunst {
    pub fn start(desk: &Desk) -> Self {
        let settings = "[global]\nmarkup = full\norigin = top-right\nmouse_left_click = do_action\n\
            [urgency_normal]\nbackground = \"#204060\"\ntimeout = 0\n";
        desk.home.write("dunstrc", settings);
        let server = desk.spawn("dunst", &["-config", "dunstrc"]);
        let (bus, monitor) = (connect(desk), connect(desk));
        let daemon = fdo::DBusProxy::new(&bus).unwrap();
        wait_for("dunst runs", || {
            daemon.name_has_owner(NOTIFICATIONS.try_into().unwrap()).unwrap()
        });
        let messages = MessageIterator::from(&monitor);
        let rule = "type='method_call',member='Notify'".try_into().unwrap();
        fdo::MonitoringProxy::new(&monitor).unwrap().become_monitor(&[rule], 0).unwrap();
        let sent = Arc::<Mutex<Vec<_>>>::default();
        let record = Arc::clone(&sent);
        std::thread::spawn(move || {
            type Hints = std::collections::HashMap<String, OwnedValue>;
            type Call = (String, u32, String, String, String, Vec<String>, Hints, i32);
            for message in messages.map_while(Result::ok) {
                if let Ok((_, _, _, summary, body, ..)) = message.body().deserialize::<Call>() {
                    record.lock().unwrap().push([summary, body]);
                }
            }
        });
        Self { server, bus, sent }
    }

    /// The compositor may round the colour.
    pub fn is_background(pixel: [u8; 3]) -> bool {
        pixel.into_iter().zip([0x20, 0x40, 0x60]).all(|(seen, set)| seen.abs_diff(set) <= 2)
    }

    pub fn sent(&self) -> Vec<[String; 2]> {
        self.sent.lock().unwrap().clone()
    }

    /// Waits until one notification shows, and this text is the last that was sent.
    #[track_caller]
    pub fn wait_for_text(&self, text: [&str; 2]) {
        wait_for(&format!("{text:?} is sent"), || self.sent().last().is_some_and(|it| *it == text));
        self.wait_for_count(1);
    }

    #[track_caller]
    pub fn wait_for_count(&self, count: u32) {
        let shown = || self.control().get_property::<u32>("displayedLength").unwrap();
        until(&format!("dunst shows {count}"), || (shown() == count).then_some(()));
    }

    pub fn set_paused(&self, is_paused: bool) {
        self.control().set_property("paused", is_paused).unwrap();
    }

    fn control(&self) -> zbus::blocking::Proxy<'_> {
        zbus::blocking::Proxy::new(&self.bus, NOTIFICATIONS, PATH, "org.dunstproject.cmd0").unwrap()
    }
}

pub fn connect(desk: &Desk) -> Connection {
    let address = desk.home.variable("DBUS_SESSION_BUS_ADDRESS");
    connection::Builder::address(address).unwrap().build().unwrap()
}
