from edgewise.reproduction.planning import evidence as designs
from edgewise.reproduction.report.contents import CONTROL_TABLES

FACE_CONTROLS = [WORK / f"evidence/faces/{job}.json" for job in designs.face_jobs(plan)]
LIBRARY_CONTROLS = [WORK / f"evidence/libraries/{job}.json" for job in designs.library_jobs(plan)]
LINEAR_CONTROLS = [WORK / f"evidence/linear/{split}.json" for split in designs.linear_jobs(plan)]


def with_evidence():
    """Whether this run has the evidence. Asking for it on other data ends the run."""
    if "evidence" in reported() and not plan.allows_evidence():
        sys.exit(
            "The target evidence tests the papers on their own data, so it needs caltech101 as "
            "the first data set, the methods hog, hoc and hoc+hog, and cbcl as faces.patches."
        )
    return "evidence" in reported()
