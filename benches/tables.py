"""Comparisons as Markdown tables."""

from results import Comparison, Entry


def figure(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:,.0f}" if value >= 100 or value == int(value) else f"{value:#.3g}"


def ratio_text(ratio: float | None) -> str:
    if ratio is None:
        return ""
    return f"{ratio:#.2g}" if ratio < 0.1 else f"{ratio:.2f}"


def verdict(comparison: Comparison) -> str:
    outcome = "met" if comparison.is_met else ": ".join(["**missed**", *comparison.misses])
    limits = [f"≤ {comparison.target:g}"] if comparison.target else []
    limits += [f"≤ {comparison.most_calls} calls"] if comparison.most_calls else []
    return ", ".join([*limits, outcome])


def fault_text(entry: Entry) -> str:
    return f"not counted: {entry.fault}".replace("|", "\\|").replace("\n", " ") if entry.fault else ""


def table(columns: list[str], rows: list[list[str]]) -> str:
    """A column whose name begins with `>` holds numbers."""
    rule = "|" + "".join("--:|" if column.startswith(">") else "---|" for column in columns)
    head, *body = (f"| {' | '.join(row)} |" for row in [[column.lstrip(">") for column in columns], *rows])
    return "\n".join([head, rule, *body])


def by_contestant(unit: str, comparisons: list[Comparison]) -> str:
    """A line for each contestant, with the target beside the one that it refers to."""
    has_calls = any(entry.calls for each in comparisons for entry in each.entries)
    rows = []
    for each in comparisons:
        for entry in each.entries:
            is_ours = entry is each.ours
            notes = [verdict(each) if entry is each.baseline else "", fault_text(entry)]
            right = "{} of {}".format(*entry.right) if entry.right else ""
            calls = [right, f"{round(entry.calls or 0, 1):g}"] if has_calls else []
            ratio = "" if is_ours else ratio_text(each.ours.over(entry))
            note = "; ".join(filter(None, notes))
            rows.append([each.work if is_ours else "", entry.name, *calls, figure(entry.value), ratio, note])
    return table(["Work", "Contestant", *[">Right", ">Calls"] * has_calls, f">{unit}", ">Ratio", "Target"], rows)


def by_name(unit: str, entries: list[Entry]) -> str:
    return table(["What", f">{unit}"], [[each.name, fault_text(each) or figure(each.value)] for each in entries])


def by_size(small: str, large: str, comparisons: list[Comparison]) -> str:
    """A line for each piece of work, which morsel did at two sizes."""
    rows = []
    for each in comparisons:
        sizes = [fault_text(entry) or figure(entry.value) for entry in [each.baseline, each.ours]]
        rows.append([each.work, *sizes, ratio_text(each.ours.over(each.baseline)), verdict(each)])
    return table(["Work", f">{small}", f">{large}", ">Ratio", "Target"], rows)
