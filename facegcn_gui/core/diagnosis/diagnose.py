"""Run every test on every suspect, and rank what they find."""

from . import identity_checks, landmark_checks, scan_checks
from .causes import Cause, Code
from .diagnosis_input import DiagnosisInput

CHECKS = (
    identity_checks.wrong_label,
    identity_checks.not_enrolled,
    identity_checks.mirrored,
    scan_checks.wrong_scale,
    scan_checks.missing_surface,
    landmark_checks.misplaced_landmark,
    scan_checks.lighting,
    landmark_checks.bad_neutral,
    landmark_checks.extreme_expression,
    identity_checks.look_alike,
)
# A fault of the first kind makes its sequence seem to have these too.
SIDE_EFFECTS = {
    Code.MIRRORED: {Code.WRONG_LABEL, Code.LIGHTING},
    Code.WRONG_LABEL: {Code.NOT_ENROLLED, Code.WRONG_SCALE, Code.LIGHTING},
    Code.MISSING_SURFACE: {Code.MISPLACED_LANDMARK, Code.WRONG_SCALE, Code.EXTREME_EXPRESSION, Code.BAD_NEUTRAL},
}
ENOUGH_STRENGTH, CLEAR_MATCH_STRENGTH = 2.5, 1.25
GALLERY_WEIGHT, RIVALS_WEIGHT = 0.9, 0.45  # a fault in the rival's scans seldom makes them win
EXPRESSION_WEIGHT = 0.7  # strong expressions are common, and faults are not


def diagnose(inputs: DiagnosisInput) -> list[Cause]:
    """Likeliest first."""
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
        share = weight(cause) * (EXPRESSION_WEIGHT if cause.code == Code.EXTREME_EXPRESSION else 1)
        return share * min(cause.strength, ENOUGH_STRENGTH), -list(Code).index(cause.code), cause.strength

    def bears_on_a_clear_match(cause: Cause) -> bool:
        """Nothing in the scans of a rival who is far behind does, short of a wrong label."""
        strength = weight(cause) * min(cause.strength, ENOUGH_STRENGTH)
        return cause.code == Code.LOOK_ALIKE or strength > CLEAR_MATCH_STRENGTH

    causes = causes if inputs.doubtful else list(filter(bears_on_a_clear_match, causes))
    return sorted(causes, key=likelihood, reverse=True)
