//! The figures at the bottom of an open card: context used, and quotas.

use super::CardRow;
use crate::activity::{ContextUse, Details, Quota};

const HOUR: u32 = 60;
const DAY: u32 = 24 * HOUR;

/// `now` is in seconds since the Unix epoch.
pub(super) fn meters(details: &Details, now: u64) -> Vec<CardRow> {
    // Once a quota has been reset, what was spent of it is no longer known.
    let quotas = details.quotas.iter().filter(|it| it.resets_at.is_none_or(|reset| now < reset));
    details.context.map(context).into_iter().chain(quotas.map(|it| quota(*it, now))).collect()
}

fn context(ContextUse { tokens, window }: ContextUse) -> CardRow {
    let window = window.filter(|&window| window > 0);
    CardRow::Meter {
        label: "Context".into(),
        percent: window.map(|window| (tokens.saturating_mul(100) / window).min(100) as u8),
        note: match window {
            Some(window) => format!("{} of {}", count(tokens), count(window)),
            None => format!("{} tokens", count(tokens)),
        },
    }
}

fn quota(Quota { used_percent, window_minutes, resets_at }: Quota, now: u64) -> CardRow {
    let label = match window_minutes {
        None => "Limit".into(),
        Some(DAY) => "Daily limit".into(),
        Some(minutes) if minutes == 7 * DAY => "Weekly limit".into(),
        Some(minutes) if minutes.is_multiple_of(DAY) => format!("{}-day limit", minutes / DAY),
        Some(minutes) if minutes.is_multiple_of(HOUR) => format!("{}-hour limit", minutes / HOUR),
        Some(minutes) => format!("{minutes}-min limit"),
    };
    let left = resets_at.map(|reset| match (reset - now).div_ceil(60) {
        minutes @ ..60 => format!("resets in {minutes}m"),
        minutes @ ..1440 => format!("resets in {}h {}m", minutes / 60, minutes % 60),
        minutes => format!("resets in {}d {}h", minutes / 1440, minutes / 60 % 24),
    });
    CardRow::Meter { label, percent: Some(used_percent.min(100)), note: left.unwrap_or_default() }
}

fn count(tokens: u64) -> String {
    match tokens {
        ..1000 => tokens.to_string(),
        1000..999_500 => format!("{}k", (tokens + 500) / 1000),
        _ => format!("{}M", (tokens as f64 / 1e5).round() / 10.0),
    }
}
