"""ELAN files for tests, written by pympi."""

from pympi.Elan import Eaf


def write_elan(path, annotation):
    """Write the labelled intervals, to the millisecond, on independent tiers."""

    document = Eaf(author="isogloss")
    document.remove_tier("default")
    for name in annotation.media:
        document.add_linked_file(
            name, relpath=f"./{name}", mimetype="audio/x-wav" if name.endswith(".wav") else "audio/*"
        )
    for tier in annotation.tiers:
        name = tier.name
        while name in document.tiers:
            name += "+"
        document.add_tier(name, part=tier.participant)
        for start, end, text in tier.intervals:
            first = max(0, round(start * 1000))
            if text:
                document.add_annotation(name, first, max(first + 1, round(end * 1000)), text)
    document.to_file(str(path))
