"""The reference for the batched executor: one program at a time, in probabilities, by loops."""

import datetime
import itertools
import math
import operator
import re
from collections import defaultdict
from decimal import ROUND_HALF_UP, Decimal

import torch

from model.core.mentions.scores import find_plays, find_scores
from model.core.text import sentences
from model.encoding.codes import SCALE, code_date
from model.nmn.exact.sets import DOUBTFUL, SHARPNESS
from model.nmn.modules.alignment import DistancePrior
from model.nmn.modules.calls import Calls
from model.nmn.modules.local import LocalFilter
from model.nmn.modules.project import LocalProjection


class Read(dict):
    """Values that were read off the passage, with each mention's share as `by_mention`."""


class PlainExecutor:
    """Attentions are weights [T]. Numbers, dates and counts are {code: probability}."""

    def __init__(self, network, item):
        self.net, self.settings, self.item = network.neural_modules, network.settings, item
        self.network, self.scene = network, network.encode([item])
        self.memberships = self.settings.readout == "direct"
        self.converts = self.settings.convert_attention
        self.p = self.scene.encoded.passages[0]
        self.numbers = [mention.position for mention in item.passage.numbers]

    def run(self, program):
        """Every node's output, in post-order."""
        actions, steps = self.network.grammar.derive(program)
        scene = self.scene
        attention = self.network.parser(scene.encoded, scene.batch.question_mask, [actions])[1][0]
        outputs, stack = [], []
        for node, step in zip(program.post_order(), steps, strict=True):
            self.alpha = attention[step].exp()
            self.q = self.alpha @ scene.encoded.questions[0]
            self.calls = Calls(scene, torch.tensor([0]), self.alpha[None])
            inputs = [stack.pop() for _ in node.children][::-1]
            read = [child.module for child in node.children] == ["find-num"] * 2
            self.distinct = read and self.settings.distinct_operands
            stack.append(self.apply(node.module, *inputs))
            outputs.append(stack[-1])
        return outputs

    def apply(self, module, x=None, y=None):
        mask = torch.ones(1, len(self.p), dtype=torch.bool)
        given = self.net.attention(log(x), mask) if isinstance(x, torch.Tensor) else None
        match module.split("-"):
            case ["find"]:
                return self.find()
            case ["filter"]:
                kept = x * self.gates()
                return kept if self.memberships else kept / kept.sum()
            case ["project"] if isinstance(self.net.project, LocalProjection):
                return self.attention(self.net.project.scores(self.calls, log(x))[0])
            case ["project"]:
                return x @ self.alignment("pieces", list(range(len(self.p))))
            case ["find", "max" | "min" as which, "num"] if (
                self.memberships and self.settings.read_members
            ):
                return self.extreme_member(x, which)
            case ["find", "max" | "min" as which, "num"]:
                winner = self.extreme(x / x.sum(), which)
                return winner / winner.max() if self.converts and self.memberships else winner
            case ["find", "first" | "second" | "last" as which]:
                members = self.members(x)
                return self.from_set(
                    members * exactly_before(members, which == "second", which == "last")
                )
            case ["find", "second", which, "num"]:
                members, alignment = self.members(x), self.alignment("numbers", self.numbers)
                is_second = exactly_before(members @ alignment, 1, which == "max")
                return self.from_set(members * (alignment @ is_second))
            case ["filter", "num", relation]:
                holds = getattr(operator, relation)
                passes = [
                    sum(p * holds(mention.code, bound) for bound, p in y.items())
                    for mention in self.item.passage.numbers
                ]
                kept = x * (self.alignment("numbers", self.numbers) @ torch.stack(passes))
                return kept if self.memberships else kept / kept.sum()
            case ["question", "num"]:
                heights = [
                    (m.code, self.alpha[m.position]) for m in self.item.question.numbers(SCALE)
                ]
                return summed((code, p / sum(p for _, p in heights)) for code, p in heights)
            case ["count", "num"]:
                return x
            case ["sum", "num"]:
                present = self.members(x) @ self.alignment("numbers", self.numbers)
                return subset_sums(present, [m.code for m in self.item.passage.numbers])
            case ["filter", "top" | "bottom" as which, "num"]:
                members, alignment = self.members(x), self.alignment("numbers", self.numbers)
                passes = sum(
                    p * exactly_before(members @ alignment, before, which == "top")
                    for before in range(len(self.numbers))
                    for size, p in y.items()
                    if (before + 1) * SCALE <= size
                )
                return self.from_set(members * (alignment * passes).sum(-1))
            case ["find", "most" | "least" as which, "frequent"]:
                members = self.members(x)
                return self.from_set(members * commonest(members, self.item.passage, which))
            case ["score", part]:
                scores = find_scores(self.item.passage.text)
                places = zip(self.item.passage.offsets, x / x.sum(), strict=True) if scores else ()
                return summed((getattr(nearest(scores, at), part) * SCALE, p) for at, p in places)
            case ["sum", "points"]:
                plays = surest_by_play(self.members(x), self.item.passage)
                points = [SCALE * (play.value if play else 7) for _, play in plays]
                return subset_sums(torch.tensor([*plays.values()]), points) if plays else {0: 1.0}
            case ["mean", "num"]:
                present = self.members(x) @ self.alignment("numbers", self.numbers)
                sets = subsets(present, [m.code for m in self.item.passage.numbers])
                return self.rounded(module, ((sum(s), len(s) * SCALE, p) for s, p in sets))
            case ["num", "ratio"]:
                return self.rounded(module, self.operands(x, y))
            case ["percent", "of"]:
                return self.rounded(module, ((100 * a, b, p) for a, b, p in self.operands(x, y)))
            case ["no", "program"]:
                return torch.zeros(len(self.p))
            case ["percent", way]:
                sign = 100 if way == "rise" else -100
                changes = ((sign * (a - b), abs(b), p) for a, b, p in self.operands(x, y))
                return self.rounded(module, changes)
            case ["month" | "day" as unit, "diff"]:
                return elapsed(self.two_dates(x, "dates", y, "dates"), unit)
            case ["month" | "day" as unit, "diff", "single"]:
                return elapsed(self.two_dates(x, "end", x, "start"), unit)
            case [kind, "compare", direction]:
                measure = {"num": "find-num", "date": "find-date", "count": "count"}[kind]
                pairs = list(both(self.apply(measure, x), self.apply(measure, y)))
                less = sum(p for a, b, p in pairs if a < b)
                more = sum(p for a, b, p in pairs if a > b)
                first, second = (less, more) if direction == "lt" else (more, less)
                if self.converts and self.memberships:
                    return first * x + second * y
                return first * x / x.sum() + second * y / y.sum()
            case ["find", kind]:
                return self.values(x, {"num": "numbers", "date": "dates"}[kind])
            case ["implicit", "num"]:
                return dict(
                    zip((0, 100 * SCALE), self.net.implicit(self.q).softmax(-1), strict=True)
                )
            case ["time", "diff"]:
                return years(self.two_dates(x, "dates", y, "dates"))
            case ["time", "diff", "single"]:
                return years(self.two_dates(x, "end", x, "start"))
            case ["num", operation]:
                sign = -1 if operation == "diff" else 1
                return summed((a + sign * b, p) for a, b, p in self.operands(x, y))
            case ["count"]:
                mean = self.net.counter.size(self.calls, given)[0]
                mean = 9 if mean > 10 else mean
                return dict(zip(range(0, 10 * SCALE, SCALE), self.counts(float(mean)), strict=True))
            case ["spans"]:
                return self.net.tagger(self.calls, given)[0].sigmoid()

    def find(self):
        scorers = self.net.find
        scores = self.p @ scorers["Similarity"].query(self.q) * self.settings.score_scale
        if self.settings.word_overlap:
            weights = defaultdict(float)
            for stem, weight in zip(self.item.question.stems, self.alpha, strict=True):
                weights[stem] += (weight / self.alpha.max()).item() * bool(stem)
            shared = torch.tensor([[min(weights[s], 1.0) for s in self.item.passage.stems]])
            kernel = scorers["SharedWords"].kernel[None, None]
            scores = scores + torch.conv1d(shared, kernel, padding=8)[0]
        if "LocalFind" in scorers:
            scores = scores + scorers["LocalFind"](self.calls)[0]
        return self.attention(scores + scorers["FewMembers"].bias if self.memberships else scores)

    def attention(self, scores):
        return scores.sigmoid() if self.memberships else scores.softmax(0)

    def members(self, attention):
        return attention if self.memberships else attention / attention.max()

    def from_set(self, members):
        return members / members.sum() if self.converts and not self.memberships else members

    def gates(self):
        if isinstance(self.net.filter, LocalFilter):
            return self.net.filter(self.calls)[0].sigmoid()
        gates, sentences = [], self.item.passage.sentences
        for sentence in sentences:
            members = [at for at, other in enumerate(sentences) if other == sentence]
            s = self.p[members[0]] + self.p[members[-1]]
            gates.append(self.net.filter.linear(torch.cat([self.q, s, self.q * s])).sigmoid())
        return torch.cat(gates)

    def alignment(self, kind, columns):
        bilinear = self.net.aligner.bilinears[kind if kind in ("start", "end") else "main"]
        w = torch.cat([bilinear.source.weight, bilinear.query.weight.T])  # [2H, H]
        sources = torch.cat([self.p, self.q.expand_as(self.p)], dim=1)
        scores = sources @ w @ self.p[columns].T * self.settings.score_scale
        if kind == "pieces":
            priors = [self.net.project.prior]
        else:
            priors = [by_kind[kind] for by_kind in self.net.aligner.priors]
        if priors and isinstance(priors[0], DistancePrior):
            ahead, behind, together = priors[0].weights
            offset = torch.tensor(columns) - torch.arange(len(self.p))[:, None]
            sentences = torch.tensor(self.item.passage.sentences)
            scores = scores + ahead * offset.relu().log1p() + behind * (-offset).relu().log1p()
            scores = scores + together * (sentences[:, None] == sentences[columns])
        if priors[1:]:
            starts = [at for at in set(columns) if at - 1 not in columns]
            seen = torch.tensor([sum(s <= at for s in starts) for at in range(len(self.p))])
            order = (seen[columns] - seen[:, None]).clamp(-2, 3)
            scores = scores + priors[1].by_order(self.p).gather(1, order + 2)
        return scores.softmax(-1)

    def counts(self, mean):
        spread, weights = self.settings.count_spread, [1.0]
        if self.net.counter.chances.__name__.endswith("bell"):
            return (-((torch.arange(10) - mean) ** 2) / spread).softmax(-1)
        for cut in (0.1, *(k - 0.5 for k in range(2, 10))):
            weights.append(weights[-1] * (mean / cut) ** (5 / spread))
        return torch.tensor([weight / sum(weights) for weight in weights])

    def values(self, attention, kind):
        mentions = self.item.passage.numbers if kind == "numbers" else self.item.passage.dates
        mass = attention / attention.sum() @ self.alignment(kind, [m.position for m in mentions])
        values = Read(summed(zip([mention.code for mention in mentions], mass, strict=True)))
        values.by_mention = dict(zip(mentions, mass, strict=True))
        return values

    def operands(self, x, y):
        if not self.distinct:
            return both(x, y)
        pairs = both(x.by_mention, y.by_mention)
        return ((a.code, b.code, p) for a, b, p in pairs if a.position != b.position)

    def rounded(self, module, divisions):
        choice = self.net.added[module].decimals(self.q).softmax(-1).tolist()

        def code(exact, places):
            places -= exact.adjusted() if 0 < abs(exact) < Decimal("0.1") else 0
            return int(exact.quantize(Decimal(10) ** -min(places, 5), ROUND_HALF_UP) * SCALE)

        return summed(
            (code(Decimal(a) / b, at), p * share)
            for a, b, p in divisions
            for at, share in enumerate(choice)
            if b
        )

    def two_dates(self, x, x_kind, y, y_kind):
        """Each pair of dates' codes, with its chance."""
        places = {(m.code, m.position) for m in self.item.passage.dates}

        def one_mention(a, b):
            low, high = sorted((a.position, b.position))
            return all((a.code, at) in places for at in range(low, high + 1)) and a.code == b.code

        pairs = both(self.values(x, x_kind).by_mention, self.values(y, y_kind).by_mention)
        distinct = self.settings.distinct_operands
        return [(a.code, b.code, p) for a, b, p in pairs if not (distinct and one_mention(a, b))]

    def extreme(self, attention, which):
        alignment = self.alignment("numbers", self.numbers[:: 1 if which == "max" else -1]).double()
        mass = attention.double() @ alignment
        through = mass.cumsum(0)
        chance = through**10 - (through - mass) ** 10
        return attention * (alignment @ (chance / mass)).float()

    def extreme_member(self, members, which):
        alignment = self.alignment("numbers", self.numbers[:: 1 if which == "max" else -1])
        wins = torch.zeros_like(members)
        for column in range(len(self.numbers)):
            gives_way = 1 - 0.999 * members * alignment[:, column:].sum(-1)
            wins += members * alignment[:, column] * gives_way.prod() / gives_way
        return wins


