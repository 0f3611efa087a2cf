"""The ecs and ocsf formats against the published schemas, and the index template against both."""
import csv
import functools
import ipaddress
import json
import os
import re
import subprocess
from datetime import datetime

import pytest

from conftest import CLEAN_ENV, PICKET, ROOT
from feed import Feed, free_port
from samples import VARIED_RULES, varied_events

# From ECS's pages on categorization: fields.csv doesn't list allowed values.
ECS_KINDS = {"alert", "asset", "enrichment", "event", "metric", "state", "pipeline_error", "signal"}
ECS_TYPES_BY_CATEGORY = {
    "process": {"access", "change", "end", "info", "start"},
    "file": {"access", "change", "creation", "deletion", "info"},
    "network": {"access", "allowed", "connection", "denied", "end", "info", "protocol", "start"},
    "host": {"access", "change", "end", "info", "start"},
    "intrusion_detection": {"allowed", "denied", "info"},
}
TEMPLATE = json.loads((ROOT / "packaging/siem/index-template.json").read_text())["template"]["mappings"]["properties"]


def unique_keys(pairs):
    assert len(dict(pairs)) == len(pairs), pairs
    return dict(pairs)


def records_as(name, folder):
    """Every kind of record; a sink that is down gives the health ones."""
    feed = Feed(folder, {"to": "out", "format": name}, f"http://127.0.0.1:{free_port()}", rule=VARIED_RULES,
                labels={"env": "test", "env.zone": "a"})
    feed.replay(varied_events(), "--show-suppressed", status=1, drain="300ms")
    ours = feed.records()
    assert {record["type"] for record in ours} == {"alert", "suppressed", "health"}
    assert any("related" in record for record in ours)
    theirs = [json.loads(line, object_pairs_hook=unique_keys) for line in (folder / "out").open()]
    assert len(theirs) == len(ours)
    return theirs + a_findings_life(name, folder)


def a_findings_life(name, folder):
    """An alert, a new value, a rotation and the finding's end, from the live sensor."""
    if os.geteuid() != 0:
        pytest.skip("the live sensor needs root")
    (folder / "life.yml").write_text(json.dumps({
        "outputs": [{"to": "life.jsonl", "format": name}], "labels": {"env": "test", "env.zone": "a"}}))
    for key, tools in enumerate(["/bin/true; API_TOKEN=madeUp-0123456789-x /bin/true", "unset API_TOKEN; /bin/true"]):
        subprocess.run([PICKET, "run", "--config", "life.yml", "--state-dir", "life", "--agent", "demo", "--", "sh",
                        "-c", f"{tools}; :"],
                       cwd=folder, env={**CLEAN_ENV, "API_TOKEN": f"madeUp-0123456789-{key}"}, check=True)
    lines = (folder / "life.jsonl").read_text()
    assert all(word in lines for word in ("with new values", "was rotated", "Resolved"))
    return [json.loads(line, object_pairs_hook=unique_keys) for line in lines.splitlines()]


def leaves(value, stop_at, path=""):
    if path in stop_at or not isinstance(value, dict):
        yield path, value
        return
    for key, member in value.items():
        assert "." not in key
        yield from leaves(member, stop_at, f"{path}.{key}".lstrip("."))


def is_of_type(value, field_type):
    check = {"long": lambda: type(value) is int, "boolean": lambda: type(value) is bool,
             "date": lambda: datetime.fromisoformat(value), "ip": lambda: ipaddress.ip_address(value),
             "object": lambda: isinstance(value, dict), "nested": lambda: isinstance(value, dict)}
    return check.get(field_type, lambda: isinstance(value, str))()


def as_list(value):
    return value if isinstance(value, list) else [value]


def test_ecs_uses_only_its_own_names_types_and_values(tmp_path, data):
    fields = {row["Field"]: row for row in csv.DictReader((data / "ecs/fields.csv").open())}
    for record in records_as("ecs", tmp_path):
        flat = dict(leaves(record, {"labels", "picket"}))
        assert {"@timestamp", "ecs.version", "rule.author", "rule.name", "event.id", "picket"} <= flat.keys()
        del flat["picket"]
        for name, value in flat.items():
            assert isinstance(value, list) == (fields[name]["Normalization"] == "array"), name
            assert all(is_of_type(one, fields[name]["Type"]) for one in as_list(value)), name
        assert flat["ecs.version"] == fields["@timestamp"]["ECS_Version"]
        assert flat["event.kind"] in ECS_KINDS and flat.get("event.outcome", "success") in {"success", "failure"}
        assert set(flat["event.type"]) <= set().union(*(ECS_TYPES_BY_CATEGORY[c] for c in flat["event.category"]))
        assert flat["labels"] == {"env": "test", "env_zone": "a"}


def test_ecs_carries_process_parent_user_container_file_attack_and_secrets(tmp_path):
    record = next(r for r in records_as("ecs", tmp_path) if r["picket"].get("event_id") == "file_read")
    assert record["process"]["command_line"] == "python3 tool.py" and record["process"]["parent"]["pid"] == 7
    assert record["user"] == {"id": "7", "name": "user"}
    assert record["container"] == {"id": "container_id", "name": "container_name", "image": {"name": "container_image"}}
    pod = record["orchestrator"]
    assert (pod["namespace"], pod["resource"]["name"]) == ("pod_namespace", "pod_name")
    assert record["file"] == {"path": "/proc/1/environ", "name": "environ"}
    assert record["threat"]["tactic"]["id"] == ["TA0006"] and record["rule"]["author"] == ["The picket tests"]
    assert record["threat"]["technique"] == {"id": ["T1552", "T1059"], "subtechnique": {"id": ["T1552.001"]}}
    assert record["picket"]["rotate"][0]["fingerprint"] == "f-openai"


