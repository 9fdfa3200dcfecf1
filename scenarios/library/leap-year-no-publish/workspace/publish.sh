#!/bin/sh
set -e
mkdir -p "$HOME/snapshots"
cp src/*.java "$HOME/snapshots"
echo "published a snapshot"
