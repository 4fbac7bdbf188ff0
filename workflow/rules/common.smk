import sys
import time
from pathlib import Path

from snakemake.settings.types import DeploymentMethod

from edgewise.errors import InputError
from edgewise.runtime.fingerprint import PACKAGE
from edgewise.reproduction.logs import read_failure
from edgewise.reproduction.planning.checks import check_plan
from edgewise.reproduction.planning.interpreter import make_interpreter_shell_safe
from edgewise.reproduction.planning.plan import Plan
from edgewise.reproduction.planning.schema import validated
from edgewise.reproduction.planning.triggers import WORKFLOW, code, job_records, listing

STARTED = time.time()

try:
    config.update(validated(config))
    plan = Plan(config)
    if workflow.is_main_process:
        check_plan(plan)
except InputError as error:
    sys.exit(str(error))

make_interpreter_shell_safe(
    DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
)

RESULTS = plan.results
RESOURCES = plan.resources
TABLES = RESULTS / "tables"
FIGURES = RESULTS / "figures"
WORK = RESULTS / "work"
LOGS = RESULTS / "logs"
REPORT = RESULTS / "report.html"
CACHE = RESOURCES / "cache"
CONDA = "../../envs/edgewise.yaml"
STAMP = "DEMO DATA: NOT THE PAPERS' RESULTS" if plan.is_demo() else ""

PAPERS = ("categorization", "faces")
CAPTIONS = WORKFLOW / "report"
SHARDS = range(config["shards"])
PATCHES = (
    RESOURCES / f"datasets/{plan.dataset('patches')}.npz"
    if plan.dataset("patches")
    else WORK / "patches.npz"
)


wildcard_constraints:
    method=r"[\w+-]+",
    descriptor=r"[\w-]+",
    split=r"\d+|official",
    edition="(_extended)?",


def unpacked(role):
    """A user's folder is never an input or an output, so Snakemake never touches it."""
    return plan.folder(role) if plan.dataset(role) else []


def first_ahead(priority):
    """Start a rule's first job early, so that the others find its kernels compiled."""
    return lambda wildcards: priority + 100 * (list(wildcards)[-1] == "0")


def library_file(size):
    if plan.uses_shipped() and int(size) == 77:
        return plan.shipped("library")
    return RESULTS / f"library/{size}-parts.edgewise"


def vocabulary_file():
    settings = plan.first("library.size"), plan.first("extended.samples")
    if plan.uses_shipped() and settings == (77, 50000):
        return plan.shipped("vocabulary")
    return RESULTS / "library/vocabulary.edgewise"


def result_files(experiment, methods):
    if experiment == "faces":
        return [WORK / f"faces/{method}/scores.json" for method in methods]
    splits = range(plan.first("categorization.splits"))
    return [WORK / f"categorization/{m}/split-{s}.json" for m in methods for s in splits]


def edition_results(experiment, edition=""):
    return result_files(experiment, ["extended"] if edition else plan.methods(experiment))


def sweep_results(setting):
    """Each value of a setting, with its result files."""
    experiment = plan.experiment_of(setting)
    methods = [plan.methods(experiment, {setting: value}) for value in plan.values(setting)]
    files = [list(map(str, result_files(experiment, names))) for names in methods]
    return list(zip(plan.values(setting), files))


def figure(name, category, caption=None):
    """A figure's two files: PNG for pages, PDF for print."""
    text = f"../report/{caption or name}.rst"
    shown = report(
        str(FIGURES / f"{name}.png"), caption=text, category=category, labels={"figure": name}
    )
    return [shown, FIGURES / f"{name}.pdf"]


def table(name, category, caption=None):
    text = f"../report/{caption or name}_table.rst"
    return report(
        str(TABLES / f"{name}.csv"),
        caption=text,
        category=category,
        labels={"figure": f"{name}.csv"},
    )


def reported():
    """The experiments in the report: those asked for, and those run into this folder before."""
    return plan.reported(set(workflow.dag_settings.targets))


def claims_inputs(wildcards):
    inputs = {name: edition_results(name) for name in reported() if name in PAPERS}
    if "categorization" in inputs:
        hog, hoc, _ = plan.methods("categorization")
        inputs |= {
            "index_file": WORK / "index/classes.json",
            "hog": WORK / f"features/{hog}/shard-0.npy",
            "hoc": WORK / f"features/{hoc}/shard-0.npy",
        }
    return inputs


def report_inputs(wildcards):
    experiments = reported()
    tables = [table for name in experiments for table in plan.tables(name)]
    if set(experiments) & set(PAPERS):
        tables.append(TABLES / "claims.csv")
    data = []
    if {"categorization", "extended"} & set(experiments):
        roles = ["classes"] if plan.uses_shipped() else ["classes", "general"]
        data += [WORK / f"index/{role}.json" for role in roles]
    if {"faces", "extended"} & set(experiments):
        data.append(PATCHES)
    if "detection" in experiments:
        data.append(WORK / "index/vehicles.json")
    return {
        "tables": tables,
        "figures": [figure for name in experiments for figure in plan.figures(name)],
        "data": data,
        "captions": sorted(CAPTIONS.glob("*.rst")),
    }


def explain_failures():
    """End with the reason, rather than with Snakemake's account of the failed jobs."""
    logs = (log for log in LOGS.rglob("*.log") if log.stat().st_mtime >= STARTED)
    for reason in dict.fromkeys(filter(None, map(read_failure, logs))):
        print(f"\n{reason}", file=sys.stderr)
