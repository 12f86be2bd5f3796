#include "equiv/facts.h"

#include <fmt/core.h>
#include <algorithm>
#include <nlohmann/json.hpp>
#include "util/diagnostic.h"
#include "util/json.h"
#include "util/unicode.h"

namespace ccgs::equiv {
namespace {

constexpr std::size_t kBefore = 60;
constexpr std::size_t kAfter = 100;

/// The part of a line around byte `offset`.
std::string excerpt(std::string_view text, std::size_t offset) {
  if (offset == text.size()) {
    return "(ends here)";
  }
  const auto inside_character = [&](std::size_t at) {
    return at < text.size() && (static_cast<unsigned char>(text[at]) & 0xC0U) == 0x80U;
  };
  std::size_t begin = offset - std::min(start_of_line(text, offset).size(), kBefore);
  std::size_t end = offset + std::min(rest_of_line(text, offset).size(), kAfter);
  while (begin > 0 && inside_character(begin)) {
    --begin;
  }
  while (inside_character(end)) {
    ++end;
  }
  return begin == end ? "(an empty line)" : printable(text.substr(begin, end - begin));
}

Strings first_difference(const std::string& loose, const std::string& plugin) {
  const auto offset = static_cast<std::size_t>(std::ranges::mismatch(loose, plugin).in1 - loose.begin());
  return {"loose:  " + excerpt(loose, offset), "plugin: " + excerpt(plugin, offset)};
}

std::vector<Difference> differences(const Items& loose, const Items& plugin) {
  std::vector<Difference> found;
  for (const auto& [name, text] : loose) {
    if (const auto other = plugin.find(name); other == plugin.end()) {
      found.push_back({name, "is only in the loose layout"});
    } else if (other->second != text) {
      found.push_back({name, "differs", first_difference(text, other->second)});
    }
  }
  for (const auto& [name, text] : plugin) {
    if (!loose.contains(name)) {
      found.push_back({name, "is only in the plugin"});
    }
  }
  return found;
}

const File& required(const FileTree& tree, const RelPath& path, const char* what) {
  const File* file = find_file(tree, path);
  if (file == nullptr) {
    throw Failure({.code = "not-an-output",
                   .message = fmt::format("{} has no `{}`", what, path.str()),
                   .hint = "give --plugin-dir a folder in dist/plugins, and --loose-dir an export of the same pack"});
  }
  return *file;
}

}  // namespace

std::vector<AreaComparison> compare(const Facts& loose, const Facts& plugin, bool live) {
  std::vector<AreaComparison> rows;
  for (std::size_t index = 0; index < loose.size(); ++index) {
    const Items& left = loose[index].items;
    const Items& right = plugin.at(index).items;
    rows.push_back({loose[index].name, live, left.size(), right.size(), differences(left, right)});
  }
  return rows;
}

Outputs::Outputs(FileTree loose_files, FileTree plugin_files) {
  const RelPath manifest(bundle::kPluginManifest);
  const Json identity = parse_json(required(plugin_files, manifest, "the plugin").bytes(), manifest.str());
  // Codex would load other files than those that are compared.
  for (const std::string key : {"skills", "hooks", "mcpServers", "commands", "apps"}) {
    if (const Json value = field(identity, {key}); !value.is_null() && (key != "skills" || value != "./skills/")) {
      throw Failure({.code = "not-an-output",
                     .message = fmt::format("the plugin's `{}` has a `{}` that no build writes", manifest.str(), key),
                     .hint = "build the plugin again, and do not edit it"});
    }
  }
  const std::string name = text_field(identity, {"name"});
  const std::string pack = name.empty() ? "PACK" : name;
  required(loose_files, bundle::descriptor_path(pack, bundle::Layout::loose), "the loose layout");
  loose = bundle::read_bundle(pack, bundle::Layout::loose, std::move(loose_files));
  plugin = bundle::read_bundle(pack, bundle::Layout::plugin, std::move(plugin_files));
}

}  // namespace ccgs::equiv
