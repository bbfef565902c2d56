"""Long work on the server. A job outlives its client and a crash of the server."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from contextlib import closing, suppress
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

from google.protobuf.empty_pb2 import Empty
from google.protobuf.message import Message

from understudy import errors
from understudy._connection import Connection
from understudy._progress import Progress, showing
from understudy.reports import Report
from understudy.results import BY_KIND, Result
from understudy.v1 import jobs_pb2, views

R_co = TypeVar("R_co", bound=Result, covariant=True)
State = Literal["queued", "running", "succeeded", "failed", "cancelled"]


@dataclass(frozen=True)
class Request(Generic[R_co]):
    """A job yet to be started, and the type of its result."""

    proto: jobs_pb2.JobRequest


class Job(views.Job, Generic[R_co]):
    """A job as it was when it was fetched."""

    def __init__(self, jobs: Jobs, proto: jobs_pb2.Job) -> None:
        super().__init__(proto)
        self._jobs = jobs

    def wait(self, *, arrays: bool = True) -> R_co:
        result: R_co = self._jobs.wait(self.id, arrays=arrays)
        return result

    def cancel(self) -> Job[R_co]:
        return self._jobs.cancel(self.id)

    def refreshed(self) -> Job[R_co]:
        return self._jobs.get(self.id)


class Jobs:
    def __init__(self, connection: Connection, progress: Progress) -> None:
        self._connection, self._progress = connection, progress

    def _call(self, method: str, request: Message) -> Job[Any]:
        return Job(self, self._connection.call(f"Jobs/{method}", request, jobs_pb2.Job))

    def start(self, request: Request[R_co]) -> Job[R_co]:
        """Returns once the job is stored."""
        return self._call("StartJob", request.proto)

    def run(self, request: Request[R_co]) -> R_co:
        """Starts a job and waits for it. Ctrl-C cancels it."""
        result: R_co = self._follow("RunJob", jobs_pb2.RunJobRequest(job=request.proto), 0)
        return result

    def wait(self, job: int, *, arrays: bool = True) -> Any:
        """What the call that started the job would have returned. Ctrl-C leaves the job running."""
        return self._follow("WatchJob", jobs_pb2.WatchJobRequest(id=job, view="FULL" if arrays else "SUMMARY"), job)

    def get(self, job: int, *, include_request: bool = False) -> Job[Any]:
        return self._call("GetJob", jobs_pb2.GetJobRequest(id=job, include_request=include_request))

    def list(self, state: State | None = None) -> Iterator[Job[Any]]:
        """Newest first, fetched a page at a time."""
        request = jobs_pb2.ListJobsRequest(state=state and state.upper())
        for page in self._connection.pages("Jobs/ListJobs", request, jobs_pb2.ListJobsResponse):
            yield from (Job(self, job) for job in page.jobs)

    def cancel(self, job: int) -> Job[Any]:
        return self._call("CancelJob", jobs_pb2.CancelJobRequest(id=job))

    def delete(self, job: int) -> None:
        """Erases a job that is done, with its result."""
        self._connection.call("Jobs/DeleteJob", jobs_pb2.DeleteJobRequest(id=job), Empty)

    def report(self, job: int) -> Report:
        """Of a job that has succeeded, without fetching its result."""
        return Report(self._connection, job=job)

    def _follow(self, method: str, request: Message, known_id: int) -> Any:
        # Decoding every event into one message joins the result's pieces without copying them.
        job, merged, fragments = jobs_pb2.Job(id=known_id), jobs_pb2.JobEvent(), []
        try:
            with (
                closing(self._connection.receive(f"Jobs/{method}", request)) as events,
                showing(self._progress) as show,
            ):
                for event in events:
                    merged.MergeFromString(event)
                    if merged.HasField("job"):
                        job = deepcopy(merged.job)
                        show(views.Job(job))
                    fragments.append(merged.fragment)
                    if merged.last_fragment:
                        merged.result.MergeFromString(b"".join(fragments))
                        fragments.clear()
                    for name in ("job", "fragment", "last_fragment"):
                        merged.ClearField(name)
            if job.state != jobs_pb2.Job.SUCCEEDED:
                raise errors.from_message(job.error)
        except errors.Error as error:
            error.job = job.id or None
            raise
        except KeyboardInterrupt:
            if job.id and not known_id:
                with suppress(errors.Error):
                    self.cancel(job.id)
            raise

        result = BY_KIND[job.kind](job.id, merged.result, self.report(job.id))
        if not result.succeeded:
            message = f"job {job.id} did not succeed: {' '.join(result.report.verdict.failures)}"
            warnings.warn(message, errors.ResultWarning, stacklevel=4 - bool(known_id))
        return result
