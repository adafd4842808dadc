"""Train a Hugging Face encoder to count, with and without our pairs: python hugging_face.py [MODEL]

The model looks at the passage with one attention, and counts from what it sees. A question and its
partner are about the same things, so they should look at the same tokens.
"""

import sys

import torch
from torch.nn.functional import cross_entropy
from torch.utils.data import DataLoader
from transformers import AutoModel, AutoTokenizer

from paired_nmn import PairedDataset, paired_loss

NAME = sys.argv[1] if len(sys.argv) > 1 else "sentence-transformers/all-MiniLM-L6-v2"
DIGITS = {(str(digit),): digit for digit in range(10)}
OPTIONS = {"padding": True, "truncation": "only_second", "max_length": 256, "return_tensors": "pt"}
tokenizer = AutoTokenizer.from_pretrained(NAME)


class Counter(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.encoder = AutoModel.from_pretrained(NAME, use_kernels=False)
        self.look, self.count = (
            torch.nn.Linear(self.encoder.config.hidden_size, n) for n in (1, 10)
        )

    def forward(self, batch):
        """Each row's count, and where the two sides of each pair look, with their mask."""
        inputs = tokenizer(batch.questions, batch.passages, **OPTIONS)
        states = self.encoder(**inputs).last_hidden_state  # [rows, tokens, H]
        scores = self.look(states).squeeze(-1).masked_fill(inputs["attention_mask"] == 0, -1e4)
        seen = (scores.softmax(-1)[..., None] * states).sum(1)  # [rows, H]
        return self.count(seen), batch.lined_up(scores, inputs)


results = []
for name, weight in (("without the tie", 0), ("with the tie", 1)):
    torch.manual_seed(0)
    model = Counter()
    optimizer = torch.optim.AdamW(model.parameters(), 1e-4)
    for batch in DataLoader(PairedDataset("latest"), batch_size=8, shuffle=True):
        counts, sides = model(batch)
        gold = torch.tensor([DIGITS.get(answer, -100) for answer in batch.answers])  # -100: skipped
        answers, tie = (
            cross_entropy(counts, gold, reduction="sum") / batch.size,
            paired_loss(*sides),
        )
        (answers + weight * tie).backward()
        optimizer.step()
        optimizer.zero_grad()
        print(f"answer loss {answers:.3f}, paired loss {tie:.4f}")

    apart, uneven = [], []  # even attention would agree with itself, and teach nothing
    for batch in DataLoader(PairedDataset("latest", split="validation"), batch_size=8):
        with torch.no_grad():
            _, (first, second, mask) = model(batch)
        apart.append(paired_loss(first, second, mask, reduction="none"))
        uneven.append(paired_loss(first, torch.zeros_like(first), mask, reduction="none"))
    results.append(
        f"Trained {name}, attention differs by {torch.cat(apart).mean():.4f} from that of "
        f"held-out partners, and by {torch.cat(uneven).mean():.4f} from even attention."
    )
print(*results, sep="\n")
