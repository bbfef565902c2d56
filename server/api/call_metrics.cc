#include "api/call_metrics.h"

#include <absl/status/status.h>

#include "base/stopwatch.h"
#include "jobs/instruments.h"

namespace understudy::api {
namespace {

namespace rpc = grpc::experimental;

struct Families {
  prometheus::Family<prometheus::Counter>& calls;
  prometheus::Family<prometheus::Histogram>& seconds;
};

class Timer final : public rpc::Interceptor {
 public:
  Timer(const Families& families, const char* method) : families_(families), method_(method) {}

  void Intercept(rpc::InterceptorBatchMethods* batch) override {
    if (batch->QueryInterceptionHookPoint(rpc::InterceptionHookPoints::PRE_SEND_STATUS)) {
      const auto code = static_cast<absl::StatusCode>(batch->GetSendStatus().error_code());
      // Clients can make up any number of methods that do not exist.
      const std::string method = code == absl::StatusCode::kUnimplemented ? "unknown" : method_;
      families_.calls.Add({{"method", method}, {"code", absl::StatusCodeToString(code)}}).Increment();
      families_.seconds.Add({{"method", method}}, jobs::DurationBuckets()).Observe(stopwatch_.Seconds());
    }
    batch->Proceed();
  }

 private:
  const Families families_;
  const std::string method_;
  const Stopwatch stopwatch_;
};

class Factory final : public rpc::ServerInterceptorFactoryInterface {
 public:
  explicit Factory(const Families& families) : families_(families) {}

  rpc::Interceptor* CreateServerInterceptor(rpc::ServerRpcInfo* call) override {
    return new Timer(families_, call->method());
  }

 private:
  const Families families_;
};

}  // namespace

std::unique_ptr<rpc::ServerInterceptorFactoryInterface> CallMetrics(prometheus::Registry& registry) {
  return std::make_unique<Factory>(Families{
      .calls =
          jobs::AddCounters(registry, "understudy_calls_total", "gRPC calls that ended, by method and status code."),
      .seconds = jobs::AddHistograms(registry, "understudy_call_seconds",
                                     "How long gRPC calls took, by method. A stream counts from start to end."),
  });
}

}  // namespace understudy::api
