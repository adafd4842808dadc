"""Answering a comparison with the option that wins it."""

from collections.abc import Sequence

from model.core.language import Node
from model.core.metric import compare
from model.core.tables import Answer
from model.nmn.execution.executor import Step
from model.nmn.execution.trace import Trace
from model.nmn.modules.calls import WINNER

# The way down to an option: each comparison on it, by post-order index, and the input that wins.
Route = tuple[tuple[int, int], ...]


def options(steps: Sequence[Step]) -> dict[Route, int]:
    """The `find` of each option, for a program that is `spans` of a comparison."""

    def below(node: int, route: Route) -> dict[Route, int]:
        module, inputs, _ = steps[node]
        if "-compare-" in module:
            return below(inputs[0], (*route, (node, 0))) | below(inputs[1], (*route, (node, 1)))
        return below(inputs[0], route) if inputs else {route: node}

    root = steps[-1]
    compares = root.module == "spans" and "-compare-" in steps[root.inputs[0]].module
    return below(root.inputs[0], ()) if compares else {}


def gold_route(program: Node, steps: Sequence[Step], answer: Answer) -> Route:
    """To the option that is most like the answer. Empty where none stands out."""
    nodes = list(program.post_order())
    likeness = {
        route: compare([nodes[find].argument], [" ".join(answer.strings)])[0]
        for route, find in options(steps).items()
    }
    best = [route for route, f1 in likeness.items() if f1 == max(likeness.values())]
    return best[0] if len(best) == 1 else ()


def winning_option(trace: Trace, question: int, steps: Sequence[Step]) -> tuple[float, int] | None:
    """The log chance and the `find` of the likeliest option, if the program offers any."""
    found, winners = options(steps), trace.notes[WINNER, 0]

    def log_chance(route: Route) -> float:
        return sum(
            float(winners.gather([(question, node)])[0].log_softmax(-1)[side])
            for node, side in route
        )

    best = max(found, key=log_chance, default=None)
    return None if best is None else (log_chance(best), found[best])
