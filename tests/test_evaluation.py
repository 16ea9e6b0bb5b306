import json
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from planted import plant_failure

from facegcn_gui import api
from facegcn_gui.core.errors import FaceGCNError, ProjectError
from facegcn_gui.core.evaluation.metrics import Attempt, ConfusionCell, GroupRate, details, summary
from facegcn_gui.core.evaluation.protocols import PROTOCOLS, Options, SequenceInfo
from facegcn_gui.core.matching import training as train
from facegcn_gui.core.matching.expressions import expression_of
from facegcn_gui.core.matching.sampling import FrameSelection
from facegcn_gui.core.project import edits
from facegcn_gui.core.project.project import Project
from facegcn_gui.core.project.records import DETECTED
from facegcn_gui.demo import cohort

EMOTIONS = ("angry", "disgust", "fear", "happy", "sad", "surprise")


def takes(people, with_neutral=False):
    rows = [
        (person, visit, name)
        for person in range(people)
        for visit in ("pre", "post")
        for name in EMOTIONS + ("neutral",) * with_neutral
    ]
    return [
        SequenceInfo(id, f"P{person}", visit, name, {0: 0.0} if name == "neutral" else {0: 0.0, 1: 0.2, 2: 1.0}, 0)
        for id, (person, visit, name) in enumerate(rows)
    ]


@given(st.sampled_from(list(PROTOCOLS)), st.integers(6, 30), st.booleans(), st.booleans(), st.integers(0, 99))
def test_no_probe_comes_from_a_sequence_that_is_enrolled_or_trained_on(protocol, people, neutral, learns, seed):
    everything = takes(people, neutral)
    for split in PROTOCOLS[protocol](everything, Options(seed, 2), learns):
        trained, enrolled, probed = ({one.sequence for one in picks or ()} for picks in vars(split).values())
        assert probed and probed.isdisjoint(trained | enrolled)
        if protocol == "open-set":
            assert {everything[id].subject for id in trained} < {everything[id].subject for id in probed}
        if protocol in ("subject-split", "one-shot"):
            assert {everything[id].subject for id in trained}.isdisjoint(
                everything[id].subject for id in enrolled | probed
            )
            assert len({everything[id].subject for id in enrolled}) == len(split.gallery)


def test_the_protocols_have_the_papers_proportions():
    everything = takes(100)

    def seen(picks, what):
        return {getattr(everything[pick.sequence], what) for pick in picks}

    [split] = PROTOCOLS["cross-emotion"](everything, Options(), True)
    assert (seen(split.training, "expression"), seen(split.probes, "expression")) == ({*EMOTIONS[:3]}, {*EMOTIONS[3:]})
    splits = PROTOCOLS["cross-emotion"](everything, Options(repeats=20, train=("Happy", "Sad", "Fear")), True)
    assert seen(splits[0].training, "expression") == {"happy", "sad", "fear"}
    assert len({one.training for one in splits}) == 20
    splits = PROTOCOLS["subject-split"](everything, Options(), True)
    assert {(len(seen(one.training, "subject")), len(one.gallery)) for one in splits} == {(80, 20)}
    assert len({one.gallery for one in splits}) == 10
    [split] = PROTOCOLS["subject-split"](everything, Options(repeats=1, source="angry:1", target="happy"), True)
    assert (seen(split.probes, "expression"), {one.frames for one in split.probes}) == ({"angry"}, {1})
    assert (seen(split.gallery, "expression"), {one.frames for one in split.gallery}) == ({"happy"}, {"apex"})
    [split] = PROTOCOLS["one-shot"](everything, Options(), False)
    assert (split.training, len(split.gallery), len(seen(split.probes, "subject"))) == ((), 67, 100)
    [split] = PROTOCOLS["cross-session"](everything, Options(), True)
    assert (seen(split.training, "session"), seen(split.probes, "session")) == ({"pre"}, {"post"})


