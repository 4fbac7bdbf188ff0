"""Decide which links between images make copies: those far shorter than the links around them.

No one threshold would do. Two pairs of trousers are nearer than a photograph and its noisy crop.
"""

import logging
from collections import Counter

import numpy as np

from edgewise.evaluation.neighbours import Links, neighbours

UNRELATED = 0.42  # Longer links are as good as none.
GAP = 2.2  # A cluster stands apart if its next link is this much longer than its own longest.
_CROWD = 10  # Fewer images than this may well be copies of one.
_SAME = 0.003  # A few images as near as this are copies, even if their class holds no other.
_NOISE = 0.005  # Distances under this say nothing more.


def copy_groups(
    signatures: np.ndarray, distinct: np.ndarray, labels: np.ndarray, threads: int = 1
) -> np.ndarray:
    """The groups of near copies among the `distinct` images, which have these `labels`."""
    links, searched = neighbours(signatures, distinct, threads), len(distinct)
    while True:
        groups, scene = clusters(links, labels)
        # Many close copies are all of each other's neighbours. One of each group looks further.
        _, first, sizes = np.unique(groups, return_index=True, return_counts=True)
        delegates = first[sizes >= 3]
        if not 2 <= len(delegates) < searched / 2:
            break
        more, searched = neighbours(signatures, distinct[delegates], threads), len(delegates)
        more = Links(delegates[more.first], delegates[more.second], more.distance)
        links = Links(*map(np.concatenate, zip(links, more, strict=True)))
    if scene >= _CROWD:
        logging.getLogger("edgewise").info(
            "%s images look like one scene, and count as distinct images from a fixed camera. "
            "If they are frames of one video, held-out figures will be too high.",
            f"{scene:,}",
        )
    return groups


def clusters(links: Links, labels: np.ndarray) -> tuple[np.ndarray, int]:
    """Each image's group, and the size of the largest cluster that was refused as a scene.

    The groups are the largest single-linkage clusters that stand apart and are not scenes.
    """
    first, second, heights = _spanning_tree(links, len(labels))
    parents, sizes, scenes = _merges(first.tolist(), second.tolist(), labels.tolist())
    beyond = np.append(heights, UNRELATED)[parents]
    apart = GAP * (heights + _NOISE) < beyond + _NOISE
    same = (sizes < _CROWD) & (heights < _SAME)
    kept = np.append(apart & (same | ~scenes), False)
    # A cluster that is kept keeps every merge inside it. The appended one is the roots' parent.
    for merge in reversed(range(len(parents))):
        kept[merge] |= kept[parents[merge]]
    kept = kept[:-1]
    return components(first[kept], second[kept], len(labels)), sizes[apart & ~kept].max(initial=0)


def components(first: np.ndarray, second: np.ndarray, count: int) -> np.ndarray:
    """The connected components of `count` nodes, numbered in order of their lowest node."""
    from scipy import sparse  # Slow to import, and predicting has no need of it.

    links = sparse.coo_array((np.ones(len(first), bool), (first, second)), shape=(count, count))
    return sparse.csgraph.connected_components(links, directed=False)[1].astype(int)


def _spanning_tree(links: Links, count: int) -> Links:
    """The links of a minimum spanning forest, shortest first."""
    from scipy import sparse

    order = np.argsort(links.distance)[: np.sum(links.distance < UNRELATED)]
    _, once = np.unique(links.first[order] * count + links.second[order], return_index=True)
    first, second, distance = (column[order[once]] for column in links)
    # Lengthened by 1, since a sparse graph takes 0 for no link.
    graph = sparse.coo_array((distance + 1, (first, second)), (count, count))
    tree = sparse.csgraph.minimum_spanning_tree(graph).tocoo()
    order = np.argsort(tree.data, kind="stable")
    return Links(tree.row[order], tree.col[order], tree.data[order] - 1)


def _merges(first: list[int], second: list[int], labels: list[int]) -> tuple[np.ndarray, ...]:
    """For each merge: the next to take in its cluster (or -1), its size, and if it is a scene."""
    class_sizes = Counter(labels)
    leaders, latest = list(range(len(labels))), [-1] * len(labels)
    contents = [Counter([label]) for label in labels]
    sizes = [1] * len(labels)
    parents, totals = np.full((2, len(first)), -1)
    scenes = np.zeros(len(first), bool)

    def leader(image: int) -> int:
        while leaders[image] != image:
            image = leaders[image]
        return image

    for merge, pair in enumerate(zip(first, second, strict=True)):
        small, large = sorted(map(leader, pair), key=sizes.__getitem__)
        for earlier in {latest[small], latest[large]} - {-1}:
            parents[earlier] = merge
        leaders[small], latest[large] = large, merge
        totals[merge] = sizes[large] = sizes[large] + sizes[small]
        contents[large].update(contents[small])
        scenes[merge] = _is_scene(contents[large], class_sizes, len(labels))
    return parents, totals, scenes


def _is_scene(contents: Counter[int], class_sizes: Counter[int], images: int) -> bool:
    """A fixed camera or uniform class: nearly all of a class, or much of a set in mixed classes."""
    size = contents.total()
    if size >= max(_CROWD, images / 6) and max(contents.values()) < 0.75 * size:
        return True
    return any(n >= 2 and n > 0.8 * class_sizes[label] for label, n in contents.items())
