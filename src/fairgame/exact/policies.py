"""Narrows a graph to the actions that the players take."""

from dataclasses import replace

import numpy as np

from fairgame.bots.pools import Numbers
from fairgame.exact.chains import Chain
from fairgame.exact.graphs import END, START, Edges, Graph, Reals, spans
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
    actions, choices = spans(graph.first_action, nodes)
    owners = np.repeat(np.arange(len(nodes)), choices)[taken[actions] > 0]
    actions = actions[taken[actions] > 0]
    kept, lengths = spans(graph.edges.first, actions)
    first = np.append(0, np.cumsum(np.bincount(owners, lengths, len(nodes)))).astype(np.int32)
    label = graph.edges.label[kept]
    if (taken[actions] == 1).all():
        used = np.bincount(label, minlength=len(graph.labels)) > 0
        labels, label = graph.labels.where(np.flatnonzero(used)), (np.cumsum(used, dtype=np.int32) - 1)[label]
    else:
        one = graph.labels.where(label.astype(np.int64))
        above = one.above * np.repeat(taken[actions], lengths)
        labels = replace(one, above=above, rational=np.zeros(len(label), bool))
        label = np.arange(len(label), dtype=np.int32)
    return Chain(Edges(first, number[graph.edges.target[kept]], label, labels.above / labels.below), labels), nodes


@Kernel
def _copy(edges: Edges, policy: Numbers, under: Edges) -> None:
    for node in range(START, len(policy)):
        gap = edges.first[policy[node]] - under.first[node]
        for edge in range(under.first[node], under.first[node + 1]):
            under.target[edge], under.label[edge] = edges.target[edge + gap], edges.label[edge + gap]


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
