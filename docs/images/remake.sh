#!/bin/sh
# Redraws the tutorial's pictures. Needs `giveortake` on the PATH.
set -eu
cd "$(dirname "$0")/../.."
unset GIVEORTAKE_URL GIVEORTAKE_DATABASE_URL GIVEORTAKE_STORE_URL GIVEORTAKE_BROKER_URL
GIVEORTAKE_MODELS_DIR=$(mktemp -d)
export GIVEORTAKE_MODELS_DIR
trap 'rm -r "$GIVEORTAKE_MODELS_DIR"' EXIT

train() {
    giveortake train examples/houses.csv --target price --level 0.9 "$@"
}
draw() {
    giveortake evaluate examples/sold_houses.csv --output "docs/images/$1.png" --plot "$@"
}

train --model by-area --features area
train --model flexible
train --model straight --method ols
draw bands --model by-area
draw sorted --model flexible --against straight
draw calibration --model flexible --against straight
