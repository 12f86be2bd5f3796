#include "marketplace/release.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "marketplace/marketplace_file.h"
#include "util/diagnostic.h"
#include "util/hash.h"
#include "util/text.h"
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

constexpr std::size_t kDigits = 64;

/// The digits, a space, a space or `*`, and the name.
std::optional<Checksum> parse_line(std::string_view line) {
  const std::string sum = to_lower(line.substr(0, kDigits));
  const std::string_view rest = line.substr(sum.size());
  if (sum.find_first_not_of("0123456789abcdef") != std::string::npos ||
      !(rest.starts_with("  ") || rest.starts_with(" *"))) {
    return std::nullopt;
  }
  const auto path = RelPath().resolve(rest.substr(2));
  return path && !path->is_root() ? std::optional(Checksum{*path, sum}) : std::nullopt;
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
    archives.push_back({name, pack, file, signature_of(file, {name, {pack}}, options), layout, identity.dependencies});
  }
  return archives;
}

FileTree release_files(std::vector<Archive> archives, const ReleaseOptions& options, const ChannelIndex& earlier) {
  ChannelIndex index{earlier.serial, options.key ? std::optional(options.key->public_key) : std::nullopt,
                     earlier.announcements};
  std::ranges::sort(archives, {}, &Archive::name);
  FileTree tree;
  std::string sums;
  signing::Statement statement{std::string(kChecksumsName)};
  for (const Archive& archive : archives) {
    add_signed(tree, archive.name, archive.file, archive.signature);
    sums += fmt::format("{}  {}\n", archive.file.sha256(), archive.name);
    statement.packs.push_back(archive.pack);
    const std::string signer =
        archive.signature ? signing::parse_signature(archive.signature->bytes(), archive.name).key_id.str() : "";
    index.archives.push_back({archive.name, archive.pack, archive.layout, archive.dependencies,
                              archive.file.bytes().size(), archive.file.sha256(), signer});
  }
  index.serial += options.key && index_text(index) != index_text(earlier) ? 1 : 0;
  const File listed(index_text(index));
  add_signed(tree, std::string(kIndexName), listed, signature_of(listed, {std::string(kIndexName)}, options));
  // A trusted comment is short, so a long list goes without the names.
  constexpr std::size_t kLongestComment = 4000;
  statement.packs.resize(signing::comment_text(statement).size() > kLongestComment ? 0 : statement.packs.size());
  const File file(std::move(sums));
  add_signed(tree, statement.file, file, signature_of(file, statement, options));
  return tree;
}

std::vector<Checksum> parse_checksums(std::string_view text, const std::string& file) {
  const auto bad = [&](int line, std::string message) {
    return Failure({.code = "bad-checksums",
                    .place = {file, line},
                    .message = std::move(message),
                    .hint = "build the release again, or write the list with `sha256sum` in its own folder"});
  };
  std::vector<Checksum> listed;
  int number = 0;
  for (const std::string_view line : split_lines(without_bom(text))) {
    ++number;
    if (const auto checksum = parse_line(line)) {
      listed.push_back(*checksum);
    } else if (!trim(line).empty() && !line.starts_with('#')) {
      throw bad(number, "this line is not a SHA-256 sum and the name of a file inside this folder");
    }
  }
  if (listed.empty()) {
    throw bad(0, "this lists no file");
  }
  return listed;
}

File read_listed_file(const os::Path& folder, const Checksum& listed) {
  const os::Path path = folder / listed.path.str();
  const auto file = os::read_if_present(path);
  if (!file) {
    throw Failure({.code = "missing-file",
                   .place = {path.string()},
                   .message = "SHA256SUMS lists this file, but it is not here",
                   .hint = "put it beside SHA256SUMS, or name only the archives that you have"});
  }
  if (file->sha256() != listed.sha256) {
    throw Failure({.code = "checksum-mismatch",
                   .place = {path.string()},
                   .message = "this file does not have the sum that SHA256SUMS lists",
                   .hint = "do not use it; download or build the whole release again"});
  }
  return *file;
}

}  // namespace ccgs::marketplace
