"""What is wrong with a corpus: bad files, duplicates, doubtful speakers, and confounds."""

from isogloss.study.audit.findings import Audit, Finding
from isogloss.study.audit.passes import examine, screen

__all__ = ["Audit", "Finding", "examine", "screen"]
