#include "bundle/session_cost.h"

#include <fmt/core.h>

#include "edit/block_edit.h"
#include "util/unicode.h"

namespace ccgs::bundle {
namespace {

constexpr std::size_t kBytesInToken = 4;

std::size_t skill_list_bytes(const Descriptor& pack, const PageReader& read) {
  std::size_t bytes = 0;
  for (const std::string& skill : pack.skills) {
    const std::string policy = read(fmt::format("{}/{}", skill, model::kSkillPolicy)).value_or("");
    const auto page = contains(policy, "allow_implicit_invocation: false") ? std::nullopt : read(skill + "/SKILL.md");
    if (page) {
      bytes += fmt::format("- {}: {} (file: r1/{}/SKILL.md)\n", skill_call(pack.layout, pack.pack, skill).substr(1),
                           shortened(description_in(File(clean_text(*page))), kLongestListedDescription), skill)
                   .size();
    }
  }
  return bytes == 0 ? 0 : bytes + kOwnSkillTokens * kBytesInToken;
}

std::size_t role_list_bytes(const Descriptor& pack, const PageReader& read) {
  constexpr std::string_view kEffort = "- This role's reasoning effort is set to `medium` and cannot be changed.\n";
  std::size_t bytes = 0;
  for (const auto& [name, model] : pack.agents) {
    if (const auto role = read(role_file(name).str())) {
      bytes += fmt::format("{}: {{\n{}\n{}}}\n", name, description_in(File(clean_text(*role))),
                           contains(*role, "\nmodel_reasoning_effort") ? kEffort : "")
                   .size();
    }
  }
  return bytes == 0 ? 0 : bytes + kOwnRoleTokens * kBytesInToken;
}

}  // namespace

SessionCost session_cost(const Descriptor& pack, const PageReader& in_project, const PageReader& in_skills) {
  const std::string moved = moved_block_path(pack.pack, RelPath("AGENTS.md")).str();
  const std::string file = in_project(moved) ? moved : "AGENTS.md";
  // Damaged markers are reported where the file is checked.
  const std::string block = unless_it_fails([&] {
                              return edit::BlockFile(in_project(file).value_or(""), file).read(pack.pack).value_or("");
                            }).value_or("");
  std::size_t imports = 0;
  for (const ImportedPage& page : pages_imported_by(block, {file}, in_project)) {
    const std::string section = page_section(page);
    imports += contains(block, rest_of_line(section, 0)) ? 0 : section.size();
  }
  return {skill_list_bytes(pack, in_skills) / kBytesInToken, role_list_bytes(pack, in_project) / kBytesInToken,
          block.size() / kBytesInToken, imports / kBytesInToken};
}

SessionCost session_cost(const Bundle& pack) {
  const auto reader_of = [](const FileTree& files) {
    return [&files](const std::string& path) {
      const File* file = find_file(files, RelPath(path));
      return file == nullptr ? std::nullopt : std::optional(file->bytes());
    };
  };
  const FileTree skills = pack.skill_files();
  return session_cost(pack.descriptor, reader_of(pack.project), reader_of(skills));
}

}  // namespace ccgs::bundle
