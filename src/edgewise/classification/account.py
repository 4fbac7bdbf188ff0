"""Say in plain words what a model is and how well it did."""

import math
from collections import defaultdict

from edgewise.classification.model import Model
from edgewise.hoc.extended import ExtendedDescriptor

LINEAR_TIME = "a held-out tenth"
"""The validation of the solver for large sets of the presets paper and fast. It does not use C."""

_MEANINGS = {
    "upright lines": "thin lines and dots, at the angle they have",
    "upright edges": "edges, at the angle they have",
    "shapes": "grey shapes and textures, at any angle",
    "coloured shapes": "shapes with their colour and brightness, at any angle",
    "spots": "the few small spots that stand out most, anywhere",
    "network": "the network that this file holds",
}


def with_interval(percent: float, interval: list[float], how: str = "") -> str:
    low, high = interval
    return f"{percent:.1f}% (mean per class{how}; 95% interval {low:.1f} to {high:.1f})"


def accuracy_line(model: Model) -> str:
    if math.isnan(model.accuracy):
        return "Accuracy: unknown, since no image could be held out"
    if model.interval is None:
        return f"Accuracy: {model.accuracy:.1%} (mean per class, {model.validation})"
    ends = [100 * end for end in model.interval]
    return f"Accuracy: {with_interval(100 * model.accuracy, ends, f', {model.validation}')}"


def account(model: Model) -> str:
    """Only what training used."""
    classes = zip(model.classes, model.class_sizes, strict=True)
    lines = [f"Preset: {model.recipe.name} ({', '.join(_settings(model))})", *_choices(model)]
    if model.scale and model.scale.white is not None:
        lines.append(
            f"Images deeper than 8 bits are read from {model.scale.black:g} (black) "
            f"to {model.scale.white:g} (white)."
        )
    lines.append(f"Classes (training images): {', '.join(f'{c!r} ({n})' for c, n in classes)}")
    if model.groups is not None:
        lines.append(f"Groups of near copies or related images: {model.groups:,}")
    return "\n".join([*lines, accuracy_line(model)])


def _settings(model: Model) -> list[str]:
    recipe, first = model.recipe, model.recipe.descriptors[0]
    settings = [f"{sum(recipe.sizes):,} values"]
    if recipe.library is not None:
        settings += [f"{len(recipe.library)} parts", f"{recipe.kernel} kernel"]
    if recipe.adaptive:
        settings.append("ridge regression")
    settings.append(
        "linear-time solver" if model.validation == LINEAR_TIME else f"C = {recipe.C:g}"
    )
    if isinstance(first, ExtendedDescriptor):
        settings += [
            f"{'with' if recipe.mirror else 'no'} mirror images",
            f"long side {first.long_side}",
            f"whole-image weight {first.whole_weight:.1f}",
        ]
    return settings


def _choices(model: Model) -> list[str]:
    if not (adaptive := model.recipe.adaptive):
        return []
    kinds: dict[str, float] = defaultdict(float)
    for block in model.shares:
        kinds[block.kind] += block.share
    placed = sum(block.share for block in model.shares if block.pooling in ("by place", "middle"))
    handed = sum(block.share for block in model.shares if block.handed)
    return [
        f"Images are scaled to the area of {adaptive.side} x {adaptive.side} pixels.",
        "It weighs this evidence, and computes no other:",
        *(
            f"  {kinds[kind]:4.0%}  {_MEANINGS.get(kind, kind)}"
            for kind in sorted(kinds, key=lambda kind: -kinds[kind])
        ),
        f"Of all that, {placed:.0%} depends on where in the image things are, "
        f"and {handed:.0%} tells left from right.",
        f"Altered views that it also trained on: {'; '.join(model.views) or 'none'}",
    ]
