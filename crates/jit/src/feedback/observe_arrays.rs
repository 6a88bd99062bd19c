//! Adds to a site what NumPy's arrays and scalars bring to it. Runs no Python code.

use pelamis_cpython::numpy::{self, Array, Description, Error, Ufunc};
use pelamis_cpython::walk::Walk as Walking;
use pelamis_cpython::{Frame, Object};
use pelamis_mir::Action;
use pelamis_optimizer::{Dtype, Field, NdArray, Site, Types, Walk};

use super::observe::describe;
use crate::analysis::Step;

/// Comes after the operands' types have been noted. Says whether it has described an attribute.
pub(crate) fn step(site: &mut Site, step: &Step, frame: Frame) -> bool {
    let operand = |index| step.operand(frame, index);
    if step.action == Some(Action::Next) {
        note_walk(site, operand(0).and_then(Walking::of));
    }
    let all: Types = site.operands.iter().copied().collect();
    if !all.intersects(Types::NDARRAY | Types::SCALARS | Types::COMPLEX) {
        return false;
    }
    site.minds_overflow = site.minds_overflow || !numpy::is_ignored(Error::Overflow);
    for index in 0..site.operands.len() {
        operand(index)
            .and_then(Array::new)
            .into_iter()
            .for_each(|array| note_array(site, index, array));
    }
    match (step.action, operand(0)) {
        (Some(Action::LoadItem), _) => note_indices(site, operand(1)),
        (Some(Action::StoreItem), _) => note_indices(site, operand(2)),
        (Some(Action::LoadAttribute(name)), Some(owner)) => {
            let found = frame
                .code()
                .name(name)
                .as_ascii()
                .and_then(|name| Field::find(name, describe(owner).0));
            site.field = site.field.or(found);
            return found.is_some();
        }
        _ => {}
    }
    false
}

pub(crate) fn note_ufunc(site: &mut Site, callable: Object) {
    let loops = Ufunc::new(callable).and_then(Ufunc::float_loops);
    site.loops = loops
        .and_then(|[single, float]| Some([single.0.try_into().ok()?, float.0.try_into().ok()?]));
}

fn note_array(site: &mut Site, operand: usize, array: Array) {
    let Some(Description { type_number, rank, is_dense }) = array.describe() else { return };
    let (operand, dtype) =
        (operand as u8, Dtype::numbered(type_number).expect("both know the same types"));
    let own = || site.ndarrays.iter().filter(|(index, _)| *index == operand);
    let is_full = own().count() >= Site::NDARRAYS;
    match site
        .ndarrays
        .iter_mut()
        .find(|(index, it)| (*index, it.dtype, it.rank) == (operand, dtype, rank))
    {
        Some((_, known)) => known.is_dense &= is_dense,
        None if is_full => site.generic = true,
        None => site.ndarrays.push((operand, NdArray { dtype, rank, is_dense })),
    }
}

fn note_indices(site: &mut Site, key: Option<Object>) {
    let Some(items) = key.and_then(Object::as_tuple).filter(|_| !site.ndarrays.is_empty()) else {
        return;
    };
    if site.indices.is_empty() {
        site.indices.resize(items.len().min(Site::INDICES), Types::empty());
    }
    site.generic |= site.indices.len() != items.len();
    site.indices.iter_mut().zip(items).for_each(|(seen, &item)| *seen |= describe(item).0);
}

fn note_walk(site: &mut Site, walking: Option<Walking>) {
    let (walk, arrays) = match &walking {
        Some(Walking::Counting) => (Walk::Counting, &[][..]),
        Some(Walking::Elements(array)) => (Walk::Elements, std::slice::from_ref(array)),
        Some(Walking::Numbered(array)) => (Walk::Numbered, std::slice::from_ref(array)),
        Some(Walking::Zipped(arrays)) => (Walk::Zipped, &arrays[..]),
        None => (Walk::Other, &[][..]),
    };
    let is_plain = arrays.iter().all(|array| array.describe().is_some());
    site.walk = Some(if is_plain && site.walk.is_none_or(|known| known == walk) {
        walk
    } else {
        Walk::Other
    });
    arrays.iter().enumerate().for_each(|(index, &array)| note_array(site, index, array));
}
