"""A simulated wheelchair in another process, whose physics differ from the model's and which sees only a scan."""

import json
import subprocess

from harness import BIN


def drive(server, pilot, method, episodes):
    command = [BIN / "wheelchair_client", "wheelchair-rider", pilot, method, str(episodes), "0", "3"]
    return json.loads(subprocess.check_output(command, env=server.env))


def test_a_reckless_pilot_touches_nothing_even_when_the_scanner_dies(shared_server):
    assert drive(shared_server, "reckless", "none", 6)["touched"] >= 3
    helped = drive(shared_server, "reckless", "filter", 12)
    assert (helped["touched"], helped["died"], helped["still_moving"]) == (0, 4, 0)
    assert helped["travelled"] > 1


def test_a_careful_pilot_gets_through_the_doorway_alone(shared_server):
    careful = drive(shared_server, "careful", "filter", 5)
    assert careful["through"] == 5
    assert careful["changed"] <= 0.02
