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
