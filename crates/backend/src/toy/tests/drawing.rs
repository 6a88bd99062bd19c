//! The flags that change a picture of the graph.

use pelamis_graph::Node;

use super::{Build, graph_of};
use crate::toy::make;

fn picture(body: impl FnOnce(&mut Build, Node, Node) -> Node) -> String {
    graph_of(body).dot("toy")
}

#[test]
fn only_a_labelled_node_names_its_edges() {
    let mut edges = Vec::new();
    let text = picture(|builder, a, b| {
        let sum = make::add(builder, a, b);
        let product = make::multiply(builder, sum, b);
        edges.push(format!("  {a} -> {sum} [label=\"left\"];\n"));
        edges.push(format!("  {b} -> {sum} [label=\"right\"];\n"));
        edges.push(format!("  {sum} -> {product};\n"));
        product
    });
    for edge in edges {
        assert!(text.contains(&edge), "no `{edge}` in {text}");
    }
}

#[test]
fn a_node_may_be_drawn_outside_the_blocks() {
    let text = picture(|builder, _, _| {
        let (outside, inside) = (make::symbol(builder, 1), make::plain_symbol(builder, 2));
        make::xor(builder, outside, inside)
    });
    let (blocks, rest) = text.rsplit_once("  }\n").unwrap();
    assert!(blocks.contains("\"PlainSymbol") && !blocks.contains("\"Symbol"), "{text}");
    assert!(rest.contains("\"Symbol"), "{text}");
}

#[test]
fn a_missing_input_is_not_drawn() {
    let mut name = String::new();
    let text = picture(|builder, _, _| {
        let nothing = make::nothing(builder);
        name = format!(" {nothing} ");
        make::load(builder, nothing, 8)
    });
    assert!(text.contains("\"Load") && !text.contains(&name), "{text}");
}
