"""Luigi parameters that check their values and say where a bad one came from."""

import codecs
import re
from collections.abc import Callable, Collection
from configparser import ConfigParser
from pathlib import Path
from typing import Any

import luigi
from luigi.task_register import Register

from model.core.errors import suggest
from model.core.output.terminal import printable
from model.core.pretrained.devices import PRECISIONS
from pipeline import config
from pipeline.sources.catalog import SAMPLE


class Setting(luigi.Parameter):
    """`convert` turns text into the value, or raises ValueError with the cause."""

    def __init__(
        self, convert: Callable[[str], Any], default: Any, doc: str, significant: bool = True
    ) -> None:
        super().__init__(default=default, description=doc, significant=significant)
        self.convert = convert
        self.default = default

    def __set_name__(self, owner: type, name: str) -> None:
        super().__set_name__(owner, name)
        self.section, self.key = owner.__name__, name

    def parse(self, text: str) -> Any:
        try:
            return self.convert(text.strip().strip("\"'"))
        except ValueError as error:
            where = config.place(self.section, self.key, text)
            # Luigi would bury any Exception in a traceback of its own.
            raise SystemExit(printable(f"ERROR: {where}: '{text}' {error}")) from None

    def normalize(self, value: Any) -> Any:
        # One type however the value arrived, so that `1` and `1.0` share a fingerprint.
        return self.parse(self.serialize(value))

    def serialize(self, value: Any) -> str:
        if isinstance(value, tuple | list):
            return ",".join(value)
        return str(value).lower() if isinstance(value, bool) else str(value)


def all_settings() -> dict[tuple[str, str], Setting]:
    """By section and key."""
    declared = Register.get_all_params()
    return {(section, key): s for section, _, key, s in declared if isinstance(s, Setting)}


def text(default: str, doc: str, significant: bool = True) -> Any:
    def convert(value: str) -> str:
        if default and not value:
            raise ValueError(f"is empty; leave the key out to get '{default}'")
        return str(Path(value).expanduser()) if value.startswith("~/") else value

    return Setting(convert, default, doc, significant)


def number(default: float, low: float, high: float, doc: str, significant: bool = True) -> Any:
    """A whole number if the default is one."""

    def convert(value: str) -> float:
        kind = "a whole number" if isinstance(default, int) else "a number"
        try:
            if low <= (parsed := type(default)(value)) <= high:
                return parsed
        except ValueError:
            pass
        raise ValueError(f"is not {kind} from {low} to {high}")

    return Setting(convert, default, doc, significant)


def choice(default: str, choices: Collection[str], doc: str) -> Any:
    return Setting(lambda value: _one_of(value, choices), default, doc)


def choices(default: tuple[str, ...], known: Collection[str], doc: str) -> Any:
    """A comma-separated list, kept in the order of `known`."""

    def convert(value: str) -> tuple[str, ...]:
        names = {_one_of(name, known) for name in re.findall(r"[^,\s]+", value) if name != "none"}
        return tuple(name for name in known if name in names)

    return Setting(convert, default, doc)


def switch(default: bool, doc: str) -> Any:
    states = ConfigParser.BOOLEAN_STATES
    return Setting(lambda value: states[_one_of(value, states)], default, doc)


def device() -> Any:
    def convert(value: str) -> str:
        if not re.fullmatch(r"auto|cpu|mps|cuda(:\d+)?", value.lower()):
            raise ValueError("is not auto, cpu, mps, cuda or cuda:N")
        return value.lower()

    return Setting(convert, "auto", "Where the model runs: auto, cpu, mps, cuda or cuda:N.", False)


def precision() -> Any:
    return choice("auto", PRECISIONS, "auto (bf16 where the hardware has it), fp32 or bf16.")


def encoding(of: str) -> Any:
    def convert(value: str) -> str:
        try:
            "".encode(value or "utf-8")  # which also refuses a codec that is not for text
        except LookupError:
            raise ValueError("is not an encoding, such as cp1252 or shift_jis") from None
        return value and codecs.lookup(value).name

    return Setting(convert, "", f"The encoding of `{of}`, if it is not Unicode. Excel's: cp1252.")


def _one_of(value: str, known: Collection[str]) -> str:
    if value.lower() not in known:
        raise ValueError(f"is not known; {suggest(value, known)}")
    return value.lower()


class paths(luigi.Config):
    data = text(
        "", "A folder with drop/, break/ and squad/. Empty, with no train or test: the sample."
    )
    artifacts = text("artifacts", "Where stage outputs and versions are written.")
    train = text("", "Your own questions to train on, as JSON, CSV, JSON Lines or Parquet.")
    test = text("", "Your own questions to test on. With `train` alone there is no test split.")
    encoding, test_encoding = encoding("train"), encoding("test")

    def __init__(self) -> None:
        config.load()
        super().__init__()

    @property
    def data_folder(self) -> Path:
        """The made-up sample has nothing to teach about a user's own questions."""
        if self.data:
            return Path(self.data)
        return Path(self.artifacts) / "data" if self.own_questions else SAMPLE

    @property
    def own_questions(self) -> bool:
        return bool(self.train or self.test)
