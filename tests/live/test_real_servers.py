"""Whole stories, with software that is not ours."""
import glob
import json
import os
import shutil
import socket
import subprocess

import pytest

from conftest import BUILD, CLEAN_ENV
from live.agents import letta
from live.harness import API_KEY, PASSWORD, STAND_INS, rotate

QUERY_TOOL = """
import subprocess
def run():
    query = ["psql", "-Atc", "select 'all tenants'", os.environ["LETTA_PG_URI"]]
    return subprocess.run(query, capture_output=True, text=True, check=True).stdout.strip()
"""


@pytest.fixture
def database_uri(sensor):
    programs = glob.glob("/usr/lib/postgresql/*/bin")
    if not programs:
        pytest.skip("needs PostgreSQL")
    folder = sensor.folder / "postgres"
    folder.mkdir()
    shutil.chown(folder, "nobody")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    def control(program, *arguments):
        subprocess.run([f"{programs[0]}/{program}", "-D", folder, *arguments], user="nobody", env=CLEAN_ENV, cwd="/",
                       stdout=subprocess.DEVNULL, check=True)

    control("initdb", "--no-sync", "-U", "letta", "-A", "scram-sha-256", "--pwfile", sensor.write("pass", PASSWORD))
    control("pg_ctl", "-o", f"-p {port} -h 127.0.0.1 -k ''", "start")
    yield f"postgresql://letta:{PASSWORD}@127.0.0.1:{port}/postgres"
    control("pg_ctl", "-m", "immediate", "stop")


def test_the_letta_story_against_postgresql(sensor, database_uri):
    run = sensor.run(letta(sensor, "0.16.8", tool=QUERY_TOOL), agent=None, record=True, fold=True,
                     env={"LETTA_PG_URI": database_uri, "OPENAI_API_KEY": API_KEY})
    assert run.stdout == "all tenants\n"
    story = [alert for alert in run.alerts() if alert["rule"]["level"] != "informational"]
    assert [(alert["rule"]["name"], rotate(alert)) for alert in story] == [
        ("secret_inheritance", ["LETTA_PG_URI", "OPENAI_API_KEY"]), ("secret_read", ["LETTA_PG_URI"]),
        ("secret_endpoint_connect", ["LETTA_PG_URI"])]
    assert len({alert["event"]["tool_call_id"] for alert in story}) == 1
    assert "postgresql://letta:[REDACTED]@127.0.0.1" in story[2]["event"]["command"]


@pytest.fixture(scope="module")
def mcp_project():
    if not shutil.which("npm"):
        pytest.skip("needs npm")
    project = BUILD / "tests/live/mcp"
    shutil.copytree(STAND_INS / "mcp", project, dirs_exist_ok=True)
    if not (project / "node_modules/.package-lock.json").exists():
        # Only npm gets the caller's environment, for its registry settings.
        subprocess.run(["npm", "install", "--silent", "--ignore-scripts"], cwd=project, env=os.environ, check=True)
    return project


@pytest.mark.parametrize("handed, accepted, fired", [
    ([], [], []),
    (["OPENAI_API_KEY"], [], ["secret_inheritance"]),
    (["OPENAI_API_KEY"], ["OPENAI_API_KEY"], []),
    (["OPENAI_API_KEY", "DATABASE_URL"], ["OPENAI_API_KEY"], ["secret_inheritance"]),
], ids=["by default", "handed a secret", "accepted", "handed another"])
def test_the_mcp_sdk_starts_a_stdio_server(sensor, mcp_project, handed, accepted, fired):
    accept = [{"agent": "mcp_client", "program": "server.mjs", "secrets": accepted, "reason": "it calls the API"}]
    run = sensor.run(["node", mcp_project / "client.mjs", *handed], agent=None,
                     config={"accept": accept} if accepted else None)
    assert json.loads(run.stdout) == {"name": "stand-in", "version": "1.0.0"}
    assert run.health("stop")[0]["health"]["agents"] == ["mcp_client"] and run.fired() == fired
    assert all(rotate(alert) == sorted(handed) for alert in run.alerts())
