#include "plan/merge_base.h"

#include <nlohmann/json.hpp>

#include "archive/archive.h"
#include "util/json.h"
#include "util/parallel.h"
#include "util/unicode.h"

namespace ccgs::plan {
namespace {

void add_text(MergeBase& base, const RelPath& path, const File& file) {
  base.emplace(std::pair(path, file.sha256()), file.executable() ? File(file.bytes()) : file);
}

}  // namespace

RelPath base_archive_path(const std::string& pack) {
  return RelPath(bundle::kManifestFolder) / (pack + ".base.tar.gz");
}

MergeBase merge_base_of(const WantedPack& pack) {
  MergeBase base;
  for (const auto& [path, wanted] : pack.files) {
    if ((wanted.mode == bundle::Mode::whole_file || wanted.mode == bundle::Mode::marker_block ||
         wanted.may_have_copy) &&
        is_text(wanted.file.bytes())) {
      add_text(base, path, wanted.file);
    }
  }
  return base;
}

std::string merge_base_text(const MergeBase& base) {
  const std::vector<MergeBase::value_type> texts(base.begin(), base.end());
  const Strings lines = parallel_map(texts, [](const MergeBase::value_type& text) {
    return bundle::merge_base_line(text.first.first, text.second.bytes());
  });
  return bundle::merge_base_opening() + join(lines, "");
}

MergeBase read_merge_base(const FileTree& files, const std::string& pack) {
  MergeBase base;
  if (const File* archive = find_file(files, base_archive_path(pack))) {
    // A damaged archive only means that a merge has no base, and the merge says so.
    succeeds([&] {
      for (const auto& [path, file] : archive::unpack(archive->bytes(), "")) {
        add_text(base, path, file);
      }
    });
  }
  if (const File* lines = find_file(files, bundle::merge_base_path(pack))) {
    for (const std::string_view line : split_lines(without_bom(lines->bytes()))) {
      const Json record = Json::parse(line, nullptr, /*allow_exceptions=*/false);
      refuse_newer_format(record, bundle::kMergeBaseFormat, {bundle::merge_base_path(pack).str()});
      if (const auto path = RelPath::parse(text_field(record, {"path"}))) {
        add_text(base, *path, File(text_field(record, {"text"})));
      }
    }
  }
  return base;
}

}  // namespace ccgs::plan
