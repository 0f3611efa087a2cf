"""Real Docker and real Podman run a leaking agent, and picket on their host names its container."""
import json
import shutil

import pytest

from guest import container_host, disk
from guest.container_host import AGENT_IMAGE
from guest.sensor import API_KEY, CLAUDE, Sensor, event_of, rules_of

pytestmark = pytest.mark.release
LEAKING = f"--network none --env OPENAI_API_KEY={API_KEY} {AGENT_IMAGE} {CLAUDE}"


@pytest.fixture(scope="module")
def host(tmp_path_factory, packages):
    root = tmp_path_factory.mktemp("runtimes") / "root"
    container_host.make_root(root, packages.tarball)
    shutil.unpack_archive(packages.tarball, root / "opt")
    [program] = root.glob("opt/picket-*/bin/picket")
    (root / "usr/bin/picket").symlink_to(f"/{program.relative_to(root)}")
    shutil.copy(disk.FILES / "markers.yml", root / "etc")
    (root / "etc/docker/daemon.json").write_text(json.dumps({"bridge": "none", "iptables": False}))
    with container_host.boot(root) as guest:
        guest.run("systemctl start docker")
        yield guest


@pytest.fixture(scope="module", params=["docker", "podman"])
def runtime(request, host):
    host.run(f"{request.param} load --input /root/agent.tar")
    return request.param


def test_the_runtime_loads_and_runs_pickets_image(host, runtime):
    version = host.output("picket --version")
    host.run(f"{runtime} load --input /root/picket.tar")
    assert host.output(f"{runtime} run --rm --network none localhost/picket:{version.split()[1]} --version") == version


def test_the_first_alert_of_a_short_lived_container_names_it_and_its_image(host, runtime):
    with Sensor(host) as sensor:
        alerts = sensor.alerts_of(f"{runtime} run --rm --name helpdesk {LEAKING} true")
    assert rules_of(alerts) == ["secret_inheritance"]
    event = event_of(alerts, "secret_inheritance")
    assert (event["container_name"], event["container_image"]) == ("helpdesk", AGENT_IMAGE)
    assert "pod_name" not in event


def test_a_container_that_is_older_than_the_sensor_is_named(host, runtime):
    host.run(f"mkfifo /tmp/{runtime}.tools")
    container_id = host.output(
        f"{runtime} run --detach --name elder --volume /tmp/{runtime}.tools:/tools {LEAKING} --serve /tools")
    with Sensor(host) as sensor:
        alerts = sensor.alerts_of(f"echo env >/tmp/{runtime}.tools\n"
                                  f"until {runtime} logs elder | grep -q PATH; do sleep 0.5; done")
    host.run(f"{runtime} kill elder")
    event = event_of(alerts, "secret_inheritance")
    assert (event["container_id"], event["container_name"], event["container_image"]) == (
        container_id, "elder", AGENT_IMAGE)


def test_protection_by_container_name_leaves_other_containers_alone(host, runtime):
    host.write("/etc/protect.yaml", "protect: {mode: enforce, container_name: 'guarded-*'}\n")
    with Sensor(host, "--host --config /etc/protect.yaml"):
        # The first tools give picket time to recognise the agent.
        variables = {name: host.output(f"{runtime} run --rm --name {name} {LEAKING} 'sleep 2' 'sleep 1' env")
                     for name in ("guarded-1", "open-1")}
    assert "PATH=" in variables["guarded-1"] and API_KEY not in variables["guarded-1"]
    assert API_KEY in variables["open-1"]
