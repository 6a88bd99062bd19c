//! Runs the compiler on a code object. No panic gets past it.

pub(crate) mod allowance;
pub(crate) mod host;
mod observer;

use std::cell::RefCell;
use std::fmt::{self, Display};
use std::hint::black_box;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{LazyLock, Once};
use std::time::{Duration, Instant};

use pelamis_backend as backend;
use pelamis_cpython::{Code, arenas, native_stack};
use pelamis_optimizer::{
    self as optimizer, CodeId, Draft, Entry, Provenances, Request, Resume, Signature, Stage,
};

use crate::execution::restore;
use crate::explorer::Exhibit;
use crate::feedback::callees::Candidates;
use crate::feedback::profile;
use crate::record::{Extent, Record};
use crate::report::ledger;
use crate::runtime::{Counter, Mode, RUNTIME};
use crate::tiering::price::Quote;
use crate::tiering::sampler::{BUSY_TICKS, PERIOD};
use crate::tiering::trial::Trial;
use crate::tiering::{gain, sampler};
use crate::{dump, profilers};
use allowance::Allowance;
use host::{CodeHost, Holdings};
use observer::Observer;

/// A thread with less machine stack left than this only runs what others have compiled.
const STACK_NEEDED: usize = 192 << 10;

/// The size of vectors: the processor's, unless `PELAMIS_VECTORS` asks for less.
static VECTOR_BYTES: LazyLock<u32> =
    LazyLock::new(|| match std::env::var("PELAMIS_VECTORS").as_deref() {
        Ok("off") => 0,
        Ok("sse2") => 16,
        _ => backend::host_vector_bytes(),
    });

/// Native code for one entry of a code object.
pub(crate) struct Version {
    pub(crate) entry: Entry,
    pub(crate) code: backend::Code,
    /// It follows `code`, so that it is dropped after that.
    pub(crate) announcement: Option<profilers::Announcement>,
    /// Where the code starts.
    pub(crate) address: *const u8,
    pub(crate) resumes: Vec<Resume>,
    /// What the source positions of its code mean.
    pub(crate) provenances: Provenances,
    /// The revision of the profiles that it was compiled from.
    pub(crate) revision: u64,
    pub(crate) entries: Counter,
    /// Exits that compiling again would not avoid.
    pub(crate) early_exits: Counter,
    /// Exits that it would avoid.
    pub(crate) stale_exits: Counter,
    /// How long it took to make.
    pub(crate) cost: Duration,
    /// The tick at which it was made.
    pub(crate) made_at: u64,
    /// Exits from inlined calls that compiling again would not avoid.
    pub(crate) inlined_exits: Counter,
    pub(crate) trial: Trial,
    /// Its place on the explorer's page, if it has one.
    pub(crate) exhibit: Option<Exhibit>,
    /// How many calls are inlined in it.
    inlined: usize,
    /// The callee of each direct call.
    direct: Vec<(CodeId, Signature)>,
    holdings: Holdings,
    _allowance: Allowance,
}

impl Version {
    /// That of a function which it has inlined or calls directly, unless the code has died.
    pub(crate) fn callee(&self, id: CodeId) -> Option<&Record> {
        self.holdings.callees.iter().find(|it| it.id() == id)?.record()
    }

    /// The functions that it has inlined, each at least once.
    pub(crate) fn inlined_records(&self) -> impl Iterator<Item = (CodeId, &Record)> {
        let mut ids: Vec<_> = self.provenances.0.values().filter_map(|step| step.callee).collect();
        ids.dedup();
        ids.into_iter().filter_map(|id| Some((id, self.callee(id)?)))
    }

    /// Makes the versions that its direct calls lack, for the callees that are ready. Says whether
    /// they all have one.
    pub(crate) fn link_callees(&self, is_ready: impl Fn(&Record) -> bool) -> bool {
        let link = |&(id, signature): &(CodeId, Signature)| {
            let record = self.callee(id)?;
            let entry = Entry::Direct(signature);
            let suits = || is_ready(record) && record.signature() == Some(signature);
            record.version(entry).or_else(|| suits().then(|| record.compiled(entry))?)
        };
        self.direct.iter().filter(|callee| link(callee).is_none()).count() == 0
    }
}

/// Why code is left to the interpreter.
pub(crate) enum Failure {
    /// The compiler does not handle it.
    Refused(String),
    /// The compiler has a fault.
    Internal(String),
}

impl Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refused(reason) => write!(out, "{reason}"),
            Self::Internal(fault) => write!(out, "internal error: {fault}"),
        }
    }
}

impl From<optimizer::Error> for Failure {
    fn from(error: optimizer::Error) -> Self {
        match error {
            optimizer::Error::Irreducible(_) => Self::Refused(error.to_string()),
            _ => Self::Internal(error.to_string()),
        }
    }
}

impl From<backend::Error> for Failure {
    fn from(error: backend::Error) -> Self {
        match error {
            backend::Error::Memory(_) => Self::Refused(error.to_string()),
            _ => Self::Internal(error.to_string()),
        }
    }
}

/// Runs part of the compiler, turning a panic into a failure.
pub(crate) fn contain<T>(work: impl FnOnce() -> Result<T, Failure>) -> Result<T, Failure> {
    let start = Instant::now();
    let result = panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str);
        let message = message.or_else(|| panic.downcast_ref::<&str>().copied());
        Err(Failure::Internal(message.unwrap_or("a panic").into()))
    });
    RUNTIME.counters.compile_time.update(|time| time + start.elapsed());
    result
}

