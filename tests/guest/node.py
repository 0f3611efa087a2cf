"""A guest with a real kubelet and containerd, which joins a control plane and can reach nothing else."""
import json
import shutil
from contextlib import contextmanager

import kubernetes
from guest import container_host, disk

NAME = "node-7"
ADDRESS = "10.0.2.15"
API_SERVER = "10.0.2.100"
CONTAINERD = f"""version = 2
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "{container_host.AGENT_IMAGE}"
cni.bin_dir = "/usr/lib/cni"
containerd.runtimes.runc = {{runtime_type = "io.containerd.runc.v2", options = {{SystemdCgroup = true}}}}
"""
POD_NETWORK = {"cniVersion": "1.0.0", "name": "pods", "plugins": [
    {"type": "ptp", "ipam": {"type": "host-local", "subnet": "10.244.0.0/24", "routes": [{"dst": "0.0.0.0/0"}]}}]}
KUBELET = {
    "apiVersion": "kubelet.config.k8s.io/v1beta1", "kind": "KubeletConfiguration", "cgroupDriver": "systemd",
    "enableServer": False, "makeIPTablesUtilChains": False, "resolvConf": "", "runtimeRequestTimeout": "10m",
    "localStorageCapacityIsolation": False,
    # How soon a changed ConfigMap reaches a pod.
    "syncFrequency": "20s"}


@contextmanager
def joined(cluster, folder, tarball):
    root = folder / "root"
    container_host.make_root(root, tarball)
    shutil.copy(kubernetes.program("kubelet"), root / "usr/bin")
    for path, text in {"etc/containerd/config.toml": CONTAINERD, "etc/cni/net.d/0.conflist": json.dumps(POD_NETWORK),
                       "etc/kubelet.json": json.dumps(KUBELET),
                       "etc/kubeconfig": kubernetes.kubeconfig(API_SERVER)}.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)
    relay = " ".join([*cluster.inside, disk.require("busybox"), "nc", "127.0.0.1", str(kubernetes.PORT)])
    network = ["-netdev", f"user,id=net,restrict=on,guestfwd=tcp:{API_SERVER}:{kubernetes.PORT}-cmd:{relay}",
               "-device", "virtio-net-pci,netdev=net,romfile=,addr=9"]
    with container_host.boot(root, network) as guest:
        guest.wait_until("ip link show ens9", explain="ip link")
        guest.run(f"ip address add {ADDRESS}/24 dev ens9; ip link set ens9 up; systemctl start containerd")
        for archive in "agent", "picket":
            guest.run(f"ctr --namespace k8s.io images import /root/{archive}.tar")
        guest.run("systemd-run --unit kubelet kubelet --config /etc/kubelet.json --kubeconfig /etc/kubeconfig "
                  f"--hostname-override {NAME} --node-ip {ADDRESS}")
        guest.wait_until("journalctl -u kubelet | grep -q 'Successfully registered node'",
                         explain="journalctl -u kubelet -n 30")
        cluster.kubectl("wait", "--for=condition=Ready", f"node/{NAME}", "--timeout=200s")
        yield guest
