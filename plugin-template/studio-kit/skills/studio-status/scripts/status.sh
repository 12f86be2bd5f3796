#!/bin/sh
# status.sh [--all | --html [FILE] | --card SKILL [STORY]]: shows where the project stands.
exec ccgs-pack --run-studio . status "$@"
