// Shows ThreadSanitizer what Abseil's locks order. Debian built Abseil without it, so it would take every access under
// one of them for a race. Each function here stands in front of Abseil's own, for gRPC's calls too.
#include <absl/base/dynamic_annotations.h>
#include <absl/synchronization/mutex.h>
#include <absl/synchronization/notification.h>
#include <dlfcn.h>
#include <sanitizer/tsan_interface.h>

namespace {

// The function that the caller stands in front of.
template <class Function>
[[gnu::noinline]] Function* Hidden() {
  Dl_info caller;
  dladdr(__builtin_return_address(0), &caller);
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, caller.dli_sname));
}

// While Abseil works, it evaluates waiters' conditions under a lock that the sanitizer takes to be free.
class Inside {
 public:
  Inside(const void* released, const void* acquired) : acquired_(const_cast<void*>(acquired)) {
    if (released != nullptr) __tsan_release(const_cast<void*>(released));
    ABSL_ANNOTATE_IGNORE_READS_BEGIN();
  }
  ~Inside() {
    ABSL_ANNOTATE_IGNORE_READS_END();
    if (acquired_ != nullptr) __tsan_acquire(acquired_);
  }

 private:
  void* acquired_;
};

}  // namespace

#define CALL_HIDDEN(Type, released, acquired, ...) \
  static auto* const hidden = Hidden<Type>();      \
  const Inside inside(released, acquired);         \
  return hidden(__VA_ARGS__)

namespace absl {

void Mutex::Lock() { CALL_HIDDEN(void(Mutex*), nullptr, this, this); }
void Mutex::ReaderLock() { CALL_HIDDEN(void(Mutex*), nullptr, this, this); }
bool Mutex::TryLock() { CALL_HIDDEN(bool(Mutex*), nullptr, this, this); }
void Mutex::LockWhen(const Condition& c) { CALL_HIDDEN(void(Mutex*, const Condition&), nullptr, this, this, c); }
void Mutex::Unlock() { CALL_HIDDEN(void(Mutex*), this, nullptr, this); }
void Mutex::ReaderUnlock() { CALL_HIDDEN(void(Mutex*), this, nullptr, this); }
void Mutex::Await(const Condition& c) { CALL_HIDDEN(void(Mutex*, const Condition&), this, this, this, c); }
bool Mutex::AwaitWithTimeout(const Condition& c, Duration time) {
  CALL_HIDDEN(bool(Mutex*, const Condition&, Duration), this, this, this, c, time);
}
bool Mutex::AwaitWithDeadline(const Condition& c, Time time) {
  CALL_HIDDEN(bool(Mutex*, const Condition&, Time), this, this, this, c, time);
}
void CondVar::Wait(Mutex* mutex) { CALL_HIDDEN(void(CondVar*, Mutex*), mutex, mutex, this, mutex); }
bool CondVar::WaitWithTimeout(Mutex* mutex, Duration time) {
  CALL_HIDDEN(bool(CondVar*, Mutex*, Duration), mutex, mutex, this, mutex, time);
}
bool CondVar::WaitWithDeadline(Mutex* mutex, Time time) {
  CALL_HIDDEN(bool(CondVar*, Mutex*, Time), mutex, mutex, this, mutex, time);
}
void Notification::Notify() { CALL_HIDDEN(void(Notification*), &notified_yet_, nullptr, this); }
void Notification::WaitForNotification() const {
  CALL_HIDDEN(void(const Notification*), nullptr, &notified_yet_, this);
}
bool Notification::WaitForNotificationWithTimeout(Duration time) const {
  CALL_HIDDEN(bool(const Notification*, Duration), nullptr, &notified_yet_, this, time);
}

}  // namespace absl

extern "C" const char* __tsan_default_options() { return "ignore_noninstrumented_modules=1"; }
