# What a job has at hand. The runner exports these functions, and the scripts beside this file source them.
# shellcheck shell=bash

# Has the runner answer a call, which saves a start of Node. See src/jobs/tool-server.ts.
_ctl_ask() {
  local _ctl_pipe=${CTL_TOOLS-}/${BASHPID-} _ctl_words=() _ctl_word _ctl_status=- _ctl_out _ctl_err
  for _ctl_word in EVRY_DIR EVRY_DEBUG EVRY_JSON EVRY_PARSE_ERROR_LOG HOME XDG_DATA_HOME ON_MACHINE_HOSTNAME; do
    if [[ ${!_ctl_word+set} ]]; then _ctl_words+=("$_ctl_word=${!_ctl_word}"); fi
  done
  printf -v _ctl_word '%s\037' "${BASHPID-}" "${CTL_TOOLS_RUN-}" "${PWD-}" "${_ctl_words[@]}" '' "$@"
  # A pipe keeps one line whole only up to 4,096 bytes, and a character may take four.
  if [[ ${BASHPID-} && ${#_ctl_word} -lt 1000 && $_ctl_word != *$'\n'* && -p ${CTL_TOOLS-}/ask ]] &&
    { [[ -p $_ctl_pipe ]] || command -p mkfifo "$_ctl_pipe" 2>/dev/null || [[ -p $_ctl_pipe ]]; }; then
    {
      printf '%s\n' "$_ctl_word" >&8
      until IFS=$'\037' read -r -t 5 -u 9 _ctl_status _ctl_out _ctl_err; do
        _ctl_status=-
        kill -0 "${CTL_TOOLS##*/}" 2>/dev/null || break
      done
    } 8<>"$CTL_TOOLS/ask" 9<>"$_ctl_pipe"
  fi
  if [[ $_ctl_status == - ]]; then
    [[ $1 == send-error ]] || NODE_OPTIONS='' "$CTL_TOOLS_NODE" "$CTL_TOOLS_MAIN" "$1" 0 "${@:2}"
    return
  fi
  printf %b "$_ctl_out"
  printf %b "$_ctl_err" >&2
  return "$_ctl_status"
}

evry() {
  _ctl_ask evry "$@"
}

on_machine() {
  _ctl_ask on_machine "$@"
}

# CTL_TOOLS_LOG is a log that has the job's output already.
printlog() {
  local _ctl_line
  _ctl_line=$(date "${DATE_FMT:-+%s}"):${1-}
  printf '%s\n' "$_ctl_line"
  [[ ${LOGFILE-} == "${CTL_TOOLS_LOG-}" ]] || printf '%s\n' "$_ctl_line" >>"$LOGFILE" || :
}

send-error() {
  local _ctl_text=${1-} _ctl_title=${BGPROC_TITLE:-"'bgproc error'"}
  if [[ ${LOGFILE-} == "${CTL_TOOLS_LOG-}" ]]; then printlog "error:$_ctl_text" >&2; else
    printlog "error:$_ctl_text" >/dev/null
    printf '%s\n' "$_ctl_text" >&2
  fi
  local _ctl_brief=${_ctl_text:0:300}
  _ctl_ask send-error "${_ctl_brief//$'\n'/ }"
  if command -v notify-send >/dev/null; then notify-send -u critical -- "$_ctl_title" "$_ctl_text" && return; fi
  command -v osascript >/dev/null &&
    osascript -e 'on run words' -e 'display notification (item 2 of words) with title (item 1 of words)' \
      -e 'end run' -- "$_ctl_title" "$_ctl_text"
}
