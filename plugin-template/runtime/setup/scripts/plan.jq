# Answers $question from the plugin's plan. The inputs are the project's manifest and the survey's outcomes.
input as $installed
| (input | split("\n") | map(select(. != "") | split("\u001f") | {action: .[0], path: .[1], hash: .[2], missing: .[3]}))
  as $outcomes
| $plan[0] as $plan
| $descriptor[0] as $descriptor
| $plan.pack as $pack
| def by_path: map({key: .path, value: .}) | from_entries;
  def in_marketplace: split($pack + "@<marketplace>") | join($pack + "@" + $marketplace);
  def form_of($path): $plan.forms[$path] | .[$form] // .full | tojson | in_marketplace | fromjson;
  def folders_above: split("/") | range(1; length) as $depth | .[:$depth] | join("/");
  def is_forbidden: ascii_downcase | test("(^|/)(\\.claude|\\.git|claude(\\.local)?\\.md)(/|$)|^\\.codex/memories(/|$)");
  def is_compared: .mode == "whole-file" or .mode == "marker-block";

  ($installed.packs[$pack].files // [] | by_path) as $ours
| ([$installed.packs | del(.[$pack])[].files[]] | reverse | by_path) as $theirs

# Codex loads every file in the rules folder, so the second pack with rules takes a name of its own.
| ".codex/rules/settings.rules" as $usual
| (if $theirs[$usual] or $ours[".codex/rules/\($pack).settings.rules"] then ".codex/rules/\($pack).settings.rules"
   else $usual end) as $rules
| ($plan.files | map(if .path == $usual then .path = $rules else . end) | by_path) as $files

| def owner:
    if .path | is_forbidden then "forbidden"
    elif $ours[.path] then "us"
    elif $theirs[.path] == null then "nobody"
    elif $theirs[.path] | .mode == $files[.path].mode and .sha256 == $files[.path].sha256 then "partner"
    else "rival" end;

  def record:
    $theirs[.path] as $other
    | (if $other then $other.before else .hash end) as $before
    | if .action == "create" and $plan.forms[.path] then form_of(.path).record + {sha256: .hash}
      elif .action == "create" then
        $files[.path] | if .mode == "whole-file" then .before = ($ours[.path] // $other).before else . end
      elif .action == "keep" then $files[.path] + {sha256: $other.sha256, before: $before}
        | if $other.copy_of then .copy_of = $other.copy_of else del(.copy_of) end
      else $ours[.path] // $files[.path] + {before: $before} end;

  def manifest:
    $installed
    | .packs[$pack] //= {version: $descriptor.version, layout: "plugin", origin: {marketplace: $marketplace}}
                       + ($descriptor | if .untracked then {untracked} else {} end)
    | .packs[$pack].files = ($ours + ($outcomes | map(select(.action != "folders") | record) | by_path)
                             | [.[]] | sort_by(.path | split("/")))
    | .packs |= (to_entries | sort_by(.key) | from_entries)
    | .folders = (.folders + [$outcomes[] | (.missing | length) as $top | select($top > 0)
                              | .path | folders_above | select(length >= $top)] | unique_by(split("/")));

  if $question == "files" then
    $files[] | $descriptor.seeds[.path] as $seed
    | [.mode, .path, owner, $seed.claude_copy // "", $seed.sha256 // ""] | join("\u001f") + "\n"
  elif $question == "signs" then $descriptor.withhold[]? | select(.file == $path) | "\(.sign)\u001f\(.unfilled)\n"
  elif $question == "withholdable" then [$descriptor.withhold[]?.file] | unique[] + "\n"
  elif $question == "manifest" then manifest
  elif $question == "layout" then $installed.packs[$pack].layout // ""
  elif $question == "outdated" then $ours[] | select(is_compared and ($plan.git_rules[.path] | not) and .sha256 != $files[.path].sha256)
    | "  - \(.path)\n"
  elif $question == "base" then $plan.base[] | (if . == $usual then $rules else . end) + "\n"
  elif $question == "git-files" then $plan.git_rules | keys[] + "\n"
  elif $question == "git-rules" then $plan.git_rules[$path]
  elif $question == "executables" then $plan.executables[] | "./\(.)\u0000"
  elif $question == "entries" then $plan.forms | keys[] + "\n"
  elif $question == "renamed-rules" then $rules | select(. != $usual and $files[.])
  else form_of($path)[$question] end
