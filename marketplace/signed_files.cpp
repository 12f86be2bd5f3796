#include "marketplace/signed_files.h"

#include <nlohmann/json.hpp>

#include "signing/signature.h"
#include "util/checked_field.h"

namespace ccgs::marketplace {
namespace {

constexpr int kSignedFilesFormat = 1;

}  // namespace

Fingerprints fingerprints_of(const FileTree& tree) {
  Fingerprints files;
  for (const auto& [path, file] : tree) {
    files.emplace(path, Fingerprint{file.sha256(), file.executable()});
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
  const CheckedField list =
      CheckedField::of_stored(bytes, file,
                              {.version = kSignedFilesFormat,
                               .code = "bad-signed-files",
                               .message = "this is not a list of a plugin's files",
                               .hint = "ask the publisher for a plugin made by `ccgs-pack build --key`",
                               .keeps_bad_json = true});
  Fingerprints files;
  for (const CheckedField& entry : list["files"].as_list()) {
    const Fingerprint fingerprint{entry["sha256"].as_text(), entry["executable"].as_flag()};
    entry["path"].require(files.emplace(entry["path"].as_path(), fingerprint).second,
                          "a path that is not listed twice");
  }
  return files;
}

}  // namespace ccgs::marketplace
