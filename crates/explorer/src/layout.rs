//! Arranges blocks in layers, with `dugong`, and finds lanes for the edges between them.
//!
//! Heights are left to the page, which makes each layer as tall as its tallest block. So a layout
//! depends on control flow alone, which few passes change, and each distinct flow is laid out once.

use std::num::NonZero;
use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::{iter, panic, thread};

use dugong::graphlib::{Graph, GraphOptions};
use dugong::{EdgeLabel, GraphLabel, NodeLabel};
use serde::Serialize;

use crate::picture::Picture;

/// The width of a block in pixels, and that of one which has only its head.
const WIDE: i32 = 320;
const NARROW: i32 = 130;
/// The room beside a block, which its value edges take.
const BLOCK_GAP: f64 = 56.0;
const LANE_GAP: f64 = 16.0;
/// The height of every block, and of the gap below it, as far as the library knows.
const HEIGHT: f64 = 40.0;
/// An edge costs as much as a block in each layer that it crosses. One that crosses more than this
/// gets no lane, and the page takes it round the outside.
const LONGEST_LANE: usize = 12;
/// How much straighter an edge is kept if it is not cold.
const HOT_WEIGHT: f64 = 4.0;
/// More blocks than this would take too long, and are put in one column.
const BLOCK_LIMIT: usize = 3_000;
/// The library recurses along paths.
const STACK_BYTES: usize = 64 << 20;

/// All that a layout depends on. Blocks are in reverse postorder.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Flow<'a>(Vec<Vertex<'a>>);

#[derive(PartialEq, Eq, Hash)]
struct Vertex<'a> {
    width: i32,
    is_cold: bool,
    successors: &'a [usize],
}

/// Where each block is.
#[derive(Serialize)]
pub(crate) struct Layout(Vec<Spot>);

/// A block's layer, its centre and its width. Then, for each edge from it that has a lane, where
/// that crosses each layer on the way.
#[derive(Serialize)]
struct Spot(usize, i32, i32, Vec<Option<Vec<i32>>>);

/// Lays out each flow, on all processors.
pub(crate) fn lay_out(flows: &[&Flow<'_>]) -> Vec<Layout> {
    let layouts: Vec<OnceLock<Layout>> = flows.iter().map(|_| OnceLock::new()).collect();
    let next = AtomicUsize::new(0);
    let work = || {
        let unclaimed = iter::repeat_with(|| next.fetch_add(1, Relaxed));
        for index in unclaimed.take_while(|&index| index < flows.len()) {
            if let Ok(Some(layout)) = panic::catch_unwind(|| flows[index].in_layers()) {
                layouts[index].get_or_init(|| layout);
            }
        }
    };
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, NonZero::get).min(flows.len()) {
            _ = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        }
    });
    // Whatever went wrong, every graph can still be read.
    let settle = |(layout, flow): (OnceLock<_>, &&Flow<'_>)| {
        layout.into_inner().unwrap_or_else(|| flow.in_a_column())
    };
    layouts.into_iter().zip(flows).map(settle).collect()
}

impl<'a> Flow<'a> {
    pub(crate) fn of(picture: &'a Picture) -> Self {
        let vertices = picture.blocks.iter().map(|card| Vertex {
            width: if card.rows > 1 { WIDE } else { NARROW },
            is_cold: card.is_cold,
            successors: &card.successors,
        });
        Self(vertices.collect())
    }

    fn in_layers(&self) -> Option<Layout> {
        if self.0.len() > BLOCK_LIMIT {
            return None;
        }
        let mut graph = self.for_library();
        dugong::layout_dagreish(&mut graph);
        let centre = |block: usize| graph.node(&block.to_string()).and_then(|it| it.x.zip(it.y));
        let centres: Vec<(f64, f64)> = (0..self.0.len()).map(centre).collect::<Option<_>>()?;
        let mut heights: Vec<i64> = centres.iter().map(|&(_, y)| y.round() as i64).collect();
        heights.sort_unstable();
        heights.dedup();
        let layer_at = |y: f64| heights.binary_search(&(y.round() as i64)).ok();

        let spot = |(from, vertex): (usize, &Vertex<'_>)| {
            let lane = |&to: &usize| {
                let [upper, lower] = [from.min(to), from.max(to)].map(|it| it.to_string());
                let bends = graph.edge(&upper, &lower, None)?.points.iter();
                let crossings = bends.filter(|bend| layer_at(bend.y).is_some());
                Some(crossings.map(|bend| bend.x as i32).collect())
            };
            let (x, y) = centres[from];
            let lanes = vertex.successors.iter().map(lane).collect();
            Some(Spot(layer_at(y)?, x as i32, vertex.width, lanes))
        };
        self.0.iter().enumerate().map(spot).collect::<Option<_>>().map(Layout)
    }

