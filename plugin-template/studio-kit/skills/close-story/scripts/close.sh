#!/bin/sh
# close.sh [--check] STORY|--accept-closed: closes a story that has its evidence, or says what it lacks.
exec ccgs-pack --run-studio . close "$@"
