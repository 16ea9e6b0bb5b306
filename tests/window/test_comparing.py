from PIL import Image

from facegcn_gui import api


def test_two_scans_are_compared_and_their_figure_is_saved(user, tmp_path, monkeypatch):
    user.press("Ctrl+Shift+D")
    page, project = user.window.match_controller.difference_page, user.session.project
    assert [one.currentText() for one in page.chooser.lists] == ["Demo01/Happy", "Demo01/Neutral"]
    at_rest = page.difference
    assert page.faces.views[2].viewport.picture.colour_map.unit == "mm"

    page.faces.views[0].slider.setValue(6)
    user.wait()
    assert page.difference.before.title.endswith("frame 6") and page.difference.rms_mm > 2 * at_rest.rms_mm

    for action in page.chooser.regions.actions():
        if action.data() in ("forehead", "nose"):
            action.trigger()
    user.wait()
    same = api.difference(project, "Demo01/Happy", "Demo01/Neutral", before_frame=6, align_on="forehead,nose")
    assert page.summary.text().startswith(same.summary)

    page.section.horizontal.setChecked(False)
    page.table.setCurrentItem(page.table.topLevelItem(list(same.regions).index("cheek_left")))
    assert page.section.plane.offset_mm > 25
    monkeypatch.setattr(user.window.files, "ask_to_save", lambda *_: tmp_path / "change.png")
    user.window.commands["difference_figure"].trigger()
    user.wait()
    assert Image.open(tmp_path / "change.png").width > 2000

    user.session.document.remove_subject("Demo01")
    user.wait()
    assert page.difference is None and not page.isVisible()
