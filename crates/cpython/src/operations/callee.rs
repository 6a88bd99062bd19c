//! Finds the Python function that an instruction is about to call, without running any code.
//!
//! Each finding says what the instruction's own function in this module's siblings would do.

use smallvec::SmallVec;

use super::call::is_python;
use super::operator::{Operator, Prefix};
use super::special::{self, Initializer};
use crate::classify::{Builtin, Identity, builtin};
use crate::mirror::{PyFunctionObject, PyMethodObject, PyTypeObject, Ref};
use crate::object::Interned;
use crate::{Class, Code, Object, Thread, Toll, ffi, free, generator, lookup};

/// A Python function, and how it is called.
pub struct Callee {
    function: Ref<PyFunctionObject>,
    /// How it was found.
    pub route: Route,
    /// How many arguments it gets, the implicit one included.
    count: usize,
    keywords: Option<Object>,
    /// Its frame takes over the arguments.
    pub steals: bool,
    /// What the call counts against the recursion limits.
    pub toll: Toll,
    /// It makes one of a class's first few instances. Each leaves less room in the keys that they
    /// share, which decides the order in which later ones release their values. So none may be left out.
    pub is_unsettled: bool,
}

/// How a function was found. The numbers are the versions of classes.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub enum Route {
    Function {
        implicit: bool,
    },
    Method,
    /// With the version of the metaclass, unless that is `type`.
    Constructor(u32, Option<u32>),
    /// Through this property.
    Getter(u32, Object),
    Special(u32),
    Operator(u32, Right),
    /// Through `len`, which has this definition.
    Length(u32, i64),
    /// It has made the generator that a loop resumes at this offset.
    Turn(u32),
}

/// An operator's right operand, which is not asked first.
#[derive(Clone, Copy)]
pub enum Right {
    /// An exact int or float.
    Number,
    /// An instance of the class with this version.
    Instance(u32),
    /// The same, if the class is another with the same method. It is asked if the left one declines.
    Rival(u32),
}

/// Where a parameter gets its value.
#[derive(Clone, Copy)]
pub enum Source {
    /// The argument at this index.
    Argument(u8),
    /// The default that is this far from their end.
    Default(u8),
    /// The arguments from the first index up to the second.
    Rest(u8, u8),
}

impl Callee {
    fn new(function: Ref<PyFunctionObject>, route: Route, count: usize, steals: bool) -> Self {
        // The interpreter runs a frame itself just when that takes over the arguments.
        let toll = Toll::INTERPRETER.when(!steals);
        Self { function, route, count, keywords: None, steals, toll, is_unsettled: false }
    }

    /// For a call with these two slots and `count` arguments, of which `keywords` names the last.
    pub fn of_call(
        [lower, upper]: [Option<Object>; 2],
        count: usize,
        keywords: Option<Object>,
    ) -> Option<Self> {
        let (callable, implicit) = (lower.or(upper)?, lower.and(upper).is_some());
        let python = |it: Object| it.exactly().filter(|_| is_python(it));
        let callee = if let Some(function) = python(callable) {
            Self::new(function, Route::Function { implicit }, count + usize::from(implicit), true)
        } else if implicit {
            return None;
        } else if let Some(method) = callable.exactly::<PyMethodObject>() {
            Self::new(python(method.im_func)?, Route::Method, count + 1, true)
        } else {
            let class = Class::new(callable)?;
            let initializer = has_simple_instances(class).then(|| Initializer::of(callable))??;
            let is_inlined = initializer.is_inlined(count + 1, keywords);
            let metaclass = match callable.is::<PyTypeObject>() {
                true => None,
                false => Some(callable.class().assigned_version()?),
            };
            let route = Route::Constructor(class.version()?, metaclass);
            let callee = Self::new(initializer.method, route, count + 1, is_inlined);
            let is_unsettled =
                lookup::shared_keys(class).is_some_and(|it| it.0.dk_usable.get() > 1);
            Self { toll: callee.toll + Initializer::toll(is_inlined), is_unsettled, ..callee }
        };
        Some(Self { keywords, ..callee })
    }

    /// For `owner.name`.
    pub fn of_getter(owner: Object, name: Object) -> Option<Self> {
        let class = open_class(owner)?;
        let (function, 1) = special::getter(class, name)? else { return None };
        let route = Route::Getter(class.version()?, ffi::_PyType_Lookup(class, name)?);
        Some(Self::new(function, route, 1, cfg!(Py_3_12)))
    }

    /// For `container[key]`.
    pub fn of_load(container: Object) -> Option<Self> {
        let class = open_class(container)?;
        let function = special::find(class, &special::GET_ITEM)?;
        Some(Self::new(function, Route::Special(class.version()?), 2, special::takes(function, 2)))
    }

    /// For `container[key] = value`.
    pub fn of_store(container: Object) -> Option<Self> {
        Self::of_special(container, &special::SET_ITEM, 3)
    }

    /// For `item in container`.
    pub fn of_membership(container: Object) -> Option<Self> {
        Self::of_special(container, &special::CONTAINS, 2)
    }

    /// For a prefix operator.
    pub fn of_prefix(operator: &Prefix, operand: Object) -> Option<Self> {
        Self::of_special(operand, &operator.0, 1)
    }

    fn of_special(receiver: Object, name: &Interned, count: usize) -> Option<Self> {
        let class = open_class(receiver)?;
        let function = special::find(class, name)?;
        Some(Self::new(function, Route::Special(class.version()?), count, false))
    }

