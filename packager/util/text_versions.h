#pragma once

#include <string>

namespace ccgs {

/// Two texts that came from one.
struct TextVersions {
  std::string name;  // of the file
  std::string base;
  std::string yours;
  std::string theirs;
  bool keeps_both = false;  // where they conflict, as suits a list of notes
};

}  // namespace ccgs
