#pragma once

#include <sys/stat.h>

#include <filesystem>
#include <map>
#include <string>

#include "os/disk.h"

namespace ccgs {

/// Each path with its bytes. An empty folder is "/", and a link is "-> TARGET". A file that starts with `#!` is made
/// executable.
using Listing = std::map<std::string, std::string>;

/// A real folder, for the code whose job is the disk.
class ScratchFolder {
 public:
  explicit ScratchFolder(const Listing& listing = {}) { put(listing); }

  [[nodiscard]] const os::Path& path() const { return folder_.path(); }
  [[nodiscard]] os::Path operator/(std::string_view inner) const { return path() / inner; }
  [[nodiscard]] unsigned mode(std::string_view inner) const { return os::status(path() / inner).permissions; }

  void put(const Listing& listing) const {
    for (const auto& [name, text] : listing) {
      const os::Path place = path() / name;
      os::make_directories(place.parent_path());
      os::remove_tree(place);
      if (text == "/") {
        os::make_directories(place);
      } else if (text.starts_with("-> ")) {
        std::filesystem::create_symlink(text.substr(3), place);
      } else {
        os::create_file(place, File(text, text.starts_with("#!")));
      }
    }
  }

  [[nodiscard]] Listing list() const {
    Listing listing;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(path())) {
      const std::string name = entry.path().lexically_relative(path()).generic_string();
      if (entry.is_symlink()) {
        listing[name] = "-> " + std::filesystem::read_symlink(entry).string();
      } else if (entry.is_regular_file()) {
        listing[name] = os::read_file(entry.path()).bytes();
      } else if (std::filesystem::is_empty(entry)) {
        listing[name] = "/";
      }
    }
    return listing;
  }

 private:
  os::TempDirectory folder_;
};

class ScopedUmask {
 public:
  explicit ScopedUmask(mode_t mask) : old_(::umask(mask)) {}
  ~ScopedUmask() { ::umask(old_); }
  ScopedUmask(const ScopedUmask&) = delete;
  ScopedUmask& operator=(const ScopedUmask&) = delete;

 private:
  mode_t old_;
};

}  // namespace ccgs
