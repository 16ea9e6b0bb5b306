import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog

from facegcn_gui.core.project import edits
from facegcn_gui.core.reports.report import Privacy
from facegcn_gui.core.workflows.layers import Layer
from facegcn_gui.ui.matching.compared import Mode
from facegcn_gui.ui.matching.gallery_dialog import GalleryDialog


def drag(user, view, start, end):
    for action, pixel in (("press", start), ("move", end), ("release", end)):
        user.mouse(action, pixel, view.overlay)
    user.wait()


def test_an_evaluations_failure_leads_to_its_cause_and_the_mend_changes_the_rank(user, tmp_path, monkeypatch):
    session, match_controller, why = user.session, user.window.match_controller, user.window.why_panel
    session.document.apply(
        edits.relabel(
            session.project,
            session.project.catalogue.sequence("Demo02/Surprise"),
            subject="Demo03",
            name="Surprise (2)",
        )
    )
    user.press("Ctrl+Shift+M")
    match_controller.findChild(QDialog).accept()
    user.wait()
    page = match_controller.evaluation_page
    assert (page.isVisible(), page.evaluation.rank1, page.failures.causes[0]) == (True, 2 / 3, "Wrong label")

    page.canvas.draw()
    for cell, failures in (((0, 0), 0), ((1, 2), 1)):
        x, y = page.confusion.transData.transform(cell) / page.canvas.device_pixel_ratio
        user.click((x, page.canvas.height() - y), page.canvas)
        assert page.failures.table.topLevelItemCount() == failures
    table = page.failures.table
    user.click(table.visualItemRect(table.topLevelItem(0)).center().toTuple(), table.viewport())
    assert why.isVisible() and "behind Demo02" in why.verdict.text()
    assert [view.caption.text().split("/")[0] for view in match_controller.compare_page.views] == [
        "Probe: Demo03",
        "True person: Demo03",
        "Winner: Demo02",
    ]

    monkeypatch.setattr(match_controller, "ask_about_privacy", Privacy)
    monkeypatch.setattr(user.window.files, "ask_to_save", lambda *_: tmp_path / "case.html")
    user.window.commands["case_report"].trigger()
    user.wait()
    assert "looks like Demo02" in (tmp_path / "case.html").read_text()

    user.click_on(why.cards[0]["mend"])
    assert "Demo02 ranks first" in why.verdict.text() and "behind Demo02" in why.before.text()
    match_controller.setCurrentWidget(page)
    user.click_on(page.refresh_button)
    assert (page.choice.count(), page.evaluation.rank1, page.evaluation.record["edits_after_seen"]) == (2, 1, 1)
    user.window.commands["undo"].trigger()  # with no window manager, keys are lost once a dialog has closed
    user.wait()
    assert "behind Demo02" in why.verdict.text()


def test_a_cause_goes_to_its_landmark_and_a_correction_by_hand_reruns_the_match(user):
    why, before = user.window.why_panel, user.pixel_of(54)
    user.drag(before, before + np.array([0, -22]))
    user.press("Esc")
    user.window.match_panel.chooser.family.setCurrentText("PLS")
    user.press("Y")
    user.click_on(why.cards[0]["go"])
    assert (user.overlay.isVisible(), user.session.selection.index) == (True, 54)
    user.session.playback.seek(0)
    user.wait()
    user.press("R")
    assert why.cards == [] and "Before your edits" in why.before.text()


@pytest.mark.parametrize("method", ["PLS", "Best"])
def test_the_comparison_links_its_cameras_and_every_mode_draws_something_new(user, method):
    user.window.match_panel.chooser.family.setCurrentText(method)
    user.press("Y")
    page = user.window.match_controller.compare_page
    probe, _, rival = page.views
    drag(user, rival, (20, 60), (60, 60))
    assert probe.shared_view.rotation[0, 2] == pytest.approx(rival.shared_view.rotation[0, 2])
    assert probe.shared_view.rotation[0, 2] > 0.1
    plain = [user.picture(probe), user.picture(rival)]
    for mode, changed in ((Mode.OVERLAY, rival), (Mode.DISTANCE, rival), (Mode.EVIDENCE, probe)):
        page.mode.setCurrentText(mode.value)
        user.wait()
        for view, was in zip((probe, rival), plain, strict=True):
            assert (abs(user.picture(view) - was).mean() > 1) == (view is changed)
    page.mode.setCurrentText(Mode.FLICKER.value)
    user.qtbot.waitUntil(lambda: rival.viewport.picture.mesh is rival.pane.other)
    page.mode.setCurrentText(Mode.FACES.value)
    user.wait()
    page.evidence.table.setCurrentItem(page.evidence.table.topLevelItem(0))
    user.wait()
    assert abs(user.picture(probe) - plain[0]).max() > 100


def test_the_comparison_draws_layers_takes_corrections_and_is_followed_by_the_scan_tab(user):
    user.press("Y")
    page, session = user.window.match_controller.compare_page, user.session
    probe, own, _ = page.views
    probe.slider.setValue(3)
    user.wait()
    assert session.playback.frame.frame == probe.pane.face.frame.frame
    assert session.playback.position > 0

    plain = user.picture(own)
    session.options.toggle(Layer.GRAPH)
    user.wait()
    assert abs(user.picture(own) - plain).mean() > 0.5

    start, sequence = own.overlay.visible_landmarks()[54], own.session.playback.sequence
    drag(user, own, start, start + np.array([0, -14]))
    assert sequence.id != session.playback.sequence.id and len(session.project.sets.corrections(sequence)) == 1
    assert np.linalg.norm(own.overlay.visible_landmarks()[54] - start - [0, -14]) < 2
    assert "Before your edits" in user.window.why_panel.before.text()
    user.press("Esc")
    assert own.session.selection.index is None


def test_the_gallery_is_chosen_by_ticking(user):
    user.window.commands["gallery"].trigger()
    dialog = user.window.findChild(GalleryDialog)
    dialog.tree.topLevelItem(2).setCheckState(0, Qt.CheckState.Unchecked)
    user.qtbot.waitUntil(lambda: dialog.summary.text().startswith("6 sequences of 2 people"))
    dialog.buttons["Neutral only"].click()
    assert [one.label for one in user.session.project.catalogue.sequences() if one.enrolled] == [
        f"Demo0{n}/Neutral" for n in (1, 2, 3)
    ]
    assert len(user.session.project.history.done) == 2
    dialog.close()
