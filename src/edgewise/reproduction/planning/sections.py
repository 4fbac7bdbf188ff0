"""Which tables and figures the report shows, in which order and under which captions."""

from pathlib import Path

from edgewise.reproduction.planning import WORKFLOW
from edgewise.reproduction.planning.plan import USUAL_NAME, Plan
from edgewise.reproduction.report.contents import CONTENTS


def sections(plan: Plan, experiments: list[str]) -> dict[str, list[tuple[str, str]]]:
    """The report's titles, each with its files in the results folder and their captions."""
    files, sweeps = {}, []
    for name in experiments:
        found = [*plan.figures(name), *plan.tables(name)]
        sweeps += [file for file in found if file.stem.startswith("sweep_")]
        found.sort(key=lambda file: file.stem not in ("comparison", "differences"))
        files[CONTENTS[name].title] = [file for file in found if file not in sweeps]
    files["Sweeps"] = sorted(sweeps, key=lambda file: file.stem)
    return {
        title: [(f"{file.parent.name}/{file.name}", _caption(plan, file)) for file in found]
        for title, found in files.items()
        if found
    }


def _caption(plan: Plan, file: Path) -> str:
    """The name of a table's or figure's caption in workflow/report/."""
    stem, suffix = file.stem, "_table" if file.suffix == ".csv" else ""
    if suffix and {stem, stem.removesuffix("_extended")} & set(plan.class_sets):
        return USUAL_NAME + suffix
    has_own = (WORKFLOW / "report" / f"{stem}{suffix}.rst").exists()
    return (stem if has_own else stem.split("_")[0]) + suffix
