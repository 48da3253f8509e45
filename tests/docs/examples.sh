#!/bin/bash
# Runs the commands of the README and of each page under docs/, a page at a time in a folder of its
# own. Lines that build or install are left to .ci/run, and must stand there word for word.
set -euo pipefail
source=$(cd "${srcdir:-..}" && pwd)
build=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export PATH=$scratch/bin:$PATH ATOMSCOPE_DEMO_AUDIO=$scratch/files/demo-audio
export XDG_STATE_HOME=$scratch/state
unset ATOMSCOPE_WORKSPACE

# Laid out as an installation is, so that sessions are found by name.
mkdir -p "$scratch/bin" "$scratch/share/atomscope" "$scratch/files"
cp "$build/atomscope" "$scratch/bin"
cp -r "$source/sessions" "$scratch/share/atomscope"
(cd "$scratch/files" && "$build/tests/docs/example_files")
cp -r "$source/sessions" "$source/scripts" "$scratch/files"
chmod -R u+w "$scratch"

# A line that opens the workbench runs in tmux, and is closed once the screen is up.
atomscope() {
    if [ $# -gt 0 ] && [ "$1" != inspect ]; then
        command atomscope "$@"
        return
    fi
    local tmux=(tmux -S "$PWD/tmux" -f /dev/null) status=1
    "${tmux[@]}" new-session -d -x 100 -y 30 env XDG_STATE_HOME="$PWD" atomscope "$@"
    for _ in $(seq 600); do
        "${tmux[@]}" capture-pane -p | grep Datasets >/dev/null && status=0 && break
        sleep 0.05
    done
    "${tmux[@]}" kill-server
    return $status
}
export -f atomscope

count=0
for page in "$source/README.md" "$source"/docs/*.md; do
    name=$(basename "$page")
    if sed -n '/^```text/,/^```/p' "$page" | grep -E '^(\$ )?atomscope '; then
        echo "not ok: $name has a command outside an sh block"
        exit 1
    fi
    lines=$(sed -n '/^```sh/,/^```/{/^```/!p}' "$page")
    [ -n "$lines" ] || continue
    building='^(\./bootstrap|make|sudo make|\.ci/run)( |$)'
    while read -r line; do
        line=${line#sudo }
        [ ! -f "$source/.ci/run" ] || grep -qF -- "$(sed 's/ *#.*//' <<<"$line")" "$source/.ci/run" || {
            echo "not ok: .ci/run does not run '$line' of $name"
            exit 1
        }
    done < <(grep -E "$building" <<<"$lines")
    cp -r "$scratch/files" "$scratch/$name"
    if ! (cd "$scratch/$name" && bash -exo pipefail -c "$(grep -vE "$building" <<<"$lines")") \
        >"$scratch/log" 2>&1 </dev/null; then
        tail -n 30 "$scratch/log"
        echo "not ok: $name"
        exit 1
    fi
    count=$((count + 1))
    echo "ok $count $name"
done
[ "$count" -gt 0 ]
