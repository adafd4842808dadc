"""The whole job from Python, on a small CSV of made-up company reports.

It builds a version, trains and scores a module network, asks it questions, and then trains a model
of its own on the same pairs. So few questions show the calls, and teach neither model much.
"""

import argparse
import zlib
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from torch.utils.data import DataLoader

import paired_nmn
from paired_nmn import paired_loss

BUCKETS, WIDTH = 1000, 16  # words are hashed, and 0 is padding


def word_ids(texts: list[str]) -> Tensor:
    ids = [[1 + zlib.crc32(word.encode()) % BUCKETS for word in text.split()] for text in texts]
    return pad_sequence(list(map(torch.tensor, ids)), batch_first=True)


def train_own_model(dataset: paired_nmn.PairedDataset, epochs: int = 20) -> list[float]:
    """Teach a question and its partner to attend to the same words. Returns each epoch's loss.

    A real model would add its loss on `batch.answers[: batch.size]`.
    """
    torch.manual_seed(0)
    read = nn.Embedding(BUCKETS + 1, WIDTH)
    ask = nn.EmbeddingBag(BUCKETS + 1, WIDTH, padding_idx=0)
    optimizer = torch.optim.Adam([*read.parameters(), *ask.parameters()], lr=0.02)
    totals = [0.0] * epochs
    for epoch in range(epochs):
        for batch in DataLoader(dataset, batch_size=8, shuffle=True):
            passages, questions = word_ids(batch.passages), word_ids(batch.questions)
            attention = (read(passages) * ask(questions)[:, None]).sum(-1)  # [rows, words]
            mask = passages[batch.first] > 0
            loss = paired_loss(attention[batch.first], attention[batch.second], mask)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            totals[epoch] += loss.item()
    return totals


def main(out: Path, **settings: object) -> None:
    version = paired_nmn.build(
        train=Path(__file__).with_name("reports.csv"),
        sources="template",
        artifacts=out / "artifacts",
    )
    run = paired_nmn.train(version, out / "run", overwrite=True, **settings)

    scores = paired_nmn.evaluate(run, html=out / "errors.html")
    print(f"F1 {scores.f1:.1f} on {scores.questions} questions. The worst:")
    print(scores.details.nsmallest(3, "f1")[["question", "gold", "prediction"]])

    passage = "Ibis Tools opened a plant in Split. The firm has 420 employees."
    questions = ["How many plants did Ibis Tools open?", "How many employees does it have?"]
    for result in run.ask(passage, questions):
        print(result.question, result.answer, result.program)

    losses = train_own_model(paired_nmn.PairedDataset(version))
    print(f"Our own model's paired loss went from {losses[0]:.3f} to {losses[-1]:.3f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("runs/own-data"), help="a folder to fill")
    main(parser.parse_args().out)
