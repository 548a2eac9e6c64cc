"""The opening, in plain words: how well, how sure, against what chance, and what threatens that."""

from functools import partial

import pandas as pd

from isogloss.report.blocks import Block, Cell, Headline, Listing, Plate, Prose
from isogloss.report.chapters.context import Context
from isogloss.report.formats import FIGURE_NAMES, brief_path, figure, figure_range, joined, p_statement, percent
from isogloss.report.plots.study import draw_permutations
from isogloss.study.audit.findings import counted
from isogloss.study.intervals import FEWEST_UNITS
from isogloss.study.results import Results
from isogloss.study.statistics.permutation import chance, in_doubt

_RISK = 0.05
_NEARLY = 0.95
_MOST_THREATS = 10


def title(results: Results) -> str:
    classes = sorted(set(results.labels))
    if 1 < len(classes) <= 3 and sum(map(len, classes)) <= 40 and min(map(len, classes)) > 2:
        return f"Telling {joined(classes)} apart"
    return f"Telling {results.label} from speech"


def subtitle(context: Context) -> str:
    results = context.results
    crop = next(iter(results.conditions))
    parts = [
        brief_path(results.corpus.name),
        counted(len(results.labels), "row"),
        counted(len(set(context.speakers)), context.person),
        counted(len(set(results.labels)), "class"),
        f"{results.folds.max()} folds" if results.folds is not None else context.model,
        *([f"the first {crop:g} s of speech"] if crop else []),
    ]
    return " · ".join(parts)


def answer(context: Context) -> list[Block]:
    trials = context.results.overall
    if not trials.figures:
        nothing = "No row belongs to a class that the model was asked about, so there is no accuracy to report."
        return [Prose(nothing, "lead"), _threats(context)]
    shown = [name for name in ("balanced_accuracy", "accuracy", "eer", "cllr") if name in trials.figures]
    ranges = {name: figure_range(name, *interval) for name, interval in trials.intervals.items()}
    headline = [(FIGURE_NAMES[name], Cell(figure(name, trials.figures[name]), ranges.get(name, ""))) for name in shown]
    if context.class_count > 1:
        headline.insert(1, ("Chance", Cell(percent(chance(trials)), f"1 in {context.class_count}")))
    return [
        Prose(f"{_how_well(context)} {_conclusion(context)}".strip(), "lead"),
        Headline(headline),
        Prose(" ".join(filter(None, [_how_sure(context), _by_speaker(context), _open_set(context)]))),
        _threats(context),
    ]


def _how_well(context: Context) -> str:
    results, trials = context.results, context.results.overall
    who = "the model" if results.folds is None else "the system" if len(results.systems) == 1 else "the fused system"
    where = "On this corpus" if results.folds is None else f"For {context.person}s that it was not trained on"
    sentence = (
        f"{where}, {who} gets the {results.label} right {percent(trials.figures['balanced_accuracy'])} of the time"
    )
    if context.class_count == 1:
        return f"{sentence}. Only one of its classes occurs, so this does not show that it tells classes apart."
    return f"{sentence}, counting each class equally; guessing would give {percent(chance(trials))}."


def _conclusion(context: Context) -> str:
    trials, test = context.results.overall, context.results.extras.get("permutation_test")
    if context.class_count == 1:
        return ""
    if test and test["p"] <= _RISK:
        return f"That is more than luck explains ({p_statement(test['p'])})."
    if test and not test["reached"]:
        return f"No shuffle of the labels did as well, but {test['permutations']} are too few to rule out luck."
    if test:
        return f"Luck could explain that ({p_statement(test['p'])}): this study does not show that the classes differ."
    if not trials.intervals:
        return f"With only {context.units()}, that is a description and not yet a finding."
    if trials.intervals["balanced_accuracy"][0] <= chance(trials):
        return "The interval reaches down to chance, so this study does not show that the classes differ."
    return "The whole interval lies above chance" + (", though luck has not been tested." if in_doubt(trials) else ".")


