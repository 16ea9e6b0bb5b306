import os
import random
from pathlib import Path

import pytest

from facegcn_gui.core.errors import ScanError
from facegcn_gui.core.io.layouts.files import Listing, list_files
from facegcn_gui.core.io.layouts.grouping import find_scans, group_files
from facegcn_gui.core.io.layouts.stills import name_stills

ROOT = Path("/srv/archive/Glasgow")


def expand(files):
    """The paths in a text, where @ stands for the frame numbers 000 to 002."""
    return list(dict.fromkeys(file.replace("@", f"{number:03d}") for file in files.split() for number in range(3)))


def listed(files, opened=""):
    root, folders = ROOT / opened, {}
    for path in (ROOT / file for file in files):
        if path.is_relative_to(root):
            folders.setdefault(path.parent, {})[path.stem] = path
    return Listing(root.parent if root.suffix else root, folders, [])


def summary(found):
    """Each recording as subject/session/name, then its frame count if it has several, then its attributes."""
    texts = set()
    for one in found.recordings:
        count = f"*{len(one.frames)}" if len(one.frames) > 1 else ""
        texts.add("/".join(one.labels) + count + "".join(f"[{value}]" for value in one.attributes.values()))
    return texts


def write(folder, files):
    for file in expand(files):
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).touch()


