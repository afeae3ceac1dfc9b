#!/bin/bash
# The commands of tools/course/work.mk, with WORK, N and HINT in the environment.
#
# An item is an exercise, such as 03-2, or a step, such as 7. Each kind has a script of its own with
# the subcommands list, start, check, hint and solution, and this one is the front end to both.
set -u
export LC_ALL=C.UTF-8 LANGUAGE=
exercises=tools/course/exercises/run.sh
steps=tools/course/steps/steps.sh

work=${WORK:-work}
# shellcheck disable=SC2088 # Only bash expands the ~ of WORK=~/mine.
case $work in
'~/'*) work=$HOME/${work#??} ;;
-*) work=./$work ;;
esac
work=${work%/}
export WORK_ARGUMENT=
[ "$work" = work ] || WORK_ARGUMENT=" WORK=${work@Q}"

scratch=$(mktemp -d) || exit
trap 'wait; rm -rf "$scratch"' EXIT
trap 'exit 130' INT

die() {
    printf '%s\n' "$@" >&2
    exit 2
}

# shellcheck source=tools/course/work/folder.sh
. tools/course/work/folder.sh
# shellcheck source=tools/course/work/progress.sh
. tools/course/work/progress.sh

kind_of() {
    [[ $1 = *-* ]] && echo exercise || echo step
}

# ask SUBCOMMAND ITEM [ARGUMENT]: passes the request to the item's script.
ask() {
    if [[ $2 = *-* ]]; then "$exercises" "$@"; else "$steps" "$@"; fi
}

# A line for each item: its name, the lesson that it follows, its file or page, and its title.
list_items() {
    "$exercises" list && "$steps" list
}

# choose [KIND]: sets $item from N.
choose() {
    local typed=${N:-} wanted
    item=
    [[ $typed =~ ^0?([1-9])-([1-9])$ ]] && item=0${BASH_REMATCH[1]}-${BASH_REMATCH[2]}
    [[ $typed =~ ^0?([1-9][0-9]?)$ ]] && item=${BASH_REMATCH[1]}
    if [ -n "$item" ] && list_items | cut -f1 | grep -qx "$item"; then
        [ "${1:-$(kind_of "$item")}" = "$(kind_of "$item")" ] && return
    fi
    case ${1:-} in
    exercise) wanted='N=03-2' ;;
    step) wanted='N=7' ;;
    *) wanted='N=03-2 for an exercise or N=7 for a step' ;;
    esac
    die "${typed:+There is no ${1:-exercise or step} ${typed@Q}. }Say which one, as in $wanted." \
        '"make learn" lists them.'
}

# check ITEM: prints the feedback, and returns 0 only if it passes.
check() {
    local command=(120 2048 "$steps" check "$1" "$work/project")
    [[ $1 = *-* ]] && command=(60 1024 "$exercises" check "$1" "$work/exercises")
    TMPDIR=$(mktemp -d "$scratch/XXX") "$BUILD/work/limit" "${command[@]}" </dev/null 2>&1
}

check_one() {
    local kind=$1 key status place
    choose "$kind"
    update_folder
    key=$(verdict_file "$item")
    check "$item"
    status=$?
    [ -z "${CASE:-}" ] || return $status # One check of a step says nothing of the rest.
    remember "$key" $status
    if [ $status = 0 ]; then
        printf '%s' "${kind^} $item passes."
        has_solutions && printf '%s' " Compare: make solution N=$item   "
        echo " Go on: make learn$WORK_ARGUMENT"
        return
    fi
    place=$(list_items | awk -F '\t' -v item="$item" '$1 == item { print $3 }')
    case $kind in
    exercise) echo "Edit $work/exercises/$place    Stuck? make hint N=$item" ;;
    step) echo "Edit $work/project, as $place says    Stuck? make hint N=$item$WORK_ARGUMENT" ;;
    esac
    return 1
}

# How many hints have been shown is kept under build/, so that the reader's folder never changes.
hint() {
    local total=0 shown=0 number counter
    counter=$BUILD/work/hints/$(realpath -m -- "$work" | cksum | cut -d ' ' -f1)-$item
    while ((total < 3)) && ask hint "$item" $((total + 1)) >"$scratch/hint$((total + 1))"; do
        total=$((total + 1))
    done
    if [ -n "${HINT:-}" ]; then
        [[ $HINT = [1-$total] ]] ||
            die "There is no hint ${HINT@Q}: $(kind_of "$item") $item has $total."
        shown=$HINT
    else
        [ ! -s "$counter" ] || read -r shown <"$counter"
        shown=$((shown < total ? shown + 1 : total))
        mkdir -p "${counter%/*}" && echo $shown >"$counter"
    fi
    for ((number = 1; number <= shown; number++)); do
        ((number == 1)) || echo
        ((total == 1)) || echo "Hint $number of $total:"
        cat "$scratch/hint$number"
    done
    ((shown == total)) ||
        printf '\nFor the next: make hint N=%s%s\n' "$item" \
            "${HINT:+ HINT=$((shown + 1))}$WORK_ARGUMENT"
}

has_solutions() {
    [ -d tools/course/exercises/solutions ]
}

need_solutions() {
    has_solutions ||
        die "This copy of the course is a handout, without solutions. Try: make hint N=$item"
}

case $1 in
validate) [[ $2 != @(exercise|step) ]] || choose "$2" ;;
start) update_folder && echo "Your files are in $work/. Go on: make learn$WORK_ARGUMENT" ;;
learn) update_folder && learn ;;
exercise | step) check_one "$1" ;;
hint) choose && hint ;;
solution) choose && need_solutions && ask solution "$item" ;;
catch-up) choose step && need_solutions && update_folder && catch_up "$item" ;;
grade) grade ;;
esac
