import pytest

from facegcn_gui.core.errors import ScanError
from facegcn_gui.core.io.layouts import find_recordings


@pytest.mark.parametrize(
    ("files", "opened", "expected"),
    [
        ("face.obj", "face.obj", {"face//face": [0]}),
        ("F001/Sad/010.wrl F001/Sad/002.wrl F001/Sad/002.jpg", "F001/Sad", {"F001//Sad": [2, 10]}),
        ("F001/Sad/000.wrl F001/Fear/000.wrl", "F001", {"F001//Fear": [0], "F001//Sad": [0]}),
        ("x/F001/Sad/000.wrl x/M001/Sad/000.wrl x/M001/Sad/._000.wrl", ".", {"F001//Sad": [0], "M001//Sad": [0]}),
        ("a/spring/smile/0.obj b/autumn/smile/0.obj", ".", {"a/spring/smile": [0], "b/autumn/smile": [0]}),
        ("a/visit1/smile/0.obj a/visit2/smile/0.obj", ".", {"a/visit1/smile": [0], "a/visit2/smile": [0]}),
        ("s/take/take.10.obj s/take/take.2.obj s/take/take.2.ply", ".", {"s//take": [2, 10]}),
        ("s/a_1.obj s/up_001.obj", "s", {"a_1//a_1": [0], "up_001//up_001": [0]}),
        ("s/smile_1.obj s/smile_2.obj s/frown_1.obj s/frown_2.obj", ".", {"s//frown": [1, 2], "s//smile": [1, 2]}),
        ("patient1.obj patient2.obj", ".", {"patient1//patient1": [0], "patient2//patient2": [0]}),
        ("scan1.obj scan2.obj", ".", {"scan1//scan1": [0], "scan2//scan2": [0]}),
        ("bs000/bs000_N_N_0.bnt bs000/bs000_N_N_1.bnt", ".", {"bs000//N_N_0": [0], "bs000//N_N_1": [0]}),
        (
            "FaceTalk_1_TA/lip_up/lip_up.000001.ply FaceTalk_1_TA/lip_up/lip_up.000002.ply",
            ".",
            {"FaceTalk_1_TA//lip_up": [1, 2]},
        ),
        ("s/take/meshes/take.000001.obj s/take/meshes/take.000003.obj", ".", {"s//take": [1, 3]}),
        ("a/rest.obj b/rest.obj", ".", {"a//rest": [0], "b//rest": [0]}),
        ("F0001/F0001_AN01WH_F3D.wrl F0001/F0001_AN02WH_F3D.wrl", ".", {"F0001//AN01": [0], "F0001//AN02": [0]}),
    ],
)
def test_scans_are_grouped_as_their_owner_means_them(tmp_path, files, opened, expected):
    for file in files.split():
        (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / file).touch()
    found = find_recordings(tmp_path / opened)
    assert {f"{one.subject}/{one.session}/{one.name}": list(one.frames) for one in found} == expected


def test_a_folder_without_scans_is_named(tmp_path):
    with pytest.raises(ScanError, match="no scans in this folder"):
        find_recordings(tmp_path)