# Each row holds the files below ROOT and what they become.
DOCUMENTED = """
face.obj | face//face
F001/Happy/@.wrl F001/Sad/@.wrl M001/Sad/@.wrl | F001//Happy*3 F001//Sad*3 M001//Sad*3
F001/Sad/000.wrl F001/Fear/000.wrl | F001//Fear F001//Sad
P1/visit2/smile/take.0@.obj | P1/visit2/smile*3
F0001/F0001_AN01WH_F3D.wrl F0001/F0001_AN02WH_F3D.wrl | F0001//AN01 F0001//AN02
F0001/F0001_AN01WH_F3D.wrl F0001/F0001_AN01WH_RAW.wrl | F0001//AN01 F0001//AN01_RAW
bs000/bs000_E_HAPPY_0.bnt bs000/bs000_N_N_0.bnt bs000/bs000_N_N_1.bnt | bs000//E_HAPPY_0 bs000//N_N_0 bs000//N_N_1
FaceTalk_170725_00137_TA/high_smile/high_smile.000@.ply | FaceTalk_170725_00137_TA//high_smile*3
FaceTalk_170725_00137_TA/sentence01/sentence01.000@.ply | FaceTalk_170725_00137_TA//sentence01*3
P1/smile/meshes/take.000@.obj P1/kiss/meshes/20260301093015.000@.obj | P1//smile*3 P1//kiss*3
P1/rest.obj P2/rest.obj | P1//rest P2//rest
P1/before.obj P1/after.obj | P1//before P1//after
"""
STUDIES = """
study/P01/smile_@.ply study/P02/smile_@.ply | P01//smile*3 P02//smile*3
study/alice/smile_@.ply study/bob/smile_@.ply | alice//smile*3 bob//smile*3
study/10234561/rest.ply study/20110304/rest.ply | 10234561//rest 20110304//rest
study/V01/smile/@.obj study/V02/smile/@.obj | V01//smile*3 V02//smile*3
V01/smile/@.obj V02/smile/@.obj | V01//smile*3 V02//smile*3
P01/V01/smile/@.obj P01/V02/smile/@.obj | P01/V01/smile*3 P01/V02/smile*3
2026-03-01_P01_smile_@.obj 2026-03-02_P02_smile_@.obj | P01/2026-03-01/smile*3 P02/2026-03-02/smile*3
controls/cA/smile/@.obj patients/pA/smile/@.obj | cA//smile*3[controls] pA//smile*3[patients]
controls/cA/rest.obj patients/pA/rest.obj | cA//rest[controls] pA//rest[patients]
visit1/P01/smile/@.obj visit2/P01/smile/@.obj | P01/visit1/smile*3 P01/visit2/smile*3
visit1/alice/rest.obj visit2/alice/rest.obj | alice/visit1/rest alice/visit2/rest
sub-01/ses-01/face/@.obj sub-01/ses-02/face/@.obj | sub-01/ses-01/ses-01*3 sub-01/ses-02/ses-02*3
sub-01/ses-01/face/sub-01_ses-01_smile.obj sub-02/ses-01/face/rest.obj | sub-01/ses-01/smile sub-02/ses-01/rest
F001/rest.ply F001/smile.ply F002/rest.ply F002/wiggle.ply | F001//rest F001//smile F002//rest F002//wiggle
alice/rest.ply alice/smile.ply bob/rest.ply | alice//rest alice//smile bob//rest
alice/visit1/smile/@.obj alice/visit2/smile/@.obj | alice/visit1/smile*3 alice/visit2/smile*3
P01/P01_2026-03-01.obj P01/P01_2026-09-01.obj | P01/2026-03-01/P01_2026-03-01 P01/2026-09-01/P01_2026-09-01
P01_T0.obj P01_T1.obj | P01/T0/P01_T0 P01/T1/P01_T1
P01_pre-op_smile.obj P01_6months_smile.obj | P01/pre-op/smile P01/6months/smile
NAME_neutral.obj NAME_smile.obj OTHER_neutral.obj | NAME//neutral NAME//smile OTHER//neutral
Ann_Lee_neutral.obj Ann_Lee_mouth_open.obj BobNeutral.obj | Ann_Lee//neutral Ann_Lee//mouth_open Bob//Neutral
alice.obj bob.obj | alice//alice bob//bob
clinic/CLP001.ply clinic/CLP002.ply | CLP001//CLP001 CLP002//CLP002
001_neutral.obj 002_neutral.obj 002_smile.obj | 001//neutral 002//neutral 002//smile
control_01.obj control_02.obj | control_01//control_01 control_02//control_02
POP_01.obj POP_02.obj | POP_01//POP_01 POP_02//POP_02
2026-03-01_P01.obj 2026-03-01_P02.obj | P01/2026-03-01/2026-03-01_P01 P02/2026-03-01/2026-03-01_P02
1013.obj 1027.obj 2044.obj | 1013//1013 1027//1027 2044//2044
260301093015.obj 260301101500.obj | 260301093015//260301093015 260301101500//260301101500
patient1.obj patient2.obj scan1.obj scan2.obj | patient1//patient1 patient2//patient2 scan1//scan1 scan2//scan2
P01/smile/f_@.obj P01/rest/take_@_cam1.obj P01/kiss/@_3d.obj | P01//smile*3 P01//rest*3 P01//kiss*3
P01/smile/F0@.obj P01/rest/t@.obj | P01//smile*3 P01//rest*3
P01/rest-pose1.obj P01/rest-pose2.obj P01/wide.obj | P01//rest-pose1 P01//rest-pose2 P01//wide
P01_visit1/smile/@.obj P01_visit2/smile/@.obj | P01/visit1/smile*3 P01/visit2/smile*3
P01_smile/@.obj P01_wiggle/@.obj | P01//smile*3 P01//wiggle*3
smile/P01.obj smile/P02.obj rest/P01.obj | P01//smile P02//smile P01//rest
CLP001/CLP001.obj CLP002/CLP002.obj | CLP001//CLP001 CLP002//CLP002
10234561.obj 10234562.obj | 10234561//10234561 10234562//10234562
clp001_rest.obj clp002_rest.obj | clp001//rest clp002//rest
01_smile_@.obj 02_smile_@.obj | 01//smile*3 02//smile*3
F001/T1/0@.wrl F001/T2/0@.wrl | F001//T1*3 F001//T2*3
subjects/00001/131001105236.obj subjects/00002/131002091500.obj | 00001/131001/131001105236 00002/131002/131002091500
"""
# These can be read only from what lies beside them, so a part of the study may get other labels.
BY_COMPARISON = """
a/spring/smile/@.obj b/autumn/smile/@.obj | a/spring/smile*3 b/autumn/smile*3
alice/wiggle.obj bob/wiggle.obj | alice//wiggle bob//wiggle
alice/mesh.obj bob/mesh.obj | alice//mesh bob//mesh
alice/rest.obj alice/wiggle.obj | alice//rest alice//wiggle
alice/S01/smile/@.obj bob/S01/smile/@.obj | alice/S01/smile*3 bob/S01/smile*3
ann_wiggle.obj ann_waggle.obj bob_wiggle.obj bob_waggle.obj | ann//wiggle ann//waggle bob//wiggle bob//waggle
ann_rest.obj ann_wiggle.obj ann_lee.obj | ann//rest ann//wiggle ann//lee
ann_lee.obj ann_day.obj bob_lee.obj | ann_lee//ann_lee ann_day//ann_day bob_lee//bob_lee
ann_1.obj ann_2.obj bob_1.obj bob_2.obj | ann//ann*2 bob//bob*2
ann_smile/@.obj bob_smile/@.obj | ann//smile*3 bob//smile*3
s/smile_@.obj s/frown_@.obj | s//smile*3 s//frown*3
Joe/1+2/1+2_@.ply Joe/4/4_@.ply Ann/4/4_@.ply | Joe//1+2*3 Joe//4*3 Ann//4*3
s/take/take.10.obj s/take/take.2.obj | s//take*2
controls/cA/rest.obj moebius/mA/rest.obj | cA//rest[controls] mA//rest[moebius]
controls/01/rest.obj patients/01/rest.obj | controls_01//rest[controls] patients_01//rest[patients]
Leeds/P01/rest.obj York/P02/rest.obj | P01//rest[Leeds] P02//rest[York]
spring/P01/rest.obj autumn/P01/rest.obj | P01/spring/rest P01/autumn/rest
1/models_reg/1_neutral.obj 1/models_reg/2_smile.obj 2/models_reg/1_neutral.obj | 1//1_neutral 1//2_smile 2//1_neutral
P01/smile/take_@_cam1.obj P01/smile/take_@_cam2.obj | P01//smile_take_cam1*3 P01//smile_take_cam2*3
V01_smile.obj V01_rest.obj V02_smile.obj | V01//smile V01//rest V02//smile
ann/V01_smile.obj bob/V01_smile.obj | ann/V01/smile bob/V01/smile
ann/001_rest.obj ann/002_smile.obj bob/001_rest.obj | ann//001_rest ann//002_smile bob//001_rest
P01/smile/frame_@/mesh.obj P01/rest/0@/mesh.obj | P01//smile*3 P01//rest*3
P01/smile/depth/1305031102.975304.png P01/smile/depth/1305031103.011214.png | P01//smile*2
P01/smile/frame_1_1709283015123.ply P01/smile/frame_2_1709283015156.ply | P01//smile*2
P01/smile/20260301_093015_966.ply P01/smile/20260301_093016_000.ply | P01//smile*2
P01/1709283015123.ply P01/1709283075123.ply | P01//1709283015123 P01//1709283075123
P01/Smile(1).obj P01/Smile(2).obj | P01//Smile*2
x7p3k12/ann.obj x7p3k12/bob.obj | ann//ann bob//bob
case3/F001/rest.obj case3/F002/rest.obj | F001//rest F002//rest
RX01/clinic/CLP001.obj RX01/clinic/CLP002.obj | CLP001//CLP001 CLP002//CLP002
ann.obj bob.obj neutral.obj | ann//ann bob//bob Glasgow//neutral
001.obj 002.obj 003.obj | archive//Glasgow*3
clinic/1013.obj clinic/1014.obj | clinic//clinic*2
"""


