# Sourced by the other scripts. `setup NAME TARGET...` makes .venv/NAME, pip-installs TARGET and puts it on PATH.
project=$(cd "$(dirname "$0")/.." && pwd)

find_python() {
    for candidate in "${PYTHON:-}" python3 python python3.13 python3.12 python3.11; do
        if "$candidate" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            echo "$candidate"
            return
        fi
    done
    echo "agentguard needs Python 3.11 or newer; set PYTHON to one." >&2
    return 2
}

setup() {
    python=$(find_python)
    venv="$project/.venv/$1-$("$python" -c 'import sys; print(*sys.version_info[:2], sep=".")')"
    shift
    [ -d "$venv" ] || "$python" -m venv "$venv"
    bin="$venv/bin"
    [ -d "$bin" ] || bin="$venv/Scripts"
    if ! cmp -s "$project/pyproject.toml" "$venv/installed.toml"; then
        echo "Installing into $venv ..." >&2
        (cd "$project" && "$bin/python" -m pip install --quiet --disable-pip-version-check "$@")
        cp "$project/pyproject.toml" "$venv/installed.toml"
    fi
    PATH="$bin:$PATH"
}
