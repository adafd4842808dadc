"""Small networks that read the passage around each wordpiece, once for each call.

A shared passage is encoded without its questions, so it is here that "Elam" and "field goal" are
seen together, and that a quarter's heading reaches the sentences below it.
"""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import conv2d, embedding, layer_norm, max_pool1d, normalize

from model.encoding.features import NO_STEM, WORD_SHAPES
from model.encoding.hints import HINTS
from model.nmn.modules.calls import Calls, Scene
from model.tensors import normalised

WORD_CLASSES = 3  # learned kinds of question word, such as names and events
NEAR = 7  # wordpieces to each side
SCOPES = 3  # a word is matched here, near, or in the sentence
MATCH_FEATURES = (WORD_CLASSES + 2) * SCOPES
DILATIONS = (1, 2, 4, 8)
LINE_STEP = 1024  # convolutions are compiled for each length that they meet
GATE_GAIN = 4.0  # a GRU's state is at most 1, and a gate must be able to shut
DECAYS = (3.0, 10.0, 30.0)  # wordpieces over which an attention's reach falls by e


class Matches(NamedTuple):
    found: Tensor  # [N, Q, SCOPES * T] how well each question word is matched, from 0 to 1
    content: Tensor  # [N, Q] 1 for a content word
    rarity: Tensor  # [N, Q] one over the number of its matches


@torch.no_grad()
def match_words(scene: Scene) -> Matches:
    batch, encoded = scene.batch, scene.encoded
    content, mask = batch.question_stems > NO_STEM, batch.passage_mask[batch.rows]
    same = batch.question_stems[:, :, None] == batch.passage_stems[batch.rows][:, None]
    questions, cosine = normalize(encoded.questions, dim=-1), same.new_zeros(same.shape).float()
    for passage, group in zip(encoded.passages, batch.groups, strict=True):
        length = batch.lengths[group[0]]
        cosine[group, :, :length] = questions[group] @ normalize(passage[:length], dim=-1).T
    here = torch.maximum(same.float(), cosine.relu() ** 4) * (content[:, :, None] & mask[:, None])
    near = max_pool1d(here, 2 * NEAR + 1, 1, NEAR)
    sentences = batch.sentences[batch.rows].clamp(min=0)[:, None].expand_as(here)
    best = torch.zeros_like(here).scatter_reduce(2, sentences, here, "amax")
    found = torch.cat([here, near, best.gather(2, sentences)], dim=-1)
    return Matches(found, content.float(), 1 / same.sum(-1).clamp(min=1))


class _Line(NamedTuple):
    """All calls' wordpieces end to end, with gaps, so that a long passage pads no other."""

    call: Tensor  # [L]
    in_calls: Tensor  # [L] places in [n * T]
    in_passages: Tensor  # [L] places in [B * T]
    real: Tensor  # [L, 1] false in a gap
    slots: Tensor  # [n, T] places in the line

    @classmethod
    def of(cls, calls: Calls) -> "_Line":
        (count, width), gap = calls.mask.shape, max(DILATIONS)
        lengths = calls.mask.sum(1)
        ends = (lengths + gap).cumsum(0)
        starts, size = ends - lengths - gap, calls.wordpieces + gap * count
        slot = torch.arange(size + -size % LINE_STEP, device=ends.device)
        call = torch.searchsorted(ends, slot, right=True).clamp(max=count - 1)
        place = slot - starts[call]
        real, place = place < lengths[call], place.clamp(max=width - 1)
        slots = starts[:, None] + torch.arange(width, device=ends.device) * calls.mask
        return cls(
            call, call * width + place, calls.rows[call] * width + place, real[:, None], slots
        )


def _rows(table: Tensor, index: Tensor) -> Tensor:
    """In fp32, since a row's gradient is a sum of hundreds."""
    return table.float().index_select(0, index).to(table.dtype)


def _convolved(line: Tensor, layer: Any, step: int) -> Tensor:
    """A linear layer over each row [L, size] and its neighbours at this distance."""
    kernel = layer.weight.view(len(layer.weight), 1, 3, -1).permute(0, 3, 1, 2)
    image = line[None, None].permute(0, 3, 1, 2)  # channels last, which needs no copy
    output = conv2d(image, kernel, layer.bias, padding=(0, step), dilation=(1, step))
    return output.permute(0, 2, 3, 1).flatten(0, 2)


