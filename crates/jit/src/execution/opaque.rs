//! The opaque function of each action, with the C signature that [`Opaque`] documents.

use std::ffi::c_int;

use pelamis_cpython::operations::special::{self, Initializer};
use pelamis_cpython::operations::{self, Operands, Outcome};
use pelamis_cpython::operations::{
    build, call, consume, context, delegation, exception, function, group, iterate, member,
    operator, pattern, variable,
};
use pelamis_cpython::{Code, Exposure, Frame, Object, Owned};
use pelamis_mir::{Action, BinaryOp, Conversion, UnaryOp};
use pelamis_optimizer::Opaque;

use super::activation::Activation;
use super::entry;
use super::turns::Turns;
use crate::record::Record;

/// Wraps an operation. The longer forms pass it a way to run frames, or an argument of a given type.
macro_rules! opaque {
    ($operation:path) => {
        opaque!(@ 0, |_, operands, _: i64| $operation(operands))
    };
    ($operation:path, runner) => {
        opaque!(@ 0, |caller, operands, _: i64| $operation(operands, |frame| run(caller, frame)))
    };
    ($operation:path, $argument:expr => $type:ty) => {
        opaque!(@ $argument, |_, operands, argument: $type| $operation(operands, argument))
    };
    (@ $argument:expr, |$activation:pat_param, $operands:ident, $last:tt: $type:ty| $body:expr) => {{
        extern "C" fn opaque(
            activation: &Activation<'_>,
            frame: Frame,
            stack: *mut Option<Object>,
            count: usize,
            $last: $type,
        ) -> i64 {
            let (count, has_handler) = (count & !Opaque::HAS_HANDLER, count & Opaque::HAS_HANDLER != 0);
            // SAFETY: compiled code calls this for the action that it was chosen for.
            let $operands = unsafe { Operands::new(activation.thread, frame, stack, count) };
            let $activation = activation;
            let mut before = Exposure::default();
            activation.frame.note_exposure(&mut before, has_handler);
            activation.status(frame, $body, &before, has_handler)
        }
        Opaque { address: opaque as *const () as i64, argument: $argument }
    }};
}

