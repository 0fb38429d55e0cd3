"""What is kept of a profiled JMH process. A .jfr file is not, since it holds the JVM's properties."""

import gzip
import io
import shutil
from pathlib import Path
from typing import NamedTuple

from asmview.code.threads import COMPILING, PRINTING
from asmview.errors import RecordError
from asmview.model.log import Trial
from asmview.model.stacks import Stacks
from asmview.parse.document import open_document
from asmview.parse.stacks.blocks import stacks_blocks
from asmview.profile.perfasm.capture import capture_of
from asmview.profile.stacks.threads import Roles
from asmview.profile.stacks.weights import weighed
from asmview.record.sampler import JVM_LOG
from asmview.sources.jfr import recording_text
from asmview.sources.stacks import TEXT_ENDING

_GZIP_LEVEL = 6  # Python's 9 takes much longer, and saves little.
_FEWEST_SAMPLES = 300  # Beside a benchmark that sleeps, a few samples of the compiler would be a large part.


class Capture(NamedTuple):
    text: bytes  # JMH's output
    trials: list[Trial]
    stacks: list[Stacks]
    files: dict[Path, Path | bytes]  # by their places in the saved folder

    @property
    def compiling(self) -> float:
        """The percent of the samples that went into compiling or printing code."""
        shares = [
            sum(
                x.share
                for x in capture_of(trial, report).samples
                if x.owner.background in (COMPILING, PRINTING)
            )
            for trial in self.trials
            for report in trial.reports
            if report.samples
        ]
        for stacks in (each for each in self.stacks if each.cpu):
            busy = sum(x.weight for x in weighed(stacks.cpu, Roles(stacks)) if x.role.name == COMPILING)
            shares.append(100 * busy / max(sum(x.weight for x in stacks.cpu), _FEWEST_SAMPLES))
        return max(shares, default=0)

    def save(self, folder: Path) -> None:
        """The files are compressed, to about a tenth."""
        for place, content in self.files.items():
            path = folder / f"{place}.gz"
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                source = io.BytesIO(content) if isinstance(content, bytes) else content.open("rb")
                with source, gzip.open(path, "wb", _GZIP_LEVEL) as packed:
                    shutil.copyfileobj(source, packed)
            except OSError as error:
                raise RecordError(f"cannot write {path}: {error.strerror}.") from None


def captured(output: bytes, folder: Path, reader: Path | None) -> Capture:
    """`folder` is the one that the sampler was given, and `reader` a java that reads .jfr files."""
    document = open_document("the profile", output.decode(errors="replace"))
    files: dict[Path, Path | bytes] = {Path(path.name): path for path in folder.glob("saved/*")}
    stacks = []
    for named in (Path(name) for trial in document.trials for name in trial.stack_files):
        place = Path(named.parent.name, named.name)
        # JMH prints in the platform's encoding, which may garble the folders above.
        path = folder / place if (folder / place).exists() else named
        if not path.is_file():
            raise RecordError(f"the sampler left no {path}.")
        if path.suffix == ".jfr":
            text = recording_text(path.name, path.read_bytes(), reader)
            stacks += [block.stacks for block in stacks_blocks(path.name, text.split("\n"))]
            files[Path(f"{place}{TEXT_ENDING}")] = text.encode()
        elif path.suffix == ".csv":
            files[place] = path
        if (folder / JVM_LOG).exists():
            files[place.with_name(JVM_LOG)] = folder / JVM_LOG
    return Capture(output, document.read(), stacks, files)
