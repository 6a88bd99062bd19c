//! A code object's feedback, with the time at which each site last changed.
//!
//! A version remembers the revision that it was compiled from, so an exit can tell whether
//! compiling again would come out differently. All profiles share one count of revisions, since a
//! version may draw on several.

use std::cell::Cell;
use std::hash::BuildHasher;

use pelamis_cpython::{Frame, GilBound};
use pelamis_optimizer::{Feedback, Site};
use rustc_hash::{FxBuildHasher, FxHashMap};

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
    changes: FxHashMap<u32, Change>,
    acquaintances: Acquaintances,
}

/// A site's latest change.
#[derive(Default)]
struct Change {
    revision: u64,
    /// Of the site as it became. Comparing with a copy would cost more than observing does, and a
    /// change that goes unnoticed only puts off a recompilation.
    digest: u64,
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
        self.changes.get(&offset).is_some_and(|latest| latest.revision > revision)
    }

    /// Notes what a stopped frame is about to do at `offset`, and says whether that is news.
    pub(crate) fn observe(&mut self, offset: u32, step: &Step, frame: Frame) -> bool {
        if step.needs_no_feedback() {
            return !self.feedback.contains_key(&offset) && self.amend(offset, |_| {});
        }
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
        let site = self.feedback.entry(offset).or_default();
        change(site, &mut self.acquaintances);
        let (digest, latest) =
            (FxBuildHasher.hash_one(site), self.changes.entry(offset).or_default());
        let has_changed = latest.revision == 0 || latest.digest != digest;
        if has_changed {
            REVISION.update(|revision| revision + 1);
            *latest = Change { revision: revision(), digest };
        }
        has_changed
    }
}
