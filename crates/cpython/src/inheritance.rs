//! Finds the Python function that `super` gives for a name, without running any code.

use crate::code::bytes;
use crate::dict::Dict;
use crate::mirror::{CELL_KIND, FREE_KIND, PyCellObject, PyFunctionObject};
use crate::sequence::Str;
use crate::{Class, Frame, Object};

/// Whether an object is the type `super`.
pub fn is_super(object: Object) -> bool {
    object == Class::super_().0.object()
}

/// The function that `super(class, receiver).name` binds, and the version of the receiver's type
/// for which that holds.
pub fn find(class: Object, receiver: Object, name: Object) -> Option<(Object, u32)> {
    let own = receiver.class();
    (!own.has(Class::TYPE) && !is_class_name(name) && own.has_plain_names()).then_some(())?;
    descends_from_lineage(own).then_some(())?;
    for base in own.lineage().iter().skip_while(|it| it.0.object() != class).skip(1) {
        if let Some(found) = Dict::new(base.0.tp_dict.get()?)?.lookup(name)? {
            return found.is::<PyFunctionObject>().then_some(found).zip(own.assigned_version());
        }
    }
    None
}

/// A change to a class alters the versions of its descendants alone, and `mro` can list any class.
fn descends_from_lineage(own: Class) -> bool {
    let bases = |class: &Class| class.0.tp_bases.get().and_then(Object::items).unwrap_or_default();
    let lineage = own.lineage();
    lineage.iter().enumerate().all(|(place, &class)| {
        class == own || lineage[..place].iter().any(|it| bases(it).contains(&class.0.object()))
    })
}

fn is_class_name(name: Object) -> bool {
    Str::new(name).and_then(Str::ascii) == Some(b"__class__")
}

impl Frame {
    /// What `super()` takes from a stopped frame: the class and the receiver, which is the first
    /// local. Also gives the local that holds the class's cell.
    pub fn implicit_super(self) -> Option<([Object; 2], u32)> {
        let code = self.code();
        let (names, kinds) = (code.0.co_localsplusnames.items()?, bytes(code.0.co_localspluskinds));
        let has_kind = |index: usize, kind| usize::from(kinds[index]) & kind != 0;
        (code.0.co_argcount > 0 && !has_kind(0, CELL_KIND)).then_some(())?;
        let index =
            (0..names.len()).find(|&it| has_kind(it, FREE_KIND) && is_class_name(names[it]))?;
        let local = |index: usize| self.locals()[index].get().object();
        let class = local(index)?.exactly::<PyCellObject>()?.ob_ref.get()?;
        Some(([class, local(0)?], index as u32))
    }
}
