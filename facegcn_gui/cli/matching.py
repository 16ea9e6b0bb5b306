"""The commands that match faces."""

import json
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any

from .. import api
from ..core.diagnosis.explain import Explanation
from ..core.errors import FaceGCNError
from ..core.evaluation.result import Evaluation, percent
from ..core.evaluation.score_files import SCORE_SUFFIXES
from ..core.io.atomic import require_suffix
from ..core.matching.methods.registry import DEFAULT_METHOD, method_named
from ..core.matching.trained_model import TrainedModel
from ..core.matching.training import Estimate
from ..core.reports import PLOT_KINDS
from .printing import table, warn
from .progress import Progress

MAX_CANDIDATES = 10
WORTH_A_WARNING_S = 10


def _gallery(options: Namespace) -> None:
    print(*api.gallery(options.project, add=options.add, remove=options.remove), sep="\n")


def _train(options: Namespace) -> None:
    if options.estimate:
        print(f"Training would take {_estimate(options)}.")
        return
    _warn_of_cost(options)
    with Progress() as job:
        model = api.train(options.project, **_chosen(options, "frames", "seed"), job=job)
    if options.out:
        model.save(options.out)
    print(
        f"Trained {method_named(model.method).title} on {model.sequence_count} sequences of"
        f" {len(model.subjects)} people."
    )


def _identify(options: Namespace) -> None:
    if options.model and options.method:
        raise FaceGCNError("give --method or --model, and not both: a model has its own method")
    model = TrainedModel.load(options.model) if options.model else None
    with Progress() as job:
        match = api.identify(options.project, options.probe, **_chosen(options, "false_accepts"), model=model, job=job)
    rows = [(rank, one.subject, f"{one.score:.3f}") for rank, one in enumerate(match.candidates[:MAX_CANDIDATES], 1)]
    threshold = [] if match.threshold is None else [f"Nobody is named below {match.threshold:.3f}. {match.calibration}"]
    headline = f"{match.probe}: {match.answer} ({match.basis})"
    _show(options, match.as_json(), headline, table(("rank", "subject", "score"), rows), *threshold, *match.notes)


def _verify(options: Namespace) -> None:
    with Progress() as job:
        found = api.verify(options.project, *options.probes, **_chosen(options, "false_accepts"), job=job)
    headline = f"{found.answer.capitalize()}: {found.score:.3f} against a threshold of {found.threshold:.3f}"
    basis = f"{method_named(found.method).title} on {found.landmark_set} landmarks"
    _show(options, vars(found), f"{headline} ({basis})", found.calibration, *found.notes)


def _explain(options: Namespace) -> None:
    _check_outputs(options)
    if options.evaluation is not None and (options.method or options.set):
        raise FaceGCNError("--evaluation has its own method and landmarks, so give neither --method nor --set")
    evaluation = None if options.evaluation is None else api.evaluations(options.project, [options.evaluation])[0]
    with Progress() as job:
        found = api.explain(options.project, options.sequence, **_chosen(options), evaluation=evaluation, job=job)
    _show(options, found.as_json(), *found.lines())
    _report(options, found)


def _evaluate(options: Namespace) -> None:
    _check_outputs(options)
    if not (options.scores or options.embeddings):
        _warn_of_cost(options)
    chosen = _chosen(options, "protocol", "seed", "repeats", "train", "source", "target", "frames", "false_accepts")
    with Progress() as job:
        evaluation = api.evaluate(
            options.project, **chosen, scores=options.scores, embeddings=options.embeddings, job=job
        )
    _show_evaluation(options, evaluation)
    _write_outputs(options, [evaluation])
    _report(options, evaluation)


def _evaluations(options: Namespace) -> None:
    _check_outputs(options)
    if options.export_scores and len(options.numbers) != 1:
        raise FaceGCNError("--export-scores takes one evaluation; give its number")
    chosen = api.evaluations(options.project, options.numbers)
    rows = [(one.number, one.made, one.title, percent(one.rank1), one.basis) for one in chosen]
    listed = table(("number", "made", "what", "rank-1", "basis"), rows)
    if not options.numbers:
        _show(options, [one.as_json() for one in chosen], listed)
    elif len(chosen) == 1:
        _show_evaluation(options, chosen[0])
    else:
        found = api.compare_evaluations(chosen)
        titles = ("probe", *(one.numbered_title() for one in chosen))
        differing = [table(titles, [(one.probe, *one.outcomes) for one in found.disagreements])]
        _show(options, found.as_json(), listed, "", found.headline, *(differing if found.disagreements else ()))
    _write_outputs(options, chosen)


def _write_outputs(options: Namespace, evaluations: list[Evaluation]) -> None:
    if options.plots:
        api.plot_evaluations(evaluations, options.plots)
    if options.export_scores:
        api.export_scores(evaluations[0], options.export_scores)


def _reproduce(options: Namespace) -> None:
    with Progress() as job:
        for title, evaluation in api.reproduce(
            options.paper, options.scans, options.project, frames=options.frames, job=job
        ):
            print(f"{title}: {percent(evaluation.rank1)} (number {evaluation.number}; {evaluation.basis})", flush=True)


def _estimate(options: Namespace) -> Estimate:
    return api.estimate_training(options.project, **_chosen(options, "frames"))


def _warn_of_cost(options: Namespace) -> None:
    if (estimate := _estimate(options)).seconds > WORTH_A_WARNING_S:
        warn([f"unless it is in the cache, this takes {estimate}"])


def _chosen(options: Namespace, *names: str) -> dict[str, Any]:
    own = {name: getattr(options, name) for name in names}
    return {"method": options.method or DEFAULT_METHOD, "landmark_set": options.set, **own}


def _show(options: Namespace, data: object, *lines: str) -> None:
    print(json.dumps(data) if options.json else "\n".join(lines))


def _show_evaluation(options: Namespace, evaluation: Evaluation) -> None:
    headline = f"{evaluation.title}. {evaluation.basis}."
    _show(options, evaluation.as_json(), headline, *evaluation.notes, table((), evaluation.figures()))


def _check_outputs(options: Namespace) -> None:
    """Refuses a wrong suffix before the work starts, since that may take long."""
    for name, suffixes in (("report", [".html"]), ("plots", [*PLOT_KINDS]), ("export_scores", [*SCORE_SUFFIXES])):
        if path := getattr(options, name, None):
            require_suffix(Path(path), *suffixes)


def _report(options: Namespace, result: Evaluation | Explanation) -> None:
    if options.report:
        with Progress() as job:
            api.report(
                options.project,
                result,
                options.report,
                pseudonyms=options.pseudonyms,
                faces=not options.no_faces,
                job=job,
            )


COMMANDS: dict[str, Callable[[Namespace], None]] = {
    "gallery": _gallery,
    "train": _train,
    "identify": _identify,
    "verify": _verify,
    "explain": _explain,
    "evaluate": _evaluate,
    "evaluations": _evaluations,
    "reproduce": _reproduce,
}
