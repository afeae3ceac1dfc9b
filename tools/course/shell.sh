# shellcheck shell=bash
# The start-up file of make shell. Before each command, it builds whatever has been edited.

unset BASH_ENV
PS1='practice$ '
course_root=$PWD course_build=${COURSE_BUILD:?}
unset COURSE_BUILD

rebuild_course() (
    cd "$course_root" || return
    stamp=$course_build/obj/shell-stamp
    [ -e "$stamp" ] &&
        [ -z "$(find 0[1-9]_* common -name '*.[chS]' ! -name '.*' -newer "$stamp" -print -quit)" ] &&
        return
    touch "$stamp"
    make -s -k -j"$(nproc)" BUILD="$course_build" all >/dev/null && return
    # Running the old program would look as if the edit had made no difference.
    make -nt BUILD="$course_build" all | sed -n "s|^touch \($course_build/\)|\1|p" | xargs rm -f
    echo 'The programs that need that file are gone until it compiles. The others work.' >&2
) </dev/null

# Make leaves out the programs whose libraries are not installed.
explain_missing_program() {
    (($? != 127)) || sh "$course_root/common/needs.sh" --check build
}

rm -f "$course_build/obj/shell-stamp"
rebuild_course
# shellcheck disable=SC2016 # bash expands PS0 each time that it has read a command from its user.
if [[ $- = *i* ]]; then
    PS0='$(rebuild_course)' PROMPT_COMMAND=explain_missing_program
else
    trap rebuild_course DEBUG
fi
echo "The practice server runs at \$PRACTICE_URL until you type exit. Edits are built as you go."
