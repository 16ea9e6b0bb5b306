"""The tables of a project file."""

# Coordinates are in each scan file's own units and axes. Paths are relative to the project file, with slashes.
FORMAT_1 = """
CREATE TABLE sequences (
    id INTEGER PRIMARY KEY AUTOINCREMENT, source TEXT NOT NULL UNIQUE,
    subject TEXT NOT NULL, session TEXT NOT NULL, name TEXT NOT NULL,
    fps REAL,  -- NULL until the user gives one
    unit TEXT,  -- NULL until the user gives one
    found_unit TEXT, found_mm_per_unit REAL,  -- from the size of the first face found
    neutral_frame INTEGER, apex_frame INTEGER,  -- frame numbers; NULL to estimate them
    UNIQUE (subject, session, name)
);
CREATE TABLE frames (
    id INTEGER PRIMARY KEY AUTOINCREMENT, sequence_id INTEGER NOT NULL REFERENCES sequences,
    number INTEGER NOT NULL, path TEXT NOT NULL,
    UNIQUE (sequence_id, number)
);
CREATE TABLE detections (
    frame_id INTEGER PRIMARY KEY REFERENCES frames,
    scan_stamp TEXT NOT NULL,  -- tells whether the file has changed since
    failure TEXT,  -- why there are no points
    -- 68 rows of little-endian float64: x, y, z (NaN if missing), expected error, disagreement, 1 if at a rim
    findings BLOB
);
CREATE INDEX detection_outcomes ON detections (frame_id, failure);
CREATE TABLE corrections (
    frame_id INTEGER NOT NULL REFERENCES frames, landmark_set TEXT NOT NULL, point TEXT NOT NULL,
    x REAL, y REAL, z REAL,  -- NULL marks the point as missing
    author TEXT NOT NULL,
    first_frame INTEGER NOT NULL, last_frame INTEGER NOT NULL,  -- the frame numbers that it may be carried to
    locked INTEGER NOT NULL,
    exempt INTEGER NOT NULL,  -- 1: no correction, but the detection is kept here whatever other frames say
    PRIMARY KEY (frame_id, landmark_set, point)
);
CREATE TABLE accepted (
    frame_id INTEGER NOT NULL REFERENCES frames, landmark_set TEXT NOT NULL, point TEXT NOT NULL, author TEXT NOT NULL,
    PRIMARY KEY (frame_id, landmark_set, point)
);
CREATE TABLE audit_clicks (
    frame_id INTEGER NOT NULL REFERENCES frames, ibug INTEGER NOT NULL, x REAL, y REAL, z REAL, author TEXT NOT NULL,
    PRIMARY KEY (frame_id, ibug)
);
CREATE TABLE landmark_sets (name TEXT PRIMARY KEY, scheme TEXT NOT NULL);  -- the imported ones
CREATE TABLE imported (
    frame_id INTEGER NOT NULL REFERENCES frames, landmark_set TEXT NOT NULL REFERENCES landmark_sets,
    points BLOB NOT NULL,  -- x, y, z of each of the scheme's points, as little-endian float64
    PRIMARY KEY (frame_id, landmark_set)
);
CREATE TABLE settings (name TEXT PRIMARY KEY, json TEXT NOT NULL);
CREATE TABLE custom_points (name TEXT PRIMARY KEY, position INTEGER NOT NULL, fields TEXT NOT NULL);
"""
FORMAT_2 = """
ALTER TABLE sequences ADD COLUMN mm_per_unit REAL;  -- for scans at no usual scale
ALTER TABLE sequences ADD COLUMN enrolled INTEGER NOT NULL DEFAULT 1;
ALTER TABLE sequences ADD COLUMN mirrored INTEGER NOT NULL DEFAULT 0;  -- 1: matchers flip it back
ALTER TABLE sequences ADD COLUMN colour_ignored INTEGER NOT NULL DEFAULT 0;
CREATE TABLE left_out (frame_id INTEGER PRIMARY KEY REFERENCES frames, reason TEXT NOT NULL);  -- of matching
CREATE TABLE evaluations (id INTEGER PRIMARY KEY AUTOINCREMENT, json TEXT NOT NULL);
CREATE TRIGGER evaluations_stand BEFORE UPDATE ON evaluations
BEGIN SELECT RAISE(ABORT, 'an evaluation is a record, and can not be changed'); END;
"""
FORMAT_3 = """
CREATE TABLE new_sequences (
    id INTEGER PRIMARY KEY AUTOINCREMENT, subject TEXT NOT NULL, session TEXT NOT NULL, name TEXT NOT NULL,
    attributes TEXT NOT NULL DEFAULT '{}',  -- the user's further columns, such as group, as JSON
    confirmed INTEGER NOT NULL DEFAULT 1,  -- 0: file names proposed it, and the faces have yet to confirm it
    fps REAL, unit TEXT, mm_per_unit REAL,  -- NULL until the user gives them; the last is for scans in no usual unit
    face_scale REAL,  -- the median of that column in its frames' points
    neutral_frame INTEGER, apex_frame INTEGER,  -- frame numbers; NULL to estimate them
    enrolled INTEGER NOT NULL DEFAULT 1, mirrored INTEGER NOT NULL DEFAULT 0, colour_ignored INTEGER NOT NULL DEFAULT 0,
    UNIQUE (subject, session, name)
);
CREATE TABLE new_frames (
    id INTEGER PRIMARY KEY AUTOINCREMENT, sequence_id INTEGER NOT NULL REFERENCES sequences,
    number INTEGER NOT NULL, path TEXT NOT NULL,
    set_aside INTEGER NOT NULL DEFAULT 0,  -- 1: its file now holds another surface, which is another frame's
    -- What the files held when they were last looked at; see scan_version.py.
    stamp TEXT NOT NULL DEFAULT '', companions TEXT NOT NULL DEFAULT '',
    file_digest TEXT NOT NULL DEFAULT '', content TEXT NOT NULL DEFAULT ''
);
CREATE TABLE surfaces (
    frame_id INTEGER PRIMARY KEY REFERENCES frames,
    fingerprint BLOB NOT NULL,  -- rows of x, y, z as little-endian float32; see geometry/fingerprint.py
    face BLOB,  -- little-endian float16; see detection/same_face.py
    second_face INTEGER NOT NULL DEFAULT 0,
    right_groove REAL NOT NULL DEFAULT 0, left_groove REAL NOT NULL DEFAULT 0  -- mm; see detection/mouth_corners.py
);
CREATE TABLE points (
    frame_id INTEGER NOT NULL REFERENCES frames, landmark_set TEXT NOT NULL REFERENCES landmark_sets,
    producer TEXT NOT NULL, version INTEGER NOT NULL,  -- what made them
    content TEXT NOT NULL,  -- the frame's content then; empty if that wasn't known
    face_scale REAL,  -- the millimetres that one unit would be, were the face of average size
    -- For each of the scheme's points, as little-endian float64: x, y, z (NaN if missing) and, from a detector,
    -- expected error, disagreement and 1 if at a rim.
    points BLOB NOT NULL,
    PRIMARY KEY (frame_id, landmark_set)
);
CREATE TABLE failures (  -- the last attempt at detection, if it failed
    frame_id INTEGER PRIMARY KEY REFERENCES frames,
    producer TEXT NOT NULL, version INTEGER NOT NULL, content TEXT NOT NULL, reason TEXT NOT NULL
);
CREATE TABLE removed_scans (digest TEXT PRIMARY KEY, size INTEGER NOT NULL);  -- of files and paths not to add again

INSERT INTO new_sequences SELECT id, subject, session, name, '{}', 1, fps, unit, mm_per_unit, found_mm_per_unit,
    neutral_frame, apex_frame, enrolled, mirrored, colour_ignored FROM sequences;
INSERT INTO new_frames (id, sequence_id, number, path, stamp)
    SELECT id, sequence_id, number, path, coalesce(scan_stamp, '') FROM frames LEFT JOIN detections ON frame_id = id;
INSERT INTO landmark_sets VALUES ('detected', 'ibug68');
-- Only the photograph's route gives a disagreement of exactly 0.
INSERT INTO points SELECT frame_id, 'detected',
    CASE substr(findings, 33, 8) WHEN zeroblob(8) THEN 'photograph' ELSE 'detector' END, 1, '', found_mm_per_unit,
    findings FROM detections JOIN frames ON frame_id = frames.id JOIN sequences ON sequence_id = sequences.id
    WHERE findings IS NOT NULL;
INSERT INTO points SELECT frame_id, landmark_set, 'import', 1, '', found_mm_per_unit, points
    FROM imported JOIN frames ON frame_id = frames.id JOIN sequences ON sequence_id = sequences.id;
-- A reason used to start with the scan's path.
INSERT INTO failures SELECT frame_id, 'detector', 1, '',
    CASE instr(failure, ': ') WHEN 0 THEN failure ELSE substr(failure, instr(failure, ': ') + 2) END
    FROM detections WHERE failure IS NOT NULL;
-- Ids that were once used stay used.
DELETE FROM sqlite_sequence WHERE name IN ('new_sequences', 'new_frames');
UPDATE sqlite_sequence SET name = 'new_' || name WHERE name IN ('sequences', 'frames');
DROP TABLE detections; DROP TABLE imported; DROP TABLE frames; DROP TABLE sequences;
ALTER TABLE new_sequences RENAME TO sequences; ALTER TABLE new_frames RENAME TO frames;
CREATE INDEX frames_in_order ON frames (sequence_id, set_aside, number);
CREATE INDEX frames_by_path ON frames (path);
CREATE INDEX frames_by_digest ON frames (file_digest);
CREATE INDEX point_facts ON points (frame_id, landmark_set, face_scale, producer, version, content);
"""
FORMAT_4 = """
ALTER TABLE sequences ADD COLUMN ignored_parts TEXT NOT NULL DEFAULT '[]';  -- by matchers; their names, as JSON
CREATE TABLE estimates (  -- points that were learnt or steadied; each is carried through its sequence like a correction
    frame_id INTEGER NOT NULL REFERENCES frames, landmark_set TEXT NOT NULL, point TEXT NOT NULL,
    x REAL NOT NULL, y REAL NOT NULL, z REAL NOT NULL, state TEXT NOT NULL, error_mm REAL NOT NULL,
    PRIMARY KEY (frame_id, landmark_set, point)
);
"""
# Each turns the one before into itself, so a released one is never edited.
FORMATS = (FORMAT_1, FORMAT_2, FORMAT_3, FORMAT_4)

# The tables with rows for frames, and their keys.
FRAME_TABLES = {
    "surfaces": ("frame_id",),
    "points": ("frame_id", "landmark_set"),
    "failures": ("frame_id",),
    "corrections": ("frame_id", "landmark_set", "point"),
    "estimates": ("frame_id", "landmark_set", "point"),
    "accepted": ("frame_id", "landmark_set", "point"),
    "audit_clicks": ("frame_id", "ibug"),
    "left_out": ("frame_id",),
}
# The ids of the frames that hold something which a person made.
FRAMES_WITH_WORK = """
SELECT frame_id FROM corrections UNION SELECT frame_id FROM accepted UNION SELECT frame_id FROM audit_clicks
UNION SELECT frame_id FROM left_out UNION SELECT frame_id FROM points WHERE producer IN ('three clicks', 'import')
"""
