#include "translate/document_paths.h"

#include <algorithm>

#include "translate/mentions.h"
#include "translate/project_paths.h"

namespace ccgs::translate {

RelPath document_target(const model::Document& document, const std::string& pack) {
  RelPath path = without_claude_names(document.source);
  switch (document.role) {
    case model::Role::starter:
      return path;
    case model::Role::plugin_support:
      return bundle::loose_plugin_root(pack) / path;
    case model::Role::imported:
      // Under its own name it would load as instructions of that folder.
      return RelPath(bundle::kDocs) / "imports" / pack / replace_all(path.str(), "AGENTS.md", "AGENTS.imported.md");
    case model::Role::project_support:
      break;
  }
  const RelPath rest = path.relative_to(RelPath(".codex")).value_or(path);
  const std::string_view folder = split(rest.str(), '/').front();
  if (folder == "skills" || folder == "commands") {
    return RelPath(bundle::kLooseSkills) / rest.relative_to(RelPath(folder)).value_or(rest);
  }
  // Codex gives these names a meaning of its own.
  const bool is_reserved =
      has_item({"config.toml", "hooks.json", "models.toml", "manifest", "backups", "packs"}, to_lower(folder)) ||
      (folder == "agents" && rest.extension() == ".toml");
  return is_reserved         ? bundle::loose_plugin_root(pack) / rest
         : folder == "rules" ? RelPath(bundle::kDocs) / rest
                             : RelPath(".codex") / rest;
}

const model::Document* imported_document(const model::Pack& pack, const RelPath& source, const std::string& target) {
  const auto path = source.parent().resolve(target);
  const auto found = path ? std::ranges::find(pack.documents, *path, &model::Document::source) : pack.documents.end();
  return found == pack.documents.end() ? nullptr : &*found;
}

std::string with_import_pointers(const model::Pack& pack, const RelPath& source, std::string_view markdown) {
  return replace_mentions(markdown, [&](const model::Mention& mention) -> std::optional<std::string> {
    if (const model::Document* document = imported_document(pack, source, mention.target)) {
      return import_pointer(mention, document_target(*document, pack.identity.name).str(), true);
    }
    if (!model::looks_like_file(mention.target)) {
      return std::nullopt;
    }
    const auto path = mention.target.starts_with('~') ? std::nullopt : source.parent().resolve(mention.target);
    return import_pointer(mention, path ? path->str() : mention.target, false);
  });
}

}  // namespace ccgs::translate
