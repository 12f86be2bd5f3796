#include "transaction/journal.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "transaction/root.h"
#include "util/checked_field.h"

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

std::vector<Move> read_moves(const CheckedField& list) {
  std::vector<Move> moves;
  for (const CheckedField& move : list.as_list()) {
    moves.push_back({move["path"].as_path(), move["before"].as_text()});
  }
  return moves;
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
  const CheckedField stored = CheckedField::of_stored(
      text, file,
      {.version = kJournalFormat,
       .code = "bad-journal",
       .message = "the journal of an interrupted run is damaged",
       .hint = fmt::format("move `{}` away and run the command again; the files that the run had already "
                           "replaced or removed are in it",
                           kWorkFolder),
       .hint_if_newer = "a newer ccgs-pack was interrupted here; run that version again, so that it can finish"});
  Journal journal{read_moves(stored["remove"]), read_moves(stored["place"])};
  for (const CheckedField& folder : stored["prune"].as_list()) {
    journal.prunings.push_back(folder.as_path());
  }
  return journal;
}

}  // namespace ccgs::transaction
