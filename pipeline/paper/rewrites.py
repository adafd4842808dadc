"""The paper's rewrites of a QDMR draft, and the drafts it rejects."""

import re
from collections.abc import Callable
from dataclasses import replace

from model.core.language import MODULES, REFERENCE, Node, ProgramError, Type, call, find, parse
from model.core.tables import Answer
from model.core.text import tidy
from pipeline.english.rejected import Rejected
from pipeline.paper.context import PERIOD, SUPERLATIVE_MODULES, Context, has
from pipeline.paper.steps import draft, split_steps

Rewrite = Callable[[Node, Context], Node]

EVENT = "(?:touchdown|td|touch|field|interception|score|scoring|rushing|catch|return)s?"
FOOTBALL = "touchdowns?|field goals?|interceptions|passes|tds?"
SIMPLE_DIFFERENCE = "num-diff(find-num(find), find-num(find))"

# Checked on each step and, numeric conditions apart, on the question.
_OUT_OF_SCOPE = {
    "numeric_condition": r"(?:over|under|at least|at most|between) \$? ?[0-9]+",
    "months_or_days": "how many (?:months|days)",
    "ranked_superlative": "(?:second|third|fourth|fifth)[ -]"
    "(?:longest|shortest|farthest|nearest|most|least)",
}


def convert(question: str, decomposition: str, answer: Answer | None = None) -> Node:
    """The program for a high-level QDMR, or `Rejected`. Pass `answer` only when training."""
    context, steps = Context(tidy(question), answer=answer), split_steps(decomposition)
    program = draft(steps)
    for reason, pattern in _OUT_OF_SCOPE.items():
        scope = steps if reason == "numeric_condition" else [context.question, *steps]
        if any(has(pattern, text) for text in scope):
            raise Rejected(reason)
    for rewrite in REWRITES:
        program = rewrite(program, context)
    if any(node.module not in MODULES for node in program.post_order()):
        raise Rejected("sum_or_average")
    if program.shape == "spans(find)":
        raise Rejected("bare_find")
    try:
        return parse(str(program))
    except ProgramError as error:
        raise Rejected("ill_typed") from error


def everywhere(rewrite: Rewrite) -> Rewrite:
    """Apply a rewrite to every node, leaves first, rather than to the root alone."""

    def apply(node: Node, context: Context) -> Node:
        children = tuple(apply(child, context) for child in node.children)
        return rewrite(replace(node, children=children), context)

    return apply


def _text(node: Node) -> str:
    return " ".join(part.argument for part in node.post_order())


def _all(node: Node, module: str) -> bool:
    return len(node.children) == 2 and all(child.module == module for child in node.children)


def _unwrapped(node: Node) -> tuple[Node, ...]:
    return tuple(child.children[0] for child in node.children)


def _is_comparison(node: Node) -> bool:
    return "-compare-" in node.module


def _by_mention(node: Node, context: Context, later_first: bool) -> Node:
    children = sorted(node.children, key=lambda c: context.position(_text(c)), reverse=later_first)
    return replace(node, children=tuple(children))


@everywhere
def count_of_years(node: Node, context: Context) -> Node:
    if node.shape == "count(find)" and has("years", _text(node)):
        return replace(node, module="time-diff-single")
    return node


@everywhere
def difference_of_years(node: Node, context: Context) -> Node:
    if node.shape == SIMPLE_DIFFERENCE and has("years?", _text(node.children[0])):
        return call("time-diff", *_unwrapped(node))
    return node


@everywhere
def comparison_of_dates(node: Node, context: Context) -> Node:
    if _is_comparison(node) and _all(node, "find") and has("when|date", _text(node.children[0])):
        return replace(node, module=node.module.replace("num-", "date-"))
    return node


@everywhere
def trailing_period(node: Node, context: Context) -> Node:
    if node.module == "find" and not has("points", node.argument):
        return _split_period(node, rf"(.+) (in {PERIOD})()$")
    return node


def number_root(root: Node, context: Context) -> Node:
    if not context.wants_number:
        return root
    if root.module in ("find-min-num", "find-max-num"):
        return call("find-num", root)
    if root.module != "project":
        return root
    number = call("find-num", *root.children)
    if f"difference of 100 and {REFERENCE}" in root.argument:
        return call("num-diff", call("implicit-num"), number)
    if f"yards of {REFERENCE}" in root.argument:
        return number
    if context.starts("how many years"):
        rest = context.question[len("how many years") :].strip("? ")
        return call("time-diff-single", find(rest))
    return root


