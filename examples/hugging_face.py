"""Train a Hugging Face encoder to count, with our pairs: python hugging_face.py [MODEL]

The model looks at the passage with one attention, and counts from what it sees. A question and its
partner are about the same things, so they should look at the same tokens.
"""

import sys

import torch
from torch.utils.data import DataLoader
from transformers import AutoModel, AutoTokenizer

from paired_nmn import PairedDataset, paired_loss

name = sys.argv[1] if len(sys.argv) > 1 else "sentence-transformers/all-MiniLM-L6-v2"
tokenizer, encoder = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name)
look, count = (torch.nn.Linear(encoder.config.hidden_size, size) for size in (1, 10))
optimizer = torch.optim.AdamW(torch.nn.ModuleList([encoder, look, count]).parameters(), 1e-4)
digits = {(str(digit),): digit for digit in range(10)}

for batch in DataLoader(PairedDataset("latest"), batch_size=8, shuffle=True):
    inputs = tokenizer(
        batch.questions,
        batch.passages,
        padding=True,
        truncation="only_second",
        max_length=256,
        return_tensors="pt",
    )
    states = encoder(**inputs).last_hidden_state  # [rows, tokens, H]
    scores = look(states).squeeze(-1).masked_fill(inputs["attention_mask"] == 0, -1e4)
    seen = (scores.softmax(-1)[..., None] * states).sum(1)  # [rows, H]
    gold = torch.tensor([digits.get(answer, -100) for answer in batch.answers])  # -100 is skipped
    answers = torch.nn.functional.cross_entropy(count(seen), gold, reduction="sum") / batch.size
    agreement = paired_loss(*batch.lined_up(scores, inputs))
    (answers + agreement).backward()
    optimizer.step()
    optimizer.zero_grad()
    print(f"answer loss {answers:.3f}, paired loss {agreement:.4f}")
