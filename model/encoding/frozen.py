"""What the encoder's frozen layers give for a run's passages and questions, computed once.

With shared encoding, a passage's vectors depend on nothing else, and a question's on its passage
alone. So any batch can be put together from stretches that were computed in other company.
"""

import hashlib
import weakref
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from typing import BinaryIO

import torch
import transformers
from torch import Tensor
from tqdm import tqdm

from model.cache import kept_file
from model.encoding.encoder import Encoder
from model.encoding.features import PassagePieces
from model.encoding.packing import Batch, Item, Packer

Stretch = PassagePieces | Item
CPU = torch.device("cpu")
# What a configuration says of the layers that their weights do not.
_ARITHMETIC = ("model_type", "num_attention_heads", "hidden_act", "activation", "layer_norm_eps")


class FrozenStates:
    """They stay in a file, since all of DROP's would take gigabytes of memory."""

    def __init__(self, encoder: Encoder, pack: Packer, items: Iterable[Item]) -> None:
        self.encoder, self.pack, self.dtype = encoder, pack, encoder.arithmetic(CPU)
        self.row_bytes = encoder.width * self.dtype.itemsize
        self.groups: dict[PassagePieces, list[Item]] = defaultdict(list)
        for item in dict.fromkeys(items):
            self.groups[item.passage].append(item)
        order: list[Stretch] = []
        for passage, asked in self.groups.items():
            order += [passage, *asked]
        self.starts = dict(zip(order, accumulate(map(self._size, order), initial=0), strict=False))
        self.file = kept_file("states", self._identity(), Path(__file__).parent, self._write)
        if self.file:
            weakref.finalize(self, self.file.close)

    def of(self, items: Sequence[Item], batch: Batch) -> Tensor | None:
        """[L, H] for the batch that these items were packed into, if all of them are kept."""
        if not self.file or any(item not in self.starts for item in items):
            return None
        states = bytearray(len(batch.token_ids) * self.row_bytes)  # the filler stays zero
        for stretch, rows in self._stretches(items, batch):
            self.file.seek(self.starts[stretch] * self.row_bytes)
            place = slice(rows.start * self.row_bytes, rows.stop * self.row_bytes)
            states[place] = self.file.read(place.stop - place.start)
        return torch.frombuffer(states, dtype=self.dtype).view(-1, self.encoder.width).float()

    def _size(self, stretch: Stretch) -> int:
        """With a [CLS] and a [SEP] around the question, or around each window."""
        if isinstance(stretch, Item):
            return len(stretch.question) + 2
        return len(stretch) + 2 * len(self.pack.windows(stretch.ids))

    def _stretches(self, items: Sequence[Item], batch: Batch) -> Iterator[tuple[Stretch, slice]]:
        start = 0
        for group in batch.groups:
            packed: list[Stretch] = [items[group[0]].passage, *(items[at] for at in group)]
            for stretch in packed:
                yield stretch, slice(start, start := start + self._size(stretch))

    def _identity(self) -> list[object]:
        weights = hashlib.sha256()
        for weight in self.encoder.transformer.parameters():
            if not weight.requires_grad:
                weights.update(weight.detach().contiguous().numpy())
        texts = [(key.ids, [i.question.ids for i in asked]) for key, asked in self.groups.items()]
        layout = self.pack.window, self.pack.passage_start, self.pack.layout.budget
        config = [getattr(self.encoder.config, name, None) for name in _ARITHMETIC]
        marks = self.encoder.tokenizer.cls_token_id, self.encoder.tokenizer.sep_token_id
        libraries = torch.__version__, transformers.__version__
        return [weights.hexdigest(), config, marks, layout, self.dtype, libraries, texts]

    @torch.no_grad()
    def _write(self, file: BinaryIO) -> None:
        groups = self.groups.values()
        for items in tqdm(groups, "Running the frozen layers", leave=False, delay=2, mininterval=1):
            batch = self.pack(items, CPU)
            states = self.encoder.read_frozen(batch).to(self.dtype).view(torch.uint8)
            for rows in dict(self._stretches(items, batch)).values():  # one copy of the passage
                file.write(states[rows].numpy().tobytes())
