"""URDFs, and plants that use others, through the command line."""

import pytest
from harness import ROOT
from test_cli import SLIDER, Cli

ARM = ROOT / "examples" / "urdf" / "desk-arm.urdf"
REACH = """\
duration: 1
steps: 200
integrator: rk4
costs:
  - {name: miss, weight: 1000, final: (tip_x - 0.3)^2 + (tip_y - 0.4)^2}
  - {name: effort, running: shoulder_torque^2 + elbow_torque^2 + wrist_torque^2}
"""


@pytest.fixture
def cli(shared_server, tmp_path):
    return Cli(shared_server, tmp_path)


@pytest.mark.parametrize("kind", ["torque", "series-elastic", "variable-stiffness", "maccepa", "muscles"])
def test_an_arm_reaches_with_each_actuator(cli, kind):
    plant = cli.json("plants", "add", ARM, "--name", f"arm-{kind}", "--actuator", f"{kind},shoulder=torque")
    assert [state["name"] for state in plant["states"]][:4] == ["shoulder", "elbow", "wrist", "shoulder_rate"]
    assert plant["controls"][0] == plant["controls"][0] | {"name": "shoulder_torque", "min": -12, "max": 12}
    cli("plan", cli.write("reach.yaml", REACH), "--plant", f"arm-{kind}", "--tolerance", 1e-5, "--out", "plan.csv")
    header, *rows = cli.rows("plan.csv")
    last = dict(zip(header, rows[-1], strict=True))
    assert (float(last["tip_x"]), float(last["tip_y"])) == pytest.approx((0.3, 0.4), abs=0.005)


def test_a_urdf_serves_one_command_and_the_import_says_what_it_ignored(cli):
    file = cli.write(
        "arm.URDF", "\ufeff" + ARM.read_text().replace("</robot>", "<gazebo/></robot>").replace("\n", "\r\n")
    )
    assert cli.json("plan", cli.write("reach.yaml", REACH), "--plant", file, "--tolerance", 1e-5)["plant"] == "desk-arm"
    assert "Ignored: <gazebo>." in cli("plants", "add", file).stdout


def test_a_stored_plant_keeps_the_revision_that_it_used(cli):
    cli("plants", "add", cli.write("part.yaml", SLIDER.replace("slider", "used-part")))
    cli("plants", "add", cli.write("whole.yaml", "name: uses-part\nuse: [{plant: used-part, prefix: a_}]"))
    cli("plants", "delete", "used-part")
    task = (
        "{duration: 1, steps: 4, integrator: rk4, costs: [{name: a, final: a_x^2, running: a_u^2}], starts: [{a_x: 1}]}"
    )
    assert cli.json("plan", cli.write("task.yaml", task), "--plant", "uses-part")["plans"][0]["cost"] == pytest.approx(
        0.5
    )
    assert (
        "whole.yaml:2: use[0].plant: there is no plant 'used-part'"
        in cli("plants", "add", "whole.yaml", status=1).stderr
    )
