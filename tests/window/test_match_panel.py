import pytest
from wandering import contents

from facegcn_gui.demo.cohort import SyntheticSequence, write_sequence


def choose(user, label):
    tree = user.window.tree
    item = tree.items[user.session.project.catalogue.sequence(label).id]
    tree.scrollToItem(item)
    user.click(tree.visualItemRect(item).center().toTuple(), tree.viewport())


@pytest.mark.parametrize("method", ["Best", "PLS"])
def test_candidates_are_ranked_with_pictures_and_marked_stale_by_an_edit(user, qtbot, method):
    panel = user.window.match_panel
    choose(user, "Demo02/Happy")
    panel.chooser.family.setCurrentText(method)
    user.press("Ctrl+J")
    assert panel.isVisible()
    assert panel.candidates.count() == 3
    assert panel.candidates.item(0).text().startswith("1. Demo02\nscore")
    qtbot.waitUntil(lambda: not panel.candidates.item(2).icon().isNull())
    user.drag(user.pixel_of(30), user.pixel_of(30) + 15)
    assert "edited since" in panel.caution.text()
    before = panel.result
    user.click_on(panel.refresh_button)
    assert (panel.result is before, panel.result.probe, panel.caution.text()) == (False, before.probe, "")


def test_training_shows_progress_and_stops_on_cancel(user, qtbot):
    status, panel = user.window.status, user.window.match_panel
    user.drag(user.pixel_of(30), user.pixel_of(30) + 17)  # so that no stored model fits
    user.window.docks.show_panel(panel)
    panel.chooser.family.setCurrentText("Face-GCN")
    user.mouse("click", (10, 10), panel.buttons["train"])
    assert "MB of cache" in panel.basis.text()
    qtbot.waitUntil(
        lambda: status.stage.text().startswith("Training Face-GCN") and status.progress.value() > 0, timeout=200_000
    )
    assert panel.loss.isVisible()
    user.click_on(status.cancel)
    assert not status.progress.isVisible()
    assert "Trained" not in panel.summary.text()
    assert panel.buttons["train"].isEnabled()


def test_a_vrml_data_set_is_detected_scrubbed_and_identified(new_user, write_cohort, tmp_path):
    options = ["--subjects", "3", "--frames", "3", "--expressions", "Happy", "Sad", "--seed", "5"]
    write_cohort(tmp_path / "cohort", *options)
    user = new_user()
    user.open(tmp_path / "cohort")
    choose(user, "M001/Sad")
    user.press("End")
    assert user.session.display.scene.request.annotations.frame.path.name == "002.wrl"
    for method in ("Best", "PLS"):
        user.window.match_panel.chooser.family.setCurrentText(method)
        user.press("Ctrl+J")
        assert user.window.match_panel.result.decision == "M001"


def test_enrolling_a_scan_is_undone_and_redone_whether_or_not_it_has_been_detected(user, qtbot, tmp_path):
    session, before = user.session, contents(user.session.project)
    write_sequence(take := SyntheticSequence(tmp_path / "new", 4, "Happy", 6))
    session.opener.add(take.recording.frames[0].parent)
    qtbot.waitUntil(lambda: session.playback.sequence.subject == take.recording.subject)
    user.press("Ctrl+Z")
    assert contents(session.project) == before
    user.press("Ctrl+Shift+Z", "Ctrl+D")
    assert session.project.catalogue.tallies()[session.project.catalogue.sequences()[-1].id].landmarked == 6
    user.press("Ctrl+Z")
    assert contents(session.project) == before
