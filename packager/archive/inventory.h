#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "archive/archive.h"
#include "util/diagnostic.h"

namespace ccgs::archive {

/// What an archive holds so far. Each call throws a `Failure` if the addition is unsafe or passes a limit.
class Inventory {
 public:
  Inventory(std::string file, const Limits& limits) : file_(std::move(file)), limits_(limits) {}

  RelPath add_file(std::string_view name) { return add(name, false); }
  void add_folder(std::string_view name) { add(name, true); }
  void add_bytes(std::uint64_t count);

  [[nodiscard]] Failure unsafe(std::string_view name, std::string_view cause) const;
  [[nodiscard]] Failure too_many_bytes() const;

 private:
  struct ListedPath {
    RelPath path;
    bool is_folder;
  };

  RelPath add(std::string_view name, bool is_folder);
  bool claim(const ListedPath& item);
  [[nodiscard]] Failure too_large(std::string_view excess) const;

  std::string file_;
  Limits limits_;
  std::map<std::string, ListedPath> by_folded_name_;
  std::size_t entries_ = 0;
  std::uint64_t bytes_ = 0;
};

}  // namespace ccgs::archive
