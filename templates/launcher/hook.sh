#!/bin/sh
# What hosts run. It needs nothing on PATH, and stays silent when Python is gone.
here=${0%/*}
[ -f "$here/interpreters" ] && [ -f "$here/lib/main.py" ] || exit 0
{ read -r python; read -r tool; } <"$here/interpreters"

if [ "$1" = cli ]; then
    shift
    [ -x "$tool" ] && exec "$tool" -I -m methodpack "$@"
    exec methodpack "$@"
fi

[ -x "$python" ] || python=$(command -v python3) || exit 0
exec "$python" -I -S "$here/lib/main.py" "$@"
