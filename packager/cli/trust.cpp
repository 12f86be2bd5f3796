#include <fmt/core.h>

#include "cli/commands.h"
#include "model/names.h"
#include "signing/trusted_keys.h"
#include "util/unicode.h"

namespace ccgs::cli {
namespace {

Json key_json(const signing::TrustedKey& trusted) {
  return {{"key_id", trusted.key.id.str()}, {"public_key", trusted.key.base64()}, {"packs", trusted.packs}};
}

std::string scope_of(const signing::TrustedKey& trusted) {
  return trusted.packs.empty() ? "every pack" : printable(code_list(trusted.packs));
}

Strings pack_names(const Arguments& arguments) {
  Strings names = split_list(to_lower(join(arguments.values("--pack"), ",")), ",");
  // An unset shell variable must not turn a limit into trust for every pack.
  if (arguments.has("--pack") && names.empty()) {
    throw usage_error("`--pack` names no pack", "name one, or drop `--pack` to mean every pack");
  }
  for (const std::string& name : names) {
    if (model::plain_name(name) != name) {
      throw usage_error(fmt::format("no pack can be called `{}`", name),
                        "give the name as it stands before the version in a release's file name");
    }
  }
  return names;
}

void describe_change(const signing::TrustChange& change, Outcome& outcome) {
  outcome.result = key_json(change.key);
  outcome.result["trusted"] = change.is_trusted;
  outcome.result["changed"] = change.changed;
  const std::string id = change.key.key.id.str();
  outcome.lines.push_back(
      change.is_trusted
          ? fmt::format("Key {} is {} trusted for {}.", id, change.changed ? "now" : "already", scope_of(change.key))
          : fmt::format("Key {} is no longer trusted. What it signed stays installed.", id));
}

void run_trust_add(const Arguments& arguments, Outcome& outcome) {
  const Strings packs = pack_names(arguments);
  const auto earlier = arguments.value("--replaces");
  describe_change(signing::trust_key(signing::open_public_key(*arguments.value("KEY")), packs,
                                     earlier ? std::optional(signing::open_public_key(*earlier)) : std::nullopt),
                  outcome);
}

void run_trust_revoke(const Arguments& arguments, Outcome& outcome) {
  const signing::TrustChange change = signing::revoke_key(*arguments.value("KEY"));
  describe_change(change, outcome);
  outcome.lines = {fmt::format("Key {} is {} revoked. `status`, `doctor` and `sync` flag what it signed.",
                               change.key.key.id.str(), change.changed ? "now" : "already")};
}

void run_trust_remove(const Arguments& arguments, Outcome& outcome) {
  describe_change(signing::distrust_key(*arguments.value("KEY"), pack_names(arguments)), outcome);
}

void run_trust_list(const Arguments& /*arguments*/, Outcome& outcome) {
  const std::string file = signing::trusted_keys_path().string();
  outcome.result = {{"file", file}, {"keys", Json::array()}};
  const auto keys = signing::read_trusted_keys();
  outcome.result["keys"] = list_of(keys, key_json);
  for (const signing::TrustedKey& trusted : keys) {
    outcome.lines.push_back(fmt::format("{}  {}  {}", trusted.key.id.str(), trusted.key.base64(), scope_of(trusted)));
  }
  outcome.result["revoked"] = Json::array();
  for (const signing::PublicKey& key : signing::read_revoked_keys()) {
    outcome.result["revoked"].push_back({{"key_id", key.id.str()}, {"public_key", key.base64()}});
    outcome.lines.push_back(fmt::format("{}  {}  revoked", key.id.str(), key.base64()));
  }
  outcome.lines.push_back(keys.empty() ? "No key is trusted; `ccgs-pack trust add` adds one."
                                       : fmt::format("{} in {}.", counted(keys.size(), "trusted key"), file));
}

}  // namespace

std::vector<Command> trust_commands() {
  return {
      {.name = "trust",
       .summary = "Keep the public keys whose releases you accept",
       .examples = {"ccgs-pack trust add release.key.pub --pack ccgs", "ccgs-pack trust list"}},
      {.name = "trust add",
       .summary = "Accept the releases that a key signs",
       .options = {{.name = "KEY", .help = "A public key: a file, or the base64 key itself", .required = true},
                   {.name = "--pack",
                    .value_name = "NAME",
                    .help = "Only these packs; the key counts for no others",
                    .repeats = true},
                   {.name = "--replaces",
                    .value_name = "KEY",
                    .help = "The publisher's earlier key, so that updates may change the signer"}},
       .examples = {"ccgs-pack trust add release.key.pub", "ccgs-pack trust add release.key.pub --pack ccgs"},
       .run = run_trust_add},
      {.name = "trust list",
       .summary = "List the trusted keys and their packs",
       .examples = {"ccgs-pack trust list", "ccgs-pack trust list --json"},
       .run = run_trust_list},
      {.name = "trust remove",
       .summary = "Stop accepting the releases that a key signs",
       .options = {{.name = "KEY", .help = "The key's id, its file, or the base64 key itself", .required = true},
                   {.name = "--pack",
                    .value_name = "NAME",
                    .help = "Only these packs; the key keeps its others",
                    .repeats = true}},
       .examples = {"ccgs-pack trust remove 4F1C09A7D2B3E865", "ccgs-pack trust remove release.key.pub --pack ccgs"},
       .run = run_trust_remove},
      {.name = "trust revoke",
       .summary = "Refuse a key from now on, and flag what it signed",
       .options = {{.name = "KEY", .help = "The key's id, its file, or the base64 key itself", .required = true}},
       .examples = {"ccgs-pack trust revoke 4F1C09A7D2B3E865", "ccgs-pack trust revoke stolen.key.pub"},
       .run = run_trust_revoke}};
}

}  // namespace ccgs::cli
