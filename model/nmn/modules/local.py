"""Small networks that read the passage around each wordpiece, once for each call.

A shared passage is encoded without its questions, so it is here that "Elam" and "field goal" are
seen together, and that a quarter's heading reaches the sentences below it.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import layer_norm, max_pool1d, normalize, one_hot, pad

from model.encoding.features import NO_STEM, WORD_SHAPES
from model.nmn.modules.calls import Calls, Scene
from model.tensors import normalised

WORD_CLASSES = 3  # learned kinds of question word, such as names and events
NEAR = 7  # wordpieces to each side
SCOPES = 3  # a word is matched here, near, or in the sentence
MATCH_FEATURES = (WORD_CLASSES + 2) * SCOPES
DILATIONS = (1, 2, 4, 8)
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
    passages = normalize(encoded.passages, dim=-1)[batch.rows]  # [N, T, H]
    cosine = normalize(encoded.questions, dim=-1) @ passages.mT  # [N, Q, T]
    here = torch.maximum(same.float(), cosine.relu() ** 4) * (content[:, :, None] & mask[:, None])
    near = max_pool1d(here, 2 * NEAR + 1, 1, NEAR)
    sentences = batch.sentences[batch.rows].clamp(min=0)[:, None].expand_as(here)
    best = torch.zeros_like(here).scatter_reduce(2, sentences, here, "amax")
    found = torch.cat([here, near, best.gather(2, sentences)], dim=-1)
    return Matches(found, content.float(), 1 / same.sum(-1).clamp(min=1))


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

    def forward(self, calls: Calls, *extra: Tensor) -> Tensor:
        """Each of `extra` is more features, [n, T, F]."""
        scene, keep = calls.scene, calls.mask[..., None]
        plain, gated = self.piece(scene.encoded.passages).chunk(2, dim=-1)  # [B, T, size]
        plain = plain + self.shape(scene.batch.word_shapes)
        # Words outside the argument matter too: "threw" says whom `project[Who]` points to.
        focus = normalised(
            self.focus(calls.words).mT, scene.batch.question_mask[calls.questions, None]
        )
        query = torch.cat([calls.query, (focus.exp() @ calls.words).squeeze(1)], dim=-1)
        shift, gate = self.query(query)[:, None].chunk(2, dim=-1)  # [n, 1, size]
        state = self.signals(torch.cat([self._matches(calls), *extra], dim=-1)) + shift
        state = state + plain.index_select(0, calls.rows) + gated.index_select(0, calls.rows) * gate
        for layer, step in zip(self.layers, self.dilations, strict=True):
            active = pad(state.relu() * keep, (0, 0, step, step))
            around = [active[:, at * step : at * step + keep.shape[1]] for at in range(3)]
            state = state + layer(torch.cat(around, dim=-1))
        return state.relu()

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

    def __init__(self, width: int, size: int) -> None:
        super().__init__()
        self.reader = LocalReader(width, size, DILATIONS)
        self.score = _silent(nn.Linear(size, 1))

    def forward(self, calls: Calls) -> Tensor:
        return self.score(self.reader(calls)).squeeze(-1)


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
        pooled = features.new_zeros(len(features), int(sentences.max()) + 1, features.shape[2])
        pooled = pooled.scatter_reduce(
            1, sentences[..., None].expand_as(features), features, "amax"
        )
        # What all sentences share would saturate the GRU, which then passes half of everything.
        count = sentences.amax(1)[:, None, None] + 1
        apart = layer_norm(pooled - pooled.sum(1, keepdim=True) / count, pooled.shape[2:])
        return GATE_GAIN * self.score(self.so_far(apart)[0]).squeeze(-1).gather(1, sentences)


class LocalProject(nn.Module):
    """The logit of each wordpiece being what an attention points to: [n, T]."""

    def __init__(self, width: int, size: int) -> None:
        super().__init__()
        self.reader = LocalReader(width, size, DILATIONS, extra=2 * len(DECAYS) + 2)
        self.score = _silent(nn.Linear(size, 1))

    def forward(self, calls: Calls, attention: Tensor) -> Tensor:
        height = attention - attention.amax(-1, keepdim=True)  # [n, T]
        sentences = one_hot(calls.scene.batch.sentences[calls.rows].clamp(min=0)).float()
        own = height.exp()[..., None]
        in_sentence = sentences @ (sentences.mT @ own)  # [n, T, 1]
        reach = torch.cat([_reach(height), _reach(height.flip(1)).flip(1)], dim=-1)
        features = self.reader(calls, 2 * own, in_sentence.log1p(), reach.log1p())
        # Far from the input nothing scores well, so the input cannot be ignored.
        nearness = (reach.mean(-1) + 1e-4).log()
        return self.score(features).squeeze(-1) + nearness - 3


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
