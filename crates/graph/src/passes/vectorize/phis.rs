//! Carries the old loop's phis through the new one, and gives them back when it hands over.

use rustc_hash::FxHashSet;

use super::Round;
use super::values::lanewise;
use crate::passes::counted::{Counted, DEPTH_LIMIT, step_of};
use crate::{Builder, Common, Comparison, Hint, Lanes, Lanewise, Machine, Node, Operator, Rep};

/// While the sum in each lane fits this many bits, and the initial value two more, no sum of a
/// first few terms overflows in the old loop's order either.
const PARTIAL_SUM_BITS: u32 = 60;

/// What a phi is to its loop.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// It changes by a constant.
    Counter,
    /// It is a value of the iteration before, which only exits and what follows the loop need. This
    /// is the index of the new phi with its lanes.
    Leftover(usize),
    /// Each iteration combines it with something, in a way whose order does not matter.
    Reduction(usize, Combination),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Combination {
    By(Machine),
    Least,
    Greatest,
    /// Some iterations replace it with this invariant. Its lanes say whether any has.
    Replacement(Node),
}

/// The role of each phi, and the initial values of the new phis that they need.
pub(super) fn classify(
    graph: &mut Builder<Machine>,
    counted: &Counted<'_>,
    lanes: Lanes,
) -> Option<(Vec<Role>, Vec<Node>)> {
    let (mut roles, mut seeds) = (Vec::new(), Vec::new());
    for &phi in &counted.cfg[counted.header].phis {
        if step_of(graph, phi).is_some_and(|step| graph.int_value(step).is_some()) {
            roles.push(Role::Counter);
            continue;
        }
        let next = graph.values(phi)[1];
        let (role, seed) = if needs(graph, counted, next, phi) {
            (graph.rep(phi) == Some(Rep::Word) && lanes.bits() == 64).then_some(())?;
            let combination = combination(graph, counted, next, phi, DEPTH_LIMIT)?;
            let seed = match combination {
                Combination::By(Machine::Add | Machine::Xor) | Combination::Replacement(_) => {
                    graph.int(0)
                }
                _ => graph.values(phi)[0],
            };
            (Role::Reduction(seeds.len(), combination), seed)
        } else {
            (Role::Leftover(seeds.len()), graph.int(0))
        };
        roles.push(role);
        seeds.push(graph.effect(Machine::VectorSplat(lanes), &[seed]));
    }
    Some((roles, seeds))
}

/// Whether a value is computed from a phi of the header within one iteration.
fn needs(graph: &Builder<Machine>, counted: &Counted<'_>, value: Node, phi: Node) -> bool {
    let (mut work, mut seen) = (vec![value], FxHashSet::default());
    while let Some(node) = work.pop() {
        if node == phi {
            return true;
        }
        let is_start = counted.cfg[counted.header].phis.contains(&node);
        if !is_start && !counted.is_invariant(graph, node) && seen.insert(node) {
            work.extend(graph.values(node));
        }
    }
    false
}

/// How the last step towards `value` combines something with the phi. The others must agree.
fn combination(
    graph: &Builder<Machine>,
    counted: &Counted<'_>,
    value: Node,
    phi: Node,
    depth: u32,
) -> Option<Combination> {
    let (op, inputs) = (graph.op(value), graph.values(value));
    match op.unchecked().unwrap_or(op) {
        Machine::Add | Machine::Subtract => Some(Combination::By(Machine::Add)),
        op @ (Machine::And | Machine::Or | Machine::Xor) => Some(Combination::By(op)),
        Machine::Common(Common::Select(..) | Common::Phi(..)) if value != phi => {
            extreme(graph, value).or_else(|| {
                let choices =
                    &inputs[usize::from(matches!(op.common(), Some(Common::Select(..))))..];
                if let Some(&constant) = choices.iter().find(|&&it| counted.is_invariant(graph, it))
                {
                    return Some(Combination::Replacement(constant));
                }
                let input =
                    choices.iter().find(|&&it| it != phi && needs(graph, counted, it, phi))?;
                combination(graph, counted, *input, phi, depth.checked_sub(1)?)
            })
        }
        _ => None,
    }
}

