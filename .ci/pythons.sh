# What the scripts know of the supported Pythons. Source it at the root of the checkout.
PYTHONS=(3.11 3.12 3.13 3.14 3.15)
NEWEST=${PYTHONS[-1]}

export PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_QUIET=1 PIP_NO_COMPILE=1 PIP_ROOT_USER_ACTION=ignore

if ! command -v micromamba >/dev/null; then
    echo "$0 needs micromamba on PATH, to install other Pythons from conda-forge." >&2
    exit 1
fi

# install_python VERSION PIP_ARGUMENT…: makes or updates the environment build/pythons/VERSION.
install_python() {
    local prefix=$PWD/build/pythons/$1
    [ -x "$prefix/bin/pip" ] ||
        micromamba create -y -q -p "$prefix" --override-channels -c conda-forge "python=$1" pip
    "$prefix/bin/pip" install "${@:2}"
}
