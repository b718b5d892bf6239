"""Narrows a graph to the actions that the players take."""

from dataclasses import replace

import numpy as np

from fairgame.arrays import Float64s, Int32s
from fairgame.engine.kernels import Kernel
from fairgame.exact.graph import END, START, Edges, Graph
from fairgame.exact.markov_chain import Chain


def edges_under(graph: Graph, policy: Int32s) -> Edges:
    """Return the edges, by node, of one action for each node after the end."""
    edges = graph.edges
    first = np.zeros(graph.size + 1, np.int32)
    np.cumsum(np.diff(edges.first)[policy[START:]], out=first[START + 1 :])
    under = Edges(first, np.empty(first[-1], np.int32), np.empty(first[-1], np.int32), edges.chance)
    _copy(edges, policy, under)
    return under


def reached(graph: Graph, taken: Float64s) -> Int32s:
    """Return the nodes that play can reach, if it takes the actions whose chance is above 0."""
    return _reached(graph, taken, np.zeros(0))[0]


def chain_under(graph: Graph, taken: Float64s) -> tuple[Chain, Int32s]:
    """Return the chain in which each action is taken with this chance, and the graph's node for each of its nodes."""
    mixed = ((taken > 0) & (taken != 1)).any()
    nodes, (first, target, label, shares) = _reached(graph, taken, np.empty(len(graph.edges.target) * mixed))
    if (shares == 1).all():
        used = np.zeros(len(graph.labels), bool)
        used[label] = True
        labels, label = graph.labels.where(np.flatnonzero(used)), (np.cumsum(used, dtype=np.int32) - 1)[label]
    else:
        one = graph.labels.where(label.astype(np.int64))
        labels = replace(one, above=one.above * shares, rational=np.zeros(len(label), bool))
        label = np.arange(len(label), dtype=np.int32)
    return Chain(Edges(first, target, label, labels.above / labels.below), labels), nodes


def _reached(graph: Graph, taken: Float64s, shares: Float64s) -> tuple[Int32s, Edges]:
    """With the nodes come the edges among them. If `shares` has room, it gets the chance of each edge's action."""
    nodes, number = np.empty(graph.size, np.int32), np.full(graph.size, -1, np.int32)
    target, label = np.empty_like(graph.edges.target), np.empty_like(graph.edges.label)
    kept = Edges(np.zeros(graph.size + 1, np.int32), target, label, shares)
    count = _reach(graph.first_action, graph.edges, taken, nodes, number, kept)
    edges = kept.first[count]
    return nodes[:count], Edges(kept.first[: count + 1], kept.target[:edges], kept.label[:edges], shares[:edges])


@Kernel
def _copy(edges: Edges, policy: Int32s, under: Edges) -> None:
    for node in range(START, len(policy)):
        gap = edges.first[policy[node]] - under.first[node]
        for edge in range(under.first[node], under.first[node + 1]):
            under.target[edge], under.label[edge] = edges.target[edge + gap], edges.label[edge + gap]


@Kernel
def _reach(first_action: Int32s, edges: Edges, taken: Float64s, nodes: Int32s, number: Int32s, kept: Edges) -> int:
    nodes[END], nodes[START], number[END], number[START] = END, START, END, START
    done, count, place = START, START + 1, 0
    while done < count:
        for action in range(first_action[nodes[done]], first_action[nodes[done] + 1]):
            for edge in range(edges.first[action], edges.first[action + 1] if taken[action] > 0.0 else 0):
                target = edges.target[edge]
                if number[target] < 0:
                    nodes[count], number[target] = target, count
                    count += 1
                kept.target[place], kept.label[place] = number[target], edges.label[edge]
                if len(kept.chance):
                    kept.chance[place] = taken[action]
                place += 1
        done += 1
        kept.first[done] = place
    return count
