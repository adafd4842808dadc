"""The grammar-constrained LSTM that writes a question's program."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from model.core.language import Node
from model.core.limits import MAX_PROGRAM_DEPTH
from model.encoding.encoder import Encoded
from model.nmn.parsing.grammar import START, Grammar
from model.tensors import NEVER, normalised, padded

ACTION_SIZE = 100
SIDES_SHARE = 0.3  # of a word's own vector, which would drown out its LSTMs' small states
LIKELY_FORK = 0.1  # the chance of an action that makes its program worth running too

_Fork = tuple[float, list[int]]  # that chance, and the actions up to it


class _Question(NamedTuple):
    vectors: Tensor  # [N, Q, size]
    padding: Tensor  # [N, Q] added to scores


class _State(NamedTuple):
    hidden: Tensor  # [N, size]
    cell: Tensor
    context: Tensor


class _Sides(nn.Module):
    """Tells each word what stands before and after it.

    Which side of "than" a word is on decides whose argument it is, and the encoder is slow to learn
    that.
    """

    def __init__(self, size: int) -> None:
        super().__init__()
        self.onward, self.backward = (nn.LSTM(size, size // 2, batch_first=True) for _ in range(2))
        self.mix, self.norm = nn.Linear(size // 2 * 2, size), nn.LayerNorm(size)

    def forward(self, vectors: Tensor, mask: Tensor) -> Tensor:
        places = torch.arange(mask.shape[1], device=mask.device)
        turned = ((mask.sum(1, keepdim=True) - 1 - places) % len(places))[..., None]  # padding last
        before = self.onward(vectors)[0]
        after = self.backward(vectors.take_along_dim(turned, 1))[0].take_along_dim(turned, 1)
        return self.norm(SIDES_SHARE * vectors + self.mix(torch.cat([before, after], dim=-1)))


class Parser(nn.Module):
    legal: Tensor  # [symbols, actions]
    symbol_of: Tensor  # [actions]

    def __init__(
        self,
        grammar: Grammar,
        width: int,
        size: int,
        sides: bool,
        dropout: float,
        max_actions: int,
        rivals: int = 0,  # programs that it offers beside its first, at most
    ) -> None:
        """A `size` of 0 is the encoder's width."""
        super().__init__()
        size = size or width
        self.grammar, self.max_actions, self.rivals = grammar, max_actions, rivals
        self.narrow = (
            nn.Identity()
            if size == width
            else nn.Sequential(nn.Linear(width, size), nn.LayerNorm(size))
        )
        self.first_action = len(grammar.actions)
        self.action_in = nn.Embedding(len(grammar.actions) + 1, ACTION_SIZE)
        self.action_out = nn.Linear(ACTION_SIZE, len(grammar.actions), bias=False)
        self.step_in = nn.Linear(size + ACTION_SIZE, size)
        self.lstm = nn.LSTMCell(size, size)
        self.step_out = nn.Linear(2 * size, ACTION_SIZE)
        self.dropout = nn.Dropout(dropout)
        symbol_of = torch.tensor([grammar.symbols.index(a.symbol) for a in grammar.actions])
        legal = torch.arange(len(grammar.symbols))[:, None] == symbol_of
        self.register_buffer("symbol_of", symbol_of, persistent=False)
        self.register_buffer("legal", legal, persistent=False)
        self.sides = _Sides(size) if sides else None

    def forward(
        self, encoded: Encoded, mask: Tensor, derivations: list[list[int]]
    ) -> tuple[Tensor, Tensor]:
        """Follow given actions. Returns log p(program) [N] and log attention [N, S, Q]."""
        actions = padded(derivations, mask.device, fill=-1)  # [N, S]
        taken, actions = actions >= 0, actions.clamp(min=0)
        previous = self.action_in(
            nn.functional.pad(actions[:, :-1], (1, 0), value=self.first_action)
        )
        question, state = self._start(encoded, mask)
        states, attentions = [], []
        for embedded in previous.unbind(1):
            state, attention = self._step(state, embedded, question)
            states.append(state)
            attentions.append(attention)
        hidden = torch.stack([state.hidden for state in states], dim=1)  # [N, S, size]
        context = torch.stack([state.context for state in states], dim=1)
        log_p = normalised(self._scores(hidden, context), self.legal[self.symbol_of[actions]])
        chosen = log_p.gather(-1, actions[..., None]).squeeze(-1)  # [N, S]
        return (chosen * taken).sum(-1), torch.stack(attentions, dim=1)

    def likeliest(self, encoded: Encoded, mask: Tensor) -> list[list[Node]]:
        """Each question's greedy program, then those that leave it where it was least sure."""
        derivations, forks = self._decode(encoded, mask, [[] for _ in mask])
        found = [[derivation] for derivation in derivations]
        for rank in range(min(self.rivals, max(map(len, forks)))):
            starts = [sorted(own)[-1 - rank][1] if rank < len(own) else [] for own in forks]
            for own, start, rival in zip(
                found, starts, self._decode(encoded, mask, starts)[0], strict=True
            ):
                own += [rival] * bool(start)
        return [[self.grammar.build(actions) for actions in own] for own in found]

    def _decode(
        self, encoded: Encoded, mask: Tensor, starts: list[list[int]]
    ) -> tuple[list[list[int]], list[list[_Fork]]]:
        """Greedy actions after the given first ones, and the likely other ways of starting."""
        grammar = self.grammar
        pending = [[(START, 0)] for _ in mask]  # symbols, each with its level in the program
        derivations: list[list[int]] = [[] for _ in mask]
        forks: list[list[_Fork]] = [[] for _ in mask]
        question, state = self._start(encoded, mask)
        actions = [self.first_action] * len(mask)
        costs = state.hidden.new_tensor([grammar.cost(action) for action in grammar.actions])
        while any(pending):
            step = max(map(len, derivations))
            previous = self.action_in(torch.tensor(actions, device=mask.device))
            state, _ = self._step(state, previous, question)
            symbols = [grammar.symbols.index(stack[-1][0] if stack else START) for stack in pending]
            room = costs.new_tensor([self._room(stack, step) for stack in pending])
            allowed = self.legal[symbols] & (costs <= room[:, None])
            scores = self._scores(state.hidden, state.context).nan_to_num(0, -NEVER, NEVER)
            scores = scores.masked_fill(~allowed, -torch.inf)  # even if the weights have diverged
            chances, best = (part.tolist() for part in scores.softmax(-1).topk(2))
            for at in (at for at, stack in enumerate(pending) if stack):
                if chances[at][1] >= LIKELY_FORK:
                    forks[at].append((chances[at][1], [*derivations[at], best[at][1]]))
                actions[at] = starts[at][step] if step < len(starts[at]) else best[at][0]
                derivations[at].append(actions[at])
                _, level = pending[at].pop()
                pushed = reversed(grammar.actions[actions[at]].pushes)
                pending[at] += [(symbol, level + 1) for symbol in pushed]
        return derivations, forks

    def _room(self, pending: list[tuple[str, int]], taken: int) -> float:
        """The actions that the next symbol may use up, if the program is to keep its limits."""
        *others, own = (self.grammar.shortest[symbol] for symbol, _ in pending or [(START, 0)])
        # A level takes two actions, and the last only one.
        below = 2 * (MAX_PROGRAM_DEPTH - pending[-1][1]) + 1 if pending else own
        return max(min(self.max_actions - taken - sum(others), below), own)

    def _start(self, encoded: Encoded, mask: Tensor) -> tuple[_Question, _State]:
        hidden = self.narrow(encoded.summaries)
        zeros = torch.zeros_like(hidden)
        vectors = self.narrow(encoded.questions)
        vectors = self.dropout(self.sides(vectors, mask) if self.sides else vectors)
        return _Question(vectors, NEVER * ~mask), _State(hidden, zeros, zeros)

    def _step(self, state: _State, action: Tensor, question: _Question) -> tuple[_State, Tensor]:
        step_input = self.step_in(torch.cat([state.context, action], dim=-1)).tanh()
        hidden, cell = self.lstm(step_input, (state.hidden, state.cell))
        hidden = self.dropout(hidden)
        scores = (question.vectors * hidden[:, None]).sum(-1) + question.padding
        attention = scores.log_softmax(-1)  # [N, Q]
        context = (attention.exp()[..., None] * question.vectors).sum(1)
        return _State(hidden, cell, context), attention

    def _scores(self, hidden: Tensor, context: Tensor) -> Tensor:
        query = self.step_out(torch.cat([hidden, context], dim=-1)).tanh()
        return self.action_out(self.dropout(query))
