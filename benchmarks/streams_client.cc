// Times control streams for streams.py, and prints one line for each step: its seconds, and 1 if it got its answer.
//
//   streams_client drive STREAMS HZ SECONDS      robots that fly lander-gap, each on a connection of its own
//   streams_client echo REQUEST REPLY HZ SECONDS  a bare stream with messages of those sizes
//
// `drive` ends with a line that holds the mean sizes of its messages.
#include <chrono>
#include <cmath>
#include <cstdio>
#include <string>
#include <thread>
#include <vector>

#include "understudy/ping.h"
#include "understudy/stream.h"

namespace {

namespace client = understudy::client;
using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

struct Sample {
  double seconds = 0;
  bool answered = false;
  size_t reply_bytes = 0;
};

// The lander swings about the left of the gap while its pilot pushes on, so that some inputs pass and some do not.
std::vector<double> StateAt(double time) {
  return {-6 + std::sin(time), 5.5 + std::sin(2 * time), 0.2 * std::sin(time),
          std::cos(time),      2 * std::cos(2 * time),   0.2 * std::cos(time)};
}

void Fly(client::Stream& stream, Clock::time_point start, double rate, std::vector<Sample>& samples) {
  for (size_t step = 0; step < samples.size(); ++step) {
    const double time = static_cast<double>(step) / rate;
    const std::vector<double> state = StateAt(time);
    const std::vector<double> input = {0.6, std::sin(3 * time)};
    std::this_thread::sleep_until(start + Seconds(time));
    const Clock::time_point began = Clock::now();
    const client::Decision& decision = stream.Step(time, state, input);
    samples[step] = {Seconds(Clock::now() - began).count(), decision.source == client::Decision::Source::kAnswer,
                     decision.answer != nullptr ? decision.answer->ByteSizeLong() : 0};
    stream.Arm();
  }
}

size_t RequestBytes() {
  understudy::v1::Tick tick;
  tick.set_sequence(1000);
  tick.set_time(1);
  tick.set_delay(1);
  tick.mutable_state()->Resize(6, 1);
  tick.mutable_input()->Resize(2, 1);
  tick.mutable_applied()->mutable_control()->Resize(2, 1);
  return tick.ByteSizeLong();
}

void Drive(int count, double rate, double seconds) {
  std::vector<client::Stream> streams;
  streams.reserve(count);
  for (int i = 0; i < count; ++i) {
    streams.emplace_back(client::Connection(), client::Assist("lander-gap"), client::Timing{.deadline = 0.02});
  }
  std::vector samples(count, std::vector<Sample>(static_cast<size_t>(rate * seconds)));
  const Clock::time_point start = Clock::now() + std::chrono::milliseconds(100);
  std::vector<std::jthread> robots;
  robots.reserve(count);
  for (int i = 0; i < count; ++i) {
    const auto phase = std::chrono::duration_cast<Clock::duration>(Seconds(i / rate / count));
    robots.emplace_back([&, i, phase] { Fly(streams[i], start + phase, rate, samples[i]); });
  }
  robots.clear();
  size_t bytes = 0;
  for (const std::vector<Sample>& robot : samples) {
    for (const Sample& sample : robot) {
      std::printf("%.9f %d\n", sample.seconds, sample.answered ? 1 : 0);
      bytes += sample.reply_bytes;
    }
  }
  std::printf("%zu %zu\n", RequestBytes(), bytes / count / samples[0].size());
}

void Echo(int request_bytes, int reply_bytes, double rate, double seconds) {
  const client::PingOptions options{static_cast<int>(rate * seconds), 1 / rate, request_bytes, reply_bytes};
  for (const double trip : client::Ping(client::Connection(), options)) std::printf("%.9f 1\n", trip);
}

}  // namespace

int main(int count, char** arguments) {
  const std::vector<std::string> words(arguments, arguments + count);
  try {
    if (count == 5 && words[1] == "drive") {
      Drive(std::stoi(words[2]), std::stod(words[3]), std::stod(words[4]));
    } else if (count == 6 && words[1] == "echo") {
      Echo(std::stoi(words[2]), std::stoi(words[3]), std::stod(words[4]), std::stod(words[5]));
    } else {
      return 2;
    }
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}
