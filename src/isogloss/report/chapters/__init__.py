"""A study's report, a module for each group of sections."""

from isogloss.report.blocks import Section
from isogloss.report.catalogue import Catalogue
from isogloss.report.chapters import errors, groups, record, systems, verdict
from isogloss.report.chapters.context import Context
from isogloss.report.exhibits import present
from isogloss.report.page import Page
from isogloss.study.results import Results


def study_page(results: Results) -> Page:
    context = Context(results, Catalogue(results.corpus))
    sections = [Section("The answer", verdict.answer(context))]
    if results.overall.figures:
        sections += [
            Section("Against chance", verdict.against_chance(context)),
            Section("Systems", systems.side_by_side(context)),
            Section("Confusions", errors.confusions(context)),
            Section("Thresholds", errors.thresholds(context)),
            Section("Speakers and groups", groups.breakdowns(context)),
        ]
    explanations = [present(exhibit, context.catalogue, results.overall.classes) for exhibit in results.exhibits]
    sections += [
        Section("Unseen classes", groups.unseen(context)),
        Section("Explanations", explanations),
        Section("The corpus", record.corpus(context)),
        Section("Methods", record.methods(context)),
    ]
    return Page(verdict.title(results), verdict.subtitle(context), sections, context.catalogue)
