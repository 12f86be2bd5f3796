#include "marketplace/signed_files.h"

#include <nlohmann/json.hpp>

#include "signing/signature.h"
#include "util/diagnostic.h"
#include "util/json.h"

namespace ccgs::marketplace {
namespace {

constexpr int kSignedFilesFormat = 1;

Failure damaged(const std::string& file) {
  return Failure({.code = "bad-signed-files",
                  .place = {file},
                  .message = "this is not a list of a plugin's files",
                  .hint = "ask the publisher for a plugin made by `ccgs-pack build --key`"});
}

Fingerprints read_list(const Json& list, const std::string& file) {
  refuse_newer_format(list, kSignedFilesFormat, {file});
  if (list.at("format") != kSignedFilesFormat || !list.at("files").is_array()) {
    throw damaged(file);
  }
  Fingerprints files;
  for (const Json& entry : list.at("files")) {
    const auto path = RelPath::parse(entry.at("path").get<std::string>());
    const Fingerprint fingerprint{entry.at("sha256").get<std::string>(), entry.at("executable").get<bool>()};
    if (!path || !files.emplace(*path, fingerprint).second) {
      throw damaged(file);
    }
  }
  return files;
}

}  // namespace

Fingerprints fingerprints_of(const FileTree& tree) {
  Fingerprints files;
  for (const auto& [path, file] : tree) {
    files.emplace_hint(files.end(), path, Fingerprint{file.sha256(), file.executable()});
  }
  return files;
}

void add_signed_files(FileTree& plugin, const signing::PackVersion& pack, const signing::SecretKey& key) {
  const RelPath list_path(kSignedFiles);
  const RelPath signature_path(signing::signature_path(kSignedFiles).string());
  plugin.erase(list_path);
  plugin.erase(signature_path);
  Json files = Json::array();
  for (const auto& [path, file] : fingerprints_of(plugin)) {
    files.push_back(Json::object({{"path", path.str()}, {"sha256", file.sha256}, {"executable", file.executable}}));
  }
  const File list(json_text({{"format", kSignedFilesFormat}, {"files", files}}));
  const std::string comment = signing::comment_text({std::string(list_path.name()), {pack}});
  plugin.emplace(list_path, list);
  plugin.emplace(signature_path, File(signing::sign(key, list.bytes(), comment)));
}

Fingerprints parse_signed_files(std::string_view bytes, const std::string& file) {
  try {
    return read_list(parse_json(bytes, file), file);
  } catch (const Json::exception&) {
    throw damaged(file);
  }
}

}  // namespace ccgs::marketplace
