"""What the tests of --protect share."""
import json

from conftest import BUILD, json_lines
from live.harness import API_KEY, PASSWORD

PROTECT = ["--protect"]
KILLED = -9
ENV32 = str(BUILD / "tests/live/env32")
RACE_GUARD = str(BUILD / "tests/live/race_guard")
BOTH = ["DATABASE_URL", "OPENAI_API_KEY"]


def has_secret(text):
    return API_KEY in text or PASSWORD in text


def outputs(sensor, *commands, flags=PROTECT, **options):
    """Runs each command as a tool that inherits the environment. Gives the run, and each status and text."""
    run = sensor.agent("""
        import json
        for command in commands:
            say(json.dumps(output(*[word.replace("AGENT", str(os.getpid())) for word in command])))
    """, {"commands": commands}, flags=flags, **options)
    return run, [tuple(result) for result in json_lines(run.stdout)]


def told(alert):
    return alert["rule"]["name"], alert.get("enforcement"), sorted(secret["name"] for secret in alert["rotate"])


def fails_open(run):
    return {name: count for name, count in run.counters().items() if name.startswith("fail_open_")}


def reconfigure(sensor, picket, config):
    sensor.write("picket.yaml", json.dumps(config))
    return picket("reload", "--state-dir", sensor.folder / "kept", status=None)
