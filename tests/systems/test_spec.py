import pytest

from isogloss.runtime.errors import IsoglossError
from isogloss.systems.registry import PRESETS, SYSTEMS
from isogloss.systems.spec import Recipe, read_specs


def test_the_default_is_the_preset_named_like_the_label_or_else_accent():
    assert tuple(read_specs([], "Tone")) == PRESETS["tone"]
    assert tuple(read_specs([], "town")) == PRESETS["accent"]


def test_a_system_is_named_as_typed_and_bars_make_a_grid():
    spec = "gmm-ml:Components=8|16, vtln=yes|no"
    options = [recipe.options for recipe in read_specs([spec], "")[spec]]
    assert options == [{"components": size, "vtln": vtln} for size in (8, 16) for vtln in (True, False)]


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("gmm", "no system 'gmm'"),
        ("gmm-ml:size=3", "no option 'size'"),
        ("gmm-ml:components=many", "whole number"),
        ("gmm-ml:vtln=maybe", "true or false"),
        ("tone:C=1", "takes no options"),
        ("gmm-ml:components=" + "|".join(map(str, range(1, 99))), "combinations"),
    ],
)
def test_a_bad_spec_names_its_cause(spec, message):
    with pytest.raises(IsoglossError, match=message):
        read_specs([spec], "")


@pytest.mark.parametrize("name", sorted(SYSTEMS.keys() - {"embedding", "extension", "whisper"}))
def test_every_system_can_be_made_again_from_its_saved_options(name):
    saved = Recipe.of(read_specs([name], "")[name][0].make())
    assert saved.name == name
    assert Recipe.of(saved.make()) == saved
