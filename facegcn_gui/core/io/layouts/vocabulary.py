"""The words that people use in the names of scans and their folders, in lower case."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# What a face does, which part of it moves, or how it is posed.
EXPRESSIONS = _words("""
    neutral rest resting repose relaxed natural smile smiles smiling grin laugh happy happiness sad sadness angry anger
    fear fearful disgust disgusted surprise surprised contempt pain frown pucker purse pout kiss whistle snarl sneer
    grimace puff blow blink wink squint yawn chew speech speak speaking talk talking bareteeth teeth mouth lip lips
    cheek cheeks cheekpuff jaw chin tongue eye eyes brow brows eyebrow eyebrows forehead nose wrinkle raise closure
    open closed shut wide left right frontal profile expression maxsmile eyesclosed mouthopen
""")
# Followed by a number, these count the takes of one person.
REPEATS = _words("take rep repeat trial attempt task sentence au exp expr expression pose view cam camera seq sequence")
# Followed by a short number, these count single scans, which may be of anybody.
SCANS = _words("scan head face model")
FRAMES = _words("f fr frm frame")
PEOPLE = _words("""
    subject subj sub sbj patient pat pt person participant case control ctrl id volunteer actor tester specimen
    individual child proband male female
""")
# These name a session alone. The next take a number after them, and the last a number before them.
STAGES = _words("""
    pre post preop postop preoperative postoperative pretreatment posttreatment presurgery postsurgery before after
    baseline followup retest
""")
VISITS = _words("visit session sess ses timepoint tp day week wk month year followup fu wave")
DURATIONS = _words("days w wk wks week weeks m mo mos month months y yr yrs year years")
GROUPS = _words("""
    controls control patients patient cases healthy normal normals affected unaffected treated untreated placebo cleft
    palsy male males female females men women adults children group
""")
# Folders that hold many people.
STUDIES = _words("""
    study studies clinic cohort subjects participants people project dataset database db batch site desktop downloads
    documents tmp temp
""")
# Where exporters put a take's frames. Such a folder stands for the one above it.
MESH_FOLDERS = _words("meshes mesh frames obj objs ply stl wrl depth face 3d 4d models_reg tracked_mesh")
# These say nothing of who or what was scanned.
FILLERS = (
    MESH_FOLDERS
    | SCANS
    | FRAMES
    | _words("""
    take scans faces heads models data raw export exports exported output out result results processed cropped cleaned
    aligned registered textured texture surface cloud pointcloud capture captures img image dsc untitled
""")
) - {"f"}
