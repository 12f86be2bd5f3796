#!/bin/sh
# build-id.sh [--files]: prints the identity of the current build, or its files.
exec ccgs-pack --run-studio . build-id "$@"
