#include "os/loopback_server.h"

#include <fmt/core.h>
#include <httplib.h>

#include <atomic>
#include <thread>

#include "util/diagnostic.h"
#include "util/text.h"

namespace ccgs::os {
namespace {

constexpr const char* kHost = "127.0.0.1";

}  // namespace

struct LoopbackServer::State {
  httplib::Server server;
  int port = 0;
  std::atomic<bool> has_ended = false;
  std::thread listener;
};

LoopbackServer::LoopbackServer(const std::string& content_type, const Handler& handler)
    : state_(std::make_unique<State>()) {
  httplib::Server& server = state_->server;
  server.set_keep_alive_max_count(1);  // an idle connection would delay the end
  server.Post(".*", [content_type, handler](const httplib::Request& received, httplib::Response& response) {
    Request request{.body = received.body};
    for (const auto& [name, value] : received.headers) {
      request.headers[to_lower(name)] = value;
    }
    response.set_content(handler(request), content_type);
  });
  state_->port = server.bind_to_any_port(kHost);
  if (state_->port < 0) {
    throw Failure({.code = "cannot-listen",
                   .message = fmt::format("cannot open a port on {}", kHost),
                   .hint = "run it outside a sandbox that forbids local connections"});
  }
  state_->listener = std::thread([state = state_.get()] {
    state->server.listen_after_bind();
    state->has_ended = true;
  });
  // `stop` does nothing until the server runs.
  while (!server.is_running() && !state_->has_ended) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

LoopbackServer::~LoopbackServer() {
  state_->server.stop();
  state_->listener.join();
}

std::string LoopbackServer::url() const { return fmt::format("http://{}:{}", kHost, state_->port); }

}  // namespace ccgs::os
