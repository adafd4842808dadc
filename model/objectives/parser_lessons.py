"""Teaching the parser before the steps, on questions without their passages.

A parser needs a few thousand updates to tell "earlier" from "later". With a large encoder that
reads each passage anew, a whole run has fewer.
"""

import random
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from tqdm import tqdm, trange

from model.encoding.encoder import Encoded
from model.encoding.packing import Item
from model.nmn.network import Network
from model.objectives.losses import argument_loss
from model.objectives.targets import Supervised

BATCH = 32
RATE = 4e-3
ARGUMENT_WEIGHT = 2.7  # against the program's


def teach_parsing(
    network: Network, questions: Sequence[Supervised], steps: int, quiet: bool
) -> float | None:
    """Returns the mean chance of the gold programs of its last batch."""
    if not (steps and questions):
        return None
    rng, parser = random.Random(network.settings.seed), network.parser
    questions = rng.sample(questions, min(len(questions), BATCH * steps))
    lessons = list(zip(questions, _read_alone(network, questions, quiet), strict=True))
    optimizer = torch.optim.Adam(parser.parameters(), RATE, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, steps)
    for _ in trange(steps, desc="Pre-training the parser", disable=quiet, mininterval=1):
        asked, vectors = zip(*rng.choices(lessons, k=BATCH), strict=True)
        states = nn.utils.rnn.pad_sequence(list(vectors), batch_first=True)  # [N, 1 + Q, H]
        mask = states[:, 1:].any(-1)
        states = nn.functional.dropout(states, network.settings.state_dropout)
        encoded = Encoded(states[:, :0], states[:, 1:], states[:, 0])
        log_p, attention = parser(encoded, mask, [question.actions for question in asked])
        loss = -log_p.mean()
        if targets := [(at, *each) for at, q in enumerate(asked) for each in q.arguments]:
            rows, taken, pieces = map(list, zip(*targets, strict=True))
            loss += ARGUMENT_WEIGHT * argument_loss(attention[rows, taken], pieces, True).mean()
        loss.backward()
        nn.utils.clip_grad_norm_(parser.parameters(), 2.0)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
    return round(log_p.exp().mean().item(), 4)


@torch.no_grad()
def _read_alone(network: Network, questions: Sequence[Supervised], quiet: bool) -> list[Tensor]:
    """Each question's [CLS] and wordpieces: [1 + Q, H]."""
    nothing, states = network.featurize.passage(""), []
    for start in tqdm(range(0, len(questions), 2 * BATCH), "Reading questions", disable=quiet):
        items = [Item(nothing, q.item.question) for q in questions[start : start + 2 * BATCH]]
        _, words, summaries = network.encoder(network.pack(items, network.device))
        for item, row in zip(items, torch.cat([summaries[:, None], words], 1), strict=True):
            states.append(row[: 1 + len(item.question)].clone())
    return states
