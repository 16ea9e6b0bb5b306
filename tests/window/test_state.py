"""How the window's state reports changes, errors and warnings, and keeps time."""

import shutil
import threading

import pytest
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMessageBox

from facegcn_gui.core.errors import ProjectError
from facegcn_gui.core.jobs.job import Job
from facegcn_gui.core.landmarks.peers import NO_PEERS
from facegcn_gui.core.workflows.opening import open_paths
from facegcn_gui.core.workflows.review import Reviewer
from facegcn_gui.ui.commands.sequence_dialog import SequenceDialog
from facegcn_gui.ui.state import playback
from facegcn_gui.ui.state.background import Latest, Task, TaskKind, Tasks, WorkerErrors
from facegcn_gui.ui.state.session import Session


def fail(message):
    raise ProjectError(message)


def test_a_step_a_drag_and_an_edit_each_refresh_the_window_once(user):
    session, refreshes = user.session, []
    session.selection.select(30)
    user.wait()
    session.display.changed.connect(lambda: refreshes.append(None))
    for change in (
        user.window.commands["next_frame"].trigger,
        lambda: setattr(session.selection, "dragged", session.display.scene.places[30] + 1),
        lambda: session.document.edited(None),
    ):
        refreshes.clear()
        change()
        assert len(refreshes) == 1
        user.wait()


def test_a_workers_error_is_reported_once_unless_its_project_has_gone(qtbot):
    owner, reported = QObject(), []
    errors = WorkerErrors(owner)
    errors.reported.connect(reported.append)
    worker = Latest(fail, owner, errors)
    for message in ("disk full", "disk full", "locked", "disk full", "closed"):
        worker.request(message)
        if message == "closed":
            errors.ignore_earlier_requests()
        qtbot.waitUntil(lambda: not worker.busy)
    worker.close()
    assert reported == ["disk full", "locked"]


def test_every_sequence_is_reviewed_again_only_when_the_projects_peers_change(user, monkeypatch):
    document, reviewed = user.session.document, []
    user.qtbot.waitUntil(lambda: not user.window.queue.busy)
    monkeypatch.setattr(Reviewer, "entries", lambda _, one: reviewed.append(one.id) or [])
    for wanted in ([user.session.playback.sequence], document.project.catalogue.sequences()):
        reviewed.clear()
        document.touch(user.session.playback.frame.frame.id)
        user.qtbot.waitUntil(lambda: not user.window.queue.busy)
        assert sorted(reviewed) == [one.id for one in wanted]
        monkeypatch.setattr("facegcn_gui.core.workflows.review.project_peers", lambda *_: NO_PEERS)


def test_failures_of_the_review_and_the_timeline_share_one_box(new_user, project_path, monkeypatch):
    review = Reviewer.entries
    monkeypatch.setattr(
        Reviewer, "entries", lambda own, one: fail("unreadable") if one.label == "Demo01/Happy" else review(own, one)
    )
    monkeypatch.setattr("facegcn_gui.ui.panels.timeline._with_motion", lambda _: fail("no motion"))
    user = new_user()
    user.open(project_path)
    user.session.document.edited(None)
    user.wait()
    (message,) = user.messages()
    assert sorted(message.splitlines()) == ["Demo01/Happy can't be reviewed: unreadable", "no motion"]
    assert len(user.window.queue.by_sequence) == len(user.session.project.catalogue.sequences()) > 1


def test_many_warnings_are_shown_together_with_none_lost(new_user):
    user, lines = new_user(), [f"<b>{number}.ply was skipped" for number in range(25)]
    user.session.tasks.start(Task("Reading", lambda job: [job.warn(line) for line in lines]))
    user.wait()
    (box,) = user.window.findChildren(QMessageBox)
    assert box.text().splitlines() == [*lines[:10], "The details list 15 more."]
    assert box.detailedText().splitlines() == lines


def test_a_task_that_gives_way_loses_no_warning_and_opens_no_box(qtbot):
    owner, events, interrupted = QObject(), [], threading.Event()
    tasks = Tasks(owner)
    tasks.warned.connect(pytest.fail)
    tasks.noted.connect(events.append)

    def work(job):
        job.warn("skipped")
        interrupted.wait(60)
        job.check()

    tasks.start(Task("Detecting", work, kind=TaskKind.DETECTION))
    tasks.start(Task("Exporting", lambda _: "exported", events.append))
    interrupted.set()
    qtbot.waitUntil(lambda: not tasks.pending)
    assert events == [["skipped"], "exported", ["skipped"]]


def test_the_sequence_dialog_sets_only_what_was_changed_or_confirmed(user, monkeypatch):
    def answer(fill):
        monkeypatch.setattr(SequenceDialog, "exec", lambda dialog: fill(dialog) or True)
        user.window.commands["sequence"].trigger()
        user.wait()
        sequence = user.session.playback.sequence
        return sequence.subject, sequence.unit_assumed, sequence.fps_assumed

    assert answer(lambda _: None) == ("Demo01", True, True)
    assert user.session.project.history.done == []
    assert answer(lambda dialog: dialog.subject.setText("P7")) == ("P7", True, True)
    assert answer(lambda dialog: dialog.confirm_unit.setChecked(True)) == ("P7", False, True)
    assert answer(lambda dialog: dialog.fps.setValue(60)) == ("P7", False, False)
    assert user.session.playback.sequence.fps == 60


@pytest.mark.parametrize(
    ("loop", "expected"), [(None, [0, 1, 1, 1, 1, 5, 6, 0, 1]), ((1, 2), [1, 1, 1, 1, 5, 1, 1, 1, 1])]
)
def test_a_gap_in_the_frame_numbers_takes_its_time(qtbot, study, tmp_path, monkeypatch, loop, expected):
    (scans := tmp_path / "gaps").mkdir()
    for number in (0, 1, 5, 6):
        shutil.copy(study / "scans/Demo02/Surprise/000.ply", scans / f"{number:03}.ply")
    session, clock, shown = Session(), [0.0], []
    monkeypatch.setattr(playback, "monotonic", lambda: clock[0])
    session.document.open(*open_paths([scans], Job())[:2])
    session.playback.loop = loop
    session.playback.seek(loop[0] if loop else 0)
    session.playback.playing = True
    for tick in range(len(expected)):
        clock[0] = (tick + 0.5) / session.playback.sequence.fps
        session.playback._tick()
        shown.append(session.playback.frame.frame.number)
    session.close()
    assert shown == expected
