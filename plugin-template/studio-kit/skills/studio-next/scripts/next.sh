#!/bin/sh
# next.sh: prints the status and the first thing that the project's stage still lacks.
exec ccgs-pack --run-studio . next "$@"