def test_expressions_are_read_from_the_data_sets_names():
    names = ("HA03", "NE00", "Happy (2)", "E_ANGER_0", "N_N_1", "bareteeth")
    assert [expression_of(name) for name in names] == [
        ("happy", 3),
        ("neutral", 0),
        ("happy", None),
        ("angry", None),
        ("neutral", None),
        ("bareteeth", None),
    ]


def test_the_figures_of_a_worked_example():
    def attempt(number, subject, scores):
        return Attempt(
            0,
            FrameSelection(number),
            subject,
            "happy",
            0.6,
            subject == "X",
            ["A", "B"],
            scores and np.array(scores),
            0.5,
        )

    rows = [
        ("A", [0.9, 0.1]),
        ("A", [0.4, 0.2]),
        ("B", [0.6, 0.3]),
        ("B", None),
        ("X", [0.45, 0.0]),
        ("X", [0.1, 0.15]),
    ]
    attempts = [attempt(number, *row) for number, row in enumerate(rows)]
    found, more = summary(attempts, 0.01), details(attempts)
    assert (found.rank1, more.cmc, found.unscored) == (0.5, [0.5, 0.75], 1)
    assert (found.identified, found.accepted_rightly, found.strangers_accepted) == (0.25, 0.25, 0)
    assert found.eer == pytest.approx(2 / 7)
    assert found.rank1_interval[0] < 0.16 and found.rank1_interval[1] > 0.84
    assert more.roc.true_accepts[-1] == 0.75  # no threshold accepts the unscored probe
    assert ConfusionCell("B", "A", 1) in more.confusion
    assert more.by_intensity == {"3": GroupRate(0.5, 4)}


@pytest.fixture(scope="module")
def crowd(tmp_path_factory):
    """Eight people, as BU-3DFE lays them out, with the 83 points beside each scan."""
    folder = tmp_path_factory.mktemp("crowd")
    for person in range(8):
        for expression, code in (("Neutral", "NE00"), ("Angry", "AN01"), ("Happy", "HA04"), ("Sad", "SA02")):
            cohort.write_sequence(take := cohort.SyntheticSequence(folder / "made", person, expression, 2))
            scan = folder / f"scans/F000{person}/F000{person}_{code}WH_F3D.ply"
            scan.parent.mkdir(parents=True, exist_ok=True)
            scan.write_bytes(take.recording.frames[1].read_bytes().replace(b"skin.jpg", b"none.jpg"))
    api.detect(folder / "scans", folder / "crowd.facegcn")
    for label in api.gallery(folder / "crowd.facegcn"):
        points = api.landmarks(folder / "crowd.facegcn", label, scheme="bu83")[0].points
        rows = "".join(f"{at} {x} {y} {z}\n" for at, (x, y, z) in enumerate(np.nan_to_num(points)))
        (folder / "scans/{0}/{0}_{1}WH_F3D.bnd".format(*label.split("/"))).write_text(rows)
    return folder


@pytest.fixture
def project(crowd):

    with Project(shutil.copy(crowd / "crowd.facegcn", crowd / "copy.facegcn")) as opened:
        yield opened


@pytest.mark.parametrize("method", ["best", "pls"])
def test_shuffled_labels_score_at_chance(project, method):
    assert api.evaluate(project, method).rank1 > 0.5
    sequences, rng, rates = project.catalogue.sequences(), np.random.default_rng(0), []
    for round in range(5):
        for name in {one.name for one in sequences}:
            for one, label in zip([one for one in sequences if one.name == name], rng.permutation(8), strict=True):
                project.history.apply(edits.relabel(project, one, subject=f"round {round} person {label}"))
        rates.append(api.evaluate(project, method).rank1)
    assert np.mean(rates) < 2 / 8