pub(crate) fn function(action: Action, results: usize, code: Code) -> Option<Opaque> {
    let name = |index| code.name(index).address();
    Some(match action {
        Action::Discard => opaque!(operations::discard),

        Action::LoadGlobal(it) => opaque!(variable::load_global, name(it) => Object),
        Action::StoreGlobal(it) => opaque!(variable::store_global, name(it) => Object),
        Action::DeleteGlobal(it) => opaque!(variable::delete_global, name(it) => Object),
        Action::LoadName(it) => opaque!(variable::load_name, name(it) => Object),
        Action::StoreName(it) => opaque!(variable::store_name, name(it) => Object),
        Action::DeleteName(it) => opaque!(variable::delete_name, name(it) => Object),
        Action::LoadAssertionError => opaque!(variable::load_assertion_error),
        Action::LoadClassBuilder => opaque!(variable::load_class_builder),
        Action::Import(it) if variable::imports_at_once(code) => {
            opaque!(variable::import, name(it) => Object)
        }

        Action::LoadAttribute(it) => opaque!(@ name(it), |caller, operands, name: Object| {
            member::load_attribute(operands, name, |frame| run(caller, frame))
        }),
        Action::StoreAttribute(it) => opaque!(member::store_attribute, name(it) => Object),
        Action::DeleteAttribute(it) => opaque!(member::delete_attribute, name(it) => Object),
        Action::LoadMethod(it) => opaque!(member::load_method, name(it) => Object),
        Action::LoadItem => opaque!(member::load_item, runner),
        Action::StoreItem => opaque!(member::store_item, runner),
        Action::DeleteItem => opaque!(member::delete_item),
        Action::LoadSlice => opaque!(member::load_slice),
        Action::StoreSlice => opaque!(member::store_slice),
        Action::LoadSuper { name: it, explicit } => match (explicit, results == 2) {
            (false, false) => opaque!(member::load_super::<false, false>, name(it) => Object),
            (false, true) => opaque!(member::load_super::<false, true>, name(it) => Object),
            (true, false) => opaque!(member::load_super::<true, false>, name(it) => Object),
            (true, true) => opaque!(member::load_super::<true, true>, name(it) => Object),
        },

        Action::EnterContext => opaque!(context::enter),
        Action::EnterAsyncContext => opaque!(context::enter_async),
        Action::LoadSpecial(method) => opaque!(context::load_special, method as i64 => usize),
        Action::ExitContext => opaque!(context::exit),

        Action::Raise => opaque!(exception::raise),
        Action::Catch => opaque!(exception::catch, results as i64 => usize),
        Action::LeaveHandler => opaque!(exception::leave_handler),
        Action::SplitExceptionGroup => opaque!(group::split),
        Action::MergeExceptionGroups => opaque!(group::merge),

        Action::GetDelegate => opaque!(delegation::get_delegate),
        Action::GetAwaitable(source) => opaque!(delegation::get_awaitable, source.into() => usize),
        Action::Send => opaque!(delegation::send),
        Action::WrapAsyncYield => opaque!(delegation::wrap_async_yield),
        Action::GetAsyncIterator => opaque!(delegation::get_async_iterator),
        Action::AsyncNext => opaque!(delegation::async_next),
        Action::EndAsyncFor => opaque!(delegation::end_async_for),

        Action::Length => opaque!(pattern::length),
        Action::MatchKeys => opaque!(pattern::match_keys),
        Action::MatchClass(count) => opaque!(pattern::match_class, count.into() => usize),

        Action::Unary(UnaryOp::Positive) => opaque!(operator::positive),
        Action::Unary(UnaryOp::Negative) => opaque!(operator::negative),
        Action::Unary(UnaryOp::Invert) => opaque!(operator::invert),
        Action::Unary(UnaryOp::Not) => opaque!(operator::not),
        Action::Binary(op) => binary(op),
        Action::InPlace(op) => in_place(op),
        Action::Compare(test) => opaque!(operator::compare, test as i64 => c_int),
        Action::CompareToBool(test) => opaque!(operator::compare_to_bool, test as i64 => c_int),
        Action::ToBool => opaque!(operator::to_bool),
        Action::Contains { negated } => opaque!(operator::contains, negated.into() => bool),
        Action::Truth => opaque!(operator::truth),

        Action::GetIterator => opaque!(iterate::get_iterator),
        Action::Next => opaque!(iterate::next),
        Action::Unpack => opaque!(iterate::unpack, results as i64 => usize),
        Action::UnpackStarred { leading } => {
            let targets = iterate::Targets { leading, trailing: results as u32 - leading - 1 };
            opaque!(iterate::unpack_starred, targets.word() => iterate::Targets)
        }

        Action::Call { keywords } => {
            let names = keywords.map_or(0, |it| code.constant(it).address());
            opaque!(@ names, |caller, operands, names: Option<Object>| call_any(caller, operands, names))
        }
        Action::CallUnpacked => opaque!(call::call_unpacked, runner),
        Action::MergeKeywords => opaque!(call::merge_keywords),
        Action::MakeFunction(present) => opaque!(function::make, present.into() => u8),
        Action::SetFunctionPart(part @ ..function::PARTS) => {
            opaque!(function::set_part, part.into() => usize)
        }

        Action::BuildSet => opaque!(build::set),
        Action::BuildDict => opaque!(build::dict),
        Action::BuildKeyedDict => opaque!(build::keyed_dict),
        Action::BuildString => opaque!(build::string),
        Action::BuildSlice => opaque!(build::slice),
        Action::Format(Conversion::None) => opaque!(build::format),
        Action::Format(Conversion::Str) => opaque!(build::format_str),
        Action::Format(Conversion::Repr) => opaque!(build::format_repr),
        Action::Format(Conversion::Ascii) => opaque!(build::format_ascii),
        Action::Convert(Conversion::Str) => opaque!(build::convert_str),
        Action::Convert(Conversion::Repr) => opaque!(build::convert_repr),
        Action::Convert(Conversion::Ascii) => opaque!(build::convert_ascii),
        Action::BuildInterpolation(it) => opaque!(build::interpolation, it as i64 => c_int),
        Action::BuildTemplate => opaque!(build::template),
        Action::ListAppend => opaque!(build::list_append),
        Action::ListExtend => opaque!(build::list_extend),
        Action::ListToTuple => opaque!(build::list_to_tuple),
        Action::SetAdd => opaque!(build::set_add),
        Action::SetUpdate => opaque!(build::set_update),
        Action::DictAdd => opaque!(build::dict_add),
        Action::DictUpdate => opaque!(build::dict_update),
        _ => return None,
    })
}