/// Counts a failure. In the test modes a fault ends the process.
pub(crate) fn report(code: Code, failure: &Failure) {
    dump::log(code, format_args!("stays interpreted: {failure}"));
    match failure {
        Failure::Refused(_) => RUNTIME.counters.refused.add(1),
        Failure::Internal(_) if RUNTIME.mode().is_test() => {
            dump::print(code, format_args!("{failure}"));
            std::process::abort()
        }
        Failure::Internal(_) => RUNTIME.counters.internal_errors.add(1),
    }
}

/// Compiles a version, if the code can pay for it. If that fails, the code is refused.
pub(crate) fn version(record: &Record, entry: Entry) -> Option<Version> {
    let analysis = record.analysis().filter(|_| native_stack::room() >= STACK_NEEDED)?;
    let (code, observer) = (record.code, Observer::start(record.code));
    keep_freed_memory();
    let see_pass = |pass, stage: Stage<'_>| observer.see_pass(pass, stage);
    let mut quote = None;
    let work = || {
        // No work is wasted once not even the smallest version would fit.
        Allowance::claim(1)?;
        let function = analysis.function();
        observer.see_mir(function);
        let (mode, profile) = (RUNTIME.mode(), record.profile.borrow());
        let holdings = RefCell::default();
        let is_direct = matches!(entry, Entry::Direct(_));
        let host = CodeHost::new(code, &holdings);
        let candidates = Candidates::reachable_from(&profile, &holdings);
        let request = Request {
            unit: host.unit(function, profile.feedback()),
            callees: &candidates.units(),
            entry,
            compile_unseen: !is_direct
                && (mode == Mode::Always || record.history.borrow().is_done_exploring()),
            daring: record.history.borrow().daring(),
            vector_bytes: *VECTOR_BYTES,
            stress_counter: RUNTIME.stress_counter(),
            meter: gain::meter(),
            marker: ledger::marker(),
            verify: mode.checks_every_pass(),
            observer: if observer.wants_passes() { Some(&see_pass) } else { None },
        };
        let draft = match Draft::new(&request) {
            Err(optimizer::Error::NeedsFrame) => {
                record.needs_frame.set(true);
                return Ok(None);
            }
            draft => draft?,
        };
        let (size, calls) = (draft.size(), draft.opaque_calls());
        if entry == Entry::Call {
            record.extent.set(Extent { nodes: size, calls_out: calls > 0 });
        }
        // A direct callee is compiled for its caller's sake.
        let price = *quote.insert(Quote::new(&draft));
        if !is_direct && !record.pay(price) {
            dump::log(code, format_args!("{entry:?} waits: {size} nodes, {calls} opaque calls"));
            return Ok(None);
        }
        dump::log(code, format_args!("{entry:?} is due: {size} nodes, {calls} opaque calls"));
        let optimized = draft.optimize()?;
        if mode.is_test() && !mode.checks_every_pass() {
            optimized.graph.verify().map_err(|fault| Failure::Internal(fault.to_string()))?;
        }
        let options = observer.options().check_allocation(mode.checks_every_pass());
        let native = backend::compile(&optimized.graph, options, restore::on_deoptimize)?;
        RUNTIME.counters.vectorized.add(optimized.vectorized as u64);
        gain::note_compilation(
            optimized.graph.node_count(),
            observer.elapsed().div_duration_f64(PERIOD),
        );
        let version = Version {
            entry,
            address: native.entry(),
            _allowance: Allowance::claim(native.size())?,
            code: native,
            announcement: None,
            stale_exits: Counter::new(),
            cost: observer.elapsed(),
            resumes: optimized.resumes,
            provenances: optimized.provenances,
            revision: profile::revision(),
            entries: Counter::new(),
            inlined_exits: Counter::new(),
            early_exits: Counter::new(),
            made_at: BUSY_TICKS.load(Relaxed),
            trial: Trial::new(entry == Entry::Call && calls > 0 && RUNTIME.is_sampling()),
            exhibit: None,
            direct: optimized.direct,
            holdings: holdings.take(),
            inlined: optimized.inlined,
        };
        let exhibit = observer.see_version(record, &version, &optimized.graph);
        Ok(Some(Version { exhibit, ..version }))
    };
    let compiled = gain::apart(|| contain(work));
    RUNTIME.counters.compile_time.update(|time| time.saturating_sub(observer.paused()));
    quote.into_iter().for_each(|quote| quote.spend(observer.elapsed()));
    let mut version = compiled.inspect_err(|failure| record.refuse(failure)).ok()??;
    version.inlined_records().for_each(|(_, callee)| callee.was_inlined.set(true));
    ledger::note_version(code, &version);
    profilers::announce(code, &mut version);
    sampler::quicken();
    RUNTIME.counters.compiled.add(1);
    RUNTIME.counters.inlined.add(version.inlined as u64);
    RUNTIME.counters.direct.add(version.direct.len() as u64);
    RUNTIME.counters.code_bytes.add(version.code.size() as u64);
    observer.log(&version);
    Some(version)
}

/// Has the allocators stop handing back pages that would soon be mapped again.
fn keep_freed_memory() {
    /// glibc trims its heap only beyond twice the largest block that it has unmapped.
    const BLOCK: usize = 2 << 20;
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        arenas::keep();
        drop(black_box(Vec::<u8>::with_capacity(BLOCK)));
    });
}
