#!/bin/bash
# The twelve steps of the reader's own runtime. Run it from the root; tools/course/work/work.sh does.
#
#   list                a line for each step: its number, lesson, page and title
#   start DIR           writes the starters, the Makefile and given/
#   check N DIR         status 0 if step N and those before it pass, 1 if not, 3 if not started
#   hint N K            prints hint K, or fails if there is none
#   solution N          prints what step N changes in the reference
#   reference N DIR     writes the reference as it is at the end of step N
set -u
shopt -s nullglob
export LC_ALL=C.UTF-8 LANGUAGE=
here=tools/course/steps

# rows STEP KIND: the other fields of those rows of steps.txt, between tabs. STEP is a pattern.
rows() {
    sed -n "s/ | /\t/g; s/^$1 $2\t//p" "$here/steps.txt"
}

list() {
    local number=0 stage lesson title
    while IFS=$'\t' read -r stage lesson _ title; do
        number=$((number + 1))
        printf '%d\t%s\t%s/project/step-%02d.md\t%s\n' $number "$stage/$lesson" "$stage" $number "$title"
    done < <(rows '[0-9]*' step)
}

given_files() {
    printf '%s\n' common/{cli,http,output}/*.[ch] | grep -v '/\(easy\|practice\)\.'
}

start() {
    mkdir -p -- "$1/given/examples" &&
        cp -- 01_blocking/project/fetch.c 0*/project/*.h "$1" &&
        cp -- 01_blocking/project/starter.mk "$1/Makefile" &&
        printf '%s\n' /build/ /fetch /fetch-debug '*.new' >"$1/.gitignore" &&
        given_files | xargs cp -t "$1/given" -- &&
        rows '[0-9]*' example | sed 's/$/.c/' | xargs cp -t "$1/given/examples" -- &&
        sed -n 's/^VERSION := \(.*\)/#define AWAIT_VERSION "\1"/p' Makefile >"$1/given/version.h"
}

hint() {
    awk -v RS= -v heading="== $1" -v wanted="$2" '
        /^== / { inside = $0 == heading; next }
        inside && ++count == wanted { print; found = 1 }
        END { exit !found }' "$here/hints.txt"
}

# A folder of the reference holds the files that its step adds or changes.
reference() {
    local step
    mkdir -p -- "$2" && cp -- 01_blocking/project/fetch.c 0*/project/*.h "$2" || return
    for ((step = 1; step <= $1; step++)); do
        cp -- "tools/course/reference/$(printf %02d $step)"/* "$2" || return
    done
}

# A file that is new or largely rewritten is shown whole, and any other as a diff.
solution() {
    local file name changes
    reference $(($1 - 1)) "$scratch/before" && reference "$1" "$scratch/after" || return
    for file in "$scratch"/after/*.h "$scratch"/after/*.[cS]; do
        name=${file##*/}
        changes=$(diff -NU3 "$scratch/before/$name" "$file" | sed '1,3d; s/^@@.*/@@/')
        if [ -z "$changes" ]; then
            continue
        elif (($(wc -l <<<"$changes") >= $(wc -l <"$file"))); then
            printf '==== %s ====\n%s\n\n' "$name" "$(<"$file")"
        else
            printf '==== %s: lines marked + are new, and - are gone ====\n%s\n\n' "$name" "$changes"
        fi
    done
}

# shellcheck source=tools/course/steps/check.sh
. "$here/check.sh"

scratch=$(mktemp -d) || exit 2
trap 'rm -rf "$scratch"' EXIT
case ${1:-} in
list | start | hint | reference | solution | check) "$@" ;;
given) given_files ;;
examples) rows '[0-9]*' example ;;
*) sed -n '2,9s/^# \?//p' "$0" >&2 && exit 2 ;;
esac