pub(crate) fn python_call() -> Opaque {
    opaque!(@ 0, |caller, operands, _: i64| match operands.push_plain_frame() {
        Some(frame) => operands.finish(entry::call_from_native(caller, frame)),
        None => call_other(caller, operands),
    })
}

#[inline(never)]
fn call_other(caller: &Activation<'_>, operands: Operands) -> Outcome {
    call_any(caller, operands, None)
}

/// The frame of a Python callee needs many registers, which a C callee should not pay to save.
#[inline(always)]
fn call_any(caller: &Activation<'_>, operands: Operands, keywords: Option<Object>) -> Outcome {
    if operands.calls_python() {
        call_python(caller, operands, keywords)
    } else if let Some(initializer) = operands.initializer() {
        construct(caller, operands, initializer, keywords)
    } else if let (None, Some(consumption)) = (keywords, operands.consumption(is_hot)) {
        consume::consume::<Turns>(operands, consumption)
    } else {
        call::call(operands, keywords)
    }
}

fn is_hot(code: Code) -> bool {
    Record::of(code).is_some_and(Record::is_hot)
}

#[inline(never)]
fn construct(
    caller: &Activation<'_>,
    operands: Operands,
    initializer: Initializer,
    keywords: Option<Object>,
) -> Outcome {
    special::construct(operands, initializer, keywords, |frame| run(caller, frame))
}

#[inline(never)]
fn run(caller: &Activation<'_>, frame: Frame) -> Option<Owned> {
    entry::call_from_native(caller, frame)
}

#[inline(never)]
fn call_python(caller: &Activation<'_>, operands: Operands, keywords: Option<Object>) -> Outcome {
    match operands.push_frame(keywords) {
        Some(frame) => operands.finish(entry::call_from_native(caller, frame)),
        None => call::call(operands, keywords),
    }
}

fn binary(op: BinaryOp) -> Opaque {
    match op {
        BinaryOp::Add => opaque!(operator::add),
        BinaryOp::Subtract => opaque!(operator::subtract),
        BinaryOp::Multiply => opaque!(operator::multiply),
        BinaryOp::TrueDivide => opaque!(operator::true_divide),
        BinaryOp::FloorDivide => opaque!(operator::floor_divide),
        BinaryOp::Remainder => opaque!(operator::remainder),
        BinaryOp::Power => opaque!(operator::power),
        BinaryOp::MatrixMultiply => opaque!(operator::matrix_multiply),
        BinaryOp::ShiftLeft => opaque!(operator::shift_left),
        BinaryOp::ShiftRight => opaque!(operator::shift_right),
        BinaryOp::And => opaque!(operator::and),
        BinaryOp::Or => opaque!(operator::or),
        BinaryOp::Xor => opaque!(operator::xor),
    }
}

fn in_place(op: BinaryOp) -> Opaque {
    match op {
        BinaryOp::Add => opaque!(operator::add_in_place),
        BinaryOp::Subtract => opaque!(operator::subtract_in_place),
        BinaryOp::Multiply => opaque!(operator::multiply_in_place),
        BinaryOp::TrueDivide => opaque!(operator::true_divide_in_place),
        BinaryOp::FloorDivide => opaque!(operator::floor_divide_in_place),
        BinaryOp::Remainder => opaque!(operator::remainder_in_place),
        BinaryOp::Power => opaque!(operator::power_in_place),
        BinaryOp::MatrixMultiply => opaque!(operator::matrix_multiply_in_place),
        BinaryOp::ShiftLeft => opaque!(operator::shift_left_in_place),
        BinaryOp::ShiftRight => opaque!(operator::shift_right_in_place),
        BinaryOp::And => opaque!(operator::and_in_place),
        BinaryOp::Or => opaque!(operator::or_in_place),
        BinaryOp::Xor => opaque!(operator::xor_in_place),
    }
}
