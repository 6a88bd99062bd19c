//! Notes which Python functions a site calls, and gathers those that a version could inline.

use std::cell::{Cell, Ref, RefCell};
use std::rc::Rc;

use pelamis_cpython::operations::callee::{self, Callee};
use pelamis_cpython::operations::operator::{self, Operator};
use pelamis_cpython::{Code, Control, Frame, Interpreter};
use pelamis_mir::{Action, BinaryOp, Function, UnaryOp};
use pelamis_optimizer::{
    Call, CodeId, INLINING_DEPTH, Identity, Offer, Right, Route, Signature, Site, Source, Unit,
};
use rustc_hash::FxHashMap;

use super::profile::Profile;
use crate::analysis::Step;
use crate::compile::host::{CodeHost, Holdings};
use crate::record::{Extent, Record};

/// A function with a larger frame is not inlined, so that there is always a chunk for one.
const SLOT_LIMIT: u32 = 200;
/// Nor is one whose own graph has more nodes. A call is little beside it, and it is compiled once.
/// It can still be called directly.
const SIZE_LIMIT: usize = 1_500;
/// How many functions are offered to the optimizer at most.
const CANDIDATE_LIMIT: usize = 256;

/// A code object, until it dies.
#[derive(Clone)]
pub(crate) struct WeakCode(Rc<Words>);

/// As [`CodeId`] describes them.
#[repr(C)]
struct Words {
    code: Cell<Option<Code>>,
    signature: Cell<i64>,
    address: Cell<usize>,
}

impl WeakCode {
    pub(crate) fn new(code: Code) -> Self {
        Self(Rc::new(Words { code: Some(code).into(), signature: 0.into(), address: 0.into() }))
    }

    pub(crate) fn clear(&self) {
        self.0.code.set(None);
        self.unlink();
    }

    /// Sends direct calls to an address.
    pub(crate) fn link(&self, signature: Signature, address: *const u8) {
        self.0.signature.set(signature.word());
        self.0.address.set(address.expose_provenance());
    }

    pub(crate) fn unlink(&self) {
        self.0.signature.set(0);
    }

    pub(crate) fn id(&self) -> CodeId {
        CodeId(Rc::as_ptr(&self.0) as i64)
    }

    pub(crate) fn record<'a>(&self) -> Option<&'a Record> {
        Record::of(self.0.code.get()?)
    }
}

/// The operators whose methods are inlined. The others word their errors in ways of their own.
pub(crate) fn operator(op: BinaryOp) -> Option<&'static Operator> {
    Some(match op {
        BinaryOp::Add => &operator::ADD,
        BinaryOp::Subtract => &operator::SUBTRACT,
        BinaryOp::Multiply => &operator::MULTIPLY,
        BinaryOp::TrueDivide => &operator::TRUE_DIVIDE,
        BinaryOp::FloorDivide => &operator::FLOOR_DIVIDE,
        BinaryOp::Remainder => &operator::REMAINDER,
        BinaryOp::MatrixMultiply => &operator::MATRIX_MULTIPLY,
        BinaryOp::And => &operator::AND,
        BinaryOp::Or => &operator::OR,
        BinaryOp::Xor => &operator::XOR,
        BinaryOp::Power | BinaryOp::ShiftLeft | BinaryOp::ShiftRight => return None,
    })
}

/// The Python function that a stopped frame is about to call.
pub(crate) fn find(step: &Step, frame: Frame) -> Option<Callee> {
    let operand = |index| step.operand(frame, index);
    let infix =
        |op, in_place| Callee::of_operator(operator(op)?, in_place, [operand(0)?, operand(1)?]);
    match step.action? {
        Action::Call { keywords } => {
            let keywords = keywords.map(|index| frame.code().constant(index));
            let length = || {
                let callable = operand(0).xor(operand(1)).filter(|_| step.operand_count == 3)?;
                Callee::of_length(callable, operand(2).filter(|_| keywords.is_none())?)
            };
            Callee::of_call([operand(0), operand(1)], step.operand_count - 2, keywords)
                .or_else(length)
        }
        Action::LoadAttribute(name) => Callee::of_getter(operand(0)?, frame.code().name(name)),
        Action::LoadItem => Callee::of_load(operand(0)?),
        Action::StoreItem => Callee::of_store(operand(1)?),
        Action::Next => Callee::of_next(operand(0)?),
        Action::Contains { .. } => Callee::of_membership(operand(1)?),
        Action::Compare(op) | Action::CompareToBool(op) => {
            Callee::of_comparison(op as usize, [operand(0)?, operand(1)?])
        }
        Action::Unary(UnaryOp::Positive) => Callee::of_prefix(&operator::POSITIVE, operand(0)?),
        Action::Unary(UnaryOp::Negative) => Callee::of_prefix(&operator::NEGATIVE, operand(0)?),
        Action::Unary(UnaryOp::Invert) => Callee::of_prefix(&operator::INVERT, operand(0)?),
        Action::Binary(op) => infix(op, false),
        Action::InPlace(op) => infix(op, true),
        _ => None,
    }
}

