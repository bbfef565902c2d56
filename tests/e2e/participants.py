"""A study that takes a moment, and participants who go through it as a station would."""

import queue
from contextlib import closing

from calls import source
from google.protobuf.empty_pb2 import Empty
from harness import api

TROLLEY = """\
name: trolley
parameters: {gain: 1}
states: [{name: x, unit: m}]
controls: [{name: u, unit: m/s, min: -1, max: 1}]
dynamics: {x: gain*u}
"""
# Full stick reaches the goal in three ticks, and no stick can reach a wall in the five that there are.
DASH = """\
name: dash
plant: trolley
rate: 50
body: [{at: [x], radius: 0.1}]
limits: {left: x + 5, right: 5 - x}
margin: 0.1
start: {x: 0}
goal: x - 0.05
time_limit: 0.1
inputs: {controls: {u: left_x}}
"""
PROTOCOL = """\
name: {name}
scenes: [dash]
conditions: [{{name: alone, assist: none}}, {{name: helped, assist: filter}}]
trials: 2
practice: {{trials: 1}}
instructions: Push the stick to the right.
closing: Thank you.
questionnaires:
  - name: load
    when: after_condition
    questions:
      - {{name: effort, text: How hard, scale: [1, 7]}}
      - {{name: remark, text: Anything else, optional: true}}
"""


def add_dash(server):
    server.plants.AddPlant(api.AddPlantRequest(file=source(TROLLEY)))
    api.ScenesStub(server.channel).AddScene(api.AddSceneRequest(file=source(DASH)))


class Study:
    """As the holder of `token` sees it; by default the server's first."""

    def __init__(self, server, name, token=None):
        self.server, self.name, self.token = server, name, token

    @property
    def channel(self):
        return self.server.connect(self.token) if self.token else self.server.channel

    def call(self, method, request, **fields):
        return getattr(api.StudiesStub(self.channel), method)(request(study=self.name, **fields))

    def create(self, more="", **fields):
        protocol = api.ProtocolChoice(file=source(PROTOCOL.format(name=self.name) + more, "protocol.yaml"))
        api.StudiesStub(self.channel).CreateStudy(api.CreateStudyRequest(protocol=protocol, **fields))
        return self

    def get(self):
        return self.call("GetStudy", api.StudyName)

    def enrol(self):
        return Participant(self.server, self.call("Enrol", api.StudyName))

    def trials(self, **filters):
        return self.call("ListTrials", api.ListTrialsRequest, **filters).trials

    def export(self, table):
        return b"".join(piece.csv for piece in self.call("ExportStudy", api.ExportStudyRequest, table=table)).decode()

    def report(self, **parts):
        return list(api.ReportsStub(self.channel).GetReport(api.GetReportRequest(study=self.name, **parts)))

    def withdraw(self, participant):
        return self.call("Withdraw", api.ParticipantName, participant=participant.code)


class Drive:
    """A robot's stream as a trial. The trolley moves at full stick, whatever the answers say."""

    def __init__(self, channel, code, **fields):
        self.requests = queue.SimpleQueue()
        self.replies = api.ControlStub(channel).Drive(iter(self.requests.get, None))
        self.reasons, self.applied, self.ended = [], None, None
        self.ask(open=api.OpenStream(participant=code, lockstep=True, **fields))

    def ask(self, **request):
        self.requests.put(api.DriveRequest(**request))
        try:
            return next(self.replies)
        except BaseException:
            self.requests.put(None)
            raise

    def tick(self, t, x, source=api.Applied.ANSWER):
        tick = api.Tick(sequence=len(self.reasons) + 1, time=t, state=[x], input=[1], applied=self.applied)
        self.reasons.append(self.ask(tick=tick).answer.reason)
        self.applied = api.Applied(control=[1], source=source)

    def end(self, outcome, **last):
        self.ended = self.ask(end=api.EndEpisode(outcome=outcome, applied=self.applied, **last)).ended
        return self.ended

    def close(self):
        self.requests.put(None)
        self.replies.code()


class Participant:
    def __init__(self, server, enrolment):
        self.server, self.enrolment = server, enrolment
        self.code = enrolment.participant.code

    @property
    def channel(self):
        return self.server.connect(self.enrolment.token)

    def step(self):
        return api.ParticipationStub(self.channel).GetStep(Empty())

    def complete(self, number=None, **answers):
        request = api.CompleteStepRequest(number=number or self.step().number, answers=answers)
        return api.ParticipationStub(self.channel).CompleteStep(request)

    def driving(self, robot, **fields):
        return closing(Drive(self.server.connect(robot), self.code, **fields))

    def drive(self, robot, outcome="success", x=0.0, period=0.02, applied_source=api.Applied.ANSWER, **fields):
        """Four ticks from `x`. With no outcome, the stream just closes."""
        with self.driving(robot, **fields) as drive:
            for k in range(4):
                drive.tick(k * period, x + k * period, applied_source)
            if outcome:
                drive.end(outcome, time=4 * period, state=[x + 4 * period])
        return drive

    def go_through(self, robot, x=0.0, answers=({"effort": "4"},) * 2, see=lambda step: None):
        """Every step that is left. Returns the drives."""
        drives, answers = [], iter(answers)
        while (kind := (step := self.step()).WhichOneof("kind")) != "done":
            see(step)
            if kind == "trial":
                drives.append(self.drive(robot, x=x))
                assert not drives[-1].ended.HasField("error"), drives[-1].ended
            else:
                self.complete(**(next(answers) if kind == "questionnaire" else {}))
        return drives
