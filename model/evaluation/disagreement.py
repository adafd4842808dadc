"""How far the steps of held-out questions agree with those of their probes."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import torch
from torch import Tensor

from model.core.language import parse
from model.core.tables import Probe, Question
from model.evaluation.intervals import Sums
from model.evaluation.predict import Predictor, Request
from model.paired import paired_loss


def agreement_sums(
    predictor: Predictor, questions: Sequence[Question], probes: Iterable[Probe]
) -> dict[str, Sums]:
    """`disagreement` and `net_agreement`, over the probes of `questions` that the run can run."""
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
    by_passage = defaultdict(list)
    for (((key, _, program), at), _), first, second in zip(ties, firsts, seconds, strict=True):
        if first is not None and second is not None:
            by_passage[key].append((str(list(program.post_order())[at]).lower(), first, second))
    losses, nets = {}, {}
    for key, tied in by_passage.items():
        steps, *sides = zip(*tied, strict=True)
        first, second = map(torch.stack, sides)
        losses[key] = paired_loss(first, second, reduction="sum").item(), len(tied)
        nets[key] = net_agreement(steps, first, second).sum().item(), len(tied)
    return {"disagreement": losses, "net_agreement": nets}


def net_agreement(steps: Sequence[str], first: Tensor, second: Tensor) -> Tensor:
    """In points [n], for the log weights [n, T] of one passage's tied steps and of their partners.

    It is the mass that a step shares with its partner, less what it shares with other steps'
    partners or with uniform attention. So attention that is vague, or ignores the question, has 0.
    """
    ours, theirs = first.softmax(-1), second.softmax(-1)
    shared = 1 - torch.cdist(ours, theirs, p=1) / 2  # [n, n]
    other = torch.tensor([[step != another for another in steps] for step in steps])
    with_others = (shared * other).sum(1) / other.sum(1).clamp(min=1)
    with_uniform = ours.clamp(max=1 / ours.shape[1]).sum(1)
    return 100 * (shared.diagonal() - torch.maximum(with_others, with_uniform))


def _outputs(
    predictor: Predictor, steps: list[tuple[Request, int]], hinted: bool
) -> list[Tensor | None]:
    asked = list(dict.fromkeys(request for request, _ in steps))
    ran = dict(zip(asked, predictor.inspect(asked, hinted=hinted), strict=True))
    return [ran[request].steps[at].output if ran[request].steps else None for request, at in steps]
