"""From a program's final output to the answer's text."""

from itertools import groupby

import numpy as np
from torch import Tensor

from model.core.language import Type
from model.core.mentions import format_number
from model.core.text import whole_words
from model.encoding.codes import SCALE, code_date
from model.encoding.features import Pieces
from model.paired import NEVER

SPAN_SLACK = 1.0  # in logits
ARGUMENT_CUT = 0.3  # words with this share of the peak attention are shown as the argument


def best_value(
    log_p: Tensor, codes: Tensor, root: Type, allow_zero: bool, signed: bool = False
) -> str:
    """The likeliest value among outcomes [K]."""
    weights, values = log_p.cpu().numpy(), codes.cpu().numpy()
    possible = weights > NEVER / 2
    if not allow_zero:
        possible &= values != 0
    if not possible.any():
        return ""
    distinct, group = np.unique(values[possible], return_inverse=True)
    mass = np.bincount(group, np.exp(weights[possible] - weights[possible].max()))
    code = int(distinct[mass.argmax()])
    # A negative difference is the same difference with its operands swapped.
    code = code if signed else abs(code)
    return str(code_date(code)) if root is Type.DATE else format_number(code / SCALE)


def best_spans(logits: Tensor, passage: Pieces, slack: float = 0.0) -> tuple[str, ...]:
    """The likeliest tagging with at least one wordpiece inside, for tag logits [T].

    The peak's neighbours join it while they are within `slack`, so that a name stays whole even
    when the model is unsure which name it is.
    """
    logits = logits[: len(passage)]
    near_peak = logits >= logits.max() - slack
    stretch = (~near_peak).cumsum(0)
    peak = near_peak & (stretch == stretch[logits.argmax()]) | (logits == logits.max())
    return tuple(dict.fromkeys(_runs((logits > 0) | peak, passage)))


def attended_words(attention: Tensor, question: Pieces) -> str:
    """A soft string argument, log attention [Q], as text."""
    weights = attention[: len(question)].exp()
    return " ".join(_runs(weights >= ARGUMENT_CUT * weights.max(), question))


def _runs(chosen: Tensor, pieces: Pieces) -> list[str]:
    """The text of each run of words that have a chosen wordpiece."""
    inside = {word for word, taken in zip(pieces.words, chosen.tolist(), strict=True) if taken}
    runs = [list(run) for taken, run in groupby(pieces.words, inside.__contains__) if taken]
    spans = whole_words(pieces.text, [(run[0][0], run[-1][1]) for run in runs])
    return [pieces.text[start:end] for start, end in spans]
