// Passes the newest value from one thread to one other, neither of which ever waits: a triple buffer.
#pragma once

#include <array>
#include <atomic>

namespace understudy::execution {

template <class T>
class Mailbox {
 public:
  explicit Mailbox(const T& blank) : slots_{blank, blank, blank} {}

  // The sender fills in the draft, which holds some earlier value, and then sends it.
  T& draft() { return slots_[draft_]; }
  void Send() { draft_ = middle_.exchange(draft_ | kFresh) & ~kFresh; }

  // The newest value sent, or the blank. Valid until the next call.
  const T& Receive() {
    if ((middle_.load() & kFresh) != 0) received_ = middle_.exchange(received_) & ~kFresh;
    return slots_[received_];
  }

 private:
  static constexpr int kFresh = 4;

  std::array<T, 3> slots_;
  int draft_ = 0;
  std::atomic<int> middle_ = 1;
  int received_ = 2;
};

}  // namespace understudy::execution