/// Whether a Select picks the least or the greatest of the two words that it compares.
fn extreme(graph: &Builder<Machine>, select: Node) -> Option<Combination> {
    let (Common::Select(..), &[test, yes, no]) = (graph.common(select)?, graph.values(select))
    else {
        return None;
    };
    let Machine::Compare(Comparison::Less | Comparison::LessEqual) = graph.op(test) else {
        return None;
    };
    [([yes, no], Combination::Least), ([no, yes], Combination::Greatest)]
        .into_iter()
        .find_map(|(order, found)| (graph.values(test) == order).then_some(found))
}

impl Round<'_> {
    /// What the new phis are in the next round.
    pub(super) fn next_values(&mut self, roles: &[Role], carried: &[Node]) -> Option<Vec<Node>> {
        let mut values = Vec::new();
        for (&phi, &role) in self.counted.cfg[self.counted.header].phis.iter().zip(roles) {
            let next = self.graph.values(phi)[1];
            values.push(match role {
                Role::Counter => continue,
                Role::Leftover(index) if self.is_predictable(next) => carried[index],
                Role::Leftover(_) => self.vector(next)?.node,
                Role::Reduction(index, how) => match self.records(phi, how, roles, carried) {
                    Some(mask) => self.combine(Lanewise::Or, mask, carried[index]),
                    None => self.accumulate(next, &mut vec![(phi, carried[index])], how)?,
                },
            });
        }
        Some(values)
    }

    /// For a phi that is replaced whenever a running extreme is, the lanes that set a record of
    /// their own. Some lane does so just if some iteration of the old loop would have.
    fn records(
        &mut self,
        phi: Node,
        how: Combination,
        roles: &[Role],
        carried: &[Node],
    ) -> Option<Node> {
        let (graph, Combination::Replacement(constant)) = (&*self.graph, how) else { return None };
        let choice = |phi: Node| {
            let next = graph.values(phi)[1];
            let (Common::Select(..), &[test, yes, no]) = (graph.common(next)?, graph.values(next))
            else {
                return None;
            };
            (no == phi && graph.op(test) == Machine::Compare(Comparison::Less))
                .then_some((test, yes))
        };
        let (test, _) = choice(phi).filter(|&(_, yes)| yes == constant)?;
        let mut phis = self.counted.cfg[self.counted.header].phis.iter().zip(roles);
        let (term, index, how) = phis.find_map(|(&other, &role)| match role {
            Role::Reduction(index, how @ (Combination::Least | Combination::Greatest)) => {
                Some((choice(other).filter(|it| it.0 == test)?.1, index, how))
            }
            _ => None,
        })?;
        let term = self.vector(term)?.node;
        Some(self.beats(how, term, carried[index]))
    }

    fn beats(&mut self, how: Combination, term: Node, so_far: Node) -> Node {
        let [low, high] = if how == Combination::Least { [term, so_far] } else { [so_far, term] };
        self.combine(Lanewise::Less, low, high)
    }

    fn is_predictable(&mut self, old: Node) -> bool {
        self.counted.is_invariant(self.graph, old) || self.linear(old).is_some()
    }

    /// The lanes of a step of a reduction. `steps` has those made so far, starting with its phi.
    fn accumulate(
        &mut self,
        old: Node,
        steps: &mut Vec<(Node, Node)>,
        how: Combination,
    ) -> Option<Node> {
        if let Some(&(_, known)) = steps.iter().find(|&&(step, _)| step == old) {
            return Some(known);
        }
        if how == Combination::Replacement(old) {
            return Some(self.constant(1));
        }
        (self.depth < DEPTH_LIMIT).then_some(())?;
        self.depth += 1;
        let (op, inputs) = (self.graph.op(old), self.graph.values(old).to_vec());
        let node = match (op, extreme(self.graph, old)) {
            (_, Some(found)) if found == how => {
                let [so_far, term] = self.operands(&inputs[1..], true, steps, how)?;
                let wins = self.beats(how, term, so_far);
                self.select(wins, term, so_far)
            }
            (Machine::Common(Common::Select(..)), _) => {
                let mask = self.truth(inputs[0])?;
                let (yes, no) = (
                    self.accumulate(inputs[1], steps, how)?,
                    self.accumulate(inputs[2], steps, how)?,
                );
                self.select(mask, yes, no)
            }
            (Machine::Common(Common::Phi(..)), _)
                if self.counted.cfg.block_of(old) != Some(self.counted.header) =>
            {
                self.merge_lanes(old, &mut |this, input| this.accumulate(input, steps, how))?
            }
            _ => {
                let plain = op.unchecked().unwrap_or(op);
                let commutes = plain != Machine::Subtract;
                (how == Combination::By(if commutes { plain } else { Machine::Add }))
                    .then_some(())?;
                let [so_far, term] = self.operands(&inputs, commutes, steps, how)?;
                let sum = self.combine(lanewise(plain)?, so_far, term);
                if plain != op {
                    self.account_for(old, sum, steps[0].0)?;
                }
                sum
            }
        };
        self.depth -= 1;
        steps.push((old, node));
        Some(node)
    }

    /// The lanes of the earlier step among two inputs, and then those of the other.
    fn operands(
        &mut self,
        pair: &[Node],
        commutes: bool,
        steps: &mut Vec<(Node, Node)>,
        how: Combination,
    ) -> Option<[Node; 2]> {
        let is_swapped = commutes && !needs(self.graph, self.counted, pair[0], steps[0].0);
        let [earlier, term] = if is_swapped { [pair[1], pair[0]] } else { [pair[0], pair[1]] };
        Some([self.accumulate(earlier, steps, how)?, self.vector(term)?.node])
    }

    /// Stands in for the overflow check of a step of a sum.
    fn account_for(&mut self, step: Node, partial_sums: Node, phi: Node) -> Option<()> {
        self.unaccounted.retain(|&other| other != step);
        self.check_size(partial_sums, PARTIAL_SUM_BITS);
        let bound = 1 << (PARTIAL_SUM_BITS + 1);
        let ([bias, span], initial) =
            ([bound, 2 * bound].map(|it| self.graph.int(it)), self.graph.values(phi)[0]);
        let biased = self.graph.pure(Machine::Add, &[initial, bias]);
        let is_modest = self.graph.pure(Machine::Compare(Comparison::Below), &[biased, span]);
        self.require(is_modest)
    }

    /// What the old phis are as the round starts.
    pub(super) fn final_values(&mut self, roles: &[Role], carried: &[Node]) -> Option<Vec<Node>> {
        let has_run =
            self.graph.pure(Machine::Compare(Comparison::NotEqual), &[self.counter, self.first]);
        let phis = &self.counted.cfg[self.counted.header].phis;
        let value = |(&phi, &role): (&Node, &Role)| {
            let [initial, next] = [0, 1].map(|edge| self.graph.values(phi)[edge]);
            Some(match role {
                Role::Counter => {
                    let linear = self.linear(phi)?;
                    self.evaluate(&linear, self.counter, 0)
                }
                Role::Leftover(index) => {
                    let (rep, last) = (self.graph.rep(phi)?, self.last_value(next, carried[index]));
                    self.graph.pure(Common::Select(rep, Hint::None), &[has_run, last, initial])
                }
                Role::Reduction(index, how) => {
                    (0..self.lanes.count()).fold(initial, |so_far, lane| {
                        let lane = self.lane(carried[index], lane);
                        self.reduce(how, so_far, lane)
                    })
                }
            })
        };
        phis.iter().zip(roles).map(value).collect()
    }

    fn last_value(&mut self, old: Node, lanes: Node) -> Node {
        if self.is_predictable(old) {
            return self.linear(old).map_or(old, |linear| self.evaluate(&linear, self.counter, -1));
        }
        let bits = self.lane(lanes, self.lanes.count() - 1);
        if self.graph.rep(old) == Some(Rep::Float) {
            return self.graph.pure(Machine::BitsToFloat, &[bits]);
        }
        let spare = self.graph.int((64 - self.lanes.bits()).into());
        [Machine::ShiftLeft, Machine::ShiftRight]
            .into_iter()
            .fold(bits, |it, op| self.graph.pure(op, &[it, spare]))
    }

    fn lane(&mut self, vector: Node, index: u32) -> Node {
        self.graph.effect(Machine::VectorLane(self.lanes, index as u16), &[vector])
    }

    fn reduce(&mut self, how: Combination, one: Node, other: Node) -> Node {
        let order = match how {
            Combination::By(op) => return self.graph.pure(op, &[one, other]),
            Combination::Replacement(constant) => {
                return self
                    .graph
                    .pure(Common::Select(Rep::Word, Hint::None), &[other, constant, one]);
            }
            Combination::Least => [one, other],
            Combination::Greatest => [other, one],
        };
        let wins = self.graph.pure(Machine::Compare(Comparison::Less), &order);
        self.graph.pure(Common::Select(Rep::Word, Hint::None), &[wins, one, other])
    }
}
