#!/bin/sh
# Draw what any fetch program recorded with --trace, as SVG or PNG.
set -eu
if [ $# -ne 3 ]; then
    echo "usage: $0 TRACE.csv OUT.svg|OUT.png TITLE" >&2
    exit 2
fi
if [ "$(head -n 1 -- "$1")" != index,queued,connected,sent,answered,done,reported ] ||
    [ "$(wc -l <"$1")" -lt 2 ]; then
    echo "$0: $1 is not a trace of at least one URL" >&2
    exit 2
fi
export LC_ALL=C.UTF-8 # In an ASCII locale, gnuplot warns of every figure.
# Whole paths, because gnuplot runs a name that starts with "<" or "|" as a command.
exec gnuplot -d -c "$(dirname "$0")/timeline.gp" "$(realpath -- "$2")" "$(realpath -- "$1")" "$3"
