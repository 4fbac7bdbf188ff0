import re
import sys
import time
from pathlib import Path

from snakemake.settings.types import DeploymentMethod

from edgewise.descriptors.registry import REGISTRY
from edgewise.descriptors.user_code import own_code
from edgewise.errors import InputError
from edgewise.reproduction.logs import read_failure
from edgewise.reproduction.planning import WORKFLOW
from edgewise.reproduction.planning.checks import check_plan
from edgewise.reproduction.planning.interpreter import make_interpreter_shell_safe
from edgewise.reproduction.planning.methods import is_recipe, plain_name
from edgewise.reproduction.planning.plan import USUAL_NAME, Plan
from edgewise.reproduction.planning.records import keep_records
from edgewise.reproduction.planning.schema import check_nothing_dropped, validated
from edgewise.reproduction.planning.triggers import code_of, listed, listing
from edgewise.runtime.fingerprint import PACKAGE

STARTED = time.time()

try:
    if workflow.is_main_process:
        check_nothing_dropped(workflow.configfiles, sys.argv)
    config.update(validated(config))
    plan = Plan(config)
    if workflow.is_main_process:
        check_plan(plan)
        keep_records(plan.results, plan.resources)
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
CACHE = str(RESOURCES / "cache")
CONDA = "../../envs/edgewise.yaml"
STAMP = "DEMO DATA: NOT THE PAPERS' RESULTS" if plan.is_demo() else ""

CAPTIONS = WORKFLOW / "report"
RECIPES = list(filter(is_recipe, plan.compared()))
FIRST = next(iter(plan.class_sets))
SPLITS_PER_JOB = 5  # Starting a job costs half as much as a split of Caltech-101.
SHARDS = range(config["shards"])
PATCHES = (
    RESOURCES / f"datasets/{plan.dataset('patches')}.npz"
    if plan.dataset("patches")
    else WORK / "patches.npz"
)


def one_of(names):
    return "|".join(map(re.escape, names)) or "(?!)"


wildcard_constraints:
    method=r"[\w+-]+",
    descriptor=r"[\w-]+",
    split=r"\d+|official",
    splits=r"\d+-\d+",
    edition="(_extended)?",
    name=one_of(plan.class_sets),


def code(script):
    """The param that reruns a rule when its script, or anything that it imports, changes."""
    file = script_file(script)
    return lambda wildcards: code_of(file)


def script_file(script):
    return str(workflow.source_path(f"../scripts/{script}"))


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


def index_file(name=FIRST):
    return WORK / f"index/classes-{name}.json"


def images_of(name=FIRST):
    """The inputs of a job that reads a data set's images."""
    return {"index_file": index_file(name), "images": unpacked(f"classes-{name}")}


def feature_files(descriptor, name=FIRST):
    return [WORK / f"features/{name}/{descriptor}/shard-{shard}.npy" for shard in SHARDS]


def split_count(name):
    role = f"classes-{name}"
    is_fixed = not plan.dataset(role) and listed(plan, role).fixed_train is not None
    return 1 if is_fixed else plan.first("categorization.splits")


def boosting_files(method):
    """A method's results on the random splits and, if the data set has one, on its own."""
    counts = {"paper": plan.first("faces.splits"), "official": int(bool(plan.dataset("patches")))}
    folders = {WORK / f"faces/{method}/{protocol}": count for protocol, count in counts.items()}
    return [
        folder / f"splits-{splits}.json"
        for folder, count in folders.items()
        for splits in plan.split_runs(folder, count, 1 if method == "extended" else SPLITS_PER_JOB)
    ]


def result_files(experiment, methods, name=FIRST):
    if experiment == "faces":
        return [file for method in methods for file in boosting_files(method)]
    folders = {WORK / f"categorization/{name}/{m}": is_recipe(m) for m in methods}
    return [
        folder / f"splits-{splits}.json"
        for folder, slow in folders.items()
        for splits in plan.split_runs(folder, split_count(name), 1 if slow else SPLITS_PER_JOB)
    ]


def accuracy_results(name=FIRST, edition=""):
    return [WORK / f"categorization/{name}{edition}.json"]


def edition_results(experiment, edition=""):
    if experiment == "categorization":
        return accuracy_results(FIRST, edition)
    return [WORK / f"faces/cbcl{edition}.json"]


def sweep_results(setting):
    """Each value of a setting, with its result files."""
    experiment = plan.experiment_of(setting)
    changes = [{setting: value} for value in plan.values(setting)]
    methods = [
        plan.methods("faces", c) if experiment == "faces" else plan.compared(c) for c in changes
    ]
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


def explain_failures():
    """End with the reason, rather than with Snakemake's account of the failed jobs."""
    logs = (log for log in LOGS.rglob("*.log") if log.stat().st_mtime >= STARTED)
    for reason in dict.fromkeys(filter(None, map(read_failure, logs))):
        print(f"\n{reason}", file=sys.stderr)