    /// For a call with one argument, if it is of `len`.
    pub fn of_length(callable: Object, sized: Object) -> Option<Self> {
        let callee = Self::of_special(sized, &special::LENGTH, 1)?;
        let Builtin { owner, name, identity: Identity::Definition(len) } = builtin(callable)?
        else {
            return None;
        };
        let route = Route::Length(sized.class().version()?, len);
        ((owner, name) == (c"builtins", c"len")).then_some(Self { route, ..callee })
    }

    /// For a test from `Py_LT` to `Py_GE`.
    pub fn of_comparison(test: usize, [left, right]: [Object; 2]) -> Option<Self> {
        let callee = Self::of_special(left, &special::COMPARISONS[test], 2)?;
        let (class, other) = (left.class(), right.class());
        // A subclass is asked first. A tuple or a bound method may be virtual, with no class to test.
        let is_plain = other == class || !other.lineage().contains(&class);
        (is_plain && ![Class::tuple(), Class::method()].contains(&other)).then_some(())?;
        let right = match [Class::int(), Class::float()].contains(&other) {
            true => Right::Number,
            false => Right::Instance(other.assigned_version()?),
        };
        let route = Route::Operator(class.version()?, right);
        Some(Self { route, toll: callee.toll + Toll::C_CALL, ..callee })
    }

    /// For a loop's next item.
    pub fn of_next(iterator: Object) -> Option<Self> {
        let turn = generator::inlined::find(Thread::current(), iterator)?;
        Some(Self::new(turn.function_to_inline()?, Route::Turn(turn.offset()), 0, true))
    }

    /// For an operator that only the left operand's method can perform.
    pub fn of_operator(
        operator: &Operator,
        in_place: bool,
        [left, right]: [Object; 2],
    ) -> Option<Self> {
        let plain = |it| open_class(it).filter(|&class| free::is_plain_class(class));
        let lacks = |class, name: Object| ffi::_PyType_Lookup(class, name).is_none();
        let class = plain(left).filter(|&it| !in_place || lacks(it, operator.in_place.get()))?;
        let function = special::find(class, &operator.method)?;
        let right = if [Class::int(), Class::float()].contains(&right.class()) {
            Right::Number
        } else {
            let other = plain(right).filter(|&it| lacks(it, operator.reflected.get()))?;
            let is_rival = other != class && !lacks(other, operator.method.get());
            other.version().map(if is_rival { Right::Rival } else { Right::Instance })?
        };
        Some(Self::new(function, Route::Operator(class.version()?, right), 2, false))
    }

    /// The function.
    pub fn function(&self) -> Object {
        self.function.object()
    }

    /// What it runs.
    pub fn code(&self) -> Code {
        self.function.func_code.get()
    }

    /// Where each parameter gets its value, if the call fits and needs no dict.
    pub fn binding(&self) -> Option<SmallVec<[Source; 6]>> {
        if let Route::Turn(_) = self.route {
            return Some(SmallVec::new());
        }
        let code = Some(self.code()).filter(|it| it.is_function() && !it.gathers_keywords())?;
        let keywords = self.keywords.and_then(Object::items).unwrap_or_default();
        let given = u8::try_from(self.count).ok()? - keywords.len() as u8;
        let by_position = u8::try_from(code.0.co_argcount).ok()?;
        let names = code.0.co_localsplusnames.items()?;
        let names = &names[..usize::from(by_position) + code.0.co_kwonlyargcount as usize];

        let positional = (0..given.min(by_position)).map(Source::Argument);
        let mut sources: SmallVec<[_; 6]> = positional.map(Some).collect();
        sources.resize(names.len(), None);
        for (index, keyword) in (given..).zip(keywords) {
            let place = names.iter().position(|name| name == keyword)?;
            let is_free = sources[place].replace(Source::Argument(index)).is_none();
            (is_free && place >= code.0.co_posonlyargcount as usize).then_some(())?;
        }
        let defaults = self.function.func_defaults.get().and_then(Object::items);
        let or_default = |(index, source): (usize, Option<Source>)| {
            let distance = usize::from(by_position).saturating_sub(index);
            let has_one = (1..=defaults.map_or(0, <[_]>::len)).contains(&distance);
            source.or(has_one.then_some(Source::Default(distance as u8)))
        };
        let rest = code.gathers_positional().then_some(Source::Rest(given.min(by_position), given));
        (rest.is_some() || given <= by_position).then_some(())?;
        sources.into_iter().enumerate().map(or_default).chain(rest.map(Some)).collect()
    }
}

/// An object's class, if a program defined it and its methods can be sought quietly.
fn open_class(object: Object) -> Option<Class> {
    Some(object.class()).filter(|class| !class.has(Class::IMMUTABLE) && class.has_plain_names())
}

/// Whether an instance can always be made, and its death only releases its slots and then its
/// values, each in the order of their places.
fn has_simple_instances(class: Class) -> bool {
    let adds_slots = |class: &&Class| {
        let size = |class: Class| class.0.tp_basicsize;
        let has_weak_list = class.0.tp_weaklistoffset.get() as usize == size(**class) - 8;
        let own = size(**class) - class.0.tp_base.get().map_or(size(**class), size);
        own > usize::from(has_weak_list) * size_of::<Object>()
    };
    free::is_plain_class(class)
        && !class.has(Class::ABSTRACT)
        && class.has_plain_names()
        && class.lineage().iter().filter(adds_slots).count() <= 1
}
