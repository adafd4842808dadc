"""The paired loss on held-out questions, against their probes."""

from collections.abc import Iterable, Sequence
from typing import cast

from torch import Tensor

from model.core.language import parse
from model.core.tables import Probe, Question
from model.evaluation.predict import Predictor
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
    asked = list(dict.fromkeys(request for tie in ties for request, _ in tie))
    executions = dict(zip(asked, predictor.inspect(asked), strict=True))
    losses = []
    for tie in (tie for tie in ties if all(executions[request].steps for request, _ in tie)):
        a, b = (cast(Tensor, executions[request].steps[node].output) for request, node in tie)
        losses.append(paired_loss(a[None], b[None]).item())
    return losses
