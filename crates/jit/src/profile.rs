//! A code object's feedback, with the time at which each site last changed.
//!
//! A version remembers the revision that it was compiled from, so an exit can tell whether
//! compiling again would come out differently. All profiles share one count of revisions, since a
//! version may draw on several.

use std::cell::Cell;

use pelamis_cpython::{Frame, GilBound};
use pelamis_optimizer::{Feedback, Site};
use rustc_hash::FxHashMap;

use crate::analysis::Step;
use crate::callees::WeakCode;
use crate::observe::{self, Acquaintances};

static REVISION: GilBound<Cell<u64>> = GilBound::new(Cell::new(0));

pub(crate) fn revision() -> u64 {
    REVISION.get()
}

#[derive(Default)]
pub(crate) struct Profile {
    feedback: Feedback,
    changed_at: FxHashMap<u32, u64>,
    acquaintances: Acquaintances,
}

impl Profile {
    pub(crate) fn feedback(&self) -> &Feedback {
        &self.feedback
    }

    /// The code that the feedback names.
    pub(crate) fn callees(&self) -> &[WeakCode] {
        &self.acquaintances.callees
    }

    pub(crate) fn has_changed_since(&self, offset: u32, revision: u64) -> bool {
        self.changed_at.get(&offset).is_some_and(|&changed| changed > revision)
    }

    /// Notes what a stopped frame is about to do at `offset`, and says whether that is news.
    pub(crate) fn observe(&mut self, offset: u32, step: &Step, frame: Frame) -> bool {
        self.amend_with(offset, |site, known| observe::step(site, known, step, frame))
    }

    /// Changes a site, made now if need be, and says whether that made a difference.
    pub(crate) fn amend(&mut self, offset: u32, change: impl FnOnce(&mut Site)) -> bool {
        self.amend_with(offset, |site, _| change(site))
    }

    fn amend_with(
        &mut self,
        offset: u32,
        change: impl FnOnce(&mut Site, &mut Acquaintances),
    ) -> bool {
        let before = self.feedback.get(&offset).cloned();
        let site = self.feedback.entry(offset).or_default();
        change(site, &mut self.acquaintances);
        let has_changed = before.as_ref() != Some(site);
        if has_changed {
            REVISION.update(|revision| revision + 1);
            self.changed_at.insert(offset, revision());
        }
        has_changed
    }
}
