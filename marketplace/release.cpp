#include "marketplace/release.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "marketplace/checksums.h"
#include "marketplace/marketplace_file.h"
#include "signing/signature.h"
#include "util/hash.h"
#include "util/unicode.h"

namespace ccgs::marketplace {
namespace {

std::optional<File> signature_of(const File& file, const signing::Statement& statement, const ReleaseOptions& options) {
  if (!options.key) {
    return std::nullopt;
  }
  return File(signing::sign(*options.key, file.bytes(), signing::comment_text(statement)));
}

void add_signed(FileTree& tree, const std::string& name, const File& file, const std::optional<File>& signature) {
  if (!tree.emplace(RelPath(name), file).second) {
    throw Failure({.code = "path-clash",
                   .message = fmt::format("two packs would both be released as `{}`", name),
                   .hint = "give one of them another name or version"});
  }
  if (signature) {
    tree.emplace(RelPath(name + std::string(signing::kSignatureSuffix)), *signature);
  }
}

}  // namespace

std::string archive_name(const signing::PackVersion& pack, bundle::Layout layout, archive::Format format) {
  return fmt::format("{}-{}{}.{}", pack.pack, pack.version, layout == bundle::Layout::loose ? "-loose" : "",
                     archive::extension(format));
}

std::string content_hash(const FileTree& files) {
  Strings lines;
  for (const auto& [path, file] : files) {
    lines.push_back(fmt::format("{} {:d} {}//{}", file.sha256(), file.executable(), fold_name(path.str()),
                                without_accents(path.str())));
  }
  std::ranges::sort(lines);
  return sha256_hex(join(lines, "\n"));
}

std::vector<Archive> make_archives(const model::Identity& identity, const bundle::Bundle& bundle, const FileTree& loose,
                                   const std::string& marketplace_name, const ReleaseOptions& options) {
  const bundle::Layout layout = bundle.descriptor.layout;
  FileTree root;
  if (layout == bundle::Layout::plugin) {
    root.emplace(RelPath(kMarketplaceFile), File(json_text(marketplace_of(marketplace_name, {identity}))));
    root.emplace(
        RelPath(kPairFile),
        File(json_text({{"format", 1}, {"loose", content_hash(loose)}, {"plugin", content_hash(bundle.plugin)}})));
    graft(root, plugin_folder(identity.name), bundle.plugin);
  }
  const signing::PackVersion pack{identity.name, identity.version};
  std::vector<Archive> archives;
  for (const archive::Format format : options.formats) {
    const std::string name = archive_name(pack, layout, format);
    const File file(archive::pack(layout == bundle::Layout::plugin ? root : bundle.project, format, options.mtime));
    archives.push_back({name, pack, file, file.sha256(), signature_of(file, {name, {pack}}, options)});
  }
  return archives;
}

FileTree release_files(std::vector<Archive> archives, const ReleaseOptions& options) {
  std::ranges::sort(archives, {}, &Archive::name);
  FileTree tree;
  std::string sums;
  signing::Statement statement{std::string(kChecksumsName)};
  for (const Archive& archive : archives) {
    add_signed(tree, archive.name, archive.file, archive.signature);
    sums += fmt::format("{}  {}\n", archive.sha256, archive.name);
    statement.packs.push_back(archive.pack);
  }
  const File file(std::move(sums));
  add_signed(tree, statement.file, file, signature_of(file, statement, options));
  return tree;
}

}  // namespace ccgs::marketplace
