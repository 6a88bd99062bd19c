//! A code object's feedback, with the time at which each site last changed.
//!
//! A version remembers the revision that it was compiled from, so an exit can tell whether
//! compiling again would come out differently. All profiles share one count of revisions, since a
//! version may draw on several.

use std::cell::Cell;
use std::hash::BuildHasher;

use pelamis_cpython::{Frame, GilBound};
use pelamis_mir::Action;
use pelamis_optimizer::{Feedback, Site, Types};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::callees::WeakCode;
use super::observe::{self, Acquaintances};
use super::sightings::Sightings;
use crate::analysis::Step;

static REVISION: GilBound<Cell<u64>> = GilBound::new(Cell::new(0));

pub(crate) fn revision() -> u64 {
    REVISION.get()
}

fn revise() -> u64 {
    REVISION.update(|revision| revision + 1);
    revision()
}

#[derive(Default)]
pub(crate) struct Profile {
    feedback: Feedback,
    changes: FxHashMap<u32, Change>,
    acquaintances: Acquaintances,
    pub(crate) sightings: Sightings,
    /// The instruction that was traced last, if a handler could catch what it raises.
    latest_protected: Option<u32>,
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
        if step.action == Some(Action::Return) {
            let types = observe::types_of(step.operand(frame, 0));
            if !self.feedback.results.contains(types) {
                self.feedback.results |= types;
                self.feedback.note_run(offset);
                self.changes.entry(offset).or_default().revision = revise();
                return true;
            }
        }
        let is_settled = |site: &Site| site.generic && site.is_loud;
        if step.needs_no_feedback() || self.feedback.get(offset).is_some_and(is_settled) {
            return self.note_run(offset);
        }
        let is_news =
            self.amend_with(offset, |site, known| observe::step(site, known, step, frame));
        if is_news {
            self.sightings.note(offset, step, frame);
        }
        is_news
    }

    /// Likewise for the next instruction of a trace. A handler shows that the one before has raised.
    pub(crate) fn trace(&mut self, offset: u32, step: &Step, frame: Frame) {
        let before =
            std::mem::replace(&mut self.latest_protected, step.has_handler.then_some(offset));
        if let (Some(before), Some(Action::EnterHandler)) = (before, step.action) {
            self.amend(before, |site| site.raises = true);
        }
        self.observe(offset, step, frame);
    }

    /// Notes the arguments of a call that is starting.
    pub(crate) fn observe_arguments(&mut self, frame: Frame) {
        let parameters = &mut self.feedback.parameters;
        parameters.resize(frame.code().parameter_count() as usize, Types::empty());
        for (index, seen) in parameters.iter_mut().enumerate() {
            *seen |= observe::types_of(frame.local(index));
        }
    }

    /// Notes that an instruction has run, and says whether that is news.
    pub(crate) fn note_run(&mut self, offset: u32) -> bool {
        let is_news = self.feedback.note_run(offset);
        if is_news {
            self.changes.entry(offset).or_default().revision = revise();
        }
        is_news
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
        let site = self.feedback.get_mut(offset);
        change(site, &mut self.acquaintances);
        let (digest, latest) =
            (FxBuildHasher.hash_one(site), self.changes.entry(offset).or_default());
        let has_changed = latest.revision == 0 || latest.digest != digest;
        if has_changed {
            *latest = Change { revision: revise(), digest };
        }
        has_changed
    }
}
