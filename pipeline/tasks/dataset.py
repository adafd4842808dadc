"""The root task, which gathers the stages' tables into a version."""

import json
import uuid
from pathlib import Path
from typing import Any

import luigi
import pyarrow as pa

from model.core.files import write_json
from model.core.input.sizes import likely_wordpieces
from model.core.limits import QUESTION_TOKENS
from model.core.output.terminal import format_table, warn
from model.core.tables import DROP_ORIGIN, TABLES, TEST, TRAIN, Refused, read_table, to_table
from model.core.versions import LATEST, Version
from pipeline import subsets
from pipeline.pairs.mining.matching import Refusal
from pipeline.programs.unanswerable import Unanswerable, format_unanswerable
from pipeline.refused import partner_texts, refused_row
from pipeline.sources.annotations import fetch_annotations
from pipeline.sources.catalog import annotation_files
from pipeline.store.outputs import read_record
from pipeline.store.publish import check_pairs, publish, set_tag
from pipeline.store.summary import next_steps, summary
from pipeline.tasks.checked import CheckedPairs
from pipeline.tasks.corrections import Corrections
from pipeline.tasks.generation import GeneratedPairs, GeneratedQuestions
from pipeline.tasks.pairs import FilePairs, FoundPairs, PairSource, TemplatePairs
from pipeline.tasks.parameters import choice, choices, paths
from pipeline.tasks.practice import PracticeQuestions
from pipeline.tasks.questions import Annotations, Programs, Questions
from pipeline.tasks.search import SearchedPrograms
from pipeline.tasks.stage import Command, Stage, describe_inputs
from pipeline.tasks.subsets import POOLED_SOURCES

# The order is the priority under the trainer's cap on partners.
SOURCES: dict[str, type[PairSource]] = {
    "file": FilePairs,
    "checked": CheckedPairs,
    "template": TemplatePairs,
    "generated": GeneratedPairs,
    "found": FoundPairs,
}


