#!/bin/sh
# verify.sh [STORY]: finds edited receipts, missing or changed files, and images that serve twice.
exec ccgs-pack --run-studio . verify "$@"
