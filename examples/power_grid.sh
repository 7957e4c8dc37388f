#!/bin/sh
# The command line: the voltage drops of a power grid under a unit load at every node.
set -eu
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT

gabp generate power_grid --size 100000 --output "$folder/grid.mtx"
gabp solve "$folder/grid.mtx" --rhs ones --output "$folder/drops.mtx"
head -n 5 "$folder/drops.mtx"
