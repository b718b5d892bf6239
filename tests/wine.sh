#!/usr/bin/env bash
# Runs pytest, with these arguments, in Windows Python under Wine, on a wheel of the project. See `make test-windows`.
# All that it sets up is in .venv-windows, which can be deleted at any time.
set -euo pipefail
cd "$(dirname "$0")/.."

version=3.11
home=$PWD/.venv-windows
python=$home/python
mingw=x86_64-w64-mingw32

for program in wine micromamba $mingw-ld; do
    if ! command -v "$program" >/dev/null; then
        echo "There is no $program. Install micromamba, and Debian's wine, wine64 and binutils-mingw-w64-x86-64." >&2
        exit 2
    fi
done

pip() {
    "${PYTHON:-python3}" -m pip --quiet --disable-pip-version-check "$@"
}

install() {
    pip install --platform win_amd64 --python-version $version --only-binary :all: --no-compile --upgrade \
        --target "$python/Lib/site-packages" "$@"
}

if [ ! -f "$python/python.exe" ]; then
    micromamba create --quiet --yes --platform win-64 --prefix "$python" --channel conda-forge python=$version
fi

# Extensions written in Rust import ProcessPrng, which Wine 8 lacks. This library forwards it to an older equivalent.
if [ ! -f "$python/bcryptprimitives.dll" ]; then
    printf '%s\n' "LIBRARY bcryptprimitives" EXPORTS "ProcessPrng = advapi32.SystemFunction036" >"$home/forward.def"
    $mingw-as -o "$home/empty.o" /dev/null
    $mingw-ld --shared --entry 0 -o "$python/bcryptprimitives.dll" "$home/empty.o" "$home/forward.def"
fi

rm -rf "$home/wheel"
pip wheel --no-deps --wheel-dir "$home/wheel" .
if cmp --silent pyproject.toml "$home/installed.toml"; then
    install --no-deps "$home"/wheel/*.whl
else
    # pip reads markers for the system that it runs on, so it would leave out colorama and tzdata.
    install "$home"/wheel/*.whl colorama tzdata hatchling hypothesis openpyxl optuna pytest pyyaml
    cp pyproject.toml "$home/installed.toml"
fi

unset PYTHONPATH PYTHONUTF8 PYTHONIOENCODING # the tests must meet the wheel, and Windows' own code page
export FAIRGAME_CACHE="Z:$home/compiled"
export WINEPREFIX=$home/wine WINEPATH="Z:$python/Library/bin" WINEDEBUG=-all
# No dialog may wait for a click, and NumPy needs the C library that comes with Python.
export WINEDLLOVERRIDES="mscoree,mshtml=;winedbg.exe=d;ucrtbase=n,b"
[ -d "$WINEPREFIX" ] || wine wineboot --init

# Under Wine, Python can write to a pipe, but not to a Linux file.
wine "$python/python.exe" -m pytest -p no:cacheprovider "$@" </dev/null 2>&1 | cat
