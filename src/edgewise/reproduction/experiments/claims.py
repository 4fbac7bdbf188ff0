"""Every quantitative claim of the two papers, set against a run."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd

from edgewise.reproduction.experiments.published import (
    CALTECH_ACCURACY,
    CALTECH_SIZES,
    CBCL_ERRORS,
    CBCL_ROUNDS,
    NAMES,
    SPLITS,
)
from edgewise.reproduction.experiments.verdicts import (
    FAILS,
    HOLDS,
    NOT_APPLICABLE,
    NOT_TESTED,
    UNDECIDED,
    Alike,
    Better,
    Gain,
    Judgement,
    Level,
    Rule,
    agreed,
    despite_leaks,
)

COLUMNS = ["paper", "claim", "theirs", "ours", "low", "high", "p_value", "verdict", "general"]
DETAILS = ["key", "rank", "splits", "general_low", "general_high", "source", "counterpart", "note"]
ABOUT = 0.05  # The share by which a count may miss an "about".
KERNEL_GAIN = Gain(8, 12)  # "Around 10 percent better".
Departures = Mapping[str, Sequence[str]]


class Claim(NamedTuple):
    key: str
    """What is claimed, as MEASURE:METHODS:SIZE."""
    text: str
    source: str
    """Where the paper says it."""
    counterpart: str
    """The figure or table of ours that shows it."""
    needs: Collection[str]
    """The names in `published.departures` whose settings must be the paper's."""
    main: bool = False

    def row(self, departures: Departures, **found: Any) -> dict[str, Any]:
        """Other settings can neither bear a claim out nor refute it."""
        row = {"claim": self.text, "rank": "main" if self.main else "minor", "note": ""}
        row |= {"key": self.key, "source": self.source, "counterpart": self.counterpart} | found
        changed = dict.fromkeys(key for name in self.needs for key in departures[name])
        if changed:
            note = f"Not the paper's: {', '.join(changed)}."
            row |= {"verdict": NOT_TESTED, "general": NOT_TESTED, "note": note}
        return row


def hoc_claims(
    rows: pd.DataFrame,
    lengths: Mapping[str, int],
    departures: Departures,
    baselines: pd.DataFrame | None = None,
) -> Iterator[dict[str, Any]]:
    """From the categorization's rows, the descriptors' lengths and, if run, `linear_controls`."""
    accuracy = rows.pivot(
        index=["train_per_class", "split"], columns=["descriptor", "kernel"], values="accuracy"
    )
    chi2 = accuracy.xs("rbf-chi2", axis=1, level="kernel")
    ratios = rows.groupby("train_per_class")["test_to_train"].mean()
    sizes, most, departures = _sizes(ratios.index, CALTECH_SIZES, "train_per_class", departures)

    def judge(text: str, rule: Rule, size: int, *names: str) -> dict[str, Any]:
        values = chi2[names[0]].loc[size] - (chi2[names[1]].loc[size] if names[1:] else 0)
        needs = [*_caltech_needs(*names), *_size_needs(rule, size, CALTECH_SIZES)]
        key, main = _key(rule, "accuracy", names, size), isinstance(rule, Gain) and size == most
        claim = Claim(key, f"{text}, {size} a class", "Fig. 3, Sec. 4.1", "accuracy", needs, main)
        ours, general = rule.reproduced(values, SPLITS["HoC"]), rule.general(values, ratios[size])
        return claim.row(departures, **_found(rule, len(values), ours, general))

    for name, theirs in CALTECH_ACCURACY.items():
        yield judge(f"{NAMES[name]} accuracy, RBF-χ²", Level(theirs, True), most, name)
    for better, worse in [("hoc", "hog"), ("hoc+hog", "hog"), ("hoc+hog", "hoc")]:
        points = round(CALTECH_ACCURACY[better] - CALTECH_ACCURACY[worse], 1)
        text = f"{NAMES[better]} gains over {NAMES[worse]}"
        yield judge(text, Gain(points, points), most, better, worse)
    for worse, rule in [("hoc", Gain(6, 8, 0.5)), ("hog", Gain(10, 12, 0.5))]:
        for size in (size for size in sizes if size != most):
            yield judge(f"HoC+HOG gains over {NAMES[worse]}", rule, size, "hoc+hog", worse)
    for size in sizes:
        yield judge("HoC beats HOG", Better(), size, "hoc", "hog")
    for name in CALTECH_ACCURACY:
        gains = kernel_gains(rows[rows["train_per_class"].isin(sizes)], baselines, name)
        yield _kernel_claim(name, gains, ratios[sizes].mean(), sizes[0], departures)
    for name, theirs in [("hoc", 924), ("hog", 1764)]:
        text = f"Values in a {NAMES[name]} descriptor"
        yield _count(text, theirs, lengths[name], "Sec. 4", ["caltech101", name], departures)
    yield _count("Categories", 102, rows["classes"].iloc[0], "Sec. 4", ["caltech101"], departures)


