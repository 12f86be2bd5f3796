#!/bin/sh
# save.sh NAME < SUMMARY: keeps the summary of an automation's run.
exec ccgs-pack --run-studio . automation "$@"
