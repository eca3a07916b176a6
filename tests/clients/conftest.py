"""The real clients run only where loopback is the only network."""

import socket
from pathlib import Path

import pytest
from clients.machine import Machine


@pytest.fixture(autouse=True, scope="session")
def loopback_only():
    # The kernel lists here each network that this namespace can reach, loopback aside.
    routes = Path("/proc/net/route").read_text().splitlines()[1:]
    tunnels = ("tunl", "sit", "gre", "erspan", "ip6", "ip_vti")
    links = [name for _, name in socket.if_nameindex() if name != "lo" and not name.startswith(tunnels)]
    if routes or links:
        pytest.exit("The real clients run only without a network. Use `make test-hosts`.", returncode=1)


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)
