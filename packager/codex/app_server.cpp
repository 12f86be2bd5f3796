#include "codex/app_server.h"

#include <fmt/core.h>

#include "codex/codex_program.h"

namespace ccgs::codex {
namespace {

constexpr int kNoSuchMethod = -32601;

os::ProcessSpec as_server(os::ProcessSpec codex) {
  codex.argv.emplace_back("app-server");
  return codex;
}

}  // namespace

AppServer::AppServer(os::ProcessSpec codex) : process_(as_server(std::move(codex))) {
  call("initialize",
       {{"clientInfo", {{"name", "ccgs-pack"}, {"version", "0"}}}, {"capabilities", {{"experimentalApi", true}}}});
  send({{"method", "initialized"}});
}

Json AppServer::call(const std::string& method, const Json& params) {
  send({{"id", ++last_id_}, {"method", method}, {"params", params}});
  Json reply;
  while (reply["id"] != last_id_) {
    reply = receive();
  }
  if (reply.contains("error")) {
    throw codex_failure(fmt::format("Codex refused `{}`", method), reply["error"].value("message", ""));
  }
  return reply["result"];
}

void AppServer::run_turn(const std::string& method, const Json& params) {
  std::size_t next = notifications_.size();
  call(method, params);
  for (;; ++next) {
    while (next == notifications_.size()) {
      receive();
    }
    Json& message = notifications_[next];
    if (message["method"] == "turn/completed" && message["params"]["threadId"] == params.at("threadId")) {
      if (const Json& error = message["params"]["turn"]["error"]; error.is_object()) {
        throw codex_failure("Codex could not finish a turn", error.value("message", ""));
      }
      return;
    }
  }
}

void AppServer::shut_down() {
  process_.close_input();
  while (const auto line = process_.read_line()) {
    if (Json message = Json::parse(*line, nullptr, false); message.contains("method")) {
      notifications_.push_back(std::move(message));
    }
  }
}

std::vector<Json> AppServer::notified(const std::string& method) const {
  std::vector<Json> found;
  for (const Json& message : notifications_) {
    if (message.at("method") == method) {
      found.push_back(message.value("params", Json::object()));
    }
  }
  return found;
}

void AppServer::send(const Json& message) { process_.write(message.dump() + "\n"); }

Json AppServer::receive() {
  const auto line = process_.read_line();
  if (!line) {
    throw codex_failure("`codex app-server` ended early", process_.errors());
  }
  Json message = Json::parse(*line, nullptr, false);
  if (!message.is_object()) {
    throw codex_failure("`codex app-server` printed a line that is no message", *line);
  }
  if (!message.contains("method")) {
    return message;
  }
  if (message.contains("id")) {
    send({{"id", message["id"]}, {"error", {{"code", kNoSuchMethod}, {"message", "there is no user to ask"}}}});
    return {};
  }
  if (message["method"] == "turn/completed" && on_turn_end_) {
    on_turn_end_(message["params"].value("threadId", ""));
  }
  notifications_.push_back(std::move(message));
  return {};
}

}  // namespace ccgs::codex
