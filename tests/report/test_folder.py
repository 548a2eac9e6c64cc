from isogloss.report.folder import FigureFolder


def run(folder, *names, page="report.html", inputs=()):
    figures = FigureFolder(folder / page, inputs)
    for name in names:
        figures.add(name, dict.fromkeys(("svg", "csv"), lambda path: path.write_text("ours")))
    return {file.name: file.read_text() for file in (folder / "figures").glob("[!.]*")}


def test_stale_figures_go_and_other_files_stay(tmp_path):
    run(tmp_path, "map", "det", "words")
    (tmp_path / "figures/photo.svg").write_text("mine")
    (tmp_path / "figures/map.svg").write_text("edited")
    left = run(tmp_path, "det", inputs=[tmp_path / "figures/words.csv"])
    assert left == {"det.svg": "ours", "det.csv": "ours", "photo.svg": "mine", "map.svg": "edited", "words.csv": "ours"}


def test_a_users_file_of_the_same_name_is_never_replaced(tmp_path):
    (tmp_path / "figures").mkdir()
    (tmp_path / "figures/det.svg").write_text("mine")
    expected = {"det.svg": "mine", "det-2.svg": "ours", "det-2.csv": "ours"}
    assert run(tmp_path, "det") == expected
    assert run(tmp_path, "det") == expected


def test_two_pages_share_a_folder(tmp_path):
    run(tmp_path, "det")
    assert set(run(tmp_path, "bars", page="other.html")) == {"det.svg", "det.csv", "bars.svg", "bars.csv"}
