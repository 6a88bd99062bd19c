use pelamis_graph::{Block, Flow};

fn flow(successors: &[&[usize]]) -> (Flow, Vec<Block>) {
    let flow = Flow::new(successors).unwrap();
    let blocks = (0..successors.len()).map(|vertex| flow.block(vertex).unwrap()).collect();
    (flow, blocks)
}

#[test]
fn a_loop_stays_together_even_when_its_exit_is_the_first_successor() {
    let (flow, blocks) = flow(&[&[1], &[2, 3], &[], &[1]]);
    assert_eq!(flow.blocks().map(|block| flow.vertex(block)).collect::<Vec<_>>(), [0, 1, 3, 2]);
    assert!(flow.contains(blocks[1], blocks[3]) && !flow.contains(blocks[1], blocks[2]));
}

#[test]
fn loops_nest() {
    let (flow, blocks) = flow(&[&[1], &[2, 5], &[3, 4], &[2], &[1], &[]]);
    assert_eq!(blocks.iter().map(|&b| flow.depth(b)).collect::<Vec<_>>(), [0, 1, 2, 2, 1, 0]);
    assert_eq!(flow.loops(blocks[3]).collect::<Vec<_>>(), [blocks[2], blocks[1]]);
    assert!(flow.is_innermost(blocks[2]) && !flow.is_innermost(blocks[1]));
}

#[test]
fn neither_side_of_a_diamond_dominates_its_merge() {
    let (flow, blocks) = flow(&[&[1, 2], &[3], &[3], &[]]);
    assert_eq!(flow.dominator(blocks[3]), Some(blocks[0]));
    assert!(flow.dominates(blocks[0], blocks[3]) && flow.dominates(blocks[3], blocks[3]));
    assert!(!flow.dominates(blocks[1], blocks[3]) && !flow.dominates(blocks[2], blocks[3]));
}

#[test]
fn a_cycle_with_two_entries_is_refused() {
    assert!(Flow::new::<&[usize]>(&[&[1, 2], &[2], &[1]]).is_err());
}

#[test]
fn an_unreachable_vertex_has_no_block() {
    assert_eq!(Flow::new::<&[usize]>(&[&[], &[0]]).unwrap().block(1), None);
}