def rows(*tables):
    return [row.split(" | ") for table in tables for row in table.strip().splitlines()]


@pytest.mark.parametrize(("files", "expected"), rows(DOCUMENTED, STUDIES, BY_COMPARISON))
def test_scans_are_grouped_as_their_owner_means_them(files, expected):
    assert summary(group_files(listed(expand(files)))) == set(expected.split())


@pytest.mark.parametrize("files", [files for files, _ in rows(DOCUMENTED, STUDIES) if "20110304" not in files])
def test_any_part_of_a_study_gets_the_labels_of_the_whole(files):
    def by_file(opened):
        found = group_files(listed(expand(files), opened)).recordings
        return {path: (one.labels, one.attributes, number) for one in found for number, path in one.frames.items()}

    whole = by_file("")
    for opened in {part for file in expand(files) for part in (Path(file), *Path(file).parents)}:
        part = by_file(opened)
        assert part == {path: whole[path] for path in part}, opened


@pytest.mark.parametrize(
    ("layout", "files", "expected"),
    rows("""
{group}/{subject}/{session}/{sequence}_{frame} | g/a/one/lip_up_@.obj | a/one/lip_up*3[g]
{subject}_{sequence}_{frame} | a_lip_up_@.obj b_2_@.obj | a//lip_up*3 b//2*3
{sequence}_{subject} | lip_up_a.obj | a//lip_up
{session}-{subject}-{sequence} | 2026-03-01-a-lip-up.obj | a/2026-03-01/lip-up
{subject}/{subject}_{sequence} | Ann_Lee/Ann_Lee_rest.obj | Ann_Lee//rest
{subject}_{frame}_{side} | Ann_Lee_@_left.obj | Ann_Lee//Ann_Lee_left*3[left]
{Subject}/{sequence}{frame}.obj | a/smile@.obj | a//smile*3
{subject} | 001.obj 002.obj | 001//001 002//002
{frame} | @.obj | Glasgow//Glasgow*3
{subject}_* | a_x_1.obj a_y.obj | a//a_x_1 a//a_y
{subject}/*/meshes/{frame} | a/x/meshes/@.obj | a//x*3
{subject}/{}/meshes/{frame} | a/x/meshes/@.obj a/y/meshes/@.obj | a//x*3 a//y*3
{subject}/{sequence}/{frame}_* | a/x/1_0930.obj a/x/2_0931.obj | a//x*2
{subject}/{sequence}/{frame}/* | a/x/1/mesh.obj a/x/2/mesh.obj | a//x*2
{subject}/{affected side}/(a+)[{sequence}] | a/left/(a+)[x].obj | a//x[left]
"""),
)
def test_a_pattern_names_the_parts_of_a_path(layout, files, expected):
    found = group_files(listed(expand(files)), layout)
    assert summary(found) == set(expected.split())
    assert not found.left_out


