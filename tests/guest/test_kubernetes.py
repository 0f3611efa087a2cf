"""helm installs the chart, and a real kubelet runs it beside leaking agents. Each test goes on from the one before."""
import hmac
import re

import pytest

import kubernetes
from conftest import json_lines, wait_for
from guest import disk, node
from guest.container_host import AGENT_IMAGE
from guest.machine import PATIENCE
from guest.sensor import API_KEY, CLAUDE, PROBE

pytestmark = pytest.mark.release
FEED = "/var/lib/picket/alerts.jsonl"
FLEET_KEY = "madeUpFleetKey0123456789abcdef"
COLLECTOR_TOKEN = "madeUpCollectorToken"
VALUES = {
    "outputs": [{"to": "-"}, {"to": FEED},
                {"to": f"otlp+http://{node.ADDRESS}:4318", "credentials_file": "/etc/picket/credentials/token"}],
    "accept": [{"agent": "claude", "secrets": ["OPENAI_API_KEY"], "pod_namespace": "trusted-*"}],
    "fingerprintKeySecret": "fleet", "credentialsSecret": "collector", "metrics": {"enabled": True},
    "probeTimeoutSeconds": 120}
WITH_RULES = {**VALUES, "rules": {"markers.yml": (disk.FILES / "markers.yml").read_text()}}
KEPT_CAPABILITIES = {"DAC_READ_SEARCH": 2, "SETGID": 6, "SETUID": 7, "SYS_PTRACE": 19, "BPF": 39}
KILL = 5


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with kubernetes.control_plane(tmp_path_factory.mktemp("control-plane")) as cluster:
        yield cluster


@pytest.fixture(scope="module")
def worker(cluster, tmp_path_factory, packages):
    with node.joined(cluster, tmp_path_factory.mktemp("node"), packages.tarball) as guest:
        cluster.kubectl("create", "namespace", "picket")
        cluster.kubectl("label", "namespace", "picket", "pod-security.kubernetes.io/enforce=privileged")
        for name, entry in {"fleet": f"key={FLEET_KEY}", "collector": f"token={COLLECTOR_TOKEN}"}.items():
            cluster.kubectl("--namespace=picket", "create", "secret", "generic", name, f"--from-literal={entry}")
        cluster.install_chart(VALUES)
        await_sensor(cluster, guest)
        yield guest


def await_sensor(cluster, guest):
    rollout = cluster.kubectl("--namespace=picket", "rollout", "status", "daemonset/picket", "--timeout=280s",
                              status=None)
    assert rollout.returncode == 0, (cluster.kubectl("--namespace=picket", "describe", "pods").stdout
                                     + guest.run("tail /var/log/pods/picket_*/*/*", status=None).stdout)


def pod_in(cluster, namespace):
    [pod] = wait_for(lambda: cluster.get(f"--namespace={namespace}", "pods")["items"], step=1)
    return pod


def deploy_agent(cluster, namespace, *tools):
    """Starts a Deployment whose agent runs these tools, and gives its pod."""
    labels = {"app": "helpdesk"}
    cluster.kubectl("create", "namespace", namespace)
    cluster.kubectl(f"--namespace={namespace}", "create", "--filename=-", stdin={
        "apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "helpdesk"},
        "spec": {"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": {
            "terminationGracePeriodSeconds": 1, "securityContext": {"runAsUser": 1000},
            "containers": [{"name": "agent", "image": AGENT_IMAGE, "command": [CLAUDE, *tools, "sleep infinity"],
                            "env": [{"name": "OPENAI_API_KEY", "value": API_KEY}]}]}}}})
    return pod_in(cluster, namespace)


def feed(guest):
    text = guest.run(f"cat {FEED}").stdout
    assert API_KEY not in text
    return json_lines(text[:text.rfind("\n") + 1])


def alerts(guest, namespace):
    return [record for record in feed(guest)
            if record["type"] == "alert" and record["event"].get("pod_namespace") == namespace]


def await_true(condition):
    return wait_for(condition, PATIENCE, step=2)


def await_log(guest, pod, text):
    """All that the pod has printed, once that holds `text`."""
    logs = f"/var/log/pods/*_{pod['metadata']['uid']}/*/*.log"
    guest.wait_until(f"grep -q '{text}' {logs}", explain=f"tail {logs}; journalctl -u kubelet -n 20")
    return guest.output(f"cat {logs}")


def sensor_pid(guest):
    return int(guest.output("pgrep --oldest --full '^/usr/bin/picket run'"))


def ask_sensor(guest, command):
    return json_lines(guest.output(f"nsenter --target {sensor_pid(guest)} --mount picket {command} --format json"))


def confinement(guest):
    fields = dict(re.findall(r"(\w+):\s*(.*)", guest.output(f"cat /proc/{sensor_pid(guest)}/status")))
    return {bit for bit in range(64) if int(fields["CapPrm"], 16) >> bit & 1}, fields["NoNewPrivs"], fields["Seccomp"]


