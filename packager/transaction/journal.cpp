#include "transaction/journal.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "transaction/root.h"
#include "util/json.h"

namespace ccgs::transaction {
namespace {

constexpr int kJournalFormat = 1;

Json steps_json(const std::vector<Move>& steps) {
  Json list = Json::array();
  for (const Move& step : steps) {
    list.push_back({{"path", step.path.str()}, {"before", step.before}});
  }
  return list;
}

const Json::array_t& list_at(const Json& document, const char* key) {
  return document.at(key).get_ref<const Json::array_t&>();
}

std::vector<Move> steps_from(const Json::array_t& list) {
  std::vector<Move> steps;
  for (const Json& step : list) {
    steps.push_back({RelPath(step.at("path").get<std::string>()), step.at("before").get<std::string>()});
  }
  return steps;
}

Journal journal_from(const Json& document) {
  Journal journal{steps_from(list_at(document, "remove")), steps_from(list_at(document, "place"))};
  for (const Json& folder : list_at(document, "prune")) {
    journal.prunings.emplace_back(folder.get<std::string>());
  }
  return journal;
}

}  // namespace

bool Journal::destroys() const {
  return !removals.empty() || std::ranges::any_of(placements, [](const Move& step) { return !step.before.empty(); });
}

RelPath journal_path() { return RelPath(kWorkFolder) / "journal.json"; }

RelPath work_path(std::string_view name, std::size_t index) {
  return RelPath(fmt::format("{}/{}-{}", kWorkFolder, name, index));
}

std::string journal_text(const Journal& journal) {
  Json prunings = Json::array();
  for (const RelPath& folder : journal.prunings) {
    prunings.push_back(folder.str());
  }
  return json_text({{"format", kJournalFormat},
                    {"remove", steps_json(journal.removals)},
                    {"place", steps_json(journal.placements)},
                    {"prune", prunings}});
}

Journal parse_journal(std::string_view text, const std::string& file) {
  std::string cause = "its format is unknown";
  int format = 0;
  try {
    const Json document = parse_json(text, file);
    format = document.at("format").is_number_unsigned() ? document.at("format").get<int>() : 0;
    if (format == kJournalFormat) {
      return journal_from(document);
    }
  } catch (const Failure& failure) {
    cause = failure.what();
  } catch (const Json::exception&) {
    cause = "a field is missing or has the wrong type";
  }
  if (format > kJournalFormat) {
    throw Failure({.code = "newer-format",
                   .place = {file},
                   .message = fmt::format("a newer ccgs-pack was interrupted here (journal format {})", format),
                   .hint = "run that version again, so that it can finish"});
  }
  throw Failure({.code = "bad-journal",
                 .place = {file},
                 .message = "the journal of an interrupted run is damaged: " + cause,
                 .hint = fmt::format("move `{}` away and run the command again; the files that the run had already "
                                     "replaced or removed are in it",
                                     kWorkFolder)});
}

}  // namespace ccgs::transaction
