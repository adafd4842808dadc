"""Every name that the pipeline can write into a version has a definition."""

import ast
import inspect
import textwrap

from helpers import ROOT

from model.core.glossary import REFUSALS, REJECT_REASONS, RULES
from model.core.input.drop import GIVEN, GIVEN_NONE
from model.core.tables import SEARCHED
from pipeline.english.reading import NO_KIND
from pipeline.english.table import kinds
from pipeline.pairs.checking import meaning
from pipeline.pairs.mining.matching import _refusal_reason
from pipeline.pairs.templates.trees import HUBS
from pipeline.paper import families, rewrites, steps
from pipeline.programs import assign
from pipeline.refused import VETOED


def strings(nodes):
    leaves = (leaf for node in nodes for leaf in ast.walk(node) if isinstance(leaf, ast.Constant))
    return {leaf.value for leaf in leaves if isinstance(leaf.value, str)}


def returned(function):
    tree = ast.parse(textwrap.dedent(inspect.getsource(function)))
    return strings(node for node in ast.walk(tree) if isinstance(node, ast.Return))


def test_every_rule_is_defined():
    names = {kind.name for kind in kinds() if kind.program} | {GIVEN, SEARCHED}
    names |= set(families._FAMILIES) | returned(assign._paper_program)
    assert names == RULES.keys()


def test_every_reject_reason_is_defined():
    reasons = [
        node.args[0]
        for path in (ROOT / "pipeline").rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "Rejected"
    ]
    # A reason that is not spelt where it is raised comes from one of the tables below.
    looked_up = sorted(ast.unparse(reason) for reason in reasons if not strings([reason]))
    assert looked_up == ["NO_KIND", "kind.name", "reason", "reason", "reason"]
    names = {kind.name for kind in kinds() if not kind.program} | {NO_KIND, GIVEN_NONE}
    names |= {reason for kind in kinds() for reason in kind.refuses}
    names |= {*steps._UNSUPPORTED, *rewrites._OUT_OF_SCOPE} | strings(reasons)
    assert names == REJECT_REASONS.keys() and names.isdisjoint(RULES)


def test_every_refusal_is_defined():
    names = returned(meaning.Comparer.verdict) | returned(_refusal_reason) | set(meaning._DECISIVE)
    assert names | {reason for _, reason in HUBS.values()} | {VETOED} == REFUSALS.keys()