@pytest.mark.parametrize("protocol", ["cross-emotion", "subject-split", "one-shot"])
def test_what_is_learnt_does_not_depend_on_the_test_scans(project, protocol, monkeypatch):
    """Every test sequence is spoilt, and fitting, scaling and calibration must come out the same to the last bit."""
    models, real = [], train.fitted
    monkeypatch.setattr(
        "facegcn_gui.core.evaluation.method_scorer.fitted", lambda *given: models.append(real(*given)) or models[-1]
    )
    monkeypatch.setattr(train, "recall", lambda *_: None)
    first = api.evaluate(project, "pls", protocol, repeats=1)
    split = first.splits[0]
    for id in {pick.sequence for pick in (*split.probes, *(split.gallery or ()))}:
        [frame] = project.catalogue.frames(project.catalogue.sequence(id))
        place = api.landmarks(project, project.catalogue.sequence(id).label)[0].points[47]
        project.history.apply(edits.move_point(frame, project.sets.scheme(DETECTED).points[39], place, ""))
    api.evaluate(project, "pls", protocol, repeats=1)
    learnt = [{name: array for name, array in one.arrays.items() if name != "gallery"} for one in models]
    np.testing.assert_equal(learnt[0], learnt[1])
    assert split.gallery is None or (models[0].arrays["gallery"] != models[1].arrays["gallery"]).any()


def test_a_probe_without_a_face_is_a_miss_and_the_record_stands(project):
    [frame] = project.catalogue.frames(project.catalogue.sequence("F0001/HA04"))
    plant_failure(project, frame)
    evaluation = api.evaluate(project)
    record = json.loads(json.dumps(evaluation.as_json(), allow_nan=False))
    assert (record["rank1"], record["probes"], record["unscored"]) == (15 / 16, 16, 1)
    assert record["exclusions"] == [{"sequence": "F0001/HA04", "frames": [0], "reason": "no face"}]
    assert list(record["by_intensity"]) == ["2", "4"]
    with pytest.raises(ProjectError, match="not be changed"):
        project.database.rows("UPDATE evaluations SET json = '{}'")
    assert api.evaluations(project) == [evaluation]


def test_automatic_and_corrected_results_are_apart_and_later_edits_are_counted(project):
    probe, other = project.catalogue.sequence("F0002/HA04"), project.catalogue.sequence("F0003/SA02")
    project.history.apply(edits.set_for_matching([other], "colour_ignored", True))
    first = api.evaluate(project).record
    project.history.apply(edits.leave_out(project.catalogue.frames(probe), "a test"))
    project.history.apply(edits.relabel(project, other, name="SA03"))
    second = api.evaluate(project).record
    assert [(one["edits"], one["edits_after_seen"]) for one in (first, second)] == [(1, 0), (2, 2)]
    assert (second["rank1"], second["automatic"]["rank1"]) == (15 / 16, 1)
    assert first["landmark_revision"] != second["landmark_revision"]


def test_one_shot_counts_strangers(project):
    record = api.evaluate(project, "best", "one-shot").record
    assert (record["gallery_people"], record["probes"], record["stranger_probes"]) == (5, 15, 9)
    assert record["identified"] == record["rank1"] == 1


def test_the_pls_paper_is_rerun_on_the_data_sets_own_points(crowd, project):
    title, evaluation = next(api.reproduce("pls", crowd / "scans", project))
    assert (title, evaluation.record["landmark_set"], evaluation.record["method"]) == (
        "Table 3",
        "bnd",
        "pls+paper-points+as-scanned",
    )
    assert evaluation.rank1 > 0.7


@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        ({"protocol": "loo"}, "no protocol"),
        ({"protocol": "cross-session"}, "two visits"),
        ({"train": ["bored"]}, "no sequence has the expression 'bored'"),
        ({"train": ["angry", "happy", "sad"]}, "nothing to probe"),
        ({"protocol": "subject-split", "source": "happy:9"}, "a level is"),
        ({"protocol": "subject-split", "source": "sad:1"}, "no sad frame that is used has intensity level 1"),
        ({"false_accepts": 5}, "between 0 and 1"),
        ({"repeats": 0}, "repeats run from 1"),
        ({"frames": 0}, "at least 1 frame"),
    ],
)
def test_a_wrong_choice_is_named(project, choices, cause):
    with pytest.raises(FaceGCNError, match=cause):
        api.evaluate(project, **choices)
