"""A pod's names in findings, `accept`, filters and the terminal."""
import json

import pytest

from conftest import json_lines


def tool(number=0, **fields):
    return {"event_type": "execute_process", "time": f"2026-01-01T00:00:{number:02}Z", "agent": "letta", "uid": 7,
            "agent_role": "tool", "tool_entry": True, "exe": "/usr/bin/env", "secrets": ["OPENAI_API_KEY"],
            "container_id": f"id{number}", "pod_uid": f"uid{number}", "pod_name": "web-7d4b9c6f58-x2x9z",
            "pod_namespace": "shop", "container_name": "agent", "container_image": "agent:1", **fields}


def replay(picket, events, *flags):
    return picket("replay", *flags, "-", stdin="".join(json.dumps(event) + "\n" for event in events)).stdout


def findings(picket, events, *flags):
    return {record["finding_id"] for record in json_lines(replay(picket, events, *flags))}


@pytest.mark.parametrize("change, count", [
    ({"pod_name": "web-5c8f7b9d46-q7wzn", "container_image": "agent:2"}, 1), ({"pod_name": "api-7d4b9c6f58-x2x9z"}, 2),
    ({"pod_namespace": "staging"}, 2), ({"container_name": "sidecar"}, 2)])
def test_a_finding_follows_its_workload_and_no_other(picket, change, count):
    assert len(findings(picket, [tool(0), tool(1, **change)])) == count


@pytest.mark.parametrize("place, accepted", [
    ({"pod_namespace": "shop", "pod_name": "web-*"}, True), ({"container_image": ["other", "agent:*"]}, True),
    ({"pod_namespace": "shop", "container_name": "sidecar"}, False)])
def test_accept_can_name_a_place(picket, tmp_path, place, accepted):
    entry = {"agent": "letta", "secrets": ["OPENAI_API_KEY"], **place}
    (tmp_path / "picket.yaml").write_text(json.dumps({"accept": [entry]}))
    assert len(findings(picket, [tool()], "--config", "picket.yaml")) == (0 if accepted else 1)
    on_the_host = {name: value for name, value in tool().items() if not name.startswith(("pod", "container"))}
    assert len(findings(picket, [on_the_host], "--config", "picket.yaml")) == 1


@pytest.mark.parametrize("key", ["accept: [{agent: a, secrets: [B], pod_name: }]", "protect: {pod_name: ''}"])
def test_a_place_with_no_name_is_refused(picket, tmp_path, key):
    (tmp_path / "picket.yaml").write_text(key)
    assert "`pod_name` needs a name" in picket("lint", "--config", "picket.yaml", status=1).stderr


def test_the_suggested_entries_hold_after_a_restart_and_only_there(picket, tmp_path):
    pickles = {"exe": "/usr/bin/python3", "command": "python3 -c pickle.loads(x)", "interpreter": "python"}
    replay(picket, [tool(0, **pickles)], "--keep-findings", "--state-dir", "kept")
    for line in json_lines(picket("findings", "--suggest", "--format", "json", "--state-dir", "kept").stdout):
        (tmp_path / f"{line['kind']}.yml").write_text(line["yaml"])
    tuned = "--config", "accept.yml", "--rules", "builtin", "--rules", "filter.yml"
    assert findings(picket, [tool(1, **pickles, pod_name="web-5c8f7b9d46-q7wzn")], *tuned) == set()
    assert len(findings(picket, [tool(1, **pickles, pod_namespace="staging")], *tuned)) == 2


def test_each_format_has_the_names(picket):
    text = replay(picket, [tool()], "--format", "text")
    assert "  pod       shop/web-7d4b9c6f58-x2x9z/agent\n  image     agent:1\n" in text
    container = json.loads(replay(picket, [tool()], "--format", "ocsf"))["evidences"][0]["container"]
    assert (container["name"], container["image"]["name"], [tag["value"] for tag in container["tags"]]) == (
        "agent", "agent:1", ["web-7d4b9c6f58-x2x9z", "shop"])
