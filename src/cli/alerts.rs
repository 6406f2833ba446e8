//! `deskimp quiet` and `deskimp sound`.

use std::io::Write;
use std::sync::mpsc;
use std::time::{Duration, SystemTime};

use anyhow::Context;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use deskimp_core::alerts::{LONGEST_QUIET, QuietPeriod, Sound};
use deskimp_core::protocol::Request;
use deskimp_os::process;
use deskimp_relay::arguments::state_value;
use jiff::{Span, SpanRelativeTo};

use crate::desktop;

/// How long the process may live, whatever the sound server or the bus does.
const TIME_TO_PLAY: Duration = Duration::from_secs(15);

/// The arguments of `deskimp sound`.
#[derive(clap::Args)]
pub struct SoundArguments {
    /// The state whose sound to play
    #[arg(value_parser = sound_parser(), ignore_case = true)]
    state: Sound,
    /// Obey do-not-disturb, and say nothing if there is no sound. The pet passes this
    #[arg(long, hide = true)]
    as_alert: bool,
}

pub fn play(SoundArguments { state, as_alert }: SoundArguments) -> anyhow::Result<()> {
    let (done, result) = mpsc::channel();
    process::run_with_timeout(TIME_TO_PLAY, move || {
        let is_unwanted = as_alert && desktop::is_do_not_disturb();
        let _ = done.send(if is_unwanted { Ok(()) } else { desktop::play_sound(state) });
    });
    let result = result.try_recv().context("the sound server does not answer").flatten();
    if as_alert { Ok(()) } else { result }
}

fn sound_parser() -> impl TypedValueParser<Value = Sound> {
    PossibleValuesParser::new(Sound::ALL.map(Sound::state).map(state_value))
        .try_map(|name| Sound::named(&name).ok_or("no such sound"))
}

/// Parses the argument of `deskimp quiet`.
pub fn quiet_request(text: &str) -> Result<Request, String> {
    let text = text.trim().to_lowercase();
    if text == "off" {
        return Ok(Request::Quiet { seconds: 0 });
    }
    let span = text.parse::<Span>();
    let length = span.and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()));
    match length.ok().and_then(|length| u64::try_from(length.as_secs()).ok()) {
        Some(seconds) if seconds <= LONGEST_QUIET.as_secs() => Ok(Request::Quiet { seconds }),
        _ => {
            Err("write a time of up to 30 days with its unit, such as 45m, 1h30m or 2d; or off"
                .into())
        }
    }
}

/// Prints the line of `status` that says how much of a quiet period is left, if any is.
pub fn print_quiet(out: &mut impl Write, quiet: Option<QuietPeriod>) -> std::io::Result<()> {
    let Some(left) = quiet.and_then(|it| it.left_at(SystemTime::now())) else { return Ok(()) };
    let minutes = left.as_secs().div_ceil(60).max(1);
    let left = match (minutes / 60, minutes % 60) {
        (0, minutes) => format!("{minutes}m"),
        (hours, 0) => format!("{hours}h"),
        (hours, minutes) => format!("{hours}h {minutes}m"),
    };
    writeln!(out, "Alerts are quiet for another {left}; `deskimp quiet off` ends that")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quiet_period_needs_a_unit_and_has_a_limit() {
        let good =
            [("1h", 3600), ("1H30m", 5400), ("1.5h", 5400), ("90 min", 5400), ("2d", 172_800)];
        for (text, seconds) in good.into_iter().chain([("OFF", 0), ("30d", 2_592_000)]) {
            assert_eq!(quiet_request(text), Ok(Request::Quiet { seconds }), "{text}");
        }
        for text in ["", "5", "soon", "-1h", "31d", "1y", "99999999999999999999h"] {
            assert!(quiet_request(text).is_err(), "{text}");
        }
    }
}
