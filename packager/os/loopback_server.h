#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

namespace ccgs::os {

/// An HTTP server on a free port of 127.0.0.1, for as long as this object lives. It refuses all but POST.
class LoopbackServer {
 public:
  struct Request {
    std::map<std::string, std::string> headers;  // by name in lower case
    std::string body;
  };
  /// Returns the body of the reply. It is called on several threads, and an exception gives status 500.
  using Handler = std::function<std::string(const Request&)>;

  /// Throws a `Failure` (cannot-listen).
  LoopbackServer(const std::string& content_type, const Handler& handler);
  ~LoopbackServer();
  LoopbackServer(const LoopbackServer&) = delete;
  LoopbackServer& operator=(const LoopbackServer&) = delete;

  /// The server's address, `http://127.0.0.1:PORT`.
  [[nodiscard]] std::string url() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace ccgs::os
