"""Progress bars, on standard error."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from understudy.v1 import views

Progress = bool | Callable[[views.Job], None] | None
"""None shows a bar in a terminal or a notebook, True anywhere and False nowhere. A function gets each change."""

_QUIET_SECONDS = 0.3  # Quick jobs show no bar unless it was asked for.


@contextmanager
def showing(progress: Progress) -> Iterator[Callable[[views.Job], None]]:
    if callable(progress):
        yield progress
    elif progress or (progress is None and ("ipykernel" in sys.modules or (sys.stderr and sys.stderr.isatty()))):
        from tqdm import tqdm

        layout = "{desc} {percentage:3.0f}%|{bar}| {elapsed}"
        with tqdm(total=1, bar_format=layout, leave=False, miniters=0, delay=0 if progress else _QUIET_SECONDS) as bar:

            def show(job: views.Job) -> None:
                bar.set_description_str(f"job {job.id}: {job.progress.stage or job.state}", refresh=False)
                bar.update(job.progress.fraction - bar.n)

            yield show
    else:
        yield lambda job: None
