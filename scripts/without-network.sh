#!/bin/sh
# Runs a command with no network but a loopback of its own.
if [ "$(uname)" != Linux ]; then
  echo "Not run, as only Linux can cut it off from the network: $*" >&2
  exit 0
fi
exec bwrap --dev-bind / / --unshare-net --die-with-parent "$@"
