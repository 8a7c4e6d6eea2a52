#!/usr/bin/env bash
# usage: play.sh SCENARIO_DIR
# Copies the scenario's case/ into a new git repository under the current folder, and runs its
# steps.sh there with the helpers below. TFFIX names the program, and `terraform` is on PATH.
set -u
here=$1 tmp=$PWD
export GIT_{AUTHOR,COMMITTER}_NAME=Test GIT_{AUTHOR,COMMITTER}_EMAIL=test@example.invalid

ok() { exit 0; }
bad() { echo "$*" >&2; cat "$tmp/report" >&2; exit 1; }
must() { "$@" >"$tmp/log" 2>&1 || bad "\`${*##*/}\` fails: $(cat "$tmp/log")"; }
init() { must terraform init -no-color "$@"; }
apply() { must terraform apply -no-color -auto-approve "$@"; }
# deploy "TARGETS" [ARGS]: the two applies that the unfixed code needs.
deploy() {
  local targets
  read -ra targets <<<"$1"
  shift
  apply "${targets[@]/#/-target=}" "$@"
  apply "$@"
}
sum() { find . -name .terraform -prune -o \( -name '*.tf' -o -name '*.tofu' \) -print0 | sort -z | xargs -0 cat | cksum; }
writes() {
  local before status
  before=$(sum)
  "$TFFIX" "$@" >"$tmp/report" 2>&1
  status=$?
  ((status == 0)) || bad "tffix exited $status"
  [[ $before != "$(sum)" ]]
}
# fix [ARGS]: holding the fix back is right too, and ends the scenario. must_fix: it is not.
fix() { writes "$@" || ok; }
must_fix() { writes "$@" || bad "\`tffix $*\` wrote nothing"; }
plan() { terraform plan -no-color "$@" 2>&1 | grep -E '^(Plan:|No changes|Error:|Changes to Outputs)' | paste -sd ' ' -; }
# unchanged WHAT [ARGS]: the plan only moves. quiet: the same, and ends the scenario.
unchanged() {
  local what=$1 planned
  shift
  planned=$(plan "$@")
  [[ $planned == "No changes"* || $planned == "Plan: 0 to add, 0 to change, 0 to destroy." ]] || bad "$what: $planned"
}
quiet() { unchanged "$@" && ok; }

: >"$tmp/report"
cp -r "$here/case" "$tmp/w"
cd "$tmp/w" && git init -q -b main || exit
# shellcheck source=/dev/null
. "$here/steps.sh"
bad "its steps ended with no verdict"
