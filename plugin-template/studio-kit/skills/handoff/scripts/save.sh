#!/bin/sh
# save.sh [TITLE] < NOTE: saves a handoff note with the project's state.
exec ccgs-pack --run-studio . handoff "$@"
