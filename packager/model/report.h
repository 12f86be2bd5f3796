#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "util/diagnostic.h"

namespace ccgs::model {

/// What became of something in the source, from best to worst.
enum class Fate { carried, rewritten, approximated, dropped };

struct Disposition {
  Place place;
  std::string item;  // a setting in the file, such as `hooks.Notification`; empty for the file itself
  Fate fate = Fate::carried;
  std::string target;  // where it went, in the loose layout
  std::string reason;
  std::string risk;          // what a user may notice, where the result is not exact
  bool is_harmless = false;  // it is known that there is no risk

  /// The risk as a report words it.
  [[nodiscard]] std::string risk_text() const { return risk.empty() && is_harmless ? "None." : risk; }
};

/// One disposition for each source file and setting.
class Report {
 public:
  /// A second word on the same item keeps the worse fate and both reasons.
  void record(Disposition disposition);
  void append(const Report& other);

  [[nodiscard]] bool mentions(const std::string& file) const { return all_.contains({file, ""}); }
  /// The dispositions, sorted by file and then by item.
  [[nodiscard]] std::vector<Disposition> all() const;
  [[nodiscard]] std::vector<Disposition> with_fate(Fate fate) const;
  [[nodiscard]] std::size_t count(Fate fate) const { return with_fate(fate).size(); }

 private:
  std::map<std::pair<std::string, std::string>, Disposition> all_;
};

[[nodiscard]] const char* name_of(Fate fate);

}  // namespace ccgs::model