def _how_sure(context: Context) -> str:
    trials = context.results.overall
    if trials.intervals:
        low, high = map(percent, trials.intervals["balanced_accuracy"])
        return f"With other {context.person}s like these, expect between {low} and {high} (a 95% interval)."
    each = [f"{row.unit} {percent(row.balanced_accuracy)}" for row in trials.by_unit().itertuples()]
    return f"An interval needs {FEWEST_UNITS} {context.unit}s, so here is each one's figure: {joined(each)}."


def _by_speaker(context: Context) -> str:
    decided = context.results.extras.get("speaker_decisions")
    if not decided or 2 * decided["speakers"] < len(set(context.speakers[context.results.overall.known])):
        return ""
    low, high = map(percent, decided["interval"])
    return (
        f"With one decision for each {context.person}, {decided['right']:,} of {decided['speakers']:,} are right "
        f"({percent(decided['accuracy'])}; {low} to {high})."
    )


def _open_set(context: Context) -> str:
    results, trials = context.results, context.results.overall
    sentences = []
    if (choices := int((trials.decisions.probabilities > 0).any(axis=0).sum())) > context.class_count:
        sentences.append(f"The model chose among {choices} classes, of which {context.class_count} occur here.")
    if (shares := results.overall.open_set())["unseen_rows"]:
        sentences.append(
            f"Of the {counted(int(shares['unseen_rows']), 'row')} of other classes, "
            f"{percent(shares['unseen_called_unknown'])} are rightly called unknown, against "
            f"{percent(shares['known_called_unknown'])} of the rest."
        )
    return " ".join(sentences)


def _threats(context: Context) -> Listing:
    results = context.results
    found = [finding.sentence for finding in results.findings if finding.severity != "note"]
    threats = [*results.notes, *found[:_MOST_THREATS]]
    if len(found) > _MOST_THREATS:
        threats.append(f"{len(found) - _MOST_THREATS:,} more findings are listed under “The corpus”.")
    for crop, condition in results.conditions.items():
        if crop and (short := int((condition.overall.durations < _NEARLY * crop).sum())):
            threats.append(
                f"At {crop:g} s, {short:,} of {len(results.labels):,} rows fell short and were scored whole."
            )
    if len(results.skipped):
        total = len(results.skipped) + len(results.labels)
        threats.append(f"Left out: {len(results.skipped):,} of {total:,} rows. “The corpus” gives the reasons.")
    if threats:
        return Listing("What threatens this", threats, "threats")
    return Listing(
        "What threatens this",
        ["The checks of the corpus found nothing. The figures hold for speakers and recordings like these only."],
    )


def against_chance(context: Context) -> list[Block]:
    results, test = context.results, context.results.extras.get("permutation_test")
    if context.class_count == 1:
        return []
    if not test:
        advice = (
            "To ask whether the classes differ at all, add --permutations 199: the labels are shuffled among the "
            f"{context.person}s that many times, and the whole cross-validation is run again for each."
        )
        return [Prose(f"No permutation test was run. {advice}", "" if in_doubt(results.overall) else "aside")]
    count, reached = test["permutations"], test["reached"]
    what = "the whole cross-validation was run again" if test["refitted"] else "the model's answers were marked again"
    text = (
        f"Do the classes differ at all? The labels were shuffled {counted(count, 'time')}, and each time {what}. "
        f"{f'{reached:,}' if reached else 'None'} of the shuffles reached the {percent(test['balanced_accuracy'])} of "
        f"the true labels, so {p_statement(test['p'])}."
    )
    if not reached:
        text += (
            " That is the least that so many shuffles can show" + "; --permutations asks for more" * test["refitted"]
        )
        text += "."
    caption = (
        f"A {context.person} of one class keeps one label in each shuffle; one with several has them shuffled among "
        "its own rows. A difference may lie in the recordings as well as in the speech."
    )
    accuracies = [test["balanced_accuracy"], *test["shuffled"]]
    runs = pd.DataFrame({"labels": ["true"] + ["shuffled"] * count, "balanced_accuracy": accuracies})
    return [
        Prose(text),
        Plate("permutations", "True and shuffled labels", caption, runs, partial(draw_permutations, runs)),
    ]
