//! The adapters' first reading of their agents' files: how far back it goes, and when it is over.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use crate::AgentEvent;

/// What an adapter holds until it has reported all that it found at its start.
///
/// Each adapter gets a clone. The look is over when the last is dropped, so an adapter that panics
/// or stops does not hold it up.
#[derive(Clone, Default)]
pub struct FirstLook {
    since: Option<SystemTime>,
    _end: Option<Arc<CallOnDrop>>,
}

struct CallOnDrop(Box<dyn Fn() + Send + Sync>);

impl FirstLook {
    /// Turns that ended after `since` are reported too, each with its true age. `on_end` is called
    /// once, after the last event of the look.
    pub fn new(since: Option<SystemTime>, on_end: impl Fn() + Send + Sync + 'static) -> Self {
        // The clock may have been set back since then.
        let since = since.map(|time| time.min(SystemTime::now()));
        Self { since, _end: Some(Arc::new(CallOnDrop(Box::new(on_end)))) }
    }

    /// The time from which earlier endings are reported. `None` if none is.
    pub fn since(&self) -> Option<SystemTime> {
        self.since
    }
}

impl Drop for CallOnDrop {
    fn drop(&mut self) {
        (self.0)();
    }
}

/// Gives this age to each report of a finish.
pub fn date_endings(events: &mut [AgentEvent], age: Duration) {
    for event in events {
        if let AgentEvent::Report(report) = event
            && report.state.is_finished()
        {
            report.age = age;
        }
    }
}
