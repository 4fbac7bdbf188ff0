"""What each experiment leaves in the results folder, in the order that the report shows it."""

from typing import NamedTuple


class Contents(NamedTuple):
    title: str
    tables: tuple[str, ...]
    figures: tuple[str, ...]


CONTENTS = {
    "categorization": Contents(
        "Categorization: HoC beside HOG",
        ("caltech101",),
        ("library", "pipeline", "accuracy", "confusion"),
    ),
    "faces": Contents(
        "Patches: COF beside Haar features",
        ("cbcl",),
        ("channels", "features", "haar_features", "errors", "roc"),
    ),
    "evidence": Contents("Evidence", ("cbcl_evidence",), ()),
    "extended": Contents(
        "Past the papers",
        ("caltech101_extended", "ablation_hoc", "cbcl_extended", "ablation_cof"),
        (),
    ),
    "detection": Contents("Object detection", ("uiuc",), ("precision_recall", "detections")),
}

# Tables that the page draws on, or only names.
OTHER_TABLES = ("claims", "claims_detail", "evidence")
CONTROL_TABLES = ("cbcl_unseen", "cbcl_variants", "library_evidence", "linear_evidence")
