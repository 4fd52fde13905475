"""Training in another process, which can be cancelled at once and cannot crash or block its parent."""

import os
import signal
import subprocess
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from segmenters.errors import SatzwerkError
from segmenters.translation import gettext as _


def environment_with(variables: Mapping[str, str]) -> dict[str, str]:
    return {**os.environ, **variables}


def run(
    title: str,
    command: Sequence[str],
    folder: Path,
    on_line: Callable[[str], None],
    environment: Mapping[str, str],
) -> None:
    """Run a program in a folder and hand on each line that it prints. If `on_line` raises, it is killed."""
    last_lines: deque[str] = deque(maxlen=4)
    with subprocess.Popen(
        command,
        cwd=folder,
        env=environment_with(environment),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        start_new_session=True,  # so that a wrapper script's children can be ended with it
    ) as process:
        try:
            for line in process.stdout or ():
                if line.strip() and not line.startswith("\tat "):  # not Java's stack frames
                    last_lines.append(line.strip())
                on_line(line)
        except BaseException:
            if os.name == "posix":
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
            process.kill()
            raise
    if process.returncode:
        raise SatzwerkError(
            _(
                "{title} stopped with the exit code {returncode}. It may have had too little gold or "
                "memory. Its last words were: {output}"
            ).format(title=title, returncode=process.returncode, output=" ".join(last_lines)[-400:])
        )
