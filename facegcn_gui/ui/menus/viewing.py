"""The View and Go menus."""

from functools import partial

from ...core.project.edits import set_rigid_points
from ...core.workflows.layers import Layer
from ..panels.layer_panel import LAYERS
from ..preferences import THEMES, set_theme, theme
from ..state.navigation import Navigation
from .action import ARROWS, Action, Condition, Menu, Parts

PANEL_KEYS = {"Scans": "", "Layers": "Ctrl+L", "Landmarks": "", "Review": "", "Measure": "", "Match": "", "Why": ""}
CLOSE_UP_TIP = "The skin round the selected landmark, enlarged, from the front and in profile"
UNWRAPPED_TIP = "Lay the skin flat. If the tracking is right, its texture stays put as you scrub"
PROFILE_TIP = "Show a profile beside the main view. Points can be placed in either"


def view_menu(parts: Parts) -> Menu:
    session, options, stage, is_open = parts.session, parts.session.options, parts.stage, parts.is_open

    def shows_scan() -> object:
        return is_open() and parts.match_controller.currentIndex() == 0

    def switch(layer: Layer, key: str, tip: str, enabled: Condition = is_open) -> Action:
        toggle = partial(session.options.toggle, layer)
        return Action(layer.name, layer.value, key, toggle, enabled, lambda: layer in session.options.layers, tip)

    def choose_rigid() -> None:
        session.document.apply(set_rigid_points(session.selection.points))

    return [
        [switch(layer, *details) for layer, details in LAYERS.items()],
        [
            Action(
                "profile",
                "Profile beside",
                "P",
                options.toggle_profile,
                shows_scan,
                lambda: options.profile,
                PROFILE_TIP,
            ),
            switch(Layer.CLOSE_UP, "C", CLOSE_UP_TIP),
            switch(Layer.STILL_HEAD, "H", "Cancel head motion", shows_scan),
            switch(Layer.UNWRAPPED, "U", UNWRAPPED_TIP, shows_scan),
            Action("rigid", "Judge head motion by the selected landmarks", "", choose_rigid, is_open),
        ],
        [
            Action("front", "From the front", "F", stage.face_front, is_open),
            Action("right_side", "From the subject's right", "Shift+F", partial(stage.face_front, 70), is_open),
            Action("left_side", "From the subject's left", "Ctrl+Shift+F", partial(stage.face_front, -70), is_open),
            Action("below", "From below", "", partial(stage.face_front, 0, -50), is_open),
            Action("above", "From above", "", partial(stage.face_front, 0, 50), is_open),
        ],
        [
            *(
                Action(f"turn_{key}", f"Turn {key.lower()}", f"Alt+{key}", partial(stage.turn, *way), is_open)
                for key, way in ARROWS.items()
            ),
            Action("zoom_in", "Zoom in", "+", partial(stage.zoom, 1.4), is_open),
            Action("zoom_out", "Zoom out", "-", partial(stage.zoom, 1 / 1.4), is_open),
        ],
    ]


def window_menu(parts: Parts) -> Menu:
    docks, is_open = parts.docks, parts.is_open

    def panel(title: str, key: str) -> Action:
        toggle, is_shown = partial(docks.toggle, title), partial(docks.is_on_view, title)
        return Action(f"panel_{title}", f"{title} panel", key, toggle, is_open, is_shown)

    def choose_theme(name: str) -> Action:
        choose = partial(set_theme, name)
        return Action(f"theme_{name}", f"{name} colours", "", choose, checked=lambda: theme() == name)

    return [
        [panel(title, key) for title, key in PANEL_KEYS.items()],
        [
            Action("reset_panels", "Reset the panels", "", docks.reset, is_open),
            Action("reset_layers", "Reset the layers", "", parts.session.options.reset, is_open),
        ],
        [choose_theme(name) for name in THEMES],
    ]


def go_menu(parts: Parts) -> Menu:
    session, go, has_frames = parts.session, Navigation(parts.session, parts.queue), parts.has_frames
    return [
        [
            Action(
                "play",
                "Play",
                "Space",
                session.playback.toggle_playing,
                has_frames,
                lambda: session.playback.playing,
            ),
            Action("next_frame", "Next frame", "Right", partial(go.step, 1), has_frames),
            Action("previous_frame", "Previous frame", "Left", partial(go.step, -1), has_frames),
            Action("first_frame", "First frame", "Home", partial(go.go, 0), has_frames),
            Action("last_frame", "Last frame", "End", lambda: go.go(len(session.playback.frames)), has_frames),
        ],
        [
            Action("next_keyframe", "Next keyframe", "K", lambda: go.jump(go.keyframes(), 1), go.keyframes),
            Action(
                "previous_keyframe",
                "Previous keyframe",
                "Shift+K",
                lambda: go.jump(go.keyframes(), -1),
                go.keyframes,
            ),
            Action("next_flag", "Next flagged frame", "G", lambda: go.jump(go.flags(), 1), go.flags),
            Action("previous_flag", "Previous flagged frame", "Shift+G", lambda: go.jump(go.flags(), -1), go.flags),
            Action(
                "last_edit",
                "Last edit",
                "E",
                lambda: session.playback.show_frame(go.last_edited() or 0),
                go.last_edited,
            ),
        ],
        [
            Action("neutral", "Neutral frame", "", partial(go.to_moment, "neutral"), has_frames),
            Action("apex", "Apex frame", "", partial(go.to_moment, "apex"), has_frames),
            Action(
                "set_neutral",
                "This frame is neutral",
                "",
                partial(go.toggle_moment, "neutral"),
                has_frames,
                partial(go.is_chosen, "neutral"),
            ),
            Action(
                "set_apex",
                "This frame is the apex",
                "",
                partial(go.toggle_moment, "apex"),
                has_frames,
                partial(go.is_chosen, "apex"),
            ),
        ],
        [
            Action("loop_from", "Loop from here", "I", go.loop_from_here, has_frames),
            Action("loop_to", "Loop to here", "O", go.loop_to_here, has_frames),
            Action("loop_off", "Clear the loop", "X", session.playback.clear_loop, lambda: session.playback.loop),
        ],
    ]
