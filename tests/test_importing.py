import pytest

from facegcn_gui import api
from facegcn_gui.core.errors import FaceGCNError
from facegcn_gui.core.jobs.job import Job
from facegcn_gui.core.project import edits

HEADER = "subject,sequence,frame,index,x,y,z\n"
CLEAN = f"{HEADER}A,take,2,30,1.5,-36.25,40\nA,take,3,8,,,\n"


@pytest.fixture
def take(invented, tmp_path):
    invented.store()

    def take(text):
        (tmp_path / "in.csv").write_bytes(text.encode())
        return api.import_corrections(invented.project, tmp_path / "in.csv", job=Job(on_warning=lambda _: None))

    return take


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t").replace("2\t30", "2.0\t30.0"),
        "Corrections\n\n" + CLEAN.replace(HEADER, HEADER.title().replace(",", ", ")) + ",,,,,,\n",
        "unit,z,y,x,index,frame,sequence,subject\ncm,4,-3.625,.15,30,2,take,A\n,NA,NA,NA,8,3,take,A\n",
    ],
)
def test_corrections_read_the_same_however_they_were_saved_and_propagate(invented, take, text):
    assert take(text) == 2
    assert invented.annotated().frames[2].core().points[30].tolist() == pytest.approx([1.5, -36.25, 40])
    assert invented.states(30)[1:4] == ["propagated", "corrected", "propagated"]
    assert invented.states(8)[2:5] == ["detected", "missing", "detected"]
    invented.project.history.undo()
    assert invented.project.sets.corrections(invented.sequence) == {}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("B,take,2,31,1,-40,30", "there is no sequence 'B/take'"),
        ("A,take,99,31,1,-40,30", "A/take has no frame 99"),
        ("A,take,2,68,1,-40,30", "ibug68 has no point 68"),
        ("A,take,2.5,31,1,-40,30", "frame '2.5' isn't a whole number"),
        ("A,take,2,31,1,two,30", "'two' isn't a coordinate"),
        ("A,take,2,31,1,,30", "give all of x, y and z"),
        ("A,take,2,31,1,5,-40,30", "more cells than the header"),
        ("A,take,2,31,1000,-40000,30000", "scan's own unit"),
        ("A,take,2,30,1,-40,30", "an earlier line puts the same point somewhere else"),
    ],
)
def test_a_bad_line_is_named_and_nothing_is_imported(invented, take, line, cause):
    with pytest.raises(FaceGCNError, match=rf"in\.csv: line 4.*{cause}"):
        take(CLEAN + line)
    assert invented.project.sets.corrections(invented.sequence) == {}


def test_names_that_a_spreadsheet_changed_still_find_their_sequence_and_columns(invented, take):
    invented.project.history.apply(edits.relabel(invented.project, invented.sequence, subject="007", name="r\u00e9"))
    assert take(f"{HEADER.strip()},Reach First,Reach Last\n7,re\u0301,2,30,1.5,-36.25,40,2,3\n") == 1
    assert invented.states(30)[1:5] == ["detected", "corrected", "propagated", "detected"]


def test_an_export_brings_back_its_corrections_and_nothing_else(project, tmp_path):
    sequence, nose = project.catalogue.sequence("Demo02/Happy"), project.settings.scheme("ibug68").points[30]
    place = api.landmarks(project, sequence.label)[1].points[29]
    project.history.apply(edits.move_point(project.catalogue.frames(sequence)[1], nose, place, "=rater"))
    api.export(project, tmp_path / "out.csv")
    project.history.undo()
    assert api.import_corrections(project, tmp_path / "out.csv") == 1
    assert api.landmarks(project, sequence.label)[1].authors[30] == "=rater"
