//! The rules for what to draw next, and for what to do with a bad strip. Nothing here reads a file.

use serde::{Deserialize, Serialize};

use crate::pet::row::Row;
use crate::workshop::hatch::Strip;

/// How many pictures are drawn at the same time.
const AT_ONCE: usize = 3;
/// How often a strip is drawn at most: once, and two redraws.
pub const TRIES: usize = 3;

/// One of the twelve pictures that make a pet.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Subject {
    /// The picture that every strip is drawn from.
    Character,
    Strip(Strip),
}

impl Subject {
    pub const COUNT: usize = 12;

    pub fn all() -> impl Iterator<Item = Self> {
        [Self::Character].into_iter().chain(Strip::all().map(Self::Strip))
    }

    /// Its file's name, without the extension.
    pub fn name(self) -> &'static str {
        match self {
            Self::Character => "character",
            Self::Strip(strip) => strip.name(),
        }
    }

    /// Takes any name that `hatch` takes for a strip. Codex's own skill calls the character `base`.
    pub fn named(name: &str) -> Option<Self> {
        let is_character = ["character", "base"].iter().any(|it| name.eq_ignore_ascii_case(it));
        if is_character { Some(Self::Character) } else { Strip::named(name).map(Self::Strip) }
    }

    /// Its place in [`Self::all`].
    pub fn index(self) -> usize {
        match self {
            Self::Character => 0,
            Self::Strip(strip) => strip.row() + 1,
        }
    }

    /// Whether this picture must wait until `other` is settled. A strip that faces left follows the
    /// one that faces right, since it is judged against it.
    fn follows(self, other: Self) -> bool {
        match (self, other) {
            (Self::Character, _) => false,
            (_, Self::Character) => true,
            (Self::Strip(own), Self::Strip(other)) => match own {
                Strip::Row(Row::RunningLeft) => other == Strip::Row(Row::RunningRight),
                Strip::Row(_) => false,
                Strip::GazeRight | Strip::GazeLeft => other.row() < own.row(),
            },
        }
    }
}

/// The pictures that are still to come.
#[derive(Debug, Default)]
pub struct Plan {
    queued: Vec<Subject>,
    drawing: Vec<Subject>,
}

impl Plan {
    pub fn is_queued(&self, subject: Subject) -> bool {
        self.queued.contains(&subject)
    }

    pub fn is_drawing(&self, subject: Subject) -> bool {
        self.drawing.contains(&subject)
    }

    pub fn is_busy(&self) -> bool {
        !self.drawing.is_empty()
    }

    pub fn unsettled(&self) -> impl Iterator<Item = Subject> {
        self.queued.iter().chain(&self.drawing).copied()
    }

    pub fn queue(&mut self, subject: Subject) {
        if !self.is_queued(subject) && !self.is_drawing(subject) {
            self.queued.push(subject);
            self.queued.sort_by_key(|subject| subject.index());
        }
    }

    /// Takes the next picture that may start now. No strip starts without an approved character.
    pub fn start_next(&mut self, is_approved: bool) -> Option<Subject> {
        let may_start = |&subject: &Subject| {
            (is_approved || subject == Subject::Character)
                && !self.unsettled().any(|other| subject.follows(other))
        };
        let at = self.queued.iter().position(may_start).filter(|_| self.drawing.len() < AT_ONCE)?;
        let subject = self.queued.remove(at);
        self.drawing.push(subject);
        Some(subject)
    }

    pub fn settle(&mut self, subject: Subject) {
        self.queued.retain(|other| *other != subject);
        self.drawing.retain(|other| *other != subject);
    }
}

/// A strip's picture that had faults.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct BadAttempt {
    /// Its file's name, among the rejected pictures.
    pub file: String,
    pub faults: Vec<String>,
    pub is_usable: bool,
}

/// What to do after a bad attempt.
#[derive(Debug, PartialEq)]
pub enum Verdict<'a> {
    Redraw,
    /// Uses this attempt despite its faults.
    MakeDo(&'a BadAttempt),
    GiveUp,
}

/// Judges a strip by its bad attempts so far. One with faults never replaces a picture.
pub fn verdict(attempts: &[BadAttempt], has_picture: bool) -> Verdict<'_> {
    if attempts.len() < TRIES {
        return Verdict::Redraw;
    }
    let usable = attempts.iter().rev().filter(|attempt| attempt.is_usable && !has_picture);
    usable.min_by_key(|attempt| attempt.faults.len()).map_or(Verdict::GiveUp, Verdict::MakeDo)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn start_all(plan: &mut Plan, is_approved: bool) -> Vec<Subject> {
        std::iter::from_fn(|| plan.start_next(is_approved)).collect()
    }

    #[test]
    fn the_character_comes_first_then_three_rows_at_a_time_and_the_gaze_last() {
        let mut plan = Plan::default();
        Subject::all().for_each(|subject| plan.queue(subject));
        assert_eq!(start_all(&mut plan, false), [Subject::Character]);
        plan.settle(Subject::Character);
        assert_eq!(start_all(&mut plan, false), []);
        let mut rounds = Vec::new();
        while plan.unsettled().next().is_some() {
            let started = start_all(&mut plan, true);
            started.iter().for_each(|&subject| plan.settle(subject));
            rounds.push(started.into_iter().map(Subject::name).collect::<Vec<_>>().join(" "));
        }
        let rows =
            ["idle running-right waving", "running-left jumping failed", "waiting running review"];
        assert_eq!(rounds, [&rows[..], &["look-row-9", "look-row-10"]].concat());
    }

    #[test]
    fn after_two_redraws_the_usable_attempt_with_the_fewest_faults_is_kept() {
        let attempt = |faults, is_usable| BadAttempt {
            file: String::new(),
            faults: vec![String::new(); faults],
            is_usable,
        };
        let attempts = [attempt(2, true), attempt(3, true), attempt(1, false)];
        assert_eq!(verdict(&attempts[..2], false), Verdict::Redraw);
        assert_eq!(verdict(&attempts, false), Verdict::MakeDo(&attempts[0]));
        assert_eq!(verdict(&attempts, true), Verdict::GiveUp);
        assert_eq!(verdict(&vec![attempt(1, false); 3], false), Verdict::GiveUp);
    }
}
