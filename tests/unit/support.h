#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <initializer_list>
#include <ostream>
#include <string>
#include <utility>

#include "util/diagnostic.h"
#include "util/file_tree.h"
#include "util/text.h"

namespace ccgs {

using ::testing::AnyOf;
using ::testing::Contains;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::IsSupersetOf;
using ::testing::UnorderedElementsAre;

inline std::ostream& operator<<(std::ostream& out, const RelPath& path) { return out << path.str(); }
inline std::ostream& operator<<(std::ostream& out, const File& file) { return out << file.bytes(); }

/// A tree from literals. A file that starts with `#!` is executable.
inline FileTree tree_of(std::initializer_list<std::pair<std::string, std::string>> files) {
  FileTree tree;
  for (const auto& [path, bytes] : files) {
    tree.emplace(RelPath(path), File(bytes, bytes.starts_with("#!")));
  }
  return tree;
}

inline Strings codes_of(const Diagnostics& diagnostics) {
  return list_of(diagnostics.all(), [](const Diagnostic& diagnostic) { return diagnostic.code.str(); });
}

/// The diagnostic that `work` throws; its code is empty if it throws none.
template <typename Work>
Diagnostic failure_of(Work&& work) {
  Diagnostics diagnostics;
  return diagnostics.attempt(std::forward<Work>(work)) ? Diagnostic() : diagnostics.all().front();
}

}  // namespace ccgs
