"""The reference for the batched executor: one program at a time, in probabilities, by loops."""

import itertools
from collections import defaultdict

import torch

from model.nmn.features import SCALE, code_date
from model.nmn.modules import OVERLAP_REACH


class PlainExecutor:
    """Attentions are weights [T]. Numbers, dates and counts are {code: probability}."""

    def __init__(self, network, item):
        self.net, self.settings, self.item = network.neural_modules, network.settings, item
        self.network, self.scene = network, network.encode([item])
        self.p = self.scene.encoded.passages[0]

    def run(self, program):
        """Every node's output, in post-order."""
        actions, steps = self.network.grammar.derive(program)
        scene = self.scene
        attention = self.network.parser(scene.encoded, scene.batch.question_mask, [actions])[1][0]
        outputs, stack = [], []
        for node, step in zip(program.post_order(), steps, strict=True):
            self.alpha = attention[step].exp()
            self.q = self.alpha @ scene.encoded.questions[0]
            inputs = [stack.pop() for _ in node.children][::-1]
            stack.append(self.apply(node.module, *inputs))
            outputs.append(stack[-1])
        return outputs

    def apply(self, module, x=None, y=None):
        mask = torch.ones(1, len(self.p), dtype=torch.bool)
        match module.split("-"):
            case ["find"]:
                return self.find()
            case ["filter"]:
                kept = x * self.gates()
                return kept if self.net.memberships else kept / kept.sum()
            case ["project"]:
                return x @ self.alignment("pieces", list(range(len(self.p))))
            case ["find", "max" | "min" as which, "num"]:
                return self.extreme(x / x.sum(), which)
            case [kind, "compare", direction]:
                kind = {"num": "numbers", "date": "dates"}[kind]
                pairs = list(both(self.values(x, kind), self.values(y, kind)))
                less = sum(p for a, b, p in pairs if a < b)
                more = sum(p for a, b, p in pairs if a > b)
                first, second = (less, more) if direction == "lt" else (more, less)
                return first * x / x.sum() + second * y / y.sum()
            case ["find", kind]:
                return self.values(x, {"num": "numbers", "date": "dates"}[kind])
            case ["implicit", "num"]:
                return dict(
                    zip((0, 100 * SCALE), self.net.implicit(self.q).softmax(-1), strict=True)
                )
            case ["time", "diff"]:
                return years(self.values(x, "dates"), self.values(y, "dates"))
            case ["time", "diff", "single"]:
                return years(self.values(x, "end"), self.values(x, "start"))
            case ["num", operation]:
                return summed((a + b if operation == "add" else a - b, p) for a, b, p in both(x, y))
            case ["count"]:
                mean = self.net.counter(x.clamp(min=1e-37).log()[None], mask)[0]
                mean = 9 if mean > 10 else mean
                bell = (-((torch.arange(10) - mean) ** 2) / self.settings.count_spread).softmax(-1)
                return {k * SCALE: bell[k] for k in range(10)}
            case ["spans"]:
                return self.net.tagger(x.clamp(min=1e-37).log()[None], mask)[0].sigmoid()

    def find(self):
        scores = self.p @ self.net.find_query(self.q) * self.settings.score_scale
        if self.settings.word_overlap:
            weights = defaultdict(float)
            for stem, weight in zip(self.item.question.stems, self.alpha, strict=True):
                weights[stem] += (weight / self.alpha.max()).item() * bool(stem)
            shared = torch.tensor([[min(weights[s], 1.0) for s in self.item.passage.stems]])
            kernel = self.net.overlap_kernel[None, None]
            scores = scores + torch.conv1d(shared, kernel, padding=OVERLAP_REACH)[0]
        return (
            (scores + self.net.find_bias).sigmoid() if self.net.memberships else scores.softmax(0)
        )

    def gates(self):
        gates, sentences = [], self.item.passage.sentences
        for sentence in sentences:
            members = [at for at, other in enumerate(sentences) if other == sentence]
            s = self.p[members[0]] + self.p[members[-1]]
            gates.append(self.net.gate(torch.cat([self.q, s, self.q * s])).sigmoid())
        return torch.cat(gates)

    def alignment(self, kind, columns):
        bilinear = self.net.bilinears[kind if kind in ("start", "end") else "main"]
        w = torch.cat([bilinear.source.weight, bilinear.query.weight.T])  # [2H, H]
        sources = torch.cat([self.p, self.q.expand_as(self.p)], dim=1)
        scores = sources @ w @ self.p[columns].T * self.settings.score_scale
        if self.settings.distance_prior:
            ahead, behind, together = self.net.priors[kind].weights
            offset = torch.tensor(columns) - torch.arange(len(self.p))[:, None]
            sentences = torch.tensor(self.item.passage.sentences)
            scores = scores + ahead * offset.relu().log1p() + behind * (-offset).relu().log1p()
            scores = scores + together * (sentences[:, None] == sentences[columns])
        return scores.softmax(-1)

    def values(self, attention, kind):
        mentions = self.item.passage.numbers if kind == "numbers" else self.item.passage.dates
        mass = attention / attention.sum() @ self.alignment(kind, [m.position for m in mentions])
        return summed(zip([mention.code for mention in mentions], mass, strict=True))

    def extreme(self, attention, which):
        positions = [mention.position for mention in self.item.passage.numbers]
        alignment = self.alignment("numbers", positions[:: 1 if which == "max" else -1]).double()
        mass = attention.double() @ alignment
        through = mass.cumsum(0)
        chance = through**10 - (through - mass) ** 10
        return attention * (alignment @ (chance / mass)).float()


def both(x, y):
    return ((a, b, x[a] * y[b]) for a, b in itertools.product(x, y))


def summed(outcomes):
    total = defaultdict(float)
    for code, probability in outcomes:
        total[code] = total[code] + probability
    return dict(total)


def years(later, earlier):
    pairs = ((code_date(a).year, code_date(b).year, p) for a, b, p in both(later, earlier))
    return summed(((a - b) * SCALE, p) for a, b, p in pairs if a >= b > 0)