def both(x, y):
    return ((a, b, x[a] * y[b]) for a, b in itertools.product(x, y))


def summed(outcomes):
    total = defaultdict(float)
    for code, probability in outcomes:
        total[code] = total[code] + probability
    return dict(total)


def years(dates):
    pairs = ((code_date(a).year, code_date(b).year, p) for a, b, p in dates)
    return summed(((a - b) * SCALE, p) for a, b, p in pairs if a >= b > 0)


def log(attention):
    return attention.clamp(min=1e-37).log()[None]


def exactly_before(present, wanted, from_end):
    """For each element, the chance that `wanted` of those before it are present."""
    counts, chances = [1.0] + [0.0] * wanted, []
    for p in (present.flip(0) if from_end else present).clamp(max=0.999).tolist():
        chances.append(counts[wanted])
        counts = [
            same * (1 - p) + less * p for same, less in zip(counts, [0, *counts], strict=False)
        ]
    return torch.tensor(chances[::-1] if from_end else chances)


def subsets(present, codes):
    """Each subset of the likeliest elements, with its chance. The surest of many are in all."""
    by_weight = sorted(zip(present.tolist(), codes, strict=True), reverse=True)
    ranked = [(min(weight, 0.999), code) for weight, code in by_weight]
    sure = max(sum(p > 0.5 for p, _ in ranked) - DOUBTFUL, 0)
    ways = [[([code], p)] + [([], 1 - p)] * (at >= sure) for at, (p, code) in enumerate(ranked)]
    for chosen in itertools.product(*ways[: sure + DOUBTFUL]):
        yield [code for taken, _ in chosen for code in taken], math.prod(p for _, p in chosen)


