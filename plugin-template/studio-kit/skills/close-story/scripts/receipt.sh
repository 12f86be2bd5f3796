#!/bin/sh
# receipt.sh KIND STORY ...: writes one receipt for the current build. --help has the kinds.
exec ccgs-pack --run-studio . receipt "$@"
