#!/bin/sh
# Points the calls in the reader's object files at the monitor, in place.
#
#     interpose.sh MONITOR.o FILE.o...
#
# A call of libc's NAME goes to monitored_NAME, if the monitor has one. A call of the reader's own
# NAME is left to the linker's --wrap, which misses calls from the file that defines NAME. So there
# the definition becomes a weak __wrap_NAME, which the monitor's overrides, and NAME is added anew.
set -eu
monitor=$(nm --defined-only "$1")
shift
for object; do
    edits=$({ echo "$monitor" && objdump -t "$object"; } | awk '
        NF == 3 && $2 == "T" { has[$3]; next }
        $2 == "*UND*" && ("monitored_" $NF) in has { print "--redefine-sym", $NF "=monitored_" $NF }
        $2 == "g" && ("__wrap_" $NF) in has {
            print "--redefine-sym", $NF "=__wrap_" $NF, "--weaken-symbol", "__wrap_" $NF
            print "--add-symbol", $NF "=" $(NF - 2) ":0x" $1 ",global,function"
        }')
    # shellcheck disable=SC2086 # A list of words.
    [ -z "$edits" ] || objcopy $edits "$object"
done
