"""The case store: a folder with one file a case. Files are added, never changed."""

from pathlib import Path

from smart_core.data.case import Case
from smart_core.data.case_file import CaseFile, write_case
from smart_core.errors import SmartError
from smart_core.files import atomic_path, check_writable


class CaseStore:
    def __init__(self, folder: Path) -> None:
        self.folder = Path(folder)

    def names(self) -> list[str]:
        # Copies made on a Mac leave a hidden twin beside each file.
        return sorted(path.stem for path in self.folder.glob("[!.]*.h5"))

    def path(self, name: str) -> Path:
        return self.folder / f"{name}.h5"

    def __contains__(self, name: str) -> bool:
        return self.path(name).exists()

    def files(self) -> list[CaseFile]:
        if not self.names():
            raise SmartError(f"{self.folder}: not a case store (a folder of .h5 cases)")
        return [CaseFile(self.path(name)) for name in self.names()]

    def read(self, name: str) -> Case:
        return CaseFile(self.path(name)).read()

    def check_can_add(self, name: str) -> None:
        if name in self:
            raise SmartError(f"{self.path(name)}: already exists, and is never overwritten")
        check_writable(self.path(name))

    def add(self, case: Case, compact: bool = False) -> None:
        """A compact case is rounded to a little under the tunnel's own noise, and compressed."""
        self.check_can_add(case.name)
        with atomic_path(self.path(case.name)) as draft:
            write_case(case, draft, compact)