def kernel_gains(
    rows: pd.DataFrame, baselines: pd.DataFrame | None, descriptor: str
) -> dict[str, pd.Series]:
    """RBF-chi2's lead over each linear baseline on each split, averaged over the training sizes."""
    keys, rows = ["split", "train_per_class"], rows[rows["descriptor"] == descriptor]
    kernels = rows.pivot(index=keys, columns="kernel", values="accuracy")
    linear = {"ours": kernels["linear"]}
    if baselines is not None:
        for name, part in baselines[baselines["descriptor"] == descriptor].groupby("baseline"):
            linear[name] = part.set_index(keys)["accuracy"]
    return {
        name: (kernels["rbf-chi2"] - values).dropna().groupby("split").mean()
        for name, values in linear.items()
    }


def cof_claims(rows: pd.DataFrame, departures: Departures) -> Iterator[dict[str, Any]]:
    """From `faces.evaluate_split`'s rows, for the random splits and any other protocols."""
    keys = ["protocol", "features", "rounds", "split"]
    # The evidence repeats the default run's splits, and adds variants that no claim is about.
    rows = rows[rows["features"].isin(["haar", "cof"])].drop_duplicates(keys)
    errors = rows.set_index(keys).sort_index()
    ratios = rows.groupby("protocol")["test_to_train"].mean()
    sizes, most, departures = _sizes(rows["rounds"].unique(), CBCL_ROUNDS, "rounds", departures)

    def judge(text: str, rule: Rule, rate: str, size: int, *names: str) -> dict[str, Any]:
        def on(protocol: str) -> pd.Series:
            first, *other = (errors[rate][protocol, name, size] for name in names)
            return other[0] - first if other else first

        general = {
            protocol: rule.general(on(protocol), 0 if protocol == "official" else ratio)
            for protocol, ratio in ratios.items()
        }
        verdicts = {protocol: judgement.verdict for protocol, judgement in general.items()}
        verdict = despite_leaks(
            verdicts["paper"], verdicts.get("grouped"), verdicts.get("official")
        )
        decisive = general.get("grouped", general["paper"])._replace(verdict=verdict)
        in_table = rate in CBCL_ERRORS
        claim = Claim(
            _key(rule, rate, names, size),
            f"{text}, {size} rounds" if in_table else text,
            *(("Fig. 7", "errors") if in_table else ("Fig. 8", "roc")),
            needs=["cbcl", *names, *_size_needs(rule, size, CBCL_ROUNDS, in_table)],
            main=in_table and size == most and len(names) == 2,
        )
        ours = rule.reproduced(on("paper"), SPLITS["COF"])
        return claim.row(departures, **_found(rule, len(on("paper")), ours, decisive))

    for rate, by_features in CBCL_ERRORS.items():
        for name, printed in by_features.items():
            for size in (size for size in sizes if size in printed):
                rule = Level(printed[size], higher_is_better=False)
                yield judge(f"{NAMES[name]}: {NAMES[rate]}", rule, rate, size, name)
    pair, printed_fp = ("cof", "haar"), CBCL_ERRORS["fp_at_tp99"]
    for size in sizes:
        yield judge("COF beats Haar in FP % at TP 99%", Better(), "fp_at_tp99", size, *pair)
    points = round(printed_fp["haar"][200] - printed_fp["cof"][200], 2)
    yield judge("COF lowers FP % at TP 99%", Gain(points, points), "fp_at_tp99", most, *pair)
    for size in sizes:
        yield judge("COF and Haar are alike in FN % at TN 99%", Alike(), "fn_at_tn99", size, *pair)
    text = "COF and Haar are alike in mean FP % for TP from 30 to 95%"
    yield judge(text, Alike(), "fp_below_tp95", most, *pair)
    text = "COF beats Haar in mean FP % for TP above 99%"
    yield judge(text, Better(), "fp_above_tp99", most, *pair)
    yield from _cof_counts(rows, departures)


def claims_table(claims: Mapping[str, Iterator[dict[str, Any]]]) -> pd.DataFrame:
    """Each paper's claims, with the `COLUMNS` and the `DETAILS`."""
    rows = [{"paper": paper} | row for paper, found in claims.items() for row in found]
    return pd.DataFrame(rows, columns=[*COLUMNS, *DETAILS])