class LocalReader(nn.Module):
    """Features [n, T, size] of each wordpiece and its neighbours, given a call's argument."""

    def __init__(self, width: int, size: int, dilations: tuple[int, ...], extra: int = 0) -> None:
        super().__init__()
        self.dilations = dilations
        self.piece = nn.Linear(width, 2 * size)
        self.shape = nn.Embedding(WORD_SHAPES, size)
        self.focus = nn.Linear(width, 1, bias=False)
        self.query = nn.Linear(2 * width, 2 * size)
        self.word_class = nn.Linear(width, WORD_CLASSES)
        self.signals = nn.Linear(MATCH_FEATURES + extra, size)
        self.layers = nn.ModuleList(nn.Linear(3 * size, size) for _ in dilations)
        nn.init.normal_(self.shape.weight, std=0.1)
        nn.init.normal_(self.signals.weight, std=0.5)

    def forward(self, calls: Calls, *extra: Tensor, head: nn.Module | None = None) -> Tensor:
        """Each of `extra` is more features, [n, T, F]. `head` is applied to the result."""
        scene, line = calls.scene, _Line.of(calls)
        # Words outside the argument matter too: "threw" says whom `project[Who]` points to.
        focus = normalised(
            self.focus(calls.words).mT, scene.batch.question_mask[calls.questions, None]
        )
        query = torch.cat([calls.query, (focus.exp() @ calls.words).squeeze(1)], dim=-1)
        signals = torch.cat([self._matches(calls), *extra], dim=-1).flatten(0, 1)
        with torch.autocast(signals.device.type, torch.bfloat16, scene.bf16):
            pieces = self.piece(scene.encoded.passages).flatten(0, 1)  # [B * T, 2 * size]
            shapes = self.shape(scene.batch.word_shapes).flatten(0, 1).to(pieces.dtype)
            plain, gated = pieces.chunk(2, dim=-1)
            shift, gate = self.query(query).chunk(2, dim=-1)  # [n, size]
            state = self.signals(signals.index_select(0, line.in_calls))  # [L, size]
            state = state + _rows(shift, line.call) + _rows(plain + shapes, line.in_passages)
            state = state + _rows(gated, line.in_passages) * _rows(gate, line.call)
            for layer, step in zip(self.layers, self.dilations, strict=True):
                state = state + _convolved((state * line.real).relu(), layer, step)
        state = state.relu().float()
        return embedding(line.slots, head(state) if head else state)

    def _matches(self, calls: Calls) -> Tensor:
        """The share that is matched of each class of the argument's words, of its rare words, and
        of the whole question: [n, T, MATCH_FEATURES]."""
        scene = calls.scene
        if scene.matches is None:
            scene.matches = match_words(scene)
        found, content, rarity = (part.index_select(0, calls.questions) for part in scene.matches)
        held = (calls.argument / calls.argument.amax(-1, keepdim=True) * content)[..., None]
        classes = self.word_class(calls.words).softmax(-1)  # [n, Q, WORD_CLASSES]
        weights = torch.cat([held * classes, held * rarity[..., None], content[..., None]], dim=-1)
        shares = (weights / (weights.sum(1, keepdim=True) + 0.5)).mT @ found
        return shares.view(len(found), MATCH_FEATURES, -1).mT


class LocalFind(nn.Module):
    """A correction to each wordpiece's score: [n, T]."""

    def __init__(self, width: int, size: int, hinted: bool) -> None:
        super().__init__()
        self.hints = HINTS * hinted
        self.reader = LocalReader(width, size, DILATIONS, extra=self.hints)
        self.score = _silent(nn.Linear(size, 1))

    def forward(self, calls: Calls) -> Tensor:
        return self.reader(calls, calls.hints[..., : self.hints], head=self.score).squeeze(-1)


class LocalFilter(nn.Module):
    """The logit of each wordpiece's sentence passing, given those before it too: [n, T]."""

    def __init__(self, width: int, size: int) -> None:
        super().__init__()
        self.reader = LocalReader(width, size, DILATIONS[:1])
        self.so_far = nn.GRU(size, size, batch_first=True)
        self.score = nn.Linear(size, 1)

    def forward(self, calls: Calls) -> Tensor:
        features = self.reader(calls) * calls.mask[..., None]
        sentences = calls.scene.batch.sentences[calls.rows].clamp(min=0)  # [n, T]
        pooled = features.new_zeros(len(features), calls.most_sentences, features.shape[2])
        pooled = pooled.scatter_reduce(
            1, sentences[..., None].expand_as(features), features, "amax"
        )
        # What all sentences share would saturate the GRU, which then passes half of everything.
        count = sentences.amax(1)[:, None, None] + 1
        apart = layer_norm(pooled - pooled.sum(1, keepdim=True) / count, pooled.shape[2:])
        return GATE_GAIN * self.score(self.so_far(apart)[0]).squeeze(-1).gather(1, sentences)


class LocalProject(nn.Module):
    """The logit of each wordpiece being what an attention points to: [n, T]."""

    def __init__(self, width: int, size: int, hints: int) -> None:
        super().__init__()
        self.reader = LocalReader(width, size, DILATIONS, extra=2 * len(DECAYS) + 2 + hints)
        self.hints = hints
        self.score = _silent(nn.Linear(size, 1))

    def forward(self, calls: Calls, attention: Tensor) -> Tensor:
        height = attention - attention.amax(-1, keepdim=True)  # [n, T]
        places = calls.scene.batch.sentences[calls.rows].clamp(min=0)[..., None]
        sentences = (places == torch.arange(calls.most_sentences, device=places.device)).float()
        own = height.exp()[..., None]
        in_sentence = sentences @ (sentences.mT @ own)  # [n, T, 1]
        reach = torch.cat([_reach(height), _reach(height.flip(1)).flip(1)], dim=-1)
        extra = 2 * own, in_sentence.log1p(), reach.log1p(), calls.hints[..., : self.hints]
        # Far from the input nothing scores well, so the input cannot be ignored.
        nearness = (reach.mean(-1) + 1e-4).log()
        return self.reader(calls, *extra, head=self.score).squeeze(-1) + nearness - 3


def _reach(height: Tensor) -> Tensor:
    """The attention at or before each position, faded by distance: [n, T, len(DECAYS)]."""
    positions = torch.arange(height.shape[1], device=height.device)
    fade = positions[:, None] / height.new_tensor(DECAYS)  # [T, len(DECAYS)]
    return ((height[..., None] + fade).logcumsumexp(1) - fade).exp()


def _silent(layer: nn.Linear) -> nn.Linear:
    """So that training starts from the built-in word and distance scores."""
    nn.init.normal_(layer.weight, std=0.01)
    nn.init.zeros_(layer.bias)
    return layer
