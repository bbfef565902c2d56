"""`python -m understudy join FILE` installs an invitation on a machine that lacks the command-line client."""

import argparse
import sys
import tempfile
from pathlib import Path

from google.protobuf import empty_pb2, json_format

from understudy._connection import Connection, invitation_file, read_invitation
from understudy.errors import Error
from understudy.v1.access_pb2 import Token


def join(file: Path, address: str | None) -> str:
    invitation = read_invitation(file)
    invitation.address = address or invitation.address
    caller = Connection(invitation).call("Access/GetCaller", empty_pb2.Empty(), Token)
    target = invitation_file()
    target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=target.parent, delete=False) as draft:
        draft.write(json_format.MessageToJson(invitation))
    Path(draft.name).replace(target)
    return f"This account now connects to {invitation.address!r} as {caller.name!r}."


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m understudy", description=__doc__)
    parser.add_argument("command", choices=["join"])
    parser.add_argument("file", type=Path, help="what 'understudy invite' wrote")
    parser.add_argument("--address", metavar="HOST:PORT", help="where this machine reaches the server, if elsewhere")
    arguments = parser.parse_args()
    try:
        print(join(arguments.file, arguments.address))
    except (Error, OSError) as error:
        sys.exit(f"error: {error}")