def test_frames_named_by_the_clock_keep_the_gap_of_a_dropped_frame():
    files = [f"P01/smile/{1709283015900 + 33 * number}.ply" for number in (0, 1, 2, 4, 5)]
    [recording] = group_files(listed(files)).recordings
    assert list(recording.frames) == [0, 1, 2, 4, 5]


def test_folders_tell_scans_with_the_same_labels_apart():
    assert summary(group_files(listed(["P01/raw/rest.obj", "P01/cropped/rest.obj"]))) == {
        "P01//rest (raw)",
        "P01//rest (cropped)",
    }


def test_a_pattern_keeps_files_with_the_same_labels_apart():
    found = group_files(listed(expand("a/x/@_cam1.obj a/x/@_cam2.obj")), "{subject}/{sequence}/{frame}_*")
    assert summary(found) == {"a//x*3", "a//x (2)*3"}
    assert [{path.stem[-1] for path in one.frames.values()} for one in found.recordings] == [{"1"}, {"2"}]


def test_files_that_do_not_fit_a_pattern_are_named():
    found = group_files(listed(["a/01.obj", "a/1.obj", "a/rest.obj", "a/b/2.obj"]), "{subject}/{frame}")
    assert summary(found) == {"a//a"}
    assert dict(found.left_out) == {
        ROOT / "a/1.obj": "has the same frame number as 01.obj",
        ROOT / "a/rest.obj": "doesn't fit the layout",
        ROOT / "a/b/2.obj": "doesn't fit the layout",
    }


@pytest.mark.parametrize(
    ("layout", "problem"),
    [
        ("{subject", "brace without its partner"),
        ("{subject}}", "brace without its partner"),
        ("{subject}{session}", "nothing between them"),
        ("**/{subject}", "nothing between them"),
        ("/{subject}", "empty part"),
        ("{frame:03d}", "holds only a name"),
        ("subject/*", "names no field"),
        ("{subject}_" * 100, "longer than the limit"),
        ("{subject}/{frame}", r"no scan fits .* face.obj \(doesn't fit"),
    ],
)
def test_a_bad_pattern_is_explained(tmp_path, layout, problem):
    write(tmp_path, "face.obj")
    with pytest.raises(ScanError, match=problem):
        find_scans(tmp_path, layout)


def test_a_pattern_of_many_fields_does_not_try_every_split():
    """A plain regular expression would try some 10^40 ways to cut this name."""
    layout = "_".join(f"{{f{number}}}" for number in range(40)) + "_{sequence}_" + "*_" * 20 + "end"
    assert len(group_files(listed(["a_" * 120 + "x.obj"]), layout).left_out) == 1


@pytest.mark.parametrize(
    ("files", "name", "people", "expected"),
    [
        ("001.obj 002.obj", "clinic", [0, 1], "001/T0/001 002/T0/002"),
        ("001.obj 002.obj 003.obj", "clinic", [0, 1, 0], "001/T0/001 002/T0/002 001/T0/003"),
        ("rest_07.obj rest_08.obj", "rest", [0, 1], "07/T0/rest 08/T0/rest"),
        ("controls/1.obj controls/2.obj", "controls", [0, 1], "controls_1/T0/1 controls_2/T0/2"),
        ("P01_1.obj P01_2.obj", "P01", [0, 1], "P01_1/T0/P01_1 P01_2/T0/P01_2"),
        ("frame1/mesh.obj frame2/mesh.obj", "x", [0, 1], "frame1_mesh/T0/frame1_mesh frame2_mesh/T0/frame2_mesh"),
        ("rest_1.obj rest_2.obj", "rest", [4, 4], "A/T0/rest_1 A/T0/rest_2"),
    ],
)
def test_stills_are_named_by_whose_face_they_show(files, name, people, expected):
    labels = name_stills([ROOT / file for file in files.split()], "A", "T0", name, people)
    assert ["/".join(one) for one in labels] == expected.split()