def points_are_read(root: Node, context: Context) -> Node:
    if root.shape == "sum(find)" and has("points?", _text(root)) and not context.says("total"):
        return replace(root, module="find-num")
    if _is_comparison(root) and _all(root, "sum") and context.says("points"):
        return replace(root, children=_unwrapped(root))
    return root


def counts_are_read(root: Node, context: Context) -> Node:
    """BREAK writes "number of" both for counting and for reading a stated number."""
    gold = context.gold_number or 0
    if root.module == "count" and gold >= 10:
        return replace(root, module="find-num")
    if not _all(root, "count"):
        return root
    football = has(FOOTBALL, _text(root))
    if _is_comparison(root):
        return root if football else replace(root, children=_unwrapped(root))
    if not football or (root.module == "num-diff" and gold > 10):
        return replace(root, children=tuple(call("find-num", c) for c in _unwrapped(root)))
    return root


def attention_root(root: Node, context: Context) -> Node:
    attends = root.module in MODULES and root.type is Type.ATTENTION
    return call("spans", root) if attends else root


@everywhere
def later_year_first(node: Node, context: Context) -> Node:
    if node.module != "time-diff":
        return node
    earlier_first = context.starts("how many years before") or (
        context.says("after") and not context.starts("how")
    )
    return _by_mention(node, context, later_first=not earlier_first)


@everywhere
def superlative_becomes_module(node: Node, context: Context) -> Node:
    pattern = rf"\b({'|'.join(SUPERLATIVE_MODULES)}) (?={EVENT}\b)"
    match = re.search(pattern, node.argument, re.IGNORECASE)
    if node.module != "find" or not match:
        return node
    rest = node.argument[: match.start()] + node.argument[match.end() :]
    return call(SUPERLATIVE_MODULES[match[1].lower()], find(rest))


@everywhere
def ordinal_stays_in_find(node: Node, context: Context) -> Node:
    if not context.says(EVENT):
        return node
    if (
        node.shape == "find-min-num(find)"
        and context.says("first")
        and not context.says("shortest")
    ):
        ordinal = "first"
    elif node.shape == "project(find)" and has("second of", node.argument):
        ordinal = "second"
    else:
        return node
    events = node.children[0].argument.removeprefix("the ")
    singular = re.sub(r"\b(?:(goal|touchdown|run|TD|score)s|(pass)es)\b", r"\1\2", events, count=1)
    return find(f"{ordinal} {singular}")


def smaller_operand_last(root: Node, context: Context) -> Node:
    if root.shape == SIMPLE_DIFFERENCE and context.says("shorter|lower|less|fewer|few"):
        return _by_mention(root, context, later_first=True)
    return root


def count_projects(root: Node, context: Context) -> Node:
    if root.shape != "count(find)":
        return root
    if has("games|wins?|lose|losses|points", _text(root)):
        raise Rejected("count_of_games_or_points")
    return root if context.says(EVENT) else call("count", call("project", *root.children))


@everywhere
def swap_comparison(node: Node, context: Context) -> Node:
    return replace(node, children=node.children[::-1]) if _is_comparison(node) else node


@everywhere
def dissolve_filter(node: Node, context: Context) -> Node:
    if node.module != "filter":
        return node
    child = node.children[0]
    return find(f"{child.argument} {node.argument}".strip()) if child.module == "find" else child


@everywhere
def period_becomes_filter(node: Node, context: Context) -> Node:
    if node.module == "find":
        return _split_period(node, rf"(.+) ((?:of|in|after|before) {PERIOD})(.*)")
    return node


def _split_period(node: Node, pattern: str) -> Node:
    match = re.match(pattern, node.argument, re.IGNORECASE)
    return call("filter", find(match[1] + match[3]), argument=match[2]) if match else node


# The order matters: each rewrite sees what the earlier ones left.
REWRITES: tuple[Rewrite, ...] = (
    count_of_years,
    difference_of_years,
    comparison_of_dates,
    trailing_period,
    number_root,
    points_are_read,
    counts_are_read,
    attention_root,
    later_year_first,
    superlative_becomes_module,
    ordinal_stays_in_find,
    smaller_operand_last,
    count_projects,
    swap_comparison,
    dissolve_filter,
    period_becomes_filter,
)
