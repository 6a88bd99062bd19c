//! Python operators: the level at which objects are told apart from words.
//!
//! Only these operators, phis and states consume a tagged value. Machine operators reach an object
//! through [`Python::Address`], so every use of an object is on the effect chain.
//!
//! A tagged value holds its object from its definition to its last use. The builder makes that
//! last use a release, or hands the reference on; the counting itself is left to lowering.

use pelamis_graph::{
    AliasSet, Common, Comparison, EmbedsMachine, Exit, Graph, Info, Machine, Node, Operator,
    Properties, Rep, operators,
};

use crate::alias::{DETACHES, TYPES};
use crate::number::Number;

/// What holds a borrowed object, and so what can take it away.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Lender {
    /// Any object.
    Heap,
    /// A dict that only Python code can free.
    Scope,
    /// The scope of a function that a class has lent. It is as lasting until Python code has run.
    MethodScope,
    /// A class, which only Python code can change or free.
    Class,
    /// The caller, until this function returns.
    Caller,
}

/// The inputs of [`Python::Opaque`] that precede its operands: position, function and argument.
pub(crate) const OPAQUE_HEADER: usize = 3;

operators! {
    /// The operators that the builder makes.
    pub(crate) enum Python embeds Machine {
        /// Null, [`UNBOXED`](crate::exit::UNBOXED), or an object that outlives the activation.
        Constant(address: i64) => Info::pure(0, Rep::Tagged),
        /// Stands for an object that the builder has not allocated. It never reaches the graph.
        Virtual(id: u32) => Info::pure(0, Rep::Tagged),
        /// `True` for one and `False` for zero.
        BoxBool => Info::pure(1, Rep::Tagged),
        /// A number, from its parts, with an identity of its own. It is never value-numbered, and representation
        /// selection removes it. `literal` is the constant that can serve as its box, or zero.
        Box(number: Number, literal: i64) =>
            Info::effect(number.parts().len() as u32).yields(Rep::Tagged).with(Properties::ELIMINATABLE),
        /// A number from its value and its box so far, whose reference it takes over.
        Paired(number: Number) => Info::effect(2).yields(Rep::Tagged),
        /// The first part of a number of exactly this type. Leaves on anything else.
        Unbox(number: Number, exit: Exit) => Info::query(1, number.rep()).exits(),
        /// The second part of a complex number, after an Unbox of it.
        Imaginary(number: Number) => Info::query(1, Rep::Float),
        /// Leaves if the value is a NaN that has no box, so that it can be given a second name for
        /// nothing. Representation selection removes it.
        RejectNan(exit: Exit) => Info::effect(1).exits(),
        /// Whether an object is a number of exactly this type.
        IsNumber(number: Number) => Info::query(1, Rep::Word),
        /// Whether a value is this constant, which is no number.
        Is(address: i64) => Info::query(1, Rep::Word),

        /// An object's address, good for as long as the object is held.
        Address => Info::query(1, Rep::Word),
        /// The object at an address that the heap holds.
        Borrow(lender: Lender) => Info::query(1, Rep::Tagged).reading(TYPES),
        /// Takes over a reference to the object at an address.
        Own(nullable: bool) => Info::effect(1).yields(Rep::Tagged),
        /// The address of an object, with a reference for whoever stores it.
        Surrender => Info::effect(1).yields(Rep::Word),
        /// Likewise for a number that has no other name, or else `UNBOXED` if it has no box yet.
        SurrenderSoFar => Info::effect(1).yields(Rep::Word),
        /// As Surrender, for a store that replaces the object at the second input, whose box it may use.
        SurrenderOver => Info::effect(2).yields(Rep::Word),
        /// A value leaves the frame. Leaves through the frame state if that may run Python code.
        Release(exit: Exit) => Info::effect(1).exits(),
        /// Likewise for a value that is a number, or else is not losing its last reference.
        ReleaseQuietly => Info::effect(1),

        /// Calls an [`Opaque`](crate::Opaque) function, with the frame state's locals in the frame.
        /// If it `has_handler`, an IfSuccess and an IfException follow.
        Opaque(operands: u32, exit: Exit, has_handler: bool) =>
            Info::new([OPAQUE_HEADER as u32 + operands, 1, 1], [0, 1, 2 * u32::from(has_handler)])
                .exits()
                .writing(AliasSet::ALL),
        /// Whether any of these values lacks a box. Representation selection answers it.
        AnyBoxless(values: u32) => Info::query(values, Rep::Word),
        /// Returns the first input, leaving the rest in the frame's locals. If the frame has an
        /// object, which will show them, none may lack a box.
        Finish(locals: u32, position: i64) => Info::new([1 + locals, 1, 1], [0, 0, 1]),
        /// Yields the first input, leaving the rest in the frame's locals and operand stack.
        Suspend(slots: u32, position: i64) => Info::new([1 + slots, 1, 1], [0, 0, 1]),
        /// Leaves the inputs there, and has the interpreter go on as [`Leaf::HandBack`](crate::Leaf)
        /// says. It takes more code than an exit, and far less time.
        HandBack(slots: u32, position: i64, offset: i64) => Info::new([slots, 1, 1], [0, 0, 1]),

        /// Takes over a box so far.
        OwnSoFar => Info::effect(1).yields(Rep::Tagged),
        /// Takes an int's or a float's value and its box so far, and yields the box, made now if need be.
        Materialize(number: Number) => Info::effect(2).yields(Rep::Tagged),
        /// Likewise for any number, but only if the first input is not zero, as it is if `always`.
        /// After the box so far come [all the parts](crate::number::Part::ALL).
        MaterializeIf(always: bool) => Info::effect(6).yields(Rep::Tagged),
        /// Likewise for a float, reusing the object at the third input if nothing else holds it.
        MaterializeOver => Info::effect(3).yields(Rep::Tagged).writing(DETACHES),
    }
}