class PairingDataset(Command):
    """Build whatever is stale, publish the version and point `latest` at it."""

    sources = choices(
        ("found", "template", "generated"),
        SOURCES,
        "Any of found, template, generated, checked and file. Only their stages run.",
    )
    subset = choice(
        subsets.WHOLE,
        subsets.SUBSETS,
        "A part of the data: none, complex-arithmetic, filter-argmax or min-max-count.",
    )
    # For the caller of this build, since another may have moved `latest` by the time it looks.
    receipt = luigi.Parameter("", description="A file to get the version's id and path, as JSON.")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.task_id = f"{self.task_family}_{uuid.uuid4().hex}"

    def upstream(self) -> list[Stage]:
        # A compositional split trains on annotated questions, so it cannot score faithfulness.
        pools = self.subset in subsets.HELD_OUT
        annotated = annotation_files(paths().data_folder) and not pools
        sources = [
            declared[name]()
            for name in self.sources
            for declared in (SOURCES, POOLED_SOURCES if pools else {})
            if name in declared
        ]
        practice, search = PracticeQuestions(), SearchedPrograms()
        searches = search.enabled and self.subset == subsets.WHOLE and Programs().rules != "paper"
        return [
            Questions(),
            Programs(),
            *([search] if searches else []),
            *([Annotations()] if annotated else []),
            *([practice] if practice.per_passage else []),
            *sources,
        ]

    def requires(self) -> list[Stage]:
        if not self.checked and not paths().own_questions:
            fetch_annotations(paths().data_folder)  # now, as their presence decides the stages
        self.preflight()
        return self.ancestors()  # all of them: the manifest quotes each one's record

    def complete(self) -> bool:
        return self.has_run

    def run(self) -> None:
        provenance, tables, corrections = self._provenance(), self._tables(), Corrections()
        if corrections.path:
            tables, provenance["corrections"] = corrections.apply(tables)
            provenance["inputs"] += describe_inputs({"corrections": [corrections.file]})
        if self.subset != subsets.WHOLE:
            tables, overlap = subsets.cut_tables(self.subset, tables)
            if self.subset in subsets.HELD_OUT:  # which alone share passages by design
                provenance["passage_overlap"] = overlap
            provenance["settings"][self.task_family] = {"subset": self.subset}
        check_pairs(tables, provenance["sources"])
        version = publish(self.artifacts, tables, provenance)
        set_tag(self.artifacts, LATEST, version.id)
        if self.receipt:
            write_json(Path(self.receipt), {"id": version.id, "path": str(version.path.resolve())})
        self.has_run = True
        self._report(version, provenance)

    def _report(self, version: Version, provenance: dict[str, Any]) -> None:
        print(summary(version))
        for split in (TRAIN, TEST):
            if not version.manifest["counts"]["questions"][split]:
                warn(f"There is no {split} split; name a file for it in [paths] {split}")
        _warn_of_long_questions(version)
        programs = self.parent(Programs)
        counts = provenance["stages"][programs.task_family]["counts"]
        if wordings := programs.own_wordings():
            rows = [[w.place, w.text, counts.get(f"wording.{w.place}", 0)] for w in wordings]
            print(f"\n{format_table([programs.wordings, 'wording', 'questions'], rows)}")
        checked = counts["checked_against_answers"]
        found = programs.read("unanswerable", Unanswerable)
        print(f"\n{format_unanswerable(found, checked, programs.folder / 'unanswerable.parquet')}")
        if done := provenance.get("corrections"):
            print(f"\nCorrected {done['programs']:,} programs, and vetoed {done['vetoed']:,} ties.")
        if overlap := provenance.get("passage_overlap"):
            print(f"\n{format_table([self.subset, 'count'], overlap.items())}")
        if version.manifest["settings"] != json.loads(json.dumps(provenance["settings"])):
            print("\nOther settings gave the same tables before; the manifest records those.")
        for stage in self.ancestors():
            counts = provenance["stages"][stage.task_family]["counts"]
            if lost := sum(n for key, n in counts.items() if key.startswith("set_aside.")):
                print(f"\nSet aside: {lost:,}, listed in {stage.folder / 'set_aside.parquet'}")
        print(f"\n{next_steps(version, self.artifacts)}")

    def _tables(self) -> dict[str, pa.Table]:
        sources = [stage for stage in self.parents if isinstance(stage, PairSource)]
        practice = [stage for stage in self.parents if isinstance(stage, PracticeQuestions)]
        programs = [s for s in self.parents if isinstance(s, Programs | SearchedPrograms)][-1]
        writers: dict[str, list[Any]] = {
            "passages": [self.parent(Questions), *practice],
            "questions": [programs, *sources, *practice],
            "pairs": sources,
            "probes": sources,
        }
        if practice:
            writers["marks"] = practice
        if annotations := [stage for stage in self.parents if isinstance(stage, Annotations)]:
            writers["annotations"] = annotations
        tables = {
            name: pa.concat_tables(
                [read_table(stage.folder / f"{name}.parquet") for stage in stages]
                or [to_table(TABLES[name], [])]
            )
            for name, stages in writers.items()
        }
        return tables | {"refused": self._refused(sources, tables["questions"])}

    def _refused(self, sources: list[PairSource], questions: pa.Table) -> pa.Table:
        names = {kind: name for known in (SOURCES, POOLED_SOURCES) for name, kind in known.items()}
        generated = [stage for stage in self.ancestors() if isinstance(stage, GeneratedQuestions)]
        partners = partner_texts(
            [questions, *(read_table(stage.folder / "questions.parquet") for stage in generated)]
        )
        rows = [
            refused_row(row, names[type(stage)], row.reason, partners)
            for stage in sources
            for row in stage.read("refused", Refusal)
        ]
        return to_table(Refused, dict.fromkeys(rows))

    def _provenance(self) -> dict[str, Any]:
        stages = {stage.task_family: stage for stage in self.ancestors()}
        records = {name: read_record(stage.folder) for name, stage in stages.items()}
        return {
            "sources": list(self.sources),
            "settings": {
                name: stage.settings() for name, stage in stages.items() if stage.settings()
            },
            "inputs": [entry for record in records.values() for entry in record["inputs"]],
            "models": {k: v for record in records.values() for k, v in record["models"].items()},
            "libraries": {
                k: v for record in records.values() for k, v in record["libraries"].items()
            },
            "stages": {
                name: {"fingerprint": stages[name].fingerprint, "counts": record["counts"]}
                for name, record in records.items()
            },
        }


def _warn_of_long_questions(version: Version) -> None:
    rows = version.table("questions").select(["question_id", "question", "origin"]).to_pylist()
    own = (row for row in rows if row["origin"] in (DROP_ORIGIN, "file"))
    sizes = {row["question_id"]: likely_wordpieces(row["question"]) for row in own}
    if long := [key for key, size in sizes.items() if size > QUESTION_TOKENS]:
        warn(
            f"{len(long):,} questions, such as {long[0]}, seem to have more than the "
            f"{QUESTION_TOKENS} wordpieces that a run reads, so it would neither learn from them "
            f"nor answer them; the longest needs about --set question_tokens={max(sizes.values())}"
        )
