"""The Helm chart, as real helm renders it and a real API server takes it. guest/test_kubernetes.py runs it."""
import json
import re
import subprocess

import pytest
import yaml

import kubernetes
from conftest import CLEAN_ENV, ROOT

RULES = (ROOT / "tests/guest/files/markers.yml").read_text()
RELOADABLE = {
    "outputs": [{"to": "otlp+https://collector.example:4318"}], "rules": {"ours.yml": RULES},
    "accept": [{"agent": "claude", "secrets": ["GITHUB_TOKEN"], "pod_namespace": "ci-*"}],
    "protect": {"mode": "dry-run", "block": ["pickle_transport"]},
    "config": {"labels": {"env": "test"}, "rate_limit": {"alerts": 1000000, "window": "1m"}}}
EVERYTHING = {
    **RELOADABLE, "protect": {"mode": "enforce"}, "fingerprintKeySecret": "fleet", "credentialsSecret": "siem",
    "image": {"repository": "registry.example/picket", "tag": "7", "pullSecrets": ["pull"]},
    "metrics": {"enabled": True}, "priorityClassName": "system-node-critical", "podAnnotations": {"team": "blue"}}


def helm_template(values):
    return subprocess.run([kubernetes.program("helm"), "template", "picket", kubernetes.CHART, "--values=-"],
                          input=json.dumps(values), capture_output=True, text=True, env=CLEAN_ENV)


def render(values):
    """The ConfigMap's files, and the pod."""
    result = helm_template(values)
    assert result.returncode == 0, result.stderr
    config_map, daemon_set = yaml.safe_load_all(result.stdout)
    return config_map["data"], daemon_set["spec"]["template"]


def container(values):
    [only] = render(values)[1]["spec"]["containers"]
    return only


@pytest.mark.parametrize("mode, more", [("off", []), ("dry-run", []), ("enforce", ["KILL"])])
def test_the_pod_has_the_services_capabilities_and_no_more(mode, more):
    context = container({"protect": {"mode": mode}})["securityContext"]
    [of_service] = re.findall(r"(?m)^CapabilityBoundingSet=(.*)", (ROOT / "packaging/picket.service").read_text())
    assert sorted(context["capabilities"]["add"]) == sorted(of_service.replace("CAP_", "").split() + more)
    assert context["capabilities"]["drop"] == ["ALL"] and "privileged" not in context


def test_the_default_image_is_this_versions(picket):
    assert container({})["image"] == f"localhost/picket:{picket('--version').stdout.split()[1]}"


@pytest.mark.parametrize("values", [{}, RELOADABLE], ids=["defaults", "values"])
def test_picket_takes_the_rendered_configuration(picket, tmp_path, values):
    files, _ = render(values)
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    picket("lint", "--config", "picket.yaml")
    assert files.keys() == {"picket.yaml", *(f"rule.{name}" for name in values.get("rules", {}))}


def test_only_what_a_reload_cannot_apply_replaces_the_pods():
    assert render(RELOADABLE)[1] == render({})[1]
    assert render({"config": {"limits": {"ring": "32MiB"}}})[1] != render({})[1]


@pytest.mark.parametrize("values, word", [
    ({"output": []}, "output"), ({"protect": {"mode": "on"}}, "mode"), ({"rules": {"a/b.yml": ""}}, "a/b.yml"),
    ({"config": {"protect": {"mode": "enforce"}}}, "protect")])
def test_a_wrong_value_is_refused_by_name(values, word):
    result = helm_template(values)
    assert result.returncode == 1 and word in result.stderr


@pytest.mark.release
def test_a_real_api_server_accepts_every_field(tmp_path):
    with kubernetes.control_plane(tmp_path) as cluster:
        for values in {}, EVERYTHING:
            for manifest in yaml.safe_load_all(helm_template(values).stdout):
                assert cluster.kubectl("apply", "--validate=strict", "--filename=-", stdin=manifest).stderr == ""
        [applied] = cluster.get("daemonset/picket")["spec"]["template"]["spec"]["containers"]
        assert applied["image"] == "registry.example/picket:7"
