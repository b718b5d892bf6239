"""Builds the Markov chain that a policy induces on a graph."""

from dataclasses import replace

import numpy as np

from fairgame.arrays import Float64s, Int32s
from fairgame.engine.kernels import ShortLoopKernel
from fairgame.exact.graph import END, START, Edges, Graph
from fairgame.exact.markov_chain import MarkovChain


def policy_edges(graph: Graph, policy: Int32s) -> Edges:
    """Return the edges, indexed by node, of a policy that gives one action for each node after `END`."""
    edges = graph.edges
    first = np.zeros(graph.size + 1, np.int32)
    np.cumsum(np.diff(edges.first)[policy[START:]], out=first[START + 1 :])
    selected = Edges(first, np.empty(first[-1], np.int32), np.empty(first[-1], np.int32), edges.chance)
    _copy_edges(edges, policy, selected)
    return selected


def reachable_nodes(graph: Graph, action_chances: Float64s) -> Int32s:
    """Return the nodes that play can reach by actions whose probability is above 0."""
    return _reachable_subgraph(graph, action_chances, np.zeros(0))[0]


def induced_chain(graph: Graph, action_chances: Float64s) -> tuple[MarkovChain, Int32s]:
    """Return the chain in which each action has this probability, and the graph's node for each of the chain's."""
    mixed = ((action_chances > 0) & (action_chances != 1)).any()
    buffer = np.empty(len(graph.edges.target) if mixed else 0)
    nodes, (first, target, label, shares) = _reachable_subgraph(graph, action_chances, buffer)
    if (shares == 1).all():
        used = np.zeros(len(graph.labels), bool)
        used[label] = True
        labels = graph.labels.subset(np.flatnonzero(used))
        label = (np.cumsum(used, dtype=np.int32) - 1)[label]
    else:  # each edge gets a label of its own, whose probability includes that of its action
        by_edge = graph.labels.subset(label.astype(np.int64))
        labels = replace(by_edge, numerator=by_edge.numerator * shares, rational=np.zeros(len(label), bool))
        label = np.arange(len(label), dtype=np.int32)
    return MarkovChain(Edges(first, target, label, labels.numerator / labels.denominator), labels), nodes


def _reachable_subgraph(graph: Graph, action_chances: Float64s, shares: Float64s) -> tuple[Int32s, Edges]:
    """Return the reachable nodes, and the edges among them with the nodes renumbered.

    Unless `shares` is empty, it is filled with the probability of each edge's action. It is returned as the edges'
    `chance`.
    """
    nodes = np.empty(graph.size, np.int32)
    number = np.full(graph.size, -1, np.int32)
    target, label = np.empty_like(graph.edges.target), np.empty_like(graph.edges.label)
    kept = Edges(np.zeros(graph.size + 1, np.int32), target, label, shares)
    count = _breadth_first(graph.first_action, graph.edges, action_chances, nodes, number, kept)
    edges = kept.first[count]
    return nodes[:count], Edges(kept.first[: count + 1], kept.target[:edges], kept.label[:edges], shares[:edges])


@ShortLoopKernel
def _copy_edges(edges: Edges, policy: Int32s, selected: Edges) -> None:
    for node in range(START, len(policy)):
        offset = edges.first[policy[node]] - selected.first[node]
        for edge in range(selected.first[node], selected.first[node + 1]):
            selected.target[edge] = edges.target[edge + offset]
            selected.label[edge] = edges.label[edge + offset]


@ShortLoopKernel
def _breadth_first(
    first_action: Int32s, edges: Edges, action_chances: Float64s, nodes: Int32s, number: Int32s, kept: Edges
) -> int:
    """List the reachable `nodes`, give each its new `number`, and copy their edges to `kept`. Return their count."""
    nodes[END] = END
    nodes[START] = START
    number[END] = END
    number[START] = START
    done = START
    count = START + 1
    edge_count = 0
    while done < count:
        for action in range(first_action[nodes[done]], first_action[nodes[done] + 1]):
            if not action_chances[action] > 0.0:
                continue
            for edge in range(edges.first[action], edges.first[action + 1]):
                target = edges.target[edge]
                if number[target] < 0:
                    nodes[count] = target
                    number[target] = count
                    count += 1
                kept.target[edge_count] = number[target]
                kept.label[edge_count] = edges.label[edge]
                if len(kept.chance):
                    kept.chance[edge_count] = action_chances[action]
                edge_count += 1
        done += 1
        kept.first[done] = edge_count
    return count
