//! The quiet function of each action, for the operands that a stopped frame has.

use pelamis_cpython::quiet::{self, attributes, calls, displays, iterators, operators};
use pelamis_cpython::{Code, Frame, Object};
use pelamis_graph::Machine;
use pelamis_mir::{Action, BinaryOp, Conversion, UnaryOp};
use pelamis_optimizer::{Changes, Gives, Quiet};
use smallvec::SmallVec;

use crate::analysis::Step;

const _: () = assert!(quiet::DECLINED == Machine::FAILURE);

pub(crate) fn find(step: &Step, frame: Frame) -> Option<Quiet> {
    let action = step.action.filter(|_| step.operands.len() == step.operand_count)?;
    let mut operands: SmallVec<[_; quiet::OPERAND_LIMIT]> =
        (0..step.operand_count).map(|index| step.operand(frame, index)).collect();
    if let Action::MakeFunction(_) = action {
        operands.push(Some(frame.globals()));
    }
    let found = candidate(action, frame.code(), &operands)?.accepting(&operands)?;
    let gives = match found.gives {
        quiet::Gives::Object => Gives::Object,
        quiet::Gives::Str => Gives::Str,
        quiet::Gives::Optional => Gives::Optional,
        quiet::Gives::Callee => Gives::Callee,
        quiet::Gives::Displaced => Gives::Displaced,
        quiet::Gives::Flag => Gives::Flag,
        quiet::Gives::Int => Gives::Int,
    };
    let changes = match found.changes {
        quiet::Changes::Nothing => Changes::Nothing,
        quiet::Changes::Iterators => Changes::Iterators,
        quiet::Changes::Containers => Changes::Containers,
        quiet::Changes::Instances => Changes::Instances,
    };
    Some(Quiet {
        address: found.function as usize as i64,
        argument: found.argument as i64,
        gives,
        changes,
    })
}

fn candidate(action: Action, code: Code, operands: &[Option<Object>]) -> Option<quiet::Quiet> {
    Some(match action {
        Action::LoadAttribute(name) => attributes::load(code.name(name)),
        Action::LoadMethod(name) => attributes::load_method(code.name(name)),
        Action::StoreAttribute(name) => attributes::store(code.name(name)),
        Action::LoadItem => operators::load_item(),
        Action::StoreItem => operators::store_item(),
        Action::DeleteItem => operators::delete_item(),
        Action::Call { keywords: None } => calls::call(operands)?,

        Action::Binary(BinaryOp::Multiply) => operators::repeat(),
        Action::Binary(op) | Action::InPlace(op) => match op {
            BinaryOp::Add => operators::add(action == Action::InPlace(op)),
            BinaryOp::Subtract => operators::subtract(),
            BinaryOp::And => operators::and(),
            BinaryOp::Or => operators::or(),
            BinaryOp::Xor => operators::xor(),
            BinaryOp::ShiftLeft => operators::shift_left(),
            BinaryOp::ShiftRight => operators::shift_right(),
            _ => return None,
        },
        Action::Compare(test) | Action::CompareToBool(test) => operators::compare(test as usize),
        Action::Contains { .. } => operators::contains(),
        Action::Truth | Action::ToBool | Action::Unary(UnaryOp::Not) => operators::truth(),

        Action::GetIterator => iterators::get_iterator(),
        Action::Next => iterators::next(),

        Action::BuildDict => displays::dict(),
        Action::BuildKeyedDict => displays::keyed_dict(),
        Action::SetAdd => displays::set_add(),
        Action::ListExtend => displays::list_extend(),
        Action::MergeKeywords => displays::merge_keywords(),
        Action::ListToTuple => displays::list_to_tuple(),
        Action::BuildString => displays::string(),
        Action::Format(Conversion::None | Conversion::Str) | Action::Convert(Conversion::Str) => {
            displays::format()
        }
        Action::MakeFunction(present) => displays::make_function(present),
        // The last part also changes the name of what it is given.
        Action::SetFunctionPart(part @ ..4) => displays::set_function_part(part),
        _ => return None,
    })
}
