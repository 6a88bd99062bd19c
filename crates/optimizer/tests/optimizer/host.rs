//! An interpreter that exists only as addresses.

use pelamis_graph::linkage::Abi;
use pelamis_graph::{Graph, Machine};
use pelamis_mir::{self as mir, Action, Function, Kind};
use pelamis_optimizer::{
    CodeId, Constant, ConstantValue, Daring, Draft, Entry, Error, Feedback, Host, Layout, Leaf,
    NumPy, Offer, Opaque, Request, Site, Types, Unit,
};

/// The entries of the layout that only some interpreters have.
const OPTIONAL: &str = "has_immortals releases_top_first int_tag dict_watchers values_capacity \
    values_valid range_iterator_index null_above_callable lazy_import_type \
    releases_receiver_last total_count releases_right_first function_call plain_call \
    releases_displaced_last rewound_iterators_hold mixes_real_with_complex";

/// The one callee that can be inlined: the function that is being compiled.
pub(crate) const ITSELF: CodeId = CodeId(0xa_0000);

struct Imaginary<'a> {
    /// Ints, or `None`. The list repeats without end.
    constants: &'a [Option<i64>],
    layout: Layout,
}

impl Host for Imaginary<'_> {
    fn abi(&self) -> &'static Abi {
        pelamis_backend::host_abi()
    }

    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn constant(&self, constant: mir::Constant) -> Constant {
        let index = match constant {
            mir::Constant::Pooled(index) => index,
            mir::Constant::Small(index) | mir::Constant::Common(index) => index.into(),
        };
        let int = self.constants[index as usize % self.constants.len()];
        let value = int.map_or(ConstantValue::Other(Types::NONE), ConstantValue::Int);
        Constant { address: 0x1_0000 + i64::from(index), value, is_lasting: index % 7 != 6 }
    }

    fn name(&self, index: u32) -> i64 {
        0x2_0000 + i64::from(index)
    }

    fn position(&self, offset: u32) -> i64 {
        0x3_0000 + i64::from(offset)
    }

    fn leaf(&self, leaf: Leaf) -> i64 {
        0x4_0000 + leaf as i64
    }

    fn opaque(&self, action: Action, _: usize) -> Option<Opaque> {
        (action != Action::Display).then_some(Opaque { address: 0x5_0000, argument: 0 })
    }

    fn python_call(&self) -> Opaque {
        Opaque { address: 0x5_0008, argument: 0 }
    }

    fn new_cache(&self) -> i64 {
        0x6_0000
    }

    fn numpy(&self) -> Option<NumPy> {
        Some(NumPy { array: 0xc_0000, scalars: std::array::from_fn(|it| 0xc_1000 + it as i64) })
    }

    fn tools(&self) -> Vec<(i64, i64)> {
        vec![(0x6_0008, 1)]
    }
}

/// Compiles with verification. `lacks` is asked of each optional entry of the layout. `seen` gives
/// the feedback for an action with so many operands.
pub(crate) fn compile(
    function: &Function,
    parameters: u32,
    constants: &[Option<i64>],
    entry: Entry,
    mut lacks: impl FnMut() -> bool,
    mut seen: impl FnMut(Action, usize) -> Option<Site>,
) -> Result<Graph<Machine>, Error> {
    let feedback: Feedback = function
        .nodes
        .values()
        .filter_map(|node| match (&node.kind, &node.before) {
            (Kind::Serial { action, operands, .. }, Some(point)) => {
                Some((point.offset, seen(*action, operands.len())?))
            }
            _ => None,
        })
        .collect();
    let mut entries = (8..).step_by(8);
    let layout = Layout::new(|name| match name {
        "empty_slot" => Some((!lacks()).into()),
        _ if OPTIONAL.split(' ').any(|optional| optional == name) && lacks() => None,
        _ => entries.next(),
    });
    let host = Imaginary { constants, layout: layout.unwrap() };
    let unit = Unit {
        function,
        parameters,
        feedback: &feedback,
        host: &host,
        offer: Offer { may_be_inlined: true, may_be_direct: true },
    };
    let request = Request {
        unit,
        callees: &[(ITSELF, unit)].into_iter().collect(),
        entry,
        compile_unseen: false,
        daring: Daring { moves_checks: !lacks(), expects_finite: !lacks() },
        vector_bytes: pelamis_backend::host_vector_bytes(),
        stress_counter: None,
        meter: 0x6_0010,
        verify: true,
        marker: None,
        observer: None,
    };
    Ok(Draft::new(&request)?.optimize()?.graph)
}
