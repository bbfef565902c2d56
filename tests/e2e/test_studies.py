"""Studies, their members and their participants, up to where trials begin."""

import itertools
from collections import Counter

import grpc
import pytest
from calls import refused, source
from harness import api
from participants import DASH, PROTOCOL, Study, add_dash
from test_access import invite
from test_cli import Cli

numbers = itertools.count()


@pytest.fixture
def study(shared_server):
    add_dash(shared_server)
    return Study(shared_server, f"study{next(numbers)}").create()


def test_a_study_keeps_its_scenes_and_its_protocol(server):
    add_dash(server)
    study = Study(server, "pinned").create()
    scenes = api.ScenesStub(server.channel)
    scenes.AddScene(api.AddSceneRequest(file=source(DASH.replace("0.05", "0.06"))))
    scenes.DeleteScene(api.DeleteSceneRequest(name="dash", revision=1))
    [scene] = study.get().protocol.scenes
    assert (scene.revision, scene.plant.revision, scene.file.content.decode()) == (1, 1, DASH)
    with refused("ALREADY_EXISTS", "STUDY_EXISTS", study="pinned"):
        study.create()


def test_orders_stay_balanced_after_a_withdrawal(study):
    people = [study.enrol() for _ in range(4)]
    study.withdraw(people[1])
    people[1] = study.enrol()
    assert len({person.code for person in people}) == 4
    pages = [study.call("ListParticipants", api.ListParticipantsRequest, page_size=3)]
    pages.append(study.call("ListParticipants", api.ListParticipantsRequest, page_token=pages[0].next_page_token))
    orders = Counter(tuple(each.conditions) for page in pages for each in page.participants)
    assert orders == {("alone", "helped"): 2, ("helped", "alone"): 2}
    assert (study.get().enrolled, study.get().withdrawn) == (4, 1)


def test_a_link_opens_its_participants_steps_until_it_is_renewed(study):
    person, other = study.enrol(), study.enrol()
    assert person.enrolment.link == f"http://{study.server.http}/station#token={person.enrolment.token}"
    first = person.step()
    assert (first.participant, first.instructions.text) == (person.code, "Push the stick to the right.")
    assert person.complete(1).trial.practice
    assert person.complete(1).number == 2  # A retry skips nothing.
    with refused("INVALID_ARGUMENT", "INVALID_INPUT", key="number"):
        person.complete(2)
    assert other.step().number == 1

    renewed = study.call("RenewLink", api.ParticipantName, participant=person.code.lower())
    with pytest.raises(grpc.RpcError, match="UNAUTHENTICATED"):
        person.step()
    person.enrolment = renewed
    assert person.step().number == 2


def test_only_members_read_a_study(study):
    colleague = invite(study.server, "RESEARCHER")
    theirs = Study(study.server, study.name, colleague.token)
    person = study.enrol()
    attempts = [
        theirs.get,
        theirs.enrol,
        theirs.trials,
        theirs.report,
        lambda: theirs.export("answers"),
        lambda: theirs.withdraw(person),
        lambda: theirs.call("RenewLink", api.ParticipantName, participant=person.code),
        lambda: theirs.call("ListParticipants", api.ListParticipantsRequest),
    ]
    for attempt in attempts:
        with refused("PERMISSION_DENIED", "NOT_MEMBER"):
            attempt()
    assert not api.StudiesStub(theirs.channel).ListStudies(api.ListStudiesRequest()).studies

    # A study of one's own gives no hold on another's participants.
    own = Study(study.server, f"{study.name}-own", colleague.token).create()
    for method in ("Withdraw", "RenewLink"):
        with refused("NOT_FOUND", "PARTICIPANT_NOT_FOUND"):
            own.call(method, api.ParticipantName, participant=person.code)
    with refused("PERMISSION_DENIED", "NOT_MEMBER"):
        Study(study.server, own.name).get()  # Not even an administrator, who must first join in plain sight.

    study.call("ChangeMembers", api.ChangeMembersRequest, add=[colleague.name])
    assert theirs.get().enrolled == 1
    with refused("PERMISSION_DENIED", "NOT_OWNER"):
        theirs.call("DeleteStudy", api.StudyName)
    study.call("ChangeMembers", api.ChangeMembersRequest, remove=[colleague.name])
    with refused("PERMISSION_DENIED", "NOT_MEMBER"):
        theirs.get()
    with refused("INVALID_ARGUMENT", "INVALID_INPUT", key="members"):
        study.call("ChangeMembers", api.ChangeMembersRequest, add=["nobody"])


def test_the_command_line_runs_a_study(server, tmp_path):
    add_dash(server)
    cli = Cli(server, tmp_path)
    protocol = cli.write("protocol.yaml", PROTOCOL.format(name="cli"))
    assert "valid" in cli("studies", "create", protocol, "--check").stdout
    assert cli.json("studies", "list")["studies"] == []
    assert "dash@1" in cli("studies", "create", protocol).stdout
    codes = [line.split()[0] for line in cli("studies", "enrol", "cli", "--count", 2).stdout.splitlines()]
    assert [each["code"] for each in cli.json("studies", "show", "cli")["participants"]] == codes
    assert (
        "Nobody has finished a trial" in cli("studies", "results", "cli", "--plot", "a.svg", "--figure", "all").stdout
    )
    cli("studies", "export", "cli", "--out", "trials.csv")
    assert cli.rows("trials.csv")[0][:2] == ["participant", "trial"]
    assert "--yes" in cli("studies", "withdraw", "cli", codes[0], status=2).stderr
    assert codes[0] in cli("studies", "withdraw", "cli", codes[0], "--yes").stdout
    assert cli.json("studies", "delete", "cli", "--yes")["participants"] == codes[1:]
    assert "no study is called 'cli'" in cli("studies", "show", "cli", status=1).stderr

    log = api.AccessStub(server.channel).ListAuditLog(api.ListAuditLogRequest()).entries
    assert [(entry.action, entry.object) for entry in log[:3]] == [
        ("delete", "study cli"),
        ("withdraw", f"{codes[0]} from study cli"),
        ("export", "trials of study cli"),
    ]
