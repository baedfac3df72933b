"""Keep real hosts off the network: `python -m tests.hosts.namespace COMMAND...` runs with loopback only."""

import fcntl
import os
import socket
import struct
import sys

# The ioctls behind `ip link`, which a bare machine lacks.
_GET_FLAGS, _SET_FLAGS, _UP = 0x8913, 0x8914, 1
_IFREQ = struct.Struct("16sH22x")

# A machine can have nothing but loopback and still run a proxy there, so interfaces alone prove too little.
_ENTERED = "METHODPACK_HOSTS_NAMESPACE"
_INSIDE = "--inside"

REFUSAL = (
    "real hosts run only in a loopback-only network namespace: "
    "use `make test-hosts` or `python -m tests.hosts.namespace COMMAND...`"
)


def is_isolated() -> bool:
    up = [name for _, name in socket.if_nameindex() if _flags(_GET_FLAGS, name) & _UP]
    return up == ["lo"] and os.environ.get(_ENTERED) == _identity()


def _identity() -> str:
    return os.readlink("/proc/self/ns/net")


def _flags(request: int, interface: str, flags: int = 0) -> int:
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as handle:
        answer = fcntl.ioctl(handle, request, _IFREQ.pack(interface.encode(), flags))
    return int(_IFREQ.unpack(answer)[1])


def main(command: list[str]) -> None:
    if not command:
        sys.exit(__doc__)
    if command[0] != _INSIDE:
        unshare = ["unshare", "-n"] if os.geteuid() == 0 else ["unshare", "-n", "-r"]
        os.execvp("unshare", [*unshare, sys.executable, "-P", __file__, _INSIDE, *command])
    _flags(_SET_FLAGS, "lo", _flags(_GET_FLAGS, "lo") | _UP)
    os.execvpe(command[1], command[1:], {**os.environ, _ENTERED: _identity()})


if __name__ == "__main__":
    main(sys.argv[1:])
