#include "marketplace/pack_report.h"

#include <nlohmann/json.hpp>

namespace ccgs::marketplace {
namespace {

constexpr int kReportFormat = 1;

Json disposition_json(const model::Disposition& disposition) {
  Json entry = {{"file", disposition.place.file}};
  if (!disposition.item.empty()) {
    entry["line"] = disposition.place.line;
    entry["setting"] = disposition.item;
  }
  entry["disposition"] = name_of(disposition.fate);
  const std::string risk = disposition.risk_text();
  for (const auto& [key, text] :
       {std::pair{"target", &disposition.target}, {"reason", &disposition.reason}, {"risk", &risk}}) {
    if (!text->empty()) {
      entry[key] = *text;
    }
  }
  return entry;
}

}  // namespace

Json asset_counts(const model::Pack& pack, const bundle::Bundle& bundle) {
  return {{"skills", pack.skills.size()},        {"agents", pack.agents.size()},
          {"hooks", bundle.source_hook_count()}, {"instructions", pack.instructions.size()},
          {"rules", pack.rules.size()},          {"mcp_servers", pack.servers.size()},
          {"documents", pack.documents.size()}};
}

std::string report_text(const model::Pack& pack, const bundle::Bundle& plugin, const model::Report& report) {
  Json totals = Json::object();
  for (const model::Fate fate :
       {model::Fate::carried, model::Fate::rewritten, model::Fate::approximated, model::Fate::dropped}) {
    totals[name_of(fate)] = report.count(fate);
  }
  return json_text({{"format", kReportFormat},
                    {"pack", pack.identity.name},
                    {"version", pack.identity.version},
                    {"plugin_version", plugin.plugin_version()},
                    {"assets", asset_counts(pack, plugin)},
                    {"totals", totals},
                    {"items", list_of(report.all(), disposition_json)}});
}

}  // namespace ccgs::marketplace