def test_a_folder_without_scans_is_named(tmp_path):
    with pytest.raises(ScanError, match="no scans in this folder"):
        find_scans(tmp_path)
    write(tmp_path, "a.fbx b.fbx c.fbx d.fbx")
    with pytest.raises(ScanError, match=r"Left out: a\.fbx \(.+\); b\.fbx .* and 1 more"):
        find_scans(tmp_path)


def test_what_is_not_read_is_named(tmp_path):
    write(tmp_path, "P01/rest.obj P01/rest.ply P01/rest.jpg P01/._rest.obj P01/smile.fbx")
    (tmp_path / "P01/rest_landmarks.vtk").write_text("# vtk DataFile Version 3.0\nPOINTS 1 float\n0 0 0\n")
    (tmp_path / "A").symlink_to("P01")
    (tmp_path / "P01/loop").symlink_to(tmp_path)
    found = find_scans(tmp_path)
    assert summary(found) == {"P01//rest"}
    assert {path.name for path, _ in found.left_out} == {"rest.ply", "smile.fbx", "rest_landmarks.vtk", "A", "loop"}


def test_a_folder_that_cannot_be_read_is_named(tmp_path, monkeypatch):
    write(tmp_path, "P01/rest.obj P02/rest.obj")
    scandir = os.scandir

    def refusing(path):  # permissions don't bind the administrator, who may be running the tests
        if Path(path).name == "P02":
            raise PermissionError(13, "Permission denied", path)
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)
    assert find_scans(tmp_path).left_out == [(tmp_path / "P02", "the folder can't be read: Permission denied")]


def test_names_in_latin_1_give_distinct_labels_and_keep_their_paths(tmp_path):
    folders = [os.fsdecode(name) for name in (b"M\xfcller", b"M\xf6ller", "Müller".encode())]
    try:
        write(tmp_path, " ".join(f"{folder}/rest.obj" for folder in folders))
    except OSError:
        pytest.skip("this file system takes only UTF-8 names")
    found = find_scans(tmp_path)
    assert summary(found) == {r"M\xfcller//rest", r"M\xf6ller//rest", "Müller//rest"}
    assert all(one.frames[0].exists() for one in found.recordings)


def test_listed_files_are_grouped_without_the_disk(tmp_path):
    write(tmp_path, "F001/Sad/010.wrl F001/Sad/002.wrl F001/Sad/002.jpg")
    listing = list_files(tmp_path)
    (tmp_path / "F001").rename(tmp_path / "gone")
    [recording] = group_files(listing).recordings
    assert (recording.labels, list(recording.frames)) == (("F001", "", "Sad"), [2, 10])


PIECES = (
    "P01 p2 F001 sub-1 ann Bo smile rest visit1 T0 pre V01 controls study meshes scan1 take f cam1 3d 1 01 002 1013"
)
PIECES += " 2026-03-01 260301093015 12345678901234 M\udcfcller ü ² ٣ * (2) _ - @ @ @ frame@ 1709283015@"


def random_files(rng):
    def name():
        return rng.choice(["_", "", "-", " ", "."]).join(rng.choices(PIECES.split(), k=rng.randint(1, 3)))

    folders = ["".join(f"{name()}/" for _ in range(rng.randint(0, 4))) for _ in range(rng.randint(1, 4))]
    files = [f"{rng.choice(folders)}{name()}.obj" for _ in range(rng.randint(1, 8))]
    return sorted({file.replace("@", f"{number:03d}") for file in files for number in range(3)})


@pytest.mark.parametrize("layout", [None, "{subject}/*", "*{frame}", "{group}/{subject}_{sequence}"])
def test_every_scan_is_in_one_place_whatever_the_order_of_listing(layout):
    rng = random.Random(0)
    for _ in range(400):
        files = random_files(rng)
        found = group_files(listed(files), layout)
        placed = [path for one in found.recordings for path in one.frames.values()]
        assert sorted(placed + [path for path, _ in found.left_out]) == sorted(ROOT / file for file in files)
        assert len({one.labels for one in found.recordings}) == len(found.recordings), files
        assert all(one.subject.encode() and one.name.encode() for one in found.recordings), files
        assert group_files(listed(rng.sample(files, len(files))), layout) == found, files
