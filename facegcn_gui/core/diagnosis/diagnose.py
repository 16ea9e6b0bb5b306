"""Run every check on every suspect, and rank what they find."""

from dataclasses import replace

from . import capture_checks, identity_checks, landmark_checks, light_checks, scan_checks
from .causes import Cause, Code
from .diagnosis_input import DiagnosisInput

CHECKS = (
    identity_checks.wrong_label,
    identity_checks.not_enrolled,
    identity_checks.mirrored,
    scan_checks.wrong_scale,
    scan_checks.missing_surface,
    landmark_checks.misplaced_landmark,
    light_checks.lighting,
    landmark_checks.bad_neutral,
    landmark_checks.extreme_expression,
    identity_checks.look_alike,
    capture_checks.cropped_edge,
    capture_checks.turned_head,
    capture_checks.poor_scan,
)
# A fault of the first kind makes its sequence seem to have these too.
SIDE_EFFECTS = {
    Code.MIRRORED: {Code.WRONG_LABEL, Code.LIGHTING},
    Code.WRONG_LABEL: {Code.NOT_ENROLLED, Code.WRONG_SCALE, Code.LIGHTING},
    Code.MISSING_SURFACE: {Code.MISPLACED_LANDMARK, Code.WRONG_SCALE, Code.EXTREME_EXPRESSION, Code.BAD_NEUTRAL},
}
ENOUGH_STRENGTH, CLEAR_STRENGTH = 2.5, 1.25
GALLERY_WEIGHT, RIVALS_WEIGHT = 0.9, 0.45  # a fault in the rival's scans seldom makes them win
# These are common, and faults are not.
CONDITION_WEIGHTS = {Code.EXTREME_EXPRESSION: 0.7, Code.CROPPED_EDGE: 0.5, Code.TURNED_HEAD: 0.4, Code.POOR_SCAN: 0.35}


def diagnose(inputs: DiagnosisInput) -> list[Cause]:
    """Returns the causes, likeliest first."""
    suspects = inputs.suspects
    inputs.measured([*suspects, *(peer for one in suspects for peer in inputs.peers(one))], "appearance")
    inputs.measured([identity_checks.flipped(inputs, one) for one in suspects], "signature")
    causes = []
    for done, suspect in enumerate(suspects):
        inputs.job.report("Looking for causes", done, len(suspects))
        found = [cause for check in CHECKS for cause in check(inputs, suspect)]
        for code, effects in SIDE_EFFECTS.items():
            if any(cause.code == code for cause in found):
                found = [cause for cause in found if cause.code not in effects]
        causes += found

    def weight(cause: Cause) -> float:
        if cause.sequence.id == inputs.probe.sequence.id or cause.code in (Code.WRONG_LABEL, Code.LOOK_ALIKE):
            return 1
        return GALLERY_WEIGHT if cause.sequence.subject == inputs.subject else RIVALS_WEIGHT

    def likelihood(cause: Cause) -> tuple[float, int, float]:
        share = weight(cause) * CONDITION_WEIGHTS.get(cause.code, 1)
        return share * min(cause.strength, ENOUGH_STRENGTH), -list(Code).index(cause.code), cause.strength

    def is_borderline(cause: Cause) -> bool:
        """Whatever is in the rival's scans is, short of a wrong label."""
        return weight(cause) * min(cause.strength, ENOUGH_STRENGTH) < CLEAR_STRENGTH and cause.code != Code.LOOK_ALIKE

    # A borderline cause only counts if the match is in doubt, and a borderline fault only if mending it helps.
    causes = [
        replace(cause, needs_proof=True) if is_borderline(cause) and cause.is_data_fault and cause.mend else cause
        for cause in causes
        if inputs.run.doubtful or not is_borderline(cause)
    ]
    return sorted(causes, key=likelihood, reverse=True)
