"""A real Kubernetes control plane, on the loopback of a network namespace of its own."""
import json
import os
import subprocess
from contextlib import ExitStack, contextmanager

import pytest

import conda
from conftest import CLEAN_ENV, ROOT, wait_for

CHART = ROOT / "packaging/helm/picket"
PORT = 6443
TOKEN = "made-up-for-the-cluster-tests"
# With none that watches nodes, a slow node keeps its pods.
CONTROLLERS = "daemonset,deployment,replicaset,serviceaccount,garbagecollector,root-ca-cert-publisher"


def program(name):
    if name == "helm":
        return conda.install("helm", "kubernetes-helm") / name
    parts = [f"kubernetes-{part}=1.34" for part in ("server", "node", "client")]
    return conda.install("kubernetes", *parts, "etcd") / name


def kubeconfig(address):
    return json.dumps({
        "apiVersion": "v1", "kind": "Config", "current-context": "test",
        "clusters": [{"name": "test",
                      "cluster": {"server": f"https://{address}:{PORT}", "insecure-skip-tls-verify": True}}],
        "users": [{"name": "test", "user": {"token": TOKEN}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}]})


class ControlPlane:
    def __init__(self, folder, pid):
        self.folder = folder
        # The start of a command that can reach the API server.
        self.inside = ["nsenter", f"--net=/proc/{pid}/ns/net"]
        self.options = {"cwd": folder, "env": {**CLEAN_ENV, "HOME": str(folder), "KUBECONFIG": "kubeconfig"}}

    @contextmanager
    def serving(self, name, *args):
        with open(self.folder / f"{name}.log", "w") as log, subprocess.Popen(
                [*self.inside, program(name), *args], stdout=log, stderr=log, **self.options) as server:
            try:
                yield
            finally:
                server.kill()

    def run(self, name, *args, stdin=None, status=0):
        result = subprocess.run([*self.inside, program(name), *args], input=json.dumps(stdin), capture_output=True,
                                text=True, timeout=300, **self.options)
        assert status in (None, result.returncode), result.stdout + result.stderr
        return result

    def kubectl(self, *args, **options):
        return self.run("kubectl", *args, **options)

    def get(self, *args):
        return json.loads(self.kubectl("get", "--output=json", *args).stdout)

    def install_chart(self, values):
        return self.run("helm", "upgrade", "--install", "--namespace=picket", "--values=-", "picket", CHART,
                        stdin=values)


@contextmanager
def control_plane(folder):
    if os.geteuid() != 0:
        pytest.skip("a network namespace needs root")
    (folder / "kubeconfig").write_text(kubeconfig("127.0.0.1"))
    (folder / "tokens").write_text(f"{TOKEN},test,1,system:masters\n")
    subprocess.run(["openssl", "genrsa", "-out", folder / "accounts.key"], check=True, env=CLEAN_ENV)
    with ExitStack() as stack:
        holder = stack.enter_context(subprocess.Popen(
            ["unshare", "--net", "sh", "-c", "ip link set lo up && echo up && read -r _"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=CLEAN_ENV))
        assert holder.stdout.readline() == b"up\n"
        cluster = ControlPlane(folder, holder.pid)
        stack.enter_context(cluster.serving("etcd"))
        stack.enter_context(cluster.serving(
            "kube-apiserver", "--etcd-servers=http://127.0.0.1:2379", "--bind-address=127.0.0.1",
            f"--secure-port={PORT}", "--advertise-address=192.0.2.1", "--endpoint-reconciler-type=none",
            "--cert-dir=.", "--token-auth-file=tokens", "--authorization-mode=RBAC",
            "--service-cluster-ip-range=10.96.0.0/24", "--service-account-issuer=test",
            "--service-account-key-file=accounts.key", "--service-account-signing-key-file=accounts.key",
            # This etcd is too old to keep the cache fresh.
            "--watch-cache=false", "--disable-admission-plugins=TaintNodesByCondition"))
        wait_for(lambda: cluster.kubectl("get", "--raw=/readyz", status=None).returncode == 0, 120, step=1)
        client = ["--kubeconfig=kubeconfig", "--leader-elect=false", "--secure-port=0"]
        stack.enter_context(cluster.serving("kube-scheduler", *client))
        stack.enter_context(cluster.serving("kube-controller-manager", *client, f"--controllers={CONTROLLERS}",
                                            "--root-ca-file=apiserver.crt"))
        yield cluster
