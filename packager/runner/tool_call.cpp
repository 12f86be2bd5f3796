#include "runner/tool_call.h"

#include <span>
#include <utility>

#include "os/environment.h"
#include "util/glob.h"

namespace ccgs::runner {
namespace {

/// Fills in wildcards as a shell does. All paths of a call share one bound, since a pattern can go through any folder.
class Wildcards {
 public:
  Strings expand(const std::string& pattern) {
    const auto is_wild = [](std::string_view text) { return text.find_first_of("*?[{") != std::string_view::npos; };
    if (!is_wild(pattern) || os::visible_kind(pattern) != os::Kind::missing) {
      return {pattern};
    }
    const std::vector<std::string_view> names = split(pattern, '/');
    Strings paths = {std::string(names.front())};
    for (const std::string_view name : std::span(names).subspan(1)) {
      for (const std::string& folder : std::exchange(paths, {})) {
        if (is_wild(name) && os::visible_kind(folder + "/" + std::string(name)) == os::Kind::missing) {
          add_matches(folder, name, paths);
        } else {
          paths.push_back(folder + "/" + std::string(name));
        }
      }
    }
    // A shell keeps a pattern that matches nothing.
    std::erase_if(paths, [](const std::string& path) { return os::visible_kind(path) == os::Kind::missing; });
    return paths.empty() ? Strings{pattern} : paths;
  }

 private:
  void add_matches(const std::string& folder, std::string_view glob, Strings& paths) {
    constexpr std::size_t kMostEntries = 100'000;
    if (++looked_at_ > kMostEntries) {
      return;
    }
    for (const os::DirectoryEntry& entry : os::visible_entries(folder + "/")) {
      ++looked_at_;
      const auto name =
          entry.name.starts_with('.') && !glob.starts_with('.') ? std::nullopt : RelPath::parse(entry.name);
      if (name && unless_it_fails([&] { return glob_matches(glob, *name); }).value_or(false)) {
        paths.push_back(folder + "/" + entry.name);
      }
    }
  }

  std::size_t looked_at_ = 0;
};

}  // namespace

ToolCall::ToolCall(const HookRun& run) : tool(run.field("tool_name")) {
  const bool is_text = tool == "Bash" || tool == "apply_patch";
  const Json* command = value_at(run.payload, {"tool_input", "command"});
  if (tool.empty() || (is_text && (command == nullptr || !command->is_string()))) {
    throw unreadable_payload();
  }
  if (is_text) {
    using enum calls::CallKind;
    kind = tool != "Bash" ? patch : os::kIsWindows ? powershell : shell;
    text = command->get_ref<const std::string&>();
  }
}

calls::FileUses files_of(const HookRun& run, const ToolCall& call) {
  if (call.tool == "view_image") {
    const std::string path = text_field(run.payload, {"tool_input", "path"});
    return {.looks = {{.tool = "Read", .path = calls::absolute_path(path, run.session_folder)}}};
  }
  if (!call.kind) {
    return {};
  }
  const calls::FileUses written = calls::file_uses(*call.kind, call.text, run.places(), run.session_folder);
  calls::FileUses uses;
  Wildcards wildcards;
  for (const calls::Look& look : written.looks) {
    for (std::string& path : wildcards.expand(look.path)) {
      uses.looks.emplace_back(look).is_by_wildcard = path != look.path;
      uses.looks.back().path = std::move(path);
    }
  }
  for (const calls::Alteration& change : written.alterations) {
    for (std::string& path : change.tool == "Bash" ? wildcards.expand(change.path) : Strings{change.path}) {
      uses.alterations.push_back({change.tool, std::move(path)});
    }
  }
  return uses;
}

}  // namespace ccgs::runner
