# shellcheck shell=bash disable=SC2034,SC2119,SC2120
# What a story is, and what its status says. The gate, close-story and studio-status source this file.

# Prints the line number and the value of the first status in the text on stdin, with a tab between them. Given files,
# it prints such a line for each, with the file's name as a third field.
# CCGS gives a story's Test Evidence section a status of its own, which is not the story's.
find_status() {
  LC_ALL=C awk '
    function found(value) {
      sub(/(<!--|\|).*/, "", value)
      gsub(/~~[^~]*~~|<\/?[a-z]+>|[*`"]/, "", value)
      gsub(/^[ \t_\047]+|[ \t_\047]+$/, "", value)
      gsub(/\t/, " ", value)
      print FNR "\t" value (ARGC > 1 ? "\t" FILENAME : "")
      done = 1
    }
    FNR == 1 { sub(/^\357\273\277/, ""); done = comment = fenced = evidence = headed = 0 }
    done { next }
    { sub(/\r$/, ""); lower = tolower($0) }
    comment { comment = !/-->/; next }
    /^[ \t]*(```|~~~)/ { fenced = !fenced; next }
    fenced || /^[ \t]*$/ { next }
    /^[ \t]*<!--/ { comment = !/-->/; next }
    /^#+[ \t]/ { evidence = lower ~ /^##+[ \t]+test evidence/; headed = lower ~ /^#+[ \t]+status[ \t:]*$/; if (headed) next }
    evidence { next }
    match(lower, /(^[-+>#*_ \t]*|\|[*_ \t]*)(story |current )?status[*_ \t]*(:|=|- |\342\200[\223\224])/) { found(substr($0, RSTART + RLENGTH)); next }
    match(lower, /^[> \t]*\|[*_ \t]*status[*_ \t]*\|/) && lower !~ /\|.*\|.*\|.*\|/ { found(substr($0, RLENGTH + 1)); next }
    headed { sub(/^[-> \t]+/, ""); found($0) }' "$@"
}

# Prints the status of the story on stdin, without its markup, or nothing if it has none.
status_of() { find_status | cut -f 2-; }

# is_closed VALUE: holds for these words in any letter case, also after a tick or "Ready ->", or before a remark.
is_closed() {
  matches_in_any_case "$1" '^([a-z ]*(->|→))?(\[x\])?[^a-z[]*\[?(completed?|done|closed|finished)([^a-z]|$)'
}

# is_story PATH_FROM_ROOT: holds for Markdown under production/epics/, except an epic's own page and the indexes.
is_story() {
  matches_in_any_case "$1" '^production/epics/.*\.md$' && ! matches_in_any_case "$1" '/(epic|index|readme)\.md$'
}

# CCGS's sprint-status, help and retrospective believe this file over the stories themselves.
sprint_file=production/sprint-status.yaml

# Prints the file of each entry that the sprint text on stdin calls done.
done_in_sprint() {
  local status file
  LC_ALL=C awk '
    function finish() { if (status != "" && file != "") print status "\t" file; status = file = "" }
    function value(text) {
      sub(/^[^:]*:/, "", text); sub(/[ \t]#.*/, "", text); gsub(/^[ \t"\047]+|[ \t"\047\r]+$/, "", text)
      return text
    }
    /^[ \t]*-[ \t]+[a-z_]+:/ { finish() }
    /^[- \t]*status:/ { status = value($0) }
    /^[- \t]*file:/ { file = value($0); sub(/^\.\//, "", file) }
    END { finish() }' | while IFS=$'\t' read -r status file; do
    ! is_closed "$status" || printf '%s\n' "$file"
  done | sort -u
}

# Of the paths on stdin, prints the stories that exist and are not closed.
open_stories() {
  local file status
  local -a stories=()
  while IFS='' read -r file; do is_story "$file" && [ -f "$file" ] && stories+=("$file"); done
  [ ${#stories[@]} -eq 0 ] || find_status "${stories[@]}" | cut -f 2- | while IFS='' read -r status; do
    is_closed "${status%%$'\t'*}" || printf '%s\n' "${status#*$'\t'}"
  done
}
