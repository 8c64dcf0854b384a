import os
import socket
import subprocess
import sys
import threading

import numpy as np
import pytest

from seld.io.datadir import DataDir
from seld.models.model import NETWORKS
from seld.training.nodes import Node
from tests.helpers import ROOT, burst_recording


def test_two_processes_give_the_gradients_and_the_scores_of_one(tmp_path):
    takes = [burst_recording(tmp_path, f"take{n}", 70 * n - 90, 10 * n) for n in range(3)]
    DataDir(takes).write(tmp_path)
    member = ["-m", "tests.training.team_member", tmp_path]
    torchrun = ["-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"]
    environment = os.environ | {"GLOO_SOCKET_IFNAME": "lo", "CUDA_VISIBLE_DEVICES": ""}
    for launch in [], [*torchrun, "--nproc-per-node=2"]:
        subprocess.run([sys.executable, *launch, *member], cwd=ROOT, env=environment, check=True)

    alone, *pair = (np.load(tmp_path / f"{name}.npz") for name in ("0 of 1", "0 of 2", "1 of 2"))
    for member in pair:
        for network in NETWORKS:
            error = np.linalg.norm(member[network] - alone[network])
            assert error < 1e-3 * np.linalg.norm(alone[network]), network
        np.testing.assert_allclose(member["scores"], alone["scores"], rtol=1e-4)
    assert 0 < alone["scores"][1] < 180


def test_a_node_waits_past_what_an_earlier_attempt_left(tmp_path, monkeypatch):
    first, second = (Node(number, 2, 1, tmp_path / "meeting.json") for number in (1, 2))
    with pytest.raises(InterruptedError), first.hosting():
        raise InterruptedError
    met = []
    monkeypatch.setattr(Node, "_torchrun", lambda _, host, port, worker: met.append(port))
    monkeypatch.setattr("seld.training.nodes.POLL_SECONDS", 0.01)
    (joining := threading.Thread(target=second.join, args=[[]])).start()
    with socket.create_server(("127.0.0.1", 0)) as store, socket.socket() as dead:
        dead.bind(("127.0.0.1", 0))
        for place in dead, store:
            joining.join(0.1)
            assert joining.is_alive()
            first._announce(host="127.0.0.1", port=place.getsockname()[1])
        joining.join()
        assert met == [store.getsockname()[1]]
