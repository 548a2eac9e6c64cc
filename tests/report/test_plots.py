import io

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib import font_manager
from matplotlib.ft2font import FT2Font
from scipy.stats import norm

from isogloss.report.plots.exhibits import draw_exhibit
from isogloss.report.plots.study import draw_det
from isogloss.report.plots.style import house_style
from isogloss.study.exhibit import Exhibit


def drawn(kind, classes=(), reversed_axes=False, **columns):
    with house_style():
        return draw_exhibit(Exhibit("a", kind, "", "", pd.DataFrame(columns), "x", "y", reversed_axes), classes)


def test_det_axes_are_probits():
    curve = pd.DataFrame({"crop": np.nan, "system": "a", "false_alarms": [0.2, 0.02], "misses": [0.05, 0.1]})
    (axes,) = draw_det(curve).axes
    assert axes.lines[-1].get_xydata() == pytest.approx(norm.ppf([[0.2, 0.05], [0.02, 0.1]]))
    labels = [float(label.get_text()) for label in axes.get_yticklabels()]
    assert 100 * norm.cdf(axes.get_yticks()) == pytest.approx(labels)


def test_a_vowel_chart_has_its_origin_at_the_top_right():
    _, (i, a, lost) = drawn("points", reversed_axes=True, x=[2300, 1100, np.nan], y=[280, 750, 1], text=["i", "ɑ", "u"])
    assert (i < a).all()
    assert np.isnan(lost).all()


def test_a_class_keeps_its_colour_and_its_band():
    figure, _ = drawn("lines", ["a", "b"], x=[1, 0] * 2, y=[5, 4, 2, 1], low=0, high=6, series=list("bbaa"))
    assert [text.get_text() for text in figure.legends[0].texts] == ["a", "b"]
    assert figure.axes[0].lines[0].get_xydata().tolist() == [[0, 1], [1, 2]]
    assert len(figure.axes[0].collections) == 2


def test_bars_of_two_series_stand_side_by_side_under_their_name():
    figure, _ = drawn("bars", x=["θ", "θ", "ð"], y=[3, -1, 2], series=list("aba"))
    (axes,) = figure.axes
    assert [label.get_text() for label in axes.get_yticklabels()] == ["θ", "ð"]
    assert [(round(bar.get_center()[1], 2), bar.get_width()) for bar in axes.patches] == [
        (-0.18, 3),
        (0.18, -1),
        (0.82, 2),
    ]


def test_ipa_and_chinese_have_glyphs_and_the_users_settings_are_left_alone():
    if not any("CJK" in font.name for font in font_manager.fontManager.ttflist):
        pytest.skip("no Chinese font is installed")
    label, before = "阴平 ˥˩ ɕʲɤ $x^", dict(matplotlib.rcParams)
    with house_style([label]):
        families = matplotlib.rcParams["font.family"]
        faces = [FT2Font(font_manager.findfont(font_manager.FontProperties(family=[family]))) for family in families]
        figure, _ = draw_exhibit(Exhibit("a", "bars", "", "", pd.DataFrame({"x": [label], "y": [1]})))
        figure.savefig(io.BytesIO(), format="pdf")
    assert all(any(face.get_char_index(ord(letter)) for face in faces) for letter in label)
    assert dict(matplotlib.rcParams) == before
