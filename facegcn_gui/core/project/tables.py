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
FORMATS = (FORMAT_1, FORMAT_2)  # each turns the one before into itself, so a released one is never edited
# The tables with rows for frames, and their keys.
FRAME_TABLES = {
    "detections": ("frame_id",),
    "imported": ("frame_id", "landmark_set"),
    "corrections": ("frame_id", "landmark_set", "point"),
    "accepted": ("frame_id", "landmark_set", "point"),
    "audit_clicks": ("frame_id", "ibug"),
    "left_out": ("frame_id",),
}
