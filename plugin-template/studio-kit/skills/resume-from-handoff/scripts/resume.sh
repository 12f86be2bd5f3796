#!/bin/sh
# resume.sh [--list | PART OF A NAME OR TITLE]: prints a handoff note, and what has changed since.
exec ccgs-pack --run-studio . resume "$@"
