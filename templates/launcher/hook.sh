#!/bin/sh
# What hosts run. It needs nothing on PATH, and stays silent where methodpack is not installed.
here=${0%/*}
[ -f "$here/interpreters" ] && [ -f "$here/lib/main.py" ] || exit 0
state=${METHODPACK_STATE_DIR:-${XDG_STATE_HOME:-$HOME/.local/state}/methodpack}

# The brake has nothing to do while nothing is set. Any allowed version of the pack's code may be the one in use.
brake_is_idle() {
    for code in "$here/code/$1"-*; do [ -f "$code/.only-brake" ] || return; done
    case $state in /*) [ -d "$state" ] || return ;; *) return 1 ;; esac
    for sign in brake.on brake/brakes.json brake/budgets.json brake/live.json brake/limit.json; do
        [ ! -e "$state/$sign" ] || return
    done
}
# A stop that brings tokens to count needs Python even then.
case $1:$METHODPACK_USAGE in before-tool:* | stop:)
    if brake_is_idle "$4"; then
        # Some hosts report a hook that leaves its input unread.
        [ ! -x /bin/cat ] || LC_ALL=C exec /bin/cat >/dev/null
        command -p cat >/dev/null
        exit 0
    fi
esac
{ read -r python; read -r tool; } <"$here/interpreters"

if [ "$1" = cli ]; then
    shift
    [ -x "$tool" ] && exec "$tool" -I -m methodpack "$@"
    exec methodpack "$@"
fi

# The recorded Python can go in an upgrade. The plain python3 comes last, since macOS has an old one.
if [ ! -x "$python" ]; then
    for name in "$tool" python3.14 python3.13 python3.12 python3.11 python3; do
        python=$(command -v "$name") && [ -x "$python" ] && break
        python=
    done
    if [ -z "$python" ]; then
        echo 'methodpack: its hooks are off, since Python is gone. Run `methodpack doctor --fix`.' >&2
        # Hosts show the message of a hook that fails, but some then also deny a tool call.
        case $1 in start | serve | lsp) exit 1 ;; *) exit 0 ;; esac
    fi
fi

# A hook that is only for the tools in METHODPACK_TOOLS needs no Python for another.
if [ "$1" = before-tool ] && [ -n "$METHODPACK_TOOLS" ]; then
    payload=$(command -p cat)
    wanted=1
    case $payload in *'"tool_name":"'* | *'"tool_name": "'*) wanted= ;; esac
    for name in $METHODPACK_TOOLS; do
        case $payload in *'"tool_name":"'$name'"'* | *'"tool_name": "'$name'"'*) wanted=1 && break ;; esac
    done
    [ -n "$wanted" ] || exit 0
    exec "$python" -I -S "$here/lib/main.py" "$@" <<END
$payload
END
fi

# At a prompt, Python is needed only if the attach marker is not as this conversation last saw it.
if [ "$1" = news ]; then
    payload=
    while IFS= read -r line || [ -n "$line" ]; do payload=$payload$line; done
    id=$payload
    [ ${#id} -lt 2048 ] || id=$(printf %.2048s "$id") # A search of a long text is slow in some shells.
    id=${id#*\"session_id\"}; id=${id#*\"}; id=${id%%\"*}
    if [ -f "$state/told/$id/$2.$3.$4" ]; then
        { IFS= read -r marker; IFS= read -r seen; } <"$state/told/$id/$2.$3.$4"
        now=-
        [ ! -f "$marker" ] || { IFS= read -r now <"$marker"; now=+$now; }
        [ "$now" != "$seen" ] || exit 0
    fi
    exec "$python" -I -S "$here/lib/main.py" "$@" <<END
$payload
END
fi
exec "$python" -I -S "$here/lib/main.py" "$@"