impl EmbedsMachine for Python {
    fn machine(self) -> Option<Machine> {
        match self {
            Self::Machine(machine) => Some(machine),
            _ => None,
        }
    }
}

impl From<Common> for Python {
    fn from(common: Common) -> Self {
        Self::Machine(common.into())
    }
}

impl Operator for Python {
    #[inline]
    fn info(self) -> Info {
        self.row()
    }

    fn common(self) -> Option<Common> {
        self.machine()?.common()
    }

    fn fold(self, inputs: &[Node], graph: &mut Graph<Self>) -> Option<Node> {
        self.machine()?.fold_in(inputs, graph)
    }

    fn fold_effect(self, inputs: &[Node], graph: &mut Graph<Self>) -> Option<Node> {
        if let Self::Machine(machine) = self {
            return machine.fold_effect_in(inputs, graph);
        }
        let &input = inputs.first()?;
        let source = graph.values(input).first().copied();
        match (self, graph.op(input)) {
            (Self::Unbox(wanted, _), Self::Box(number, _)) if wanted == number => source,
            (Self::Imaginary(wanted), Self::Box(number, _)) if wanted == number => {
                Some(graph.values(input)[1])
            }
            (Self::IsNumber(wanted), Self::Box(number, _)) => {
                Some(graph.int((wanted == number).into()))
            }
            (Self::Is(_), Self::Box(..) | Self::Virtual(_))
            | (Self::IsNumber(_), Self::Virtual(_))
            | (Self::Is(0), Self::BoxBool | Self::Borrow(_)) => Some(graph.int(0)),
            (Self::Is(0), Self::Own(false)) => Some(graph.int(0)),
            (Self::Is(wanted), Self::Constant(address)) => {
                Some(graph.int((wanted == address).into()))
            }
            (Self::Is(wanted), Self::Borrow(_) | Self::Own(_)) => {
                let wanted = graph.int(wanted);
                Some(graph.pure(Machine::Compare(Comparison::Equal), &[source?, wanted]))
            }
            (Self::Address, Self::Constant(address)) => Some(graph.int(address)),
            (Self::Address, Self::Borrow(_) | Self::Own(_)) => source,
            (Self::Release(_) | Self::ReleaseQuietly, Self::Constant(_) | Self::BoxBool) => {
                Some(input)
            }
            _ => None,
        }
    }

    fn without_exit(self) -> Self {
        self.with_exit(Exit::default())
    }
}

impl Python {
    /// The exit by which it may leave, if any.
    pub(crate) fn exit(self) -> Option<Exit> {
        match self {
            Self::Machine(machine) => machine.exit(),
            Self::Unbox(_, exit)
            | Self::RejectNan(exit)
            | Self::Release(exit)
            | Self::Opaque(_, exit, _) => Some(exit),
            _ => None,
        }
    }

    /// The operator with another exit, if it is a check that has one.
    pub(crate) fn with_exit(self, exit: Exit) -> Self {
        match self {
            Self::Machine(machine) => Self::Machine(machine.with_exit(exit)),
            Self::Unbox(number, _) => Self::Unbox(number, exit),
            other => other,
        }
    }
}
