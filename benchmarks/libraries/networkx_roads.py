"""NetworkX: builds a road map, then finds routes, busy junctions and a least set of roads."""

# mypy: disable-error-code="import-not-found, import-untyped"

import random

import networkx as nx

SIDE = 44
chance = random.Random(4)
# A grid with some diagonals. Whole lengths keep the checksum exact.
ROADS = [
    (junction, junction + step, chance.randrange(10, 100))
    for junction in range(SIDE * (SIDE - 1))
    for step in (1, SIDE, SIDE + 1)
    if step == SIDE or ((junction + 1) % SIDE and chance.random() < 0.7)
]
TRIPS = [(chance.randrange(SIDE * SIDE), chance.randrange(SIDE * SIDE)) for _ in range(12)]


def run() -> tuple[int, ...]:
    roads = nx.Graph()
    roads.add_weighted_edges_from(ROADS)
    travelled = sum(nx.dijkstra_path_length(roads, start, end) for start, end in TRIPS)
    traffic = nx.betweenness_centrality(roads, k=6, weight="weight", seed=5)
    short = nx.Graph((a, b) for a, b, length in roads.edges(data="weight") if length < 45)
    return (
        travelled,
        max(roads, key=lambda junction: round(traffic[junction], 9)),
        int(nx.minimum_spanning_tree(roads).size(weight="weight")),
        sum(nx.triangles(roads).values()),
        nx.number_connected_components(short),
        len(list(nx.articulation_points(short))),
    )
