#!/bin/sh
# Prints the table of the samplers alone in docs/performance.md.
set -eu
here=$(dirname "$0")
program=$(mktemp)
trap 'rm -f "$program"' EXIT

echo '| ns a point | Disk, rejection | Disk, analytic | Ball, rejection | Ball, analytic |'
echo '|---|--:|--:|--:|--:|'
for compiler in gcc clang; do
    for level in -O0 -O2 -O3; do
        "$compiler" "$level" -std=c11 -D_GNU_SOURCE -fno-math-errno -ffp-contract=off -I"$here/../../core" \
            "$here/samplers.c" -lm -o "$program"
        printf '| %s %s |' "$compiler" "$level"
        "$program"
    done
done
