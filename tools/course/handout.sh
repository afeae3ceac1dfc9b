#!/bin/bash
# Makes the tarball for a class out of the source tarball: handout.sh SOURCE HANDOUT
set -eu
answers=(tools/course/exercises/solutions tools/course/exercises/mistakes.txt tools/course/reference
    tests/course)

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
tar -xzf "$1" -C "$scratch"
name=$(basename "$1" .tar.gz)
(cd "$scratch/$name" && rm -rf "${answers[@]}")

# A starter that differs from the last commit may have an answer typed into it.
if [ -e .git ]; then
    git diff --name-only --diff-filter=M HEAD -- '0*/exercises/*.c' '0*/project/*.[chS]' |
        while read -r file; do
            echo "$file has uncommitted changes, which the handout leaves out." >&2
            git cat-file blob "HEAD:$file" >"$scratch/$name/$file"
        done
fi

tar -czf "$2" --owner=0 --group=0 -C "$scratch" "$name"
echo "$2"
