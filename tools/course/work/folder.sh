# shellcheck shell=bash disable=SC2154 # Part of work.sh, which sets the variables.
# All that writes to the reader's folder. Nothing that they wrote is ever lost.

# put SOURCE DESTINATION: replaces a symbolic link, rather than writing through it.
put() {
    { mkdir -p "${2%/*}" && cp --remove-destination -T "$1" "$2"; } || die "Cannot write $2."
}

# Prints a new folder for copies of what is about to be replaced.
new_backup() {
    mkdir -p "$work/backups" && mktemp -d "$work/backups/$(date +%F-%H%M%S)-$1.XXX"
}

# An answer that was typed into the stage's folder has just been copied. There, it would block a
# git pull that changes the starter.
report_moved_answer() {
    local stage=${1#exercises/} original
    original=${stage%%/*}/exercises/${1##*/}
    [[ -e .git && $1 = exercises/*.c ]] || return 0
    git diff --quiet HEAD -- "$original" 2>/dev/null
    [ $? = 1 ] || return 0
    git cat-file blob "HEAD:$original" 2>/dev/null | record "$1"
    echo "Your answer in $original is now in $work/$1."
    echo "    Edit it there from now on. To keep git pull working: git checkout $original"
}

# record PATH <CONTENTS: .starters lists each version of each starter that this folder has had.
record() {
    echo "$(cksum) $1" >>"$work/.starters"
}

# A file in given/ is about to be replaced or removed.
save_if_edited() {
    local backup
    grep -qxF -e "$(cksum <"$work/$1") $1" "$work/.starters" && return
    backup=$(new_backup given) || exit 2
    put "$work/$1" "$backup/${1##*/}"
    echo "$work/project/given belongs to the course. Your ${1##*/} from there is now in $backup."
}

# Adds missing files, refreshes the project's given/, and reports starters that have changed.
update_folder() {
    local new=$scratch/starters known sum size path mine added=0
    { mkdir -p "$work" && : >>"$work/.starters"; } || die "Cannot use $work as your folder."
    mkdir "$new" "$new/exercises" "$new/project"
    { "$exercises" start "$new/exercises" && "$steps" start "$new/project"; } || exit 2
    cp tools/course/work/reader.md "$new/README.md"
    known=$'\n'$(<"$work/.starters")$'\n'
    while read -r sum size path; do
        mine=$work/$path
        if [ ! -e "$mine" ] && [ ! -L "$mine" ]; then
            put "$new/$path" "$mine"
            added=$((added + 1))
            report_moved_answer "$path"
        elif [[ $path = project/given/* ]] && ! cmp -s "$new/$path" "$mine"; then
            save_if_edited "$path"
            put "$new/$path" "$mine"
        elif [[ $known = *" $path"$'\n'* && $known != *$'\n'"$sum $size $path"$'\n'* ]] &&
            ! cmp -s "$new/$path" "$mine"; then
            put "$new/$path" "$mine.new"
            echo "The course's starter for $mine has changed."
            echo "    Your file is untouched, and is the one that is checked."
            echo "    Compare it with $mine.new"
        fi
        [[ $known = *$'\n'"$sum $size $path"$'\n'* ]] || record "$path" <"$new/$path"
    done < <(cd "$new" && find -- * -type f -exec cksum {} + | sort -k 3)
    while IFS= read -r -d '' path; do
        [ -e "$new/$path" ] || { save_if_edited "$path" && rm "$work/$path"; }
    done < <(find "$work/project/given" -type f -name '*.[ch]' -printf 'project/given/%P\0')
    ((added == 0)) || echo "Files added to $work/: $added."
}

# The reader's other sources beside fetch.c go too, since they would clash with the reference's.
catch_up() {
    local new=$scratch/reference backup path
    mkdir "$new"
    { "$steps" start "$new" && "$steps" reference "$1" "$new"; } || exit 2
    backup=$(new_backup "before-step-$1") || exit 2
    while IFS= read -r -d '' path; do
        [[ $path = *.[chS] && $path != */* || -e $new/$path && $path != given/* ]] || continue
        put "$work/project/$path" "$backup/$path"
        rm "$work/project/$path"
    done < <(find -H "$work/project" -mindepth 1 -name '.*' -prune -o -xtype f -printf '%P\0')
    while IFS= read -r -d '' path; do
        [[ $path = .* && -e $work/project/$path ]] || put "$new/$path" "$work/project/$path"
    done < <(find "$new" -type f -printf '%P\0')
    echo "$work/project is now the reference at the end of step $1."
    echo "What you had is in $backup."
    echo "Go on: make learn$WORK_ARGUMENT"
}
