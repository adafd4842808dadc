"""An input file, wherever it lies: on disk, in a zip, or not yet downloaded."""

import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from model.core.errors import InputError, first_line
from model.core.files import cached_sha256, check_size, follow_umask, read_bytes
from model.core.input.records import Record, parse_records, require_column

RETRIES = 2


@dataclass(frozen=True)
class Download:
    url: str
    sha256: str


@dataclass(frozen=True)
class DataFile:
    path: Path
    member: str | None = None  # how the wanted file's name ends, when `path` is a zip
    download: Download | None = None  # where to get `path` if it is absent
    licence: str | None = None
    encoding: str = ""  # of its text; empty for UTF-8 or UTF-16

    def __str__(self) -> str:
        return f"{self.path}:{self.member}" if self.member else str(self.path)

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.member or self.path.name).suffix.lower()

    @property
    def sha256(self) -> str:
        """Known before a download, so that planning a run needs no network."""
        if self.download and not self.path.exists():
            return self.download.sha256
        try:
            stat = self.path.stat()
            check_size(self.path, stat.st_size)
            return cached_sha256(self.path)
        except OSError as error:
            raise InputError(f"{self.path}: {error.strerror}") from error

    def read(self) -> bytes:
        if self.download and not self.path.exists():
            _fetch(self.download, self.path)
        return _read_member(self.path, self.member) if self.member else read_bytes(self.path)

    def records(self, *columns: str) -> list[Record]:
        """Those that are not empty. The file is refused if it lacks one of the `columns`."""
        records = parse_records(self.read(), self, self.suffix, columns, self.encoding)
        for column in columns:
            require_column(records, self, column)
        return records


def _fetch(download: Download, path: Path) -> None:
    import pooch

    hashes, urls = {path.name: download.sha256}, {path.name: download.url}
    try:
        pooch.Pooch(path.parent, "", hashes, urls, RETRIES).fetch(path.name, progressbar=True)
    except (OSError, ValueError) as error:
        raise InputError(
            f"{path}: missing, and downloading {download.url} failed ({first_line(error)}); "
            "put the file there yourself"
        ) from error
    follow_umask(path)


def _read_member(path: Path, ending: str) -> bytes:
    try:
        with zipfile.ZipFile(path) as archive:
            for member in archive.infolist():
                if f"/{member.filename}".endswith(f"/{ending}"):
                    check_size(f"{path}:{ending}", member.file_size)
                    return archive.read(member)
    except (zipfile.BadZipFile, zlib.error, OSError) as error:
        raise InputError(f"{path}: not a whole zip file ({first_line(error)})") from error
    raise InputError(f"{path}: holds no {ending}")
