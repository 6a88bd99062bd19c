//! Shows the stages of one compilation to whoever wants them: the dump, the log and the explorer.
//!
//! It also keeps the compilation's time, and stops the clocks while it looks, so that looking does
//! not change what tiering decides.

use std::cell::{Cell, RefCell};
use std::fmt::Display;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use pelamis_backend::Options;
use pelamis_cpython::Code;
use pelamis_graph::{Exit, Graph, Machine, Operator};
use pelamis_mir::Function;
use pelamis_optimizer::{Inspector, Stage};

use super::Version;
use crate::explorer::{Exhibit, Recording};
use crate::record::Record;
use crate::tiering::sampler::BUSY_TICKS;
use crate::{dump, profilers};

pub(super) struct Observer {
    code: Code,
    start: Instant,
    /// How long the clocks have been stopped.
    paused: Cell<Duration>,
    is_dumped: bool,
    /// When each pass ended, if the code is logged.
    laps: Option<RefCell<Vec<(&'static str, Duration)>>>,
    recording: RefCell<Option<Recording>>,
}

impl Observer {
    pub(super) fn start(code: Code) -> Self {
        Self {
            code,
            recording: RefCell::new(Recording::start(code)),
            start: Instant::now(),
            paused: Cell::default(),
            is_dumped: dump::covers(code),
            laps: dump::logs(code).then(RefCell::default),
        }
    }

    /// How long the compilation has taken.
    pub(super) fn elapsed(&self) -> Duration {
        self.start.elapsed() - self.paused()
    }

    /// How long looking has taken besides.
    pub(super) fn paused(&self) -> Duration {
        self.paused.get()
    }

    pub(super) fn wants_passes(&self) -> bool {
        self.laps.is_some() || self.recording.borrow().is_some()
    }

    /// What the back end is to keep.
    pub(super) fn options(&self) -> Options {
        Options::new()
            .listing(self.is_dumped)
            .stretches(profilers::is_on())
            .unwinding(profilers::is_on())
    }

    pub(super) fn see_mir(&self, function: &Function) {
        self.pause(|| self.dump("MIR", function));
    }

    pub(super) fn see_pass(&self, pass: &'static str, stage: Stage<'_>) {
        self.laps.iter().for_each(|laps| laps.borrow_mut().push((pass, self.elapsed())));
        self.pause(|| stage.show_to(After { observer: self, pass }));
    }

    /// Sees the finished version, and the graph that the back end made it from.
    pub(super) fn see_version(
        &self,
        record: &Record,
        version: &Version,
        graph: &Graph<Machine>,
    ) -> Option<Exhibit> {
        self.pause(|| {
            version.code.listing().iter().for_each(|listing| self.dump("listing", listing));
            self.recording.take()?.finish(record, version, graph)
        })
    }

    /// Logs a version, with the microseconds that each pass took.
    pub(super) fn log(&self, version: &Version) {
        let Some(laps) = &self.laps else { return };
        let (time, mut start) = (self.elapsed(), Duration::ZERO);
        let lap = |(pass, end): (&str, Duration)| {
            format!(" {pass} {}", (end - std::mem::replace(&mut start, end)).as_micros())
        };
        let passes: String = laps.take().into_iter().chain([("back-end", time)]).map(lap).collect();
        let (entry, inlined, size) = (version.entry, version.inlined, version.code.size());
        let what = format_args!("{entry:?} with {inlined} calls inlined to {size} bytes");
        dump::print(self.code, format_args!("compiled {what} in {} µs:{passes}", time.as_micros()));
    }

    fn dump(&self, stage: &str, text: &dyn Display) {
        if self.is_dumped {
            dump::print(self.code, format_args!("{stage}\n{text}"));
        }
    }

    /// Runs `look` off the clocks, if anybody is looking.
    fn pause<T: Default>(&self, look: impl FnOnce() -> T) -> T {
        if !self.is_dumped && self.recording.borrow().is_none() {
            return T::default();
        }
        let (start, ticks) = (Instant::now(), BUSY_TICKS.load(Relaxed));
        let seen = look();
        BUSY_TICKS.store(ticks, Relaxed);
        self.paused.update(|paused| paused + start.elapsed());
        seen
    }
}

struct After<'a> {
    observer: &'a Observer,
    pass: &'static str,
}

impl Inspector for After<'_> {
    fn inspect<O: Operator>(self, graph: &Graph<O>, exit_of: fn(O) -> Option<Exit>) {
        self.observer.dump(self.pass, graph);
        if let Some(recording) = &mut *self.observer.recording.borrow_mut() {
            recording.note_pass(self.pass, graph, exit_of);
        }
    }
}
