from edgewise.reproduction.planning.sections import sections

PAPERS = {"categorization": "hoc", "faces": "cof"}


def claimed():
    return [n for n in reported() if n == "faces" or (n in PAPERS and plan.tests_hoc_claims())]


def claims_inputs(wildcards):
    inputs = {name: edition_results(name) for name in claimed()}
    if "categorization" in inputs:
        hog, hoc, _ = plan.methods("categorization")
        inputs |= {
            "index_file": index_file(),
            "hog": feature_files(hog)[0],
            "hoc": feature_files(hoc)[0],
        }
    if with_evidence():
        inputs |= {"more_faces": FACE_CONTROLS, "baselines": LINEAR_CONTROLS}
    return inputs


def report_inputs(wildcards):
    experiments = reported()
    tables = [table for name in experiments for table in plan.tables(name)]
    tables += [TABLES / "claims.csv"] if claimed() else []
    opening = {
        "claims": [TABLES / "claims_detail.csv"] if claimed() else [],
        "plots": [FIGURES / f"claims_{PAPERS[name]}.png" for name in claimed()],
        "accuracy": [TABLES / f"{FIRST}.csv"] if "categorization" in claimed() else [],
        "answers": [TABLES / "evidence.csv"] if with_evidence() else [],
    }
    data = []
    if {"categorization", "extended"} & set(experiments):
        data += map(index_file, plan.class_sets)
        if plan.uses_hoc() and not plan.uses_shipped():
            data.append(WORK / "index/general.json")
    if {"faces", "extended"} & set(experiments):
        data.append(PATCHES)
    if "detection" in experiments and plan.runs_uiuc:
        data.append(WORK / "index/vehicles.json")
    return {
        **opening,
        "notes": [
            accuracy_results(name)[0] for name in plan.class_sets if "categorization" in experiments
        ],
        "tables": tables,
        "figures": [figure for name in experiments for figure in plan.figures(name)],
        "data": data,
        "captions": sorted(CAPTIONS.glob("*.rst")),
    }


rule claims:
    """Every quantitative claim of the papers, with a verdict computed from this run."""
    input:
        unpack(claims_inputs),
    output:
        table=table("claims", "Claims"),
        summary=TABLES / "claims.md",
        detail=TABLES / "claims_detail.csv",
    log:
        LOGS / "report/claims.log",
    localrule: True
    conda:
        CONDA
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        settings={"departures": plan.departures(), "stamp": STAMP},
        code=code("claims.py"),
    script:
        "../scripts/claims.py"


rule draw_claims:
    """One paper's figures beside ours."""
    input:
        rules.claims.output.detail,
    output:
        figure("claims_{paper}", "Claims", "claims"),
    log:
        LOGS / "report/claims-{paper}.log",
    wildcard_constraints:
        paper=one_of(PAPERS.values()),
    localrule: True
    conda:
        CONDA
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        stamp=STAMP,
        code=code("draw_claims.py"),
    script:
        "../scripts/draw_claims.py"


rule report:
    """One self-contained page, with the time of each stage and the provenance."""
    input:
        unpack(report_inputs),
    output:
        REPORT,
    log:
        LOGS / "report/report.log",
    localrule: True
    conda:
        CONDA
    threads: 1
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        settings={
            "config": {k: v for k, v in config.items() if k not in ("archives", "mirrors")},
            "stamp": STAMP,
        },
        template=lambda wildcards: (PACKAGE / "reproduction/report/page.html").read_text("utf-8"),
        sections=lambda wildcards: sections(plan, reported()),
        code=code("report.py"),
    script:
        "../scripts/report.py"
