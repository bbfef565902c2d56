"""The manual: its commands run, its links resolve, and it lists every command, page and folder.

A page's commands are the lines of its indented blocks that start with `understudy`, `python examples/` or `cd`, or that
set a variable from `understudy`. They run in order in one shell, in a scratch folder with a copy of examples/.

As docs/cli.md tells readers, a word in CAPITALS stands for something of their own. A command with one is not run, but
the options that it shows must exist.
"""

import itertools
import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from harness import BIN, ROOT, Server, ask

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCED = re.compile(r"^```.*?^```", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^ {4,}((?:(?:\w+=\$\()?understudy |python examples/|cd )(?:.*\\\n)*.*)", re.MULTILINE)
PLACEHOLDER = re.compile(r"\b[A-Z]{3,}\b")


def prose(page):
    return FENCED.sub("", page.read_text())


def commands(page, placeholders):
    shown = [re.sub(r"\s+# .*", "", command) for command in COMMAND.findall(prose(page))]
    return [command for command in shown if bool(PLACEHOLDER.search(command)) == placeholders]


def links(page):
    """Each relative link's file and anchor."""
    text = re.sub(r"`[^`]*`", "", prose(page))
    for link in re.findall(r"\]\(([^)\s]+)\)", text) + re.findall(r'src="([^"]+)"', text):
        if "://" not in link:
            path, _, anchor = link.partition("#")
            yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def help_of(*words):
    return ask({}, *words, "--help")


def subcommands(*words):
    return re.findall(r"^  ([a-z-]+) ", help_of(*words).partition("\nCommands:")[2].split("\n\n")[0], re.MULTILINE)


@pytest.fixture(scope="module")
def environment(tmp_path_factory, backend):
    """That of a reader's shell. The pages share a server, so that each scene is registered only once."""
    home = tmp_path_factory.mktemp("manual")
    client = ROOT / "clients" / "python"
    shutil.copytree(client / "src", home / "client")
    runpy.run_path(str(client / "generate.py"))["generate"](ROOT / "proto", home / "client")
    server = Server(home, data=home / "data", workers=2, backend=backend).start()
    path = os.pathsep.join([str(BIN), str(Path(sys.executable).parent), os.environ["PATH"]])
    headless = {name: value for name, value in server.env.items() if not name.endswith("DISPLAY")}
    yield headless | {"PATH": path, "PYTHONPATH": str(home / "client")}
    server.stop()


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page, placeholders=False)], ids=lambda p: p.name)
def test_a_pages_commands_run(page, environment, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    script = "\n".join(commands(page, placeholders=False))
    shell = ["bash", "-euxo", "pipefail", "-c", script]
    env = environment | {"HOME": str(tmp_path)}
    done = subprocess.run(shell, env=env, cwd=tmp_path, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr


def test_commands_with_placeholders_show_real_options():
    for page in PAGES:
        for command in commands(page, placeholders=True):
            helps = ""
            for call in re.findall(r"understudy ([a-z -]+)", command):
                words = itertools.takewhile(lambda word: not word.startswith("-"), call.split())
                helps += help_of(*words)
            assert set(re.findall(r"--[a-z-]+", command)) <= set(re.findall(r"--[a-z-]+", helps)), (page.name, command)


def test_the_reference_has_every_command():
    rows = re.findall(r"^\| (`.*?) \| ", (ROOT / "docs" / "cli.md").read_text(), re.MULTILINE)
    assert "plan" in subcommands() and "list" in subcommands("jobs")
    for command in subcommands():
        shown = " ".join(row for row in rows if re.search(rf"`{command}\b", row))
        assert shown, command
        for subcommand in subcommands(command):
            assert re.search(rf"`({command} )?{subcommand}\b", shown), (command, subcommand)


def test_every_link_resolves():
    broken = [
        (page.name, str(target), anchor)
        for page in PAGES
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchors(target).count(anchor) != 1)
    ]
    assert broken == []


def test_the_readme_leads_to_every_page():
    assert set(PAGES) <= {target for target, _ in links(ROOT / "README.md")}


def test_the_map_has_the_servers_folders_in_order():
    section = (ROOT / "docs" / "code.md").read_text().split("## The server")[1]
    built = re.findall(r"add_subdirectory\((\w+)\)", (ROOT / "server" / "CMakeLists.txt").read_text())
    assert re.findall(r"^\| `(\w+)/` \|", section, re.MULTILINE) == built