def _sizes(
    run: Collection[int], printed: Sequence[int], setting: str, departures: Departures
) -> tuple[list[int], int, Departures]:
    """The sizes to judge, the one that stands for the paper's largest, and a departure "size"."""
    sizes = [size for size in printed if size in run] or sorted(run)
    return sizes, sizes[-1], {**departures, "size": [setting]}


def _size_needs(rule: Rule, size: int, printed: Sequence[int], per_size: bool = True) -> list[str]:
    """["size"] if the paper does not make this claim at this size."""
    exact_gain = isinstance(rule, Gain) and rule.least == rule.most
    accuracy = isinstance(rule, Level) and rule.higher_is_better
    largest_only = exact_gain or accuracy or not per_size
    return [] if size in (printed[-1:] if largest_only else printed) else ["size"]


def _caltech_needs(*methods: str) -> list[str]:
    return ["caltech101", "svm", *(name for method in methods for name in method.split("+"))]


def _key(rule: Rule, measure: str, names: Sequence[str], size: int) -> str:
    return f"{type(rule).__name__.lower()}:{measure}:{'-'.join(names)}:{size}"


def _found(rule: Rule, splits: int, ours: Judgement, general: Judgement) -> dict[str, Any]:
    return {
        "theirs": str(rule),
        **dict(zip(("ours", "low", "high", "p_value"), ours.estimate, strict=True)),
        "verdict": ours.verdict,
        "general": general.verdict,
        "splits": splits,
        "general_low": general.estimate.low,
        "general_high": general.estimate.high,
    }


def _kernel_claim(
    name: str, gains: Mapping[str, pd.Series], ratio: float, size: int, departures: Departures
) -> dict[str, Any]:
    """The paper does not say how it ran its linear machines, so all readings of it must agree."""
    rule, shown = KERNEL_GAIN, "plain" if "plain" in gains else "ours"

    def over_all(judgements: dict[str, Judgement]) -> Judgement:
        _, lows, highs, _ = zip(*(each.estimate for each in judgements.values()), strict=True)
        verdict = agreed(each.verdict for each in judgements.values())
        return Judgement(
            judgements[shown].estimate._replace(low=min(lows), high=max(highs)),
            UNDECIDED if verdict == FAILS and shown == "ours" else verdict,
        )

    ours = over_all({key: rule.reproduced(values, SPLITS["HoC"]) for key, values in gains.items()})
    general = over_all({key: rule.general(values, ratio) for key, values in gains.items()})
    found = _found(rule, len(gains[shown]), ours, general)
    found["note"] = (
        f"Plain LIBSVM's figure. The interval spans {len(gains)} baselines, which must agree."
        if shown == "plain"
        else "Against our own linear baseline, which alone cannot refute it."
    )
    text = f"RBF-χ² gains about 10 over linear for {NAMES[name]}, mean over training sizes"
    needs = [*_caltech_needs(name), *_size_needs(rule, size, CALTECH_SIZES)]
    claim = Claim(f"gain:kernel:{name}:all", text, "Fig. 3, Sec. 4.1", "accuracy", needs)
    return claim.row(departures, **found)


def _cof_counts(rows: pd.DataFrame, departures: Departures) -> Iterator[dict[str, Any]]:
    pool, data, both = rows.groupby("features")["pool"].first(), ["cbcl"], ["cbcl", "channels"]
    pairs = pool["cof"] ** 2
    yield _count("Faces", 2901, rows["positives"].iloc[0], "Sec. 4", data, departures)
    yield _count("Non-faces", 28121, rows["negatives"].iloc[0], "Sec. 4", data, departures)
    for text, theirs, ours, source, needs in [
        ("Haar features", 53_000, pool["haar"], "Sec. 4", data),
        ("Rectangles over all channels", 83_000, pool["cof"], "Sec. 4", both),
        ("COF features", 7e9, pairs, "Sec. 4", both),
        ("COF features for each Haar feature", 10_000, pairs // pool["haar"], "Sec. 3.1", both),
    ]:
        yield _count(text, theirs, ours, source, needs, departures, ABOUT)


def _count(
    text: str,
    theirs: float,
    ours: float,
    source: str,
    needs: Collection[str],
    departures: Departures,
    tolerance: float = 0,
) -> dict[str, Any]:
    """A number that involves no sampling."""
    return Claim("count", text, source, "", needs).row(
        departures,
        theirs=f"{'about ' if tolerance else ''}{theirs:,.0f}",
        ours=ours,
        verdict=HOLDS if abs(ours - theirs) <= tolerance * theirs else FAILS,
        general=NOT_APPLICABLE,
        rank="count",
    )
