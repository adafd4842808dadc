"""The paired objective on a model that is no module network: an attention classifier.

Each sequence has one word that decides its label, among noise. In the labelled sequences a
shortcut word gives the label away too, and at test time it does not. A partner is the same
sequence with the other shortcut word, and has no label. Tying the two pooled vectors, an
intermediate output, moves the attention off the shortcut.
"""

import torch
from torch import Tensor, nn

from model.paired import paired_loss, squared_error

CUES, SHORTCUTS, WORDS = 40, 2, 80  # word ids: cues, then shortcuts, then noise
LENGTH, WIDTH = 8, 8


class Classifier(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embed = nn.Embedding(WORDS, WIDTH)
        self.score, self.label = nn.Linear(WIDTH, 1), nn.Linear(WIDTH, 2)

    def pool(self, words: Tensor) -> Tensor:
        """Words [n, LENGTH] to their attention-weighted mean [n, WIDTH]."""
        vectors = self.embed(words)
        return (self.score(vectors).softmax(1) * vectors).sum(1)


def sequences(n: int, shortcut_works: bool) -> tuple[Tensor, Tensor]:
    words = torch.randint(CUES + SHORTCUTS, WORDS, (n, LENGTH))
    words[:, 0] = torch.randint(CUES, (n,))
    labels = words[:, 0] % 2
    words[:, 1] = CUES + (labels if shortcut_works else torch.randint(2, (n,)))
    return words, labels


def accuracy(pair_weight: float) -> float:
    torch.manual_seed(0)
    classifier = Classifier()
    optimizer = torch.optim.Adam(classifier.parameters(), lr=0.05)
    for _ in range(200):
        words, labels = sequences(32, shortcut_works=True)
        partners = words.clone()
        partners[:, 1] = CUES + (words[:, 1] == CUES)
        ours, theirs = classifier.pool(words), classifier.pool(partners)
        loss = nn.functional.cross_entropy(classifier.label(ours), labels)
        loss = loss + pair_weight * paired_loss(ours, theirs, agreement=squared_error)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
    words, labels = sequences(1000, shortcut_works=False)
    predicted = classifier.label(classifier.pool(words)).argmax(-1)
    return (predicted == labels).float().mean().item()


if __name__ == "__main__":
    print(f"Accuracy without pairs: {accuracy(0):.0%}")
    print(f"Accuracy with pairs: {accuracy(1):.0%}")
