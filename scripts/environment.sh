# Sourced by the other scripts, which set $root. Makes the Python environment $venv if it is missing, and installs the
# project in it unless this pyproject.toml, from this checkout, is installed there already.

venv=${THEO_VENV:-$root/.venv}
[[ $venv == /* ]] || venv=$PWD/$venv

find_python() {
    local candidate
    for candidate in ${PYTHON:-python3 python3.13 python3.12 python3.11 python}; do
        if "$candidate" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            echo "$candidate"
            return
        fi
    done
    echo "Theodolite needs Python 3.11 or newer. Install it, or name it in \$PYTHON." >&2
    return 1
}

# set_up [EXTRA]: EXTRA is one of the project's optional dependency groups. Everything it prints goes to stderr.
set_up() {
    local extra=${1:-} python
    local stamp=$venv/.theodolite-installed${extra:+-$extra}
    local wanted
    wanted="$root $(cksum <"$root/pyproject.toml")"
    if [[ -x $venv/bin/python && -x $venv/bin/theo && -f $stamp && $(<"$stamp") == "$wanted" ]]; then
        return
    fi
    if ! "$venv/bin/python" -m pip --version >/dev/null 2>&1; then
        python=$(find_python)
        echo "Making $venv" >&2
        "$python" -m venv "$venv" >&2
    fi
    echo "Installing Theodolite in $venv. The first time takes some minutes, as PyTorch is large." >&2
    "$venv/bin/python" -m pip install --quiet --disable-pip-version-check --editable "$root${extra:+[$extra]}" >&2
    if [[ $extra == dev ]]; then
        # The tests compare our network with this one. Its own requirements would bring NumPy 1 and xformers.
        "$venv/bin/python" -m pip install --quiet --disable-pip-version-check --no-deps --ignore-requires-python \
            depth-anything-3==0.1.1 >&2
    fi
    rm -f "$venv"/.theodolite-installed*
    echo "$wanted" >"$venv/.theodolite-installed"
    echo "$wanted" >"$stamp"
}
