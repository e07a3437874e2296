#!/usr/bin/env bash
# Installs the packed course read-only, and uses it as other people would. Linux only, and as root.
# Further arguments are folders that hold another `node` to try.
set -uo pipefail
cd "$(dirname "$0")/.."
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
chmod 755 "$root"
install="$root/read only é" home="$root/Zoë's home"
mkdir "$install" "$home" "$root/bare" "$root/no-python" "$root/no-compiler"
npm install --prefix "$install" --no-audit --no-fund --loglevel=error --prefer-offline \
  "$root/$(npm pack --loglevel=error --pack-destination "$root" | tail -n 1)" || exit 1
chown nobody "$home" "$root"/no-*
arl="$install/node_modules/.bin/arl"
ln -s "$(command -v node)" "$root/bare/node"
failures=0

# as_user [NAME=VALUE...] COMMAND...
as_user() {
  setpriv --reuid=nobody --regid=nogroup --clear-groups env --chdir="$home" -u ARL_HOME -u ARL_DATA_DIR HOME="$home" "$@"
}
# offline COMMAND...: with no network but the loopback.
offline() {
  unshare --net bash -c 'ip link set lo up && "$@"' - "$@"
}
# expect TITLE PATTERN COMMAND...: the command must succeed, and print the pattern.
expect() {
  local title=$1 pattern=$2 printed
  shift 2
  if printed=$("$@" 2>&1) && grep -qzP "(?s)$pattern" <<< "$printed"; then
    echo "ok      $title ($SECONDS s in)"
  else
    printf 'FAILED  %s\n%s\n' "$title" "$(tail -n 20 <<< "$printed")"
    failures=$((failures + 1))
  fi
}
# Starts the course, and runs a chapter with the kernel that it offers.
chapter() {
  as_user "$@" bash -c '
    "$0" lab --no-browser > lab.log 2>&1 &
    until grep -q "http://127" lab.log; do kill -0 $! || { cat lab.log; exit 1; }; sleep 1; done
    kill $! && wait && cat lab.log && "$0" kernel || exit 1
    ARL_CLAIMS=strict "${ARL_HOME:-$HOME/.cache/agentic-rl-course}/python/bin/jupyter" execute \
      --output=../ran.ipynb workspace/00-tour.ipynb && grep -c "Running on WebAssembly" ran.ipynb | sed "s/^/notices: /"
    test -s ran.ipynb && rm ran.ipynb' "$arl"
}
export -f as_user chapter
export home arl
sweep=(ablate --task bandit --vary recipe=grpo,dr-grpo --seeds 2 --steps 5)

bare=(as_user PATH="$root/bare" ARL_HOME="$root/no-python" "$arl")
expect "No Python: the doctor gives the remedy" "wasm.*read-only.*apt install python3-venv" "${bare[@]}" doctor
expect "No Python: a sweep runs" "WebAssembly.*dr-grpo" "${bare[@]}" "${sweep[@]}" --out bare
expect "No Python: the capstone runs" "everything . base" "${bare[@]}" capstone --seeds 1 \
  "$install/node_modules/agentic-rl-course/data/examples/conversations.jsonl" \
  --curricula "$install/node_modules/agentic-rl-course/data/examples/curricula.yaml"
expect "No compiler: a chapter runs on wasm, with one notice" "needs a C\+\+ compiler.*notices: 1" chapter CXX=none
expect "No compiler: the doctor gives the remedy" "wasm.*apt install g\+\+" as_user "$arl" doctor
expect "With a compiler, set-up moves to native" "Building.*done" as_user "$arl" setup
expect "No network: a chapter runs" "notices: 0" offline chapter
expect "No network: the experiment runs" "Wrote .*report.html" offline as_user "$arl" reproduce --data generated --seeds 1
expect "No network: the doctor is content" "tensorflow.*matches.*No problems" offline as_user "$arl" doctor --check
for folder in "$@"; do
  version=$("$folder/node" --version)
  expect "Node $version: a chapter runs" "notices: 0" chapter PATH="$folder:$PATH"
  expect "Node $version: a sweep runs" "dr-grpo" as_user PATH="$folder:$PATH" "$arl" "${sweep[@]}" --out "$version"
  expect "Node $version: training matches" "tensorflow.*${version#v}.*matches" as_user PATH="$folder:$PATH" "$arl" doctor --check
done
exit "$failures"
