#include "bundle/manifest.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "util/diagnostic.h"
#include "util/json.h"

namespace ccgs::bundle {
namespace {

constexpr int kManifestFormat = 1;
constexpr std::array kModes = {"whole-file", "marker-block", "entries", "seed"};

Json hash_json(const std::string& hash) { return hash.empty() ? Json() : Json(hash); }

Json to_json(const RelPath& path, const InstalledFile& file) {
  Json json = {{"path", path.str()},
               {"mode", name_of(file.mode)},
               {"sha256", hash_json(file.sha256)},
               {"before", hash_json(file.before)}};
  if (file.executable) {
    json["executable"] = true;
  }
  if (file.copy_of) {
    json["copy_of"] = file.copy_of->str();
  }
  for (const edit::Entry& entry : file.entries) {
    json["entries"].push_back({{"key", entry.path}, {"value", Json::parse(entry.value)}});
  }
  return json;
}

class ManifestReader {
 public:
  explicit ManifestReader(std::string file) : file_(std::move(file)) {}

  [[nodiscard]] InstallManifest read(const Json& json) const {
    const Json& format = json.at("format");
    expect(format.is_number_unsigned() && format != 0, "its format is unknown");
    refuse_newer_format(json, kManifestFormat, {file_});
    InstallManifest manifest;
    for (const auto& [name, pack] : json.at("packs").get_ref<const Json::object_t&>()) {
      const auto is_plain = [](char c) { return is_word(c) || c == '-'; };
      expect(!name.empty() && std::ranges::all_of(name, is_plain), fmt::format("`{}` is no pack name", name));
      manifest.packs.emplace(name, pack_of(pack));
    }
    for (const Json& folder : json.at("folders").get_ref<const Json::array_t&>()) {
      manifest.folders.insert(path_of(folder));
    }
    return manifest;
  }

  [[nodiscard]] Failure damaged(const std::string& cause, int line = 0) const {
    return Failure({.code = "bad-manifest",
                    .place = {file_, line},
                    .message = "the install manifest is damaged: " + cause,
                    .hint = "restore it from git or a backup; or delete it and repeat your last install or export with "
                            "`--force`, which saves "
                            "each file before replacing it"});
  }

 private:
  void expect(bool holds, const std::string& cause) const {
    if (!holds) {
      throw damaged(cause);
    }
  }

  [[nodiscard]] RelPath path_of(const std::string& text) const {
    const auto path = RelPath::parse(text);
    if (!path) {
      throw damaged(fmt::format("`{}` is not a path inside the project", text));
    }
    return *path;
  }

  [[nodiscard]] std::string hash_of(const Json& json) const {
    std::string hash = json.is_null() ? "" : json.get<std::string>();
    const bool is_hex = hash.size() == 64 && hash.find_first_not_of("0123456789abcdef") == std::string::npos;
    expect(json.is_null() || is_hex, fmt::format("`{}` is no SHA-256 hash", hash));
    return hash;
  }

  [[nodiscard]] InstalledFile file_of(const Json& json) const {
    const std::string mode = json.at("mode");
    const auto* const known = std::ranges::find(kModes, mode);
    expect(known != kModes.end(), fmt::format("`{}` is no mode", mode));
    InstalledFile file{.mode = static_cast<Mode>(known - kModes.begin()),
                       .sha256 = hash_of(json.at("sha256")),
                       .before = hash_of(json.at("before")),
                       .executable = json.value("executable", false)};
    if (json.contains("copy_of")) {
      const std::string copy = json.at("copy_of");
      file.copy_of = copy.empty() ? RelPath() : path_of(copy);
    }
    for (const Json& entry : json.value("entries", Json::array())) {
      file.entries.push_back({entry.at("key"), entry.at("value").dump()});
    }
    return file;
  }

  [[nodiscard]] InstalledPack pack_of(const Json& json) const {
    InstalledPack pack{.version = json.at("version"), .layout = json.at("layout"), .origin = json.at("origin")};
    for (const Json& file : json.at("files").get_ref<const Json::array_t&>()) {
      const RelPath path = path_of(file.at("path"));
      expect(pack.files.emplace(path, file_of(file)).second, fmt::format("`{}` is listed twice", path.str()));
    }
    for (const Json& path : json.value("untracked", Json::array())) {
      pack.untracked.insert(path_of(path));
    }
    pack.is_private = json.value("private", false);
    return pack;
  }

  std::string file_;
};

}  // namespace

const char* name_of(Mode mode) { return kModes.at(static_cast<std::size_t>(mode)); }

Json records_json(const std::map<RelPath, InstalledFile>& files) {
  Json records = Json::array();
  for (const auto& [path, file] : files) {
    records.push_back(to_json(path, file));
  }
  return records;
}

std::string manifest_text(const InstallManifest& manifest) {
  Json json = {{"format", kManifestFormat}, {"packs", Json::object()}, {"folders", Json::array()}};
  for (const auto& [name, pack] : manifest.packs) {
    json["packs"][name] = {{"version", pack.version}, {"layout", pack.layout}, {"origin", pack.origin}};
    for (const RelPath& path : pack.untracked) {
      json["packs"][name]["untracked"].push_back(path.str());
    }
    if (pack.is_private) {
      json["packs"][name]["private"] = true;
    }
    json["packs"][name]["files"] = records_json(pack.files);
  }
  for (const RelPath& folder : manifest.folders) {
    json["folders"].push_back(folder.str());
  }
  return json_text(json);
}

InstallManifest parse_manifest(std::string_view bytes, const std::string& file) {
  if (bytes.starts_with("<<<<<<< ") || contains(bytes, "\n<<<<<<< ")) {
    throw Failure({.code = "bad-manifest",
                   .place = {file},
                   .message = "the install manifest has a merge conflict",
                   .hint =
                       "take either side of it and of the pack's other files, as with `git checkout --theirs FILE`; "
                       "then install or export the version that you want"});
  }
  const ManifestReader reader(file);
  Json json;
  try {
    json = parse_json(bytes, file);
  } catch (const Failure& failure) {
    throw reader.damaged(failure.diagnostic().message, failure.diagnostic().place.line);
  }
  try {
    return reader.read(json);
  } catch (const Json::exception&) {
    throw reader.damaged("a key is missing, or has the wrong type");
  }
}

}  // namespace ccgs::bundle
