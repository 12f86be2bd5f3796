#include "model/report.h"

#include <algorithm>
#include <array>

#include "util/text.h"

namespace ccgs::model {
namespace {

void add_sentences(std::string& text, std::string_view more) {
  while (!more.empty()) {
    const std::size_t stop = more.find(". ");
    const std::string_view sentence = stop == std::string_view::npos ? more : more.substr(0, stop + 1);
    if (!contains(text, sentence)) {
      text.append(text.empty() ? "" : " ").append(sentence);
    }
    more = trim(more.substr(sentence.size()));
  }
}

}  // namespace

void Report::record(Disposition disposition) {
  const auto [entry, is_new] = all_.try_emplace({disposition.place.file, disposition.item});
  Disposition& known = entry->second;
  if (is_new) {
    known = std::move(disposition);
  } else {
    known.fate = std::max(known.fate, disposition.fate);
    known.target = known.target.empty() ? std::move(disposition.target) : known.target;
    add_sentences(known.reason, disposition.reason);
    known.is_harmless = known.is_harmless || disposition.is_harmless;
    add_sentences(known.risk, disposition.risk);
  }
}

void Report::append(const Report& other) {
  for (const auto& [key, disposition] : other.all_) {
    record(disposition);
  }
}

std::vector<Disposition> Report::all() const {
  std::vector<Disposition> listed;
  listed.reserve(all_.size());
  for (const auto& [key, disposition] : all_) {
    listed.push_back(disposition);
  }
  return listed;
}

std::vector<Disposition> Report::with_fate(Fate fate) const {
  std::vector<Disposition> listed = all();
  std::erase_if(listed, [&](const Disposition& one) { return one.fate != fate; });
  return listed;
}

const char* name_of(Fate fate) {
  constexpr std::array kNames = {"carried", "rewritten", "approximated", "dropped"};
  return kNames.at(static_cast<std::size_t>(fate));
}

}  // namespace ccgs::model