/// Adds a callee to a site, and to the list that keeps its id unique. `None` if there is no room,
/// or no way to describe it.
pub(crate) fn note(site: &mut Site, known: &mut Vec<WeakCode>, callee: &Callee) -> Option<()> {
    let weak = &Record::attach(callee.code())?.weak;
    let (code, method) = (weak.id(), callee.function().address());
    let route = match callee.route {
        callee::Route::Function { implicit } => Route::Function { implicit },
        callee::Route::Turn(offset) => Route::Turn(offset),
        callee::Route::Method => Route::Method,
        callee::Route::Constructor(version, metaclass) => {
            Route::Constructor { version, metaclass, method }
        }
        callee::Route::Getter(version, property) => {
            Route::Getter { version, property: property.address() }
        }
        callee::Route::Special(version) => Route::Special { version, method, right: None },
        callee::Route::Length(version, len) => {
            Route::Length { callable: Identity::Definition(len), version, method }
        }
        callee::Route::Operator(version, right) => {
            let right = Some(match right {
                callee::Right::Number => Right::Number,
                callee::Right::Instance(version) => Right::Instance(version),
                callee::Right::Rival(version) => Right::Rival(version),
            });
            Route::Special { version, method, right }
        }
    };
    if site.calls.iter().any(|call| (call.code, call.route) == (code, route)) {
        return Some(());
    }
    let source = |source| match source {
        callee::Source::Argument(index) => Source::Argument(index),
        callee::Source::Default(distance) => Source::Default(distance),
        callee::Source::Rest(first, end) => Source::Rest(first, end),
    };
    let binding = callee.binding()?.into_iter().map(source).collect();
    if known.iter().all(|other| other.id() != code) {
        known.push(weak.clone());
    }
    let call = Call { code, route, binding, steals: callee.steals, toll: callee.toll.0 };
    (site.calls.len() < Site::CALLS).then(|| site.calls.push(call))
}

struct Candidate<'a> {
    id: CodeId,
    function: &'a Function,
    profile: Ref<'a, Profile>,
    host: CodeHost<'a>,
    offer: Offer,
}

pub(crate) struct Candidates<'a>(Vec<Candidate<'a>>);

impl<'a> Candidates<'a> {
    pub(crate) fn reachable_from(profile: &Profile, holdings: &'a RefCell<Holdings>) -> Self {
        let mut found: Vec<Candidate<'a>> = Vec::new();
        let mut level = profile.callees().to_vec();
        for _ in 0..INLINING_DEPTH {
            for weak in std::mem::take(&mut level) {
                if found.len() < CANDIDATE_LIMIT
                    && found.iter().all(|candidate| candidate.id != weak.id())
                    && let Some(candidate) = Candidate::new(&weak, holdings)
                {
                    level.extend_from_slice(candidate.profile.callees());
                    holdings.borrow_mut().callees.push(weak);
                    found.push(candidate);
                }
            }
        }
        Self(found)
    }

    pub(crate) fn units(&self) -> FxHashMap<CodeId, Unit<'_>> {
        self.0.iter().map(|it| (it.id, it.unit())).collect()
    }
}

impl<'a> Candidate<'a> {
    fn new(weak: &WeakCode, holdings: &'a RefCell<Holdings>) -> Option<Self> {
        let record = weak.record()?;
        let (code, profile) = (record.code, record.profile.borrow());
        let Extent { nodes, calls_out } = record.extent.get();
        let may_be_inlined = nodes <= SIZE_LIMIT;
        // Finding out takes a build, which for a large function must be likely to succeed.
        let may_be_direct = (may_be_inlined || !calls_out) && record.signature().is_some();
        let is_suitable = (code.is_generator() || !code.is_resumable())
            && code.slot_count() <= SLOT_LIMIT
            && (may_be_inlined || may_be_direct)
            && profile.feedback().steps() > 0
            && Interpreter::tools(code).is_some();
        let function = is_suitable.then(|| record.analysis())??.function();
        let host = CodeHost::inlined(code, holdings);
        let offer = Offer { may_be_inlined, may_be_direct };
        Some(Self { id: weak.id(), function, profile, host, offer })
    }

    fn unit(&self) -> Unit<'_> {
        Unit { offer: self.offer, ..self.host.unit(self.function, self.profile.feedback()) }
    }
}
