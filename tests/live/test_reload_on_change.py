"""--reload-on-change, with files that change as a ConfigMap's do."""
import json

from conftest import wait_for
from live.harness import rule


def test_a_swapped_link_above_the_files_reloads_them(sensor):
    def publish(version, text):
        sensor.write(f"{version}/picket.yaml", json.dumps({"rules": ["ours.yml"], "labels": {"version": version}}))
        sensor.write(f"{version}/ours.yml", text)
        (sensor.folder / "next").symlink_to(version)
        (sensor.folder / "next").rename(sensor.folder / "current")

    publish("1", rule("first", "process_creation", {"program": "date"}))
    flags = ["--reload-on-change", "--config", str(sensor.folder / "current/picket.yaml")]
    with sensor.started(sensor.script("input(); tool('date')"), flags=flags, env={"PICKET_HOSTNAME": "node-7"}) as run:
        publish("2", "title: [")
        wait_for(lambda: run.health("reload_failed"))
        publish("3", rule("third", "process_creation", {"program": "date"}))
        wait_for(lambda: run.health("reload"))
        run.tell()
    [alert] = run.alerts()
    assert (alert["rule"]["name"], alert["labels"], alert["event"]["hostname"]) == ("third", {"version": "3"}, "node-7")
    assert len(run.health("reload")) == len(run.health("reload_failed")) == 1
