"""Narrows a graph to the actions that the players take."""

from dataclasses import replace

import numpy as np

from fairgame.bots.pools import Numbers
from fairgame.exact.chains import Chain
from fairgame.exact.graphs import END, START, Edges, Graph, Reals
from fairgame.native.kernels import Kernel


def edges_under(graph: Graph, policy: Numbers) -> Edges:
    """Return the edges, by node, of one action for each node after the end."""
    edges = graph.edges
    first = np.zeros(graph.size + 1, np.int32)
    np.cumsum(np.diff(edges.first)[policy[START:]], out=first[START + 1 :])
    under = Edges(first, np.empty(first[-1], np.int32), np.empty(first[-1], np.int32), edges.chance)
    _copy(edges, policy, under)
    return under


def reached(graph: Graph, taken: Reals) -> Numbers:
    """Return the nodes that play can reach, if it takes the actions whose chance is above 0."""
    nodes, number = np.empty(graph.size, np.int32), np.full(graph.size, -1, np.int32)
    return nodes[: _reach(graph.first_action, graph.edges, taken, nodes, number)]


def chain_under(graph: Graph, taken: Reals) -> tuple[Chain, Numbers]:
    """Return the chain in which each action is taken with this chance, and the graph's node for each of its nodes."""
    nodes, number = reached(graph, taken), np.full(graph.size, -1, np.int32)
    number[nodes] = np.arange(len(nodes))
    first, target, label = (np.empty(size, np.int32) for size in (len(nodes) + 1, *[len(graph.edges.target)] * 2))
    shares = np.empty(len(label) if ((taken > 0) & (taken != 1)).any() else 0)
    _keep(graph.first_action, graph.edges, taken, nodes, number, Edges(first, target, label, shares))
    target, label, shares = target[: first[-1]], label[: first[-1]], shares[: first[-1]]
    if (shares == 1).all():
        used = np.zeros(len(graph.labels), bool)
        used[label] = True
        labels, label = graph.labels.where(np.flatnonzero(used)), (np.cumsum(used, dtype=np.int32) - 1)[label]
    else:
        one = graph.labels.where(label.astype(np.int64))
        labels = replace(one, above=one.above * shares, rational=np.zeros(len(label), bool))
        label = np.arange(len(label), dtype=np.int32)
    return Chain(Edges(first, target, label, labels.above / labels.below), labels), nodes


@Kernel
def _copy(edges: Edges, policy: Numbers, under: Edges) -> None:
    for node in range(START, len(policy)):
        gap = edges.first[policy[node]] - under.first[node]
        for edge in range(under.first[node], under.first[node + 1]):
            under.target[edge], under.label[edge] = edges.target[edge + gap], edges.label[edge + gap]


@Kernel
def _keep(first_action: Numbers, edges: Edges, taken: Reals, nodes: Numbers, number: Numbers, kept: Edges) -> None:
    """Copy the edges of the actions that these nodes take. If `kept` has room, its chances are those of the actions."""
    count = kept.first[0] = 0
    for place in range(len(nodes)):
        for action in range(first_action[nodes[place]], first_action[nodes[place] + 1]):
            for edge in range(edges.first[action], edges.first[action + 1] if taken[action] > 0.0 else 0):
                kept.target[count], kept.label[count] = number[edges.target[edge]], edges.label[edge]
                if len(kept.chance):
                    kept.chance[count] = taken[action]
                count += 1
        kept.first[place + 1] = count


@Kernel
def _reach(first_action: Numbers, edges: Edges, taken: Reals, nodes: Numbers, number: Numbers) -> int:
    nodes[END], nodes[START], number[END], number[START] = END, START, END, START
    done, count = START, START + 1
    while done < count:
        for action in range(first_action[nodes[done]], first_action[nodes[done] + 1]):
            for edge in range(edges.first[action], edges.first[action + 1] if taken[action] > 0.0 else 0):
                if number[edges.target[edge]] < 0:
                    nodes[count], number[edges.target[edge]] = edges.target[edge], count
                    count += 1
        done += 1
    return count