    /// Back edges are turned round, so that each loop's header stays above its body.
    fn for_library(&self) -> Graph<NodeLabel, EdgeLabel, GraphLabel> {
        let mut graph =
            Graph::new(GraphOptions { directed: true, multigraph: true, compound: true });
        graph.set_graph(GraphLabel {
            nodesep: BLOCK_GAP,
            edgesep: LANE_GAP,
            ranksep: HEIGHT,
            ..GraphLabel::default()
        });
        let mut depths = vec![0_usize; self.0.len()];
        for (from, vertex) in self.0.iter().enumerate() {
            let size =
                NodeLabel { width: vertex.width.into(), height: HEIGHT, ..Default::default() };
            graph.set_node(from.to_string(), size);
            for &to in vertex.successors.iter().filter(|&&to| to > from) {
                depths[to] = depths[to].max(depths[from] + 1);
            }
        }
        for (from, vertex) in self.0.iter().enumerate() {
            let is_short = |to: usize| depths[from].abs_diff(depths[to]) <= LONGEST_LANE;
            for &to in vertex.successors.iter().filter(|&&to| to != from && is_short(to)) {
                let is_hot = to > from && !vertex.is_cold && !self.0[to].is_cold;
                let weight = if is_hot { HOT_WEIGHT } else { 1.0 };
                let [upper, lower] = [from.min(to), from.max(to)].map(|it| it.to_string());
                graph.set_edge_with_label(upper, lower, EdgeLabel { weight, ..Default::default() });
            }
        }
        graph
    }

    fn in_a_column(&self) -> Layout {
        let spot = |(from, vertex): (usize, &Vertex<'_>)| {
            let lanes = vertex.successors.iter().map(|&to| (to == from + 1).then(Vec::new));
            Spot(from, vertex.width / 2, vertex.width, lanes.collect())
        };
        Layout(self.0.iter().enumerate().map(spot).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn laid_out(successors: &[Vec<usize>]) -> Vec<Spot> {
        let vertex = |successors| Vertex { width: WIDE, is_cold: false, successors };
        lay_out(&[&Flow(successors.iter().map(Vec::as_slice).map(vertex).collect())]).remove(0).0
    }

    fn chain(blocks: usize) -> Vec<Vec<usize>> {
        (1..=blocks).map(|next| Vec::from_iter((next < blocks).then_some(next))).collect()
    }

    #[test]
    fn a_back_edge_has_a_lane_beside_its_loop() {
        let spots = laid_out(&[vec![1], vec![2], vec![3], vec![1, 4], vec![4]]);
        assert_eq!(Vec::from_iter(spots.iter().map(|it| it.0)), [0, 1, 2, 3, 4]);
        let [Some(back), Some(onward)] = &spots[3].3[..] else { panic!("a lane is missing") };
        assert!(matches!(back[..], [x] if (x - spots[2].1).abs() > WIDE / 2) && onward.is_empty());
    }

    #[test]
    fn a_long_edge_has_no_lane() {
        let mut flow = chain(LONGEST_LANE + 2);
        flow[0].push(LONGEST_LANE + 1);
        assert_eq!(laid_out(&flow)[0].3, [Some(vec![]), None]);
    }

    #[test]
    fn too_many_blocks_stand_in_a_column() {
        let mut flow = chain(BLOCK_LIMIT + 1);
        (flow[0], flow[1]) = (vec![1, 2], vec![3]);
        assert!(laid_out(&flow).iter().enumerate().all(|(block, spot)| spot.0 == block));
    }
}
