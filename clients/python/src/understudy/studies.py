"""Experiments with people. Only a study's members read it."""

from __future__ import annotations

import io
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from understudy._connection import Connection
from understudy._files import File, listed, protocol_choice
from understudy.reports import Report
from understudy.v1 import studies_pb2, views

if TYPE_CHECKING:
    import pandas

TableName = Literal["trials", "answers", "summary", "tests"]

_TEXT_COLUMNS = ("condition", "scene", "first", "second", "questionnaire", "question", "text")


class Studies:
    """`Client.dry_run` tries a protocol on simulated participants first."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def create(
        self, protocol: File, *, scenes: Sequence[File] = (), members: Sequence[str] = (), check: bool = False
    ) -> views.Study:
        """Pins the protocol's scenes, for which `scenes` may stand in. With `check` it stores nothing."""
        request = studies_pb2.CreateStudyRequest(
            protocol=protocol_choice(protocol, scenes), members=listed(members), validate_only=check
        )
        return views.Study(self._connection.call("Studies/CreateStudy", request, studies_pb2.Study))

    def get(self, study: str) -> views.Study:
        request = studies_pb2.StudyName(study=study)
        return views.Study(self._connection.call("Studies/GetStudy", request, studies_pb2.Study))

    def list(self) -> Iterator[views.Study]:
        request = studies_pb2.ListStudiesRequest()
        for page in self._connection.pages("Studies/ListStudies", request, studies_pb2.ListStudiesResponse):
            yield from map(views.Study, page.studies)

    def change_members(self, study: str, *, add: Sequence[str] = (), remove: Sequence[str] = ()) -> views.Study:
        request = studies_pb2.ChangeMembersRequest(study=study, add=listed(add), remove=listed(remove))
        return views.Study(self._connection.call("Studies/ChangeMembers", request, studies_pb2.Study))

    def enrol(self, study: str) -> views.Enrolment:
        """A new participant, whose `link` is shown only this once."""
        request = studies_pb2.StudyName(study=study)
        return views.Enrolment(self._connection.call("Studies/Enrol", request, studies_pb2.Enrolment))

    def renew_link(self, study: str, participant: str) -> views.Enrolment:
        """The old link stops working."""
        request = studies_pb2.ParticipantName(study=study, participant=participant)
        return views.Enrolment(self._connection.call("Studies/RenewLink", request, studies_pb2.Enrolment))

    def participants(self, study: str) -> Iterator[views.Participant]:
        request = studies_pb2.ListParticipantsRequest(study=study)
        for page in self._connection.pages("Studies/ListParticipants", request, studies_pb2.ListParticipantsResponse):
            yield from map(views.Participant, page.participants)

    def trials(
        self, study: str, *, participant: str = "", condition: str = "", scene: str = "", outcome: str = ""
    ) -> Iterator[views.Trial]:
        """Every attempt that matches. Each names its `recording`."""
        request = studies_pb2.ListTrialsRequest(
            study=study, participant=participant, condition=condition, scene=scene, outcome=outcome, page_size=1000
        )
        for page in self._connection.pages("Studies/ListTrials", request, studies_pb2.ListTrialsResponse):
            yield from map(views.Trial, page.trials)

    def report(self, study: str) -> Report:
        """The statistics so far, and the figures "success", "measures" and "paths"."""
        return Report(self._connection, study=study)

    def export(self, study: str | int, path: str | os.PathLike[str], table: TableName = "trials") -> None:
        """Saves a tidy table as CSV. A number in place of a study's name is a dry run's job."""
        Path(path).write_bytes(self._csv(study, table))

    def table(self, study: str | int, table: TableName = "trials") -> pandas.DataFrame:
        """What `export` would save, with an answer such as "None" or "7" kept as text. Needs the extra `tables`."""
        import pandas

        return pandas.read_csv(
            io.BytesIO(self._csv(study, table)),
            dtype=dict.fromkeys(_TEXT_COLUMNS, "str"),
            keep_default_na=False,
            na_values=[""],
        )

    def withdraw(self, study: str, participant: str) -> views.Withdrawal:
        """Erases the participant's data for good. Its `products` are what jobs made from them."""
        request = studies_pb2.ParticipantName(study=study, participant=participant)
        return views.Withdrawal(self._connection.call("Studies/Withdraw", request, studies_pb2.Withdrawal))

    def delete(self, study: str) -> views.Withdrawal:
        """Withdraws every participant first."""
        request = studies_pb2.StudyName(study=study)
        return views.Withdrawal(self._connection.call("Studies/DeleteStudy", request, studies_pb2.Withdrawal))

    def _csv(self, study: str | int, table: TableName) -> bytes:
        name, job = (study, 0) if isinstance(study, str) else ("", study)
        request = studies_pb2.ExportStudyRequest(study=name, job=job, table=table)
        pieces = self._connection.receive("Studies/ExportStudy", request)
        return b"".join(studies_pb2.ExportPiece.FromString(piece).csv for piece in pieces)
