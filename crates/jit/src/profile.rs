//! A code object's feedback, with the time at which each site last changed.
//!
//! A version remembers the revision that it was compiled from, so an exit can tell whether
//! compiling again would come out differently.

use pelamis_cpython::Frame;
use pelamis_optimizer::{Feedback, Site};
use rustc_hash::FxHashMap;

use crate::analysis::Step;
use crate::observe::{self, Versions};

#[derive(Default)]
pub(crate) struct Profile {
    feedback: Feedback,
    revision: u32,
    changed_at: FxHashMap<u32, u32>,
    versions: Versions,
}

impl Profile {
    pub(crate) fn feedback(&self) -> &Feedback {
        &self.feedback
    }

    pub(crate) fn revision(&self) -> u32 {
        self.revision
    }

    pub(crate) fn has_changed_since(&self, offset: u32, revision: u32) -> bool {
        self.changed_at.get(&offset).is_some_and(|&changed| changed > revision)
    }

    /// Notes what a stopped frame is about to do at `offset`, and says whether that is news.
    pub(crate) fn observe(&mut self, offset: u32, step: &Step, frame: Frame) -> bool {
        self.amend_with(offset, |site, versions| observe::step(site, versions, step, frame))
    }

    /// Changes a site, made now if need be, and says whether that made a difference.
    pub(crate) fn amend(&mut self, offset: u32, change: impl FnOnce(&mut Site)) -> bool {
        self.amend_with(offset, |site, _| change(site))
    }

    fn amend_with(&mut self, offset: u32, change: impl FnOnce(&mut Site, &mut Versions)) -> bool {
        let before = self.feedback.get(&offset).cloned();
        let site = self.feedback.entry(offset).or_default();
        change(site, &mut self.versions);
        let has_changed = before.as_ref() != Some(site);
        if has_changed {
            self.revision += 1;
            self.changed_at.insert(offset, self.revision);
        }
        has_changed
    }
}
