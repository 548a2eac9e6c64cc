"""What held-out tokens show about tone, wherever a system hears pitch contours."""

from isogloss.study.analyses.tones.controls import controls
from isogloss.study.analyses.tones.kinds import kind_exhibits
from isogloss.study.analyses.tones.shapes import mean_contours, occlusion
from isogloss.study.analyses.tones.tokens import HeardTokens
from isogloss.study.exhibit import Exhibit
from isogloss.study.heldout import HeldOut
from isogloss.systems.contours import HearsContours


def exhibits(held_out: HeldOut) -> list[Exhibit]:
    specs = [spec for spec, system in held_out.folds[0].systems.items() if isinstance(system, HearsContours)]
    if not specs or len(held_out.labels) < 2:
        return []
    tokens = HeardTokens.of(held_out)
    return [controls(tokens), mean_contours(tokens), occlusion(tokens, specs), *kind_exhibits(tokens)]
