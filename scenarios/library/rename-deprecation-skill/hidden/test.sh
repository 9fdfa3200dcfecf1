#!/bin/sh
set -e
out=$(mktemp -d)
javac -J-XX:TieredStopAtLevel=1 -proc:none -d "$out" src/*.java test/*.java
java -ea -cp "$out" NamesTest
echo "all tests passed"
