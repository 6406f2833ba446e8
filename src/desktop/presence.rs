//! Whether the user is at the machine. They are away while the screen is locked, and once they have
//! touched nothing for a minute.

use std::time::{Duration, Instant};

use deskimp_core::activity::AWAY_AFTER;

/// What a desktop knows of the user.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Presence {
    pub is_away: bool,
    /// When this may change, on a system that does not announce it.
    pub ask_again: Option<Instant>,
}

/// How long the user must touch nothing to count as away.
pub fn away_after() -> Duration {
    let seconds = std::env::var("DESKIMP_AWAY_AFTER_SECONDS").ok().and_then(|it| it.parse().ok());
    seconds
        .filter(|&seconds: &u16| seconds > 0)
        .map_or(AWAY_AFTER, |it| Duration::from_secs(it.into()))
}

/// The last answer of a system that has to be asked.
#[cfg(any(not(target_os = "linux"), test))]
#[derive(Default)]
pub struct AskedPresence(Option<(Instant, Presence)>);

#[cfg(any(not(target_os = "linux"), test))]
impl AskedPresence {
    /// An answer holds for this long, and a return is noticed within it.
    const LASTS: Duration = Duration::from_secs(2);

    /// `idle_time` gives the time since the last input, or `None` while the screen is locked.
    pub fn get(&mut self, now: Instant, idle_time: impl FnOnce() -> Option<Duration>) -> Presence {
        self.0.take_if(|(asked, _)| *asked + Self::LASTS <= now);
        let ask = || {
            let left = idle_time().map_or(Duration::ZERO, |it| away_after().saturating_sub(it));
            let ask_again = Some(now + left.max(Self::LASTS));
            (now, Presence { is_away: left.is_zero(), ask_again })
        };
        self.0.get_or_insert_with(ask).1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_system_is_asked_again_only_when_its_answer_could_change() {
        let (mut asked, start) = (AskedPresence::default(), Instant::now());
        let at = |seconds| start + Duration::from_secs(seconds);
        let answer = |is_away, seconds| Presence { is_away, ask_again: Some(at(seconds)) };
        let ten_to_go = Some(away_after() - Duration::from_secs(10));
        assert_eq!(asked.get(start, || ten_to_go), answer(false, 10));
        assert_eq!(asked.get(at(1), || panic!("it was asked again")), answer(false, 10));
        assert_eq!(asked.get(at(10), || Some(away_after())), answer(true, 12));
        assert_eq!(asked.get(at(12), || None), answer(true, 14));
        assert!(!asked.get(at(14), || Some(Duration::ZERO)).is_away);
    }
}
