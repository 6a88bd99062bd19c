//! Follows the old loop's blocks. A branch becomes a mask, and a check a way back to the old loop.

use rustc_hash::FxHashMap;

use super::Round;
use super::memory::Store;
use crate::passes::counted::DEPTH_LIMIT;
use crate::passes::interval::Interval;
use crate::{Block, Common, Comparison, Hint, Lanewise, Machine, Node, Rep};

/// A condition that combines tests more deeply than this may say anything.
const TEST_DEPTH: u32 = 6;

/// A way into a block.
#[derive(Clone)]
struct Path {
    from: Block,
    mask: Option<Node>,
    may_load: bool,
    stores: Vec<Store>,
}

impl Round<'_> {
    /// Computes one round, and returns what it is to store.
    pub(super) fn follow_body(&mut self) -> Option<Vec<Store>> {
        let (cfg, header) = (self.counted.cfg, self.counted.header);
        let mut waiting: FxHashMap<Block, Vec<Path>> = FxHashMap::default();
        for block in cfg.body(header) {
            match waiting.remove(&block) {
                Some(paths) => self.arrive(block, paths)?,
                None if block == header => {}
                None => continue,
            }
            for &old in &cfg[block].effects {
                let source = self.graph.source(old);
                let loop_source = self.graph.set_source(source);
                self.effect(old)?;
                self.graph.set_source(loop_source);
            }
            for (to, path) in self.depart(block)? {
                waiting.entry(to).or_default().push(path);
            }
        }
        Some(waiting.remove(&header)?.pop()?.stores)
    }

    fn arrive(&mut self, block: Block, paths: Vec<Path>) -> Option<()> {
        let (cfg, is_certain) = (self.counted.cfg, self.counted.always_runs(block));
        let masks: Option<Vec<Node>> = paths.iter().map(|path| path.mask).collect();
        let any =
            |masks: Vec<Node>| masks.into_iter().reduce(|a, b| self.combine(Lanewise::Or, a, b));
        self.mask = masks.filter(|_| !is_certain).and_then(any);
        self.may_load = is_certain || paths.iter().all(|path| path.may_load);
        let ways = paths.iter().map(|path| (cfg.edge_index(path.from), path.mask));
        self.arrivals.insert(cfg[block].head, ways.collect());
        self.stores = self.merge_stores(paths.into_iter().map(|path| (path.mask, path.stores)))?;
        Some(())
    }

    fn depart(&mut self, block: Block) -> Option<Vec<(Block, Path)>> {
        let (counted, data) = (self.counted, &self.counted.cfg[block]);
        let path = Path {
            from: block,
            mask: self.mask,
            may_load: self.may_load,
            stores: std::mem::take(&mut self.stores),
        };
        let (branch, &[yes, no]) = (data.terminator, &data.successors[..]) else {
            return (data.successors.len() == 1).then(|| vec![(data.successors[0], path)]);
        };
        let is_plain = |op: Common| matches!(op, Common::Branch(..)) && !op.is_critical();
        let branch = branch.filter(|&it| self.graph.common(it).is_some_and(is_plain))?;
        let condition = self.graph.values(branch)[0];
        match [yes, no].map(|to| counted.contains(to) && !counted.cfg[to].cold) {
            _ if block == counted.header => Some(vec![(yes, path)]),
            [true, true] => {
                let holds = self.truth(condition)?;
                let all = self.mask.unwrap_or_else(|| self.constant(-1));
                let taken =
                    self.mask.map_or(holds, |mask| self.combine(Lanewise::And, holds, mask));
                let masks = [taken, self.combine(Lanewise::AndNot, holds, all)];
                let may_load =
                    path.may_load && self.options.loads_ahead && self.bounds_no_index(condition);
                let side = |(to, mask)| (to, Path { mask: Some(mask), may_load, ..path.clone() });
                Some([yes, no].into_iter().zip(masks).map(side).collect())
            }
            [expected, _] => {
                self.check(condition, expected)?;
                Some(vec![(if expected { yes } else { no }, path)])
            }
        }
    }

    /// Whether a condition says nothing of the counter or of a length, by which an earlier pass may
    /// have dropped a bounds check.
    fn bounds_no_index(&mut self, condition: Node) -> bool {
        self.uniform(condition, DEPTH_LIMIT).is_none() && !self.tests_counter(condition, TEST_DEPTH)
    }

    fn tests_counter(&mut self, value: Node, depth: u32) -> bool {
        let inputs = self.graph.values(value).to_vec();
        match self.graph.op(value) {
            Machine::Compare(_) | Machine::And | Machine::Or | Machine::Xor => {
                depth == 0 || inputs.into_iter().any(|it| self.tests_counter(it, depth - 1))
            }
            _ => self.linear(value).is_some_and(|it| it.stride != 0),
        }
    }

    fn effect(&mut self, old: Node) -> Option<()> {
        let inputs = self.graph.values(old).to_vec();
        match self.graph.op(old) {
            Machine::Load(access) => self.load(old, inputs[0], access),
            Machine::Store(access) => self.store(inputs[0], access, inputs[1]),
            Machine::Common(op) if !op.is_critical() => {
                self.check(*inputs.first()?, op.requires()?)
            }
            Machine::Divide | Machine::Remainder => self.vector(old).map(drop),
            op => {
                op.unchecked()?;
                if self.vector(old).is_none() {
                    self.unaccounted.push(old);
                }
                Some(())
            }
        }
    }

    /// Sends the round to the old loop unless a condition comes out as expected in every lane.
    fn check(&mut self, condition: Node, expected: bool) -> Option<()> {
        let hint = if expected { Hint::True } else { Hint::False };
        let (op, inputs) = (self.graph.op(condition), self.graph.values(condition).to_vec());
        if let Some(uniform) = self.uniform(condition, DEPTH_LIMIT) {
            return self.hand_over_unless(uniform, expected, hint);
        }
        if let Machine::Compare(comparison) = op
            && let Some(tests) = self.tests_at_ends(comparison, [inputs[0], inputs[1]], expected)
        {
            return tests.into_iter().try_for_each(|test| self.hand_over_unless(test, true, hint));
        }
        if op == Machine::Compare(Comparison::BelowEqual) && expected {
            let most = self.graph.int_value(inputs[1]).filter(|&it| it >= 0);
            let range = most.map(|most| Interval::new(0, most.into()));
            if range.zip(self.vector(inputs[0])).is_some_and(|(range, it)| it.fits(range)) {
                return Some(());
            }
        }
        // Trouble is only noticed after the loads, which such a check may have made safe.
        self.bounds_no_index(condition).then_some(())?;
        let failures = self.failures(condition, expected)?;
        self.add_trouble(failures);
        Some(())
    }

    /// What shows that an ordering comes out as expected in every lane: it does in the first and in
    /// the last, and none has wrapped.
    fn tests_at_ends(
        &mut self,
        comparison: Comparison,
        mut pair: [Node; 2],
        expected: bool,
    ) -> Option<[Node; 2]> {
        use Comparison::{Below, BelowEqual, Equal, Less, LessEqual, NotEqual};
        let (order, opposite) = match comparison {
            Less => (LessEqual, LessEqual),
            LessEqual => (LessEqual, Less),
            Below => (BelowEqual, BelowEqual),
            BelowEqual => (BelowEqual, Below),
            Equal | NotEqual => return None,
        };
        if !expected {
            pair.reverse();
        }
        let side = usize::from(self.uniform(pair[0], DEPTH_LIMIT).is_some());
        pair[1 - side] = self.uniform(pair[1 - side], DEPTH_LIMIT)?;
        let index = self.linear(pair[side]).filter(|it| i32::try_from(it.stride).is_ok())?;
        let mut ends =
            [0, self.lanes.count() - 1].map(|it| self.evaluate(&index, self.counter, it.into()));
        if index.stride < 0 {
            ends.reverse();
        }
        pair[side] = ends[1 - side];
        let tests = [(order, ends), (if expected { comparison } else { opposite }, pair)];
        Some(tests.map(|(it, pair)| self.graph.pure(Machine::Compare(it), &pair)))
    }

    /// A vector with some bits in each lane where a condition is not as expected.
    fn failures(&mut self, condition: Node, expected: bool) -> Option<Node> {
        let (op, inputs) = (self.graph.op(condition), self.graph.values(condition).to_vec());
        let low_bits = inputs.get(1).and_then(|&it| self.graph.int_value(it));
        let low_bits = low_bits.filter(|&bits| bits >= 0 && bits & bits.wrapping_add(1) == 0);
        Some(match (op, expected, low_bits) {
            (Machine::FloatIsFinite | Machine::SingleIsFinite, true, _) => {
                self.not_finite(op, inputs[0])?
            }
            (Machine::Compare(Comparison::BelowEqual), true, Some(bits)) if self.holds(bits) => {
                let (value, high_bits) = (self.vector(inputs[0])?.node, self.constant(!bits));
                self.combine(Lanewise::And, value, high_bits)
            }
            (_, true, _) => {
                let holds = self.truth(condition)?;
                self.invert(holds)
            }
            (_, false, _) => self.truth(condition)?,
        })
    }

    pub(super) fn add_trouble(&mut self, bits: Node) {
        let bits = self.mask.map_or(bits, |mask| self.combine(Lanewise::And, bits, mask));
        self.trouble =
            Some(self.trouble.map_or(bits, |known| self.combine(Lanewise::Or, known, bits)));
    }

    /// The copy of a word that is the same in all lanes.
    pub(super) fn uniform(&mut self, old: Node, depth: u32) -> Option<Node> {
        if self.counted.is_invariant(self.graph, old) {
            return Some(old);
        }
        if let Some(&copy) = self.uniforms.get(&old) {
            return Some(copy);
        }
        let floats = self.graph.rep(old) == Some(Rep::Word) && self.graph.controls(old).is_empty();
        let (depth, inputs) =
            (depth.checked_sub(1).filter(|_| floats)?, self.graph.values(old).to_vec());
        let copies: Vec<Node> =
            inputs.into_iter().map(|it| self.uniform(it, depth)).collect::<Option<_>>()?;
        let op = self.graph.op(old);
        let copy = self.graph.pure(op, &copies);
        self.uniforms.insert(old, copy);
        Some(copy)
    }
}
