"""The paired loss on held-out questions, against their probes."""

from collections.abc import Iterable, Sequence

from torch import Tensor

from model.core.language import parse
from model.core.tables import Probe, Question
from model.evaluation.predict import Predictor, Request
from model.paired import paired_loss


def probe_losses(
    predictor: Predictor, questions: Sequence[Question], probes: Iterable[Probe]
) -> list[float]:
    """KL(a || b) + KL(b || a) for each probe of `questions` whose modules the run has."""
    by_id = {question.question_id: question for question in questions}
    ties = []
    for probe in probes:
        if (question := by_id.get(probe.question_id)) and question.program:
            ours = question.passage_id, question.question, parse(question.program)
            theirs = question.passage_id, probe.partner_question, parse(probe.partner_program)
            if not any(predictor.network.lacking(side[2]) for side in (ours, theirs)):
                ties.append(((ours, probe.node), (theirs, probe.partner_node)))
    # As in training, a question consults the reader and its partner does not.
    firsts = _outputs(predictor, [first for first, _ in ties], hinted=True)
    seconds = _outputs(predictor, [second for _, second in ties], hinted=False)
    return [
        paired_loss(a[None], b[None]).item()
        for a, b in zip(firsts, seconds, strict=True)
        if a is not None and b is not None
    ]


def _outputs(
    predictor: Predictor, steps: list[tuple[Request, int]], hinted: bool
) -> list[Tensor | None]:
    asked = list(dict.fromkeys(request for request, _ in steps))
    ran = dict(zip(asked, predictor.inspect(asked, hinted=hinted), strict=True))
    return [ran[request].steps[at].output if ran[request].steps else None for request, at in steps]
