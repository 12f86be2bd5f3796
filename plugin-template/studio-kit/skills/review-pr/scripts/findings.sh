#!/bin/sh
# findings.sh STORY (--pr NUMBER | --file FILE): writes a review receipt from a code review's findings.
exec ccgs-pack --run-studio . findings "$@"
