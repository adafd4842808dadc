"""Every step of an execution, for explanations and for measuring faithfulness."""

from dataclasses import dataclass
from itertools import count, takewhile

import torch
from torch import Tensor

from model.core.errors import InputError
from model.core.language import Node
from model.encoding.features import argument_pieces
from model.encoding.packing import Item
from model.nmn.exact.symbolic import Outcomes
from model.nmn.execution.executor import Step
from model.nmn.execution.trace import Trace
from model.nmn.modules.calls import GROUNDED, WINNER
from model.tensors import NEVER


@dataclass(frozen=True)
class StepOutput:
    """One node of one program. Tensors are on the CPU, without padding."""

    node: Node
    argument: Tensor  # [Q] the log attention over the question's wordpieces
    # By the node's type: an Attention's log weights [T], which need not sum to one; the tag
    # logits [T] of Spans; or else Outcomes, each field [K].
    output: Tensor | Outcomes
    grounded: tuple[Tensor, ...]  # [T] for each number or date that it read: t, as log mass
    winner: Tensor | None  # [2] for a comparison, the log chance that each input wins


def step_outputs(
    trace: Trace, question: int, item: Item, program: Node, arguments: Tensor
) -> tuple[StepOutput, ...]:
    """`arguments` is [nodes, Q]."""
    length, outputs = len(item.passage), []
    for at, node in enumerate(program.post_order()):
        key = question, at
        value = trace.gather([key])
        readings = takewhile(
            lambda noted: (question, at) in noted,  # noqa: B023
            (trace.notes[GROUNDED, number] for number in count()),
        )
        winners = trace.notes[WINNER, 0]
        outputs.append(
            StepOutput(
                node,
                arguments[at, : len(item.question)].cpu(),
                Outcomes(value.log_p[0].cpu(), value.codes[0].cpu())
                if isinstance(value, Outcomes)
                else value[0, :length].cpu(),
                tuple(noted.gather([key])[0, :length].cpu() for noted in readings),
                winners.gather([key])[0].cpu() if key in winners else None,
            )
        )
    return tuple(outputs)


def attend_as_typed(attention: Tensor, program: Node, steps: list[Step], item: Item) -> None:
    """Spread the log attention [S, Q] of each node that has an argument evenly over its words."""
    for node, step in zip(program.post_order(), steps, strict=True):
        if not node.argument.strip():
            continue
        if not (pieces := argument_pieces(node.argument, item.question)):
            raise InputError(
                f"{node.module}[{node.argument}]: an argument points at words of the question, "
                "which has none of these"
            )
        attention[step.emitted_at] = NEVER
        attention[step.emitted_at, pieces] = -torch.tensor(len(pieces)).log().item()