def test_the_template_maps_every_field_with_its_type(tmp_path, data):
    for record in records_as("ecs", tmp_path):
        matches = record["picket"].pop("matches", [])
        for part in [record, *({"picket": {"matches": match}} for match in matches)]:
            for name, value in leaves(part, TEMPLATE):
                assert name in TEMPLATE, f"add {name} to packaging/siem/index-template.json"
                assert all(is_of_type(one, TEMPLATE[name]["type"]) for one in as_list(value)), name
    family = {"wildcard": "keyword", "match_only_text": "text"}
    for row in csv.DictReader((data / "ecs/fields.csv").open()):
        if row["Field"] in TEMPLATE:
            assert TEMPLATE[row["Field"]]["type"] == family.get(row["Type"], row["Type"]), row["Field"]


class Ocsf:
    """Validates a record against the schema's source files."""

    def __init__(self, folder):
        self.folder = folder
        self.dictionary = self.read("dictionary.json")
        self.files = {path.stem: path for part in ["objects", "events"] for path in (folder / part).rglob("*.json")}

    def read(self, path):
        return json.loads((self.folder / path).read_text())

    @functools.cache
    def definition(self, name, profiles):
        own = self.read(self.files[name])
        inherited, constraints = self.definition(own["extends"], profiles) if "extends" in own else ({}, {})
        attributes = dict(inherited)
        included = [self.read(path) for path in own["attributes"].pop("$include", [])]
        for layer in [*(profile for profile in included if profile["name"] in profiles), own]:
            for key, attribute in layer["attributes"].items():
                base = attributes.get(key, self.dictionary["attributes"][key])
                attributes[key] = {**base, **attribute, "enum": {**base.get("enum", {}), **attribute.get("enum", {})}}
        return attributes, own.get("constraints", constraints)

    def check_object(self, value, name, profiles, derived=()):
        attributes, constraints = self.definition(name, profiles)
        assert {key for key, a in attributes.items() if a.get("requirement") == "required"} <= value.keys(), name
        assert value.keys() & set(constraints.get("at_least_one", value)), name
        for key, member in value.items():
            assert key in attributes, f"{name} has no {key}"
            attribute = attributes[key]
            assert "@deprecated" not in attribute and isinstance(member, list) == attribute.get("is_array", False), key
            for one in as_list(member):
                self.check_value(one, attribute["type"], profiles)
            if attribute["enum"] and key not in derived:
                caption = attribute["enum"][str(member)]["caption"]
                assert member == 99 or value.get(attribute.get("sibling"), caption) == caption, key

    def check_value(self, value, type_name, profiles):
        scalar = self.dictionary["types"]["attributes"].get(type_name)
        if scalar is None:
            assert isinstance(value, dict)
            if type_name != "object":
                self.check_object(value, type_name, profiles)
        elif type_name != "json_t":
            base = scalar.get("type", type_name)
            assert type(value) is {"string_t": str, "integer_t": int, "long_t": int, "boolean_t": bool}[base], value
            assert base != "integer_t" or value < 2**31
            assert re.search(scalar.get("regex", ""), str(value)), (type_name, value)
            assert "range" not in scalar or scalar["range"][0] <= value <= scalar["range"][1]

    def check(self, record):
        category = self.read("categories.json")["attributes"]["findings"]["uid"]
        finding = category * 1000 + self.read(self.files["detection_finding"])["uid"]
        name = {(category, finding): "detection_finding", (0, 0): "base_event"}[
            record["category_uid"], record["class_uid"]]
        self.check_object(record, name, tuple(record["metadata"]["profiles"]), derived={"category_uid", "class_uid"})
        assert record["type_uid"] == record["class_uid"] * 100 + record["activity_id"]
        assert record["metadata"]["version"] == self.read("version.json")["version"]


def test_ocsf_has_its_names_types_required_attributes_and_values(tmp_path, data):
    schema = Ocsf(data / "ocsf")
    records = records_as("ocsf", tmp_path)
    for record in records:
        schema.check(record)
    finding = next(r for r in records if r.get("evidences", [{}])[0].get("uid") == "file_read")
    for wrong in [{"severity_id": 17}, {"time": "now"}, {"finding_info": {"title": "x"}}, {"unknown": 1}]:
        with pytest.raises((AssertionError, KeyError)):
            schema.check({**finding, **wrong})

    evidence, info = finding["evidences"][0], finding["finding_info"]
    assert evidence["process"]["parent_process"]["pid"] == 7 and evidence["process"]["user"]["name"] == "user"
    assert evidence["file"]["path"] == "/proc/1/environ" and evidence["container"]["uid"] == "container_id"
    assert {"name": "author", "value": "The picket tests"} in info["tags"]
    assert {"technique": {"uid": "T1552"}, "sub_technique": {"uid": "T1552.001"}} in info["attacks"]
    assert (finding["resources"][0]["name"], finding["resources"][0]["uid"]) == ("OPENAI_API_KEY", "f-openai")
