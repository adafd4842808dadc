#!/usr/bin/env bash
# Checks a GPU against the CPU, times each preset, and runs the experiment `paper`.
#   [READER=FOLDER] bash experiments/gpu.sh ENCODER_FOLDER OUT [SETTING=VALUE ...]
# It needs no network. It stops after nine minutes with status 124, and continues when run again.
set -euo pipefail
encoder=${1:?name the folder of an encoder} out=${2:?name a folder for the results}
common=(--artifacts "${ARTIFACTS:-artifacts}" --device "${DEVICE:-cuda}" --set "encoder=$encoder")
export HF_HUB_OFFLINE=1

# SIGTERM makes a trainer save before it ends. Ctrl-C misses timeout's process group, so pass it on.
in_time() {
    timeout "$((SECONDS < 539 ? 540 - SECONDS : 1))" "$@" &
    wait $!
}
trap 'kill $!; wait; exit 130' INT TERM HUP

mkdir -p "$out"
if [ ! -f "$out/devices.json" ]; then
    in_time python -m experiments.devices --artifact paper --min-questions "${QUESTIONS:-6}" \
        --out "$out/devices.json" "${common[@]}" "reader=${READER:-auto}" "${@:3}"
fi
read -ra rows <<< "${ONLY:-paper/none paper/all paper/supervised}"
in_time python -m experiments run "${rows[@]}" --jobs "${JOBS:-6}" --results "$out" \
    "${common[@]}" "${@:3}"
