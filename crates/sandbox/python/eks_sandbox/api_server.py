"""A real kube-apiserver and etcd for each cluster, started when the cluster is first spoken to."""

import hashlib
import secrets
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import urllib3
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

from .adapters.protocol import Refused
from .kubernetes_client import KubernetesClient, KubernetesError, Object
from .parts import part
from .processes import Child, free_port

START_SECONDS = 600

_CNI_LABELS = {"k8s-app": "aws-node"}
# What EKS puts on a new cluster, as far as programs patch it.
SEEDS: list[Object] = [
    {
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": {"name": "amazon-vpc-cni", "namespace": "kube-system"},
        "data": {"enable-windows-ipam": "false"},
    },
    {
        "apiVersion": "apps/v1",
        "kind": "DaemonSet",
        "metadata": {"name": "aws-node", "namespace": "kube-system"},
        "spec": {
            "selector": {"matchLabels": _CNI_LABELS},
            "template": {
                "metadata": {"labels": _CNI_LABELS},
                "spec": {"containers": [{"name": "aws-node", "image": "registry.invalid/amazon-k8s-cni"}]},
            },
        },
    },
]


class ApiServer:
    """One cluster's control plane, with its data in a folder."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        port, token = free_port(), secrets.token_hex(16)
        etcd, peer = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
        (folder / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")
        pem = serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption()
        (folder / "accounts.key").write_bytes(ec.generate_private_key(ec.SECP256R1()).private_bytes(*pem))
        flags = {
            "etcd": [
                "--data-dir=etcd",
                f"--listen-client-urls={etcd}",
                f"--advertise-client-urls={etcd}",
                f"--listen-peer-urls={peer}",
            ],
            "kube-apiserver": [
                f"--etcd-servers={etcd}",
                f"--secure-port={port}",
                "--bind-address=127.0.0.1",
                "--advertise-address=127.0.0.1",
                "--endpoint-reconciler-type=none",
                "--cert-dir=certificates",
                "--token-auth-file=tokens.csv",
                "--service-account-issuer=https://kubernetes.invalid",
                "--service-account-key-file=accounts.key",
                "--service-account-signing-key-file=accounts.key",
                "--service-cluster-ip-range=172.20.0.0/16",
                "--allow-privileged",
                "--watch-cache=false",
                "--enable-priority-and-fairness=false",
            ],
        }
        self._log = folder / "log"
        with self._log.open("w") as log:
            self._children = [
                Child([part("servers") / "bin" / program, *arguments], cwd=folder, stdout=log, stderr=log)
                for program, arguments in flags.items()
            ]
        self.client = KubernetesClient(f"https://127.0.0.1:{port}", token, folder / "certificates/apiserver.crt")
        self._wait_until_seeded()

    def _wait_until_seeded(self) -> None:
        deadline, problem = time.monotonic() + START_SECONDS, ""
        while time.monotonic() < deadline and all(child.poll() is None for child in self._children):
            try:
                for seed in SEEDS:
                    if not self.client.get(seed["apiVersion"], seed["kind"], **seed["metadata"]):
                        self.client.apply(seed, "eks")
                return
            except (KubernetesError, urllib3.exceptions.HTTPError) as error:
                problem = str(error)
            time.sleep(0.25)
        self.stop()
        raise Refused(f"the Kubernetes API server did not start: {problem}\n{self._log.read_text()[-2000:]}")

    def stop(self) -> None:
        for child in reversed(self._children):
            child.stop()


class ApiServers:
    """The API servers of all clusters, by account and cluster endpoint."""

    def __init__(self, folder: Path, has_cluster_at: Callable[[str, str], bool]) -> None:
        self._folder, self._has_cluster_at = folder, has_cluster_at
        self._running: dict[str, dict[str, ApiServer]] = defaultdict(dict)
        self._locks: dict[str, threading.Lock] = defaultdict(threading.Lock)

    def client(self, account: str, endpoint: str) -> KubernetesClient:
        if not self._has_cluster_at(account, endpoint):
            raise Refused(f"the kubeconfig names {endpoint}, which is no cluster of the sandbox")
        with self._locks[account]:
            running = self._running[account]
            if endpoint not in running:
                running[endpoint] = ApiServer(self._folder / hashlib.sha256(endpoint.encode()).hexdigest()[:16])
            return running[endpoint].client

    def stop(self, account: str) -> None:
        with self._locks[account]:
            for server in self._running.pop(account, {}).values():
                server.stop()
