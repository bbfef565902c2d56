"""Compose's file, and its monitoring with a real Prometheus. No container is started."""

import json
import os
import re
import shutil
import signal
import subprocess
import urllib.parse
import urllib.request
from pathlib import Path

import pytest
import yaml
from harness import BIN, ROOT, TASKS, Server, ask, wait_for

DEPLOY = ROOT / "deploy"
PROMETHEUS = ROOT / ".cache" / "prometheus" / "usr" / "bin"


def services(*profiles, settings=DEPLOY / "example.env"):
    """As Compose itself reads them, which fails on any key that it does not know."""
    command = ["docker-compose", "--env-file", settings, *(f"--profile={name}" for name in profiles), "config"]
    text = subprocess.check_output(command, cwd=ROOT, env={"PATH": os.defpath}, text=True)
    return yaml.safe_load(text.replace("$$", "$"))["services"]


def test_the_server_has_backups_by_default_and_only_it_is_open_to_the_network():
    found = services("monitoring", "postgres")
    assert {name for name, service in found.items() if not service.get("profiles")} == {"server", "backups"}
    for name, service in found.items():
        assert name == "server" or all(str(port).startswith("127.0.0.1:") for port in service.get("ports", []))
        assert all(Path(each.split(":")[0]).exists() for each in service["volumes"] if each.startswith("/"))


def test_the_server_takes_the_commands_and_every_example_setting(tmp_path):
    settings = tmp_path / "env"
    settings.write_text(re.sub(r"(?m)^#(?=UNDERSTUDY)", "", (DEPLOY / "example.env").read_text()))
    used = set(re.findall(r"\$\{(\w+)", (ROOT / "compose.yaml").read_text()))
    assert set(re.findall(r"(?m)^UNDERSTUDY\w+", settings.read_text())) == used
    found = services("postgres", settings=settings)
    usage = ask({}, "--help", program=BIN / "understudy-server")
    usage += ask({}, "backup", "--help", program=BIN / "understudy-server")
    for name in ("server", "backups", "workers"):
        options = [word for word in found[name].get("command", []) if word.startswith("--")]
        assert [word for word in [*options, *found[name]["environment"]] if word not in usage] == []


def test_prometheus_looks_for_workers_on_the_port_that_they_serve():
    command = services("postgres")["workers"]["command"]
    file = DEPLOY / "prometheus/prometheus.yml"
    subprocess.run([PROMETHEUS / "promtool", "check", "config", "--syntax-only", file], check=True)
    [lookup] = yaml.safe_load(file.read_text())["scrape_configs"][1]["dns_sd_configs"]
    assert (lookup["names"], f"0.0.0.0:{lookup['port']}") == (["workers"], command[command.index("--http") + 1])


def test_the_alerts_fire_when_they_should():
    subprocess.run([PROMETHEUS / "promtool", "test", "rules", DEPLOY / "prometheus/alerts.test.yml"], check=True)


@pytest.fixture
def server(tmp_path):
    everywhere = ["--listen", "0.0.0.0:0", "--http", "0.0.0.0:0"]
    server = Server(tmp_path, data=tmp_path / "data", token=None, arguments=everywhere).start()
    server.env["UNDERSTUDY_SERVER"] = server.address.replace("0.0.0.0", "127.0.0.1")
    yield server
    server.stop()


@pytest.fixture
def query(server, tmp_path):
    """Asks a Prometheus that has Compose's configuration and token, but for paths, addresses and the interval."""
    enrol = services("monitoring")["metrics-token"]["entrypoint"]
    for _ in range(2):  # As on a second `docker compose up`.
        subprocess.run([*enrol, tmp_path / "credentials"], env=server.env | {"PATH": f"{BIN}:{os.defpath}"}, check=True)
    text = (DEPLOY / "prometheus/prometheus.yml").read_text().replace("/credentials/", f"{tmp_path}/credentials/")
    text = text.replace("server:8080", server.http.replace("0.0.0.0", "127.0.0.1")).replace("15s", "1s")
    configuration = yaml.safe_load(text)
    del configuration["scrape_configs"][1]  # Only Compose's network knows the workers' name.
    (tmp_path / "prometheus.yml").write_text(yaml.safe_dump(configuration))
    shutil.copy(DEPLOY / "prometheus/alerts.yml", tmp_path)
    log = tmp_path / "prometheus.txt"
    options = ["--config.file=prometheus.yml", "--storage.tsdb.path=samples", "--web.listen-address=127.0.0.1:0"]
    with log.open("w") as out:
        process = subprocess.Popen([PROMETHEUS / "prometheus", *options], cwd=tmp_path, env={}, stderr=out)
    try:
        wait_for(lambda: process.poll() is not None or "ready to receive" in log.read_text())
        assert process.poll() is None, log.read_text()
        address = wait_for(lambda: re.search(r'"Listening on" address=(\S+)', log.read_text()))[1]

        def query(expression):
            url = f"http://{address}/api/v1/query?{urllib.parse.urlencode({'query': expression})}"
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=60) as reply:
                return json.load(reply)["data"]["result"]

        yield query
    finally:
        process.kill()
        process.wait()


def test_prometheus_scrapes_all_that_the_dashboard_and_the_alerts_use(server, query):
    os.kill(wait_for(server.workers)[0], signal.SIGKILL)
    ask(server.env, "plan", TASKS / "noisy-mass.yaml")
    panels = json.loads((DEPLOY / "grafana/dashboards/understudy.json").read_text())["panels"]
    expressions = [target["expr"].replace("$__rate_interval", "5m") for panel in panels for target in panel["targets"]]
    expressions += set(re.findall(r"understudy_\w+", (DEPLOY / "prometheus/alerts.yml").read_text()))
    assert len(expressions) > 25
    for expression in expressions:
        print(expression)  # Shown if it never has data.
        wait_for(lambda expression=expression: query(expression))