def subset_sums(present, codes):
    return summed((sum(subset), p) for subset, p in subsets(present, codes))


def nearest(mentions, offsets):
    return min(mentions, key=lambda m: max(m.start - offsets[0], offsets[0] - m.end))


def surest_by_play(members, passage):
    plays, surest = find_plays(passage.text), {}
    for offsets, p in zip(passage.offsets, members.tolist(), strict=True) if plays else ():
        [(start, end)] = (s for s in sentences(passage.text) if s[0] <= offsets[0] < s[1])
        own = [play for play in plays if start <= play.start < end]
        key = start, nearest(own, offsets) if own else None
        surest[key] = max(p, surest.get(key, 0))
    return surest


def commonest(members, passage, which):
    """For each wordpiece, the chance that no other name in the set outdoes its own."""
    runs = [m.span() for m in re.finditer(r"[A-Z]\w*(?: [A-Z]\w*)*", passage.text)]
    spans = [next((r for r in runs if r[0] <= word[0] < r[1]), word) for word in passage.words]
    names = [passage.text[start:end].split()[-1].lower() for start, end in spans]
    present = defaultdict(dict)
    for name, span, p in zip(names, spans, members.tolist(), strict=True):
        present[name][span] = max(p, present[name].get(span, 0))
    wins = dict.fromkeys(present, 1.0)
    for name, rival in itertools.permutations(present, 2):
        lead = sum(present[rival].values()) - sum(present[name].values())
        outdoes = 0.5 + math.tanh(SHARPNESS * (lead if which == "most" else -lead) / 2) / 2
        wins[name] *= 1 - 0.999 * max(present[rival].values()) * outdoes
    return torch.tensor([wins[name] for name in names])


def elapsed(dates, unit):
    def gap(a, b):
        dated = min(a.year, b.year) >= 0
        years = (a.year, b.year) if dated else (2001, 2001)
        if unit == "month":
            months = 12 * (years[0] - years[1]) + a.month - b.month
            return -1 if min(a.month, b.month) < 0 else months if dated else months % 12
        if min(a.day, b.day) < 0:
            return -1
        days = (datetime.date(years[0], *a[1:]) - datetime.date(years[1], *b[1:])).days
        return days if dated else days % 365

    gaps = ((gap(code_date(a), code_date(b)), p) for a, b, p in dates)
    return summed((value * SCALE, p) for value, p in gaps if value >= 0)
