"""Where each data set lies in a data folder, and where it is published."""

from dataclasses import dataclass
from pathlib import Path

from pipeline.sources.datafile import DataFile, Download

SAMPLE = Path(__file__).parent / "sample"


@dataclass(frozen=True)
class Dataset:
    folder: str
    file: str  # the official file's name, with {} for the split
    licence: str
    downloads: dict[str, Download]  # by split
    hub_folder: str = "."  # where a Hugging Face copy keeps its files

    def find(self, data: Path, split: str) -> list[DataFile]:
        """The split's files in `data`: official, else a Hugging Face copy, else the zip."""
        folder, name = data / self.folder, self.file.format(split)
        hub_split = "validation" if split == "dev" else split
        hub = f"{self.hub_folder}/**/{hub_split}*"
        for pattern in (f"**/{name}", f"{hub}.parquet", f"{hub}.jsonl"):
            if paths := sorted(folder.glob(pattern), key=lambda path: (len(path.parts), path)):
                nearest = [path for path in paths if path.parent == paths[0].parent]
                return [self.at(path, split) for path in nearest]
        download = self.published(data, split).path.name
        places = (folder / download, data / download)
        return [self.at(path, split) for path in places if path.is_file()][:1]

    def at(self, path: Path, split: str, download: Download | None = None) -> DataFile:
        member = self.file.format(split) if path.suffix.lower() == ".zip" else None
        licence = "MIT (made-up sample)" if path.is_relative_to(SAMPLE) else self.licence
        return DataFile(path, member, download, licence)

    def found_or_published(self, data: Path, split: str) -> list[DataFile]:
        return self.find(data, split) or [self.published(data, split)]

    def published(self, data: Path, split: str) -> DataFile:
        download = self.downloads[split]
        return self.at(data / self.folder / download.url.rpartition("/")[2], split, download)


_DROP_ZIP = Download(
    "https://s3-us-west-2.amazonaws.com/allennlp/datasets/drop/drop_dataset.zip",
    "39d2278a29fd729de301b111a45f434c24834f40df8f4ff116d864589e3249d6",
)
_BREAK_ZIP = Download(
    "https://github.com/allenai/Break/raw/master/break_dataset/Break-dataset.zip",
    "37efea4fa1b7774d077ff0452e5e199cecba8216c12da76781010f189d1cf259",
)

DROP = Dataset(
    "drop", "drop_dataset_{}.json", "CC BY-SA 4.0", {"train": _DROP_ZIP, "dev": _DROP_ZIP}
)
BREAK = Dataset(
    "break",
    "QDMR-high-level/{}.csv",
    "MIT",
    {"train": _BREAK_ZIP, "dev": _BREAK_ZIP},
    hub_folder="QDMR-high-level",
)
SQUAD = Dataset(
    "squad",
    "{}-v1.1.json",
    "CC BY-SA 4.0",
    {
        "train": Download(
            "https://rajpurkar.github.io/SQuAD-explorer/dataset/train-v1.1.json",
            "3527663986b8295af4f7fcdff1ba1ff3f72d07d61a20f487cb238a6ef92fd955",
        )
    },
)

ANNOTATIONS = Download(
    "https://raw.githubusercontent.com/allenai/faithful-nmn/d7172f23a0394cdc7ec50ebe87fae652d990e99f"
    "/dataset/drop/drop_module_output_annotations.json",
    "3405d36cb5d4e8c91a5b8f6648bdc194be42816edb89fa0eb3cfb8bc6be6fecd",
)


def annotation_path(data: Path) -> Path:
    return data / "faithfulness" / "drop_module_output_annotations.json"


def annotation_files(data: Path) -> list[DataFile]:
    path = annotation_path(data)
    return [DataFile(path, licence="Apache 2.0")] if path.is_file() else []
