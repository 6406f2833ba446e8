//! Judging each picture that the artist has drawn, and keeping or rejecting it.

use std::path::{Path, PathBuf};

use super::Drawing;
use crate::workshop::draw::codex;
use crate::workshop::draw::folder::Picture;
use crate::workshop::draw::plan::{self, BadAttempt, Plan, Subject, Verdict};
use crate::workshop::draw::progress::Event;
use crate::workshop::hatch::Judgement;

impl Drawing {
    /// Takes in the pictures that were finished but not reported, and empties the plan.
    pub(super) fn recover(&mut self) -> anyhow::Result<()> {
        let saved = |(name, folder): (&String, &PathBuf)| {
            Some((Subject::named(name)?, codex::saved_picture(folder)?))
        };
        let mut found: Vec<_> = self.folder.record.ordered.iter().filter_map(saved).collect();
        found.sort_by_key(|(subject, _)| subject.index());
        let received =
            found.into_iter().try_for_each(|(subject, file)| match Picture::read(&file) {
                Ok(picture) => self.receive(subject, &file, &picture),
                // Codex was ended while it saved the file.
                Err(_) => Ok(()),
            });
        self.plan = Plan::default();
        received
    }

    /// Keeps a picture that the artist has drawn, or rejects it.
    pub(super) fn receive(
        &mut self,
        subject: Subject,
        file: &Path,
        picture: &Picture,
    ) -> anyhow::Result<()> {
        if let Subject::Strip(strip) = subject {
            let judgement = self.judge(strip, file);
            if !judgement.faults.is_empty() {
                return self.reject(subject, picture, judgement);
            }
        } else {
            // This is saved first, so that no kill leaves a new character that counts as approved.
            self.folder.record.is_unapproved = true;
            self.folder.save_record()?;
        }
        self.folder.put(subject, picture)?;
        self.events.push(Event::Kept(subject, Vec::new()));
        self.settle(subject)
    }

    fn reject(
        &mut self,
        subject: Subject,
        picture: &Picture,
        judgement: Judgement,
    ) -> anyhow::Result<()> {
        let (file, is_usable) = (self.folder.reject(subject, picture)?, judgement.is_usable());
        let attempt = BadAttempt { file, faults: judgement.faults.clone(), is_usable };
        let attempts = [self.attempts(subject), &[attempt]].concat();
        let is_gaze = matches!(subject, Subject::Strip(strip) if strip.is_gaze());
        let is_in_base = self.folder.record.base.as_ref().is_some_and(|it| it.has_gaze || !is_gaze);
        match plan::verdict(&attempts, is_in_base || self.picture(subject).is_some()) {
            Verdict::Redraw => {
                self.plan.queue(subject);
                self.events.push(Event::Rejected(subject, judgement.faults));
                self.folder.record.ordered.remove(subject.name());
                self.folder.record.attempts.insert(subject.name().into(), attempts);
                return self.folder.save_record();
            }
            // The user may have deleted the rejected pictures.
            Verdict::MakeDo(best)
                if let Ok(it) = Picture::read(&self.folder.rejected(&best.file)) =>
            {
                self.folder.put(subject, &it)?;
                self.events.push(Event::Kept(subject, best.faults.clone()));
            }
            _ => self.events.push(Event::GaveUp(subject, judgement.faults)),
        }
        self.settle(subject)
    }
}
