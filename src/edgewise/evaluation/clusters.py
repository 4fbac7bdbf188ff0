"""Decide which links between images make copies: those far shorter than the links around them.

No one threshold would do. Two pairs of trousers are nearer than a photograph and its noisy crop.
"""

from collections import Counter

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree

from edgewise.evaluation.neighbours import Links

UNRELATED = 0.42
GAP = 2.2
_NOISE = 0.005  # Distances under this say nothing more.


def stands_apart(within: np.ndarray | float, beyond: np.ndarray | float) -> np.ndarray:
    """Whether images `within` one distance of each other are copies, if all others lie `beyond`."""
    return GAP * (within + _NOISE) < np.minimum(beyond, UNRELATED) + _NOISE


def clusters(links: Links, labels: np.ndarray) -> np.ndarray:
    """Each image's group: the largest single-linkage cluster that stands apart and is no scene."""
    count = len(labels)
    near = links.distance < UNRELATED
    # Lengthened by 1, since a sparse graph takes 0 for no link.
    graph = coo_array(
        (links.distance[near] + 1.0, (links.first[near], links.second[near])), (count, count)
    )
    tree = minimum_spanning_tree(graph).tocoo()
    order = np.argsort(tree.data, kind="stable")
    first, second, heights = tree.row[order], tree.col[order], tree.data[order] - 1
    parents, scenes = _merges(first.tolist(), second.tolist(), labels.tolist())
    kept = np.append(stands_apart(heights, np.append(heights, UNRELATED)[parents]) & ~scenes, False)
    # A cluster that is kept keeps every merge inside it. The appended one is the roots' parent.
    for merge in reversed(range(len(parents))):
        kept[merge] |= kept[parents[merge]]
    return components(first[kept[:-1]], second[kept[:-1]], count)


def components(first: np.ndarray, second: np.ndarray, count: int) -> np.ndarray:
    """The connected components of `count` nodes, numbered in order of their lowest node."""
    links = coo_array((np.ones(len(first), bool), (first, second)), shape=(count, count))
    return connected_components(links, directed=False)[1].astype(int)


def _merges(
    first: list[int], second: list[int], labels: list[int]
) -> tuple[np.ndarray, np.ndarray]:
    """For each merge, the next one that takes in its cluster (or -1), and whether it is a scene."""
    class_sizes = Counter(labels)
    leaders, latest = list(range(len(labels))), [-1] * len(labels)
    contents = [Counter([label]) for label in labels]
    sizes = [1] * len(labels)
    parents, scenes = np.full(len(first), -1), np.zeros(len(first), bool)

    def leader(image: int) -> int:
        while leaders[image] != image:
            image = leaders[image]
        return image

    for merge, pair in enumerate(zip(first, second, strict=True)):
        small, large = sorted(map(leader, pair), key=sizes.__getitem__)
        for earlier in {latest[small], latest[large]} - {-1}:
            parents[earlier] = merge
        leaders[small], latest[large] = large, merge
        sizes[large] += sizes[small]
        contents[large].update(contents[small])
        scenes[merge] = _is_scene(contents[large], class_sizes, len(labels))
    return parents, scenes


def _is_scene(contents: Counter[int], class_sizes: Counter[int], images: int) -> bool:
    """A fixed camera or a uniform class: nearly all of a class, or much of the set in any class."""
    size = contents.total()
    if size >= max(10, images / 4) and max(contents.values()) < size * 2 / 3:
        return True
    return any(n >= 5 and n > 0.8 * class_sizes[label] for label, n in contents.items())