def test_the_pod_watches_its_node_with_few_privileges(worker):
    [status] = ask_sensor(worker, "status")
    assert (status["scope"], status["hook_path"]) == ("the host", "fexit")
    # No collector listens yet.
    assert [trouble["kind"] for trouble in status["troubles"]] == ["sink_error"]
    assert confinement(worker) == ({*KEPT_CAPABILITIES.values()}, "1", "2")


def test_the_first_alert_names_pod_namespace_container_image_and_node(cluster, worker):
    pod = deploy_agent(cluster, "support")["metadata"]
    await_true(lambda: alerts(worker, "support"))
    first = next(record for record in feed(worker) if record["type"] == "alert")
    assert first["rule"]["name"] == "secret_inheritance"
    expected = {"pod_name": pod["name"], "pod_uid": pod["uid"], "pod_namespace": "support", "container_name": "agent",
                "container_image": AGENT_IMAGE, "hostname": node.NAME}
    assert {key: first["event"].get(key) for key in expected} == expected
    await_log(worker, pod_in(cluster, "picket"), first["id"])


def test_fingerprints_are_under_the_fleets_key(worker):
    [secret] = alerts(worker, "support")[0]["rotate"]
    digest = hmac.new(FLEET_KEY.encode(), f"secret:{API_KEY}".encode(), "sha256")
    assert secret["fingerprint"] == digest.hexdigest()[:16]


def test_an_output_sends_the_token_from_its_secret(worker):
    worker.spawn("busybox nc -l -p 4318 -e sh -c 'cat >/tmp/received'")
    worker.wait_until(f"grep -qi 'authorization: Bearer {COLLECTOR_TOKEN}' /tmp/received")


def test_metrics_are_served_on_the_pods_address(cluster, worker):
    page = worker.output(f"busybox wget -qO- http://{pod_in(cluster, 'picket')['status']['podIP']}:9747/metrics")
    assert re.search(r'(?m)^picket_rule_alerts_total\{rule="secret_inheritance".* 1$', page)


def test_a_workloads_next_pod_keeps_its_finding(cluster, worker):
    def leaks():
        return [(finding["finding_id"], finding["count"]) for finding in ask_sensor(worker, "findings")]

    [(finding_id, count)] = leaks()
    cluster.kubectl("--namespace=support", "delete", "pod", pod_in(cluster, "support")["metadata"]["name"])
    await_true(lambda: leaks() != [(finding_id, count)])
    assert leaks() == [(finding_id, count + 1)]


def test_a_namespace_can_be_accepted(cluster, worker):
    deploy_agent(cluster, "trusted-ci")
    await_true(lambda: any(rule["suppressed"] for rule in ask_sensor(worker, "status")[0]["rules"]))
    assert alerts(worker, "trusted-ci") == []


def test_new_rules_are_loaded_with_no_restart(cluster, worker):
    before = sensor_pid(worker)
    cluster.install_chart(WITH_RULES)
    worker.wait_until(f"grep -q '\"kind\":\"reload\"' {FEED}", explain=f"tail -n 3 {FEED}")
    worker.run(PROBE)
    worker.wait_until(f"grep -q '\"name\":\"probe\"' {FEED}")
    assert sensor_pid(worker) == before


def test_a_broken_rule_stops_neither_this_pod_nor_the_next(cluster, worker):
    findings = [finding["finding_id"] for finding in ask_sensor(worker, "findings")]
    cluster.install_chart({**VALUES, "rules": {"markers.yml": "title: [broken"}})
    worker.wait_until(f"grep -q '\"kind\":\"reload_failed\"' {FEED}")
    cluster.kubectl("--namespace=picket", "rollout", "restart", "daemonset/picket")
    await_sensor(cluster, worker)
    assert "stale_rules" in [trouble["kind"] for trouble in ask_sensor(worker, "status")[0]["troubles"]]
    assert [finding["finding_id"] for finding in ask_sensor(worker, "findings")] == findings


def test_protection_withholds_a_secret_in_the_namespace_that_it_names(cluster, worker):
    cluster.install_chart({**WITH_RULES, "protect": {"mode": "enforce", "pod_namespace": "guarded"}})
    await_sensor(cluster, worker)
    assert confinement(worker) == ({*KEPT_CAPABILITIES.values(), KILL}, "1", "2")
    # The first tools give picket time to recognise the agent.
    variables = {name: await_log(worker, deploy_agent(cluster, name, "sleep 5", "sleep 1", "env; echo end"), "F end$")
                 for name in ("guarded", "open")}
    assert "PATH=" in variables["guarded"] and API_KEY not in variables["guarded"]
    assert API_KEY in variables["open"]


def test_the_nodes_own_programs_gave_no_alert(worker):
    records = [record for record in feed(worker) if record["type"] == "alert"]
    assert [record["rule"]["name"] for record in records if record["event"].get("container_name") != "agent"] == [
        "probe"]
