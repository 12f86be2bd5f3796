#include "bundle/manifest.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace ccgs::bundle {
namespace {

constexpr int kManifestFormat = 1;
const Strings kModes = {"whole-file", "marker-block", "entries", "seed"};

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

/// A null hash, of a file that was not there, reads as empty.
std::string read_hash(const CheckedField& field) {
  std::string hash = field.text();
  field.require(
      !field.exists() || (hash.size() == 64 && hash.find_first_not_of("0123456789abcdef") == std::string::npos),
      "a SHA-256 hash");
  return hash;
}

InstalledFile read_installed_file(const CheckedField& record) {
  record.require(record.json().contains("sha256") && record.json().contains("before"),
                 "a record with `sha256` and `before`");
  InstalledFile file{
      .mode = static_cast<Mode>(std::ranges::find(kModes, record["mode"].as_one_of(kModes)) - kModes.begin()),
      .sha256 = read_hash(record["sha256"]),
      .before = read_hash(record["before"]),
      .executable = record["executable"].exists() && record["executable"].as_flag()};
  if (const CheckedField copy = record["copy_of"]; copy.exists()) {
    file.copy_of = copy.as_text().empty() ? RelPath() : copy.as_path();
  }
  for (const CheckedField& entry : record["entries"].items()) {
    entry.require(entry.json().contains("value"), "an entry with a `value`");
    file.entries.push_back({entry["key"].as_texts(), entry["value"].json().dump()});
  }
  return file;
}

Json lock_json(const Lock& lock) {
  Json json = Json::object();
  for (const auto& [key, text] : {std::pair{"source", &lock.source},
                                  {"archive", &lock.archive},
                                  {"build", &lock.build},
                                  {"settings", &lock.settings}}) {
    if (!text->empty()) {
      json[key] = *text;
    }
  }
  if (!lock.assignments.empty()) {
    json["set"] = lock.assignments;
  }
  if (lock.config) {
    json["config"] = list_of(split(*lock.config, '\n'), [](std::string_view line) { return std::string(line); });
  }
  if (!lock.layers.empty()) {
    json["layers"] = lock.layers;
  }
  if (!lock.copy.hashes.empty()) {
    json["copy"] = {{"version", lock.copy.version}, {"commit", lock.copy.commit}, {"hashes", lock.copy.hashes}};
  }
  return json;
}

Lock read_lock(const CheckedField& lock) {
  return {.source = lock["source"].text(),
          .archive = read_hash(lock["archive"]),
          .build = lock["build"].text(),
          .assignments = lock["set"].texts(),
          .config = lock["config"].exists() ? std::optional(join(lock["config"].as_texts(), "\n")) : std::nullopt,
          .layers = lock["layers"].texts(),
          .settings = read_hash(lock["settings"]),
          .copy = {lock["copy"]["version"].text(), lock["copy"]["commit"].text(), lock["copy"]["hashes"].text_map()}};
}

InstalledPack read_installed_pack(const CheckedField& record) {
  const auto is_plain = [](char c) { return is_word(c) || c == '-'; };
  record.require(!record.key().empty() && std::ranges::all_of(record.key(), is_plain), "named like a pack");
  InstalledPack pack{.version = record["version"].as_text(), .layout = record["layout"].as_text()};
  pack.is_private = record["private"].exists() && record["private"].as_flag();
  for (const CheckedField& part : record["origin"].as_object()) {
    pack.origin[part.key()] = part.as_text();
  }
  pack.lock = read_lock(record["lock"]);
  pack.files = read_records(record["files"].as_list());
  for (const CheckedField& path : record["untracked"].items()) {
    pack.untracked.insert(path.as_path());
  }
  return pack;
}

}  // namespace

const char* name_of(Mode mode) { return kModes.at(static_cast<std::size_t>(mode)).c_str(); }

Json records_json(const std::map<RelPath, InstalledFile>& files) {
  Json records = Json::array();
  for (const auto& [path, file] : files) {
    records.push_back(to_json(path, file));
  }
  return records;
}

std::map<RelPath, InstalledFile> read_records(const std::vector<CheckedField>& records) {
  std::map<RelPath, InstalledFile> files;
  for (const CheckedField& record : records) {
    const bool is_new = files.emplace(record["path"].as_path(), read_installed_file(record)).second;
    record["path"].require(is_new, "a path that is not listed twice");
  }
  return files;
}

RelPath merge_base_path(const std::string& pack) { return RelPath(kManifestFolder) / (pack + ".base.jsonl"); }
std::string merge_base_opening() { return json_line({{"format", kMergeBaseFormat}}) + "\n"; }
std::string merge_base_line(const RelPath& path, const std::string& text) {
  return json_line({{"path", path.str()}, {"text", text}}) + "\n";
}

std::string manifest_text(const InstallManifest& manifest) {
  Json json = {{"format", kManifestFormat}, {"packs", Json::object()}, {"folders", Json::array()}};
  for (const auto& [name, pack] : manifest.packs) {
    json["packs"][name] = {{"version", pack.version}, {"layout", pack.layout}, {"origin", pack.origin}};
    if (pack.lock != Lock()) {
      json["packs"][name]["lock"] = lock_json(pack.lock);
    }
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
  const CheckedField stored =
      CheckedField::of_stored(bytes, file,
                              {.version = kManifestFormat,
                               .code = "bad-manifest",
                               .message = "the install manifest is damaged",
                               .hint = "restore it from git or a backup; or delete it and repeat your last install or "
                                       "export with `--force`, which saves each file before replacing it"});
  InstallManifest manifest;
  for (const CheckedField& pack : stored["packs"].as_object()) {
    manifest.packs.emplace(pack.key(), read_installed_pack(pack));
  }
  for (const CheckedField& folder : stored["folders"].as_list()) {
    manifest.folders.insert(folder.as_path());
  }
  return manifest;
}

}  // namespace ccgs::bundle
