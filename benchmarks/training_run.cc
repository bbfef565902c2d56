// Trains a network on samples from a file, and prints the CPU seconds so far and the validation loss after each epoch.
//
//   training_run FILE INPUTS OUTPUTS TRAINING_SAMPLES BATCH EPOCHS WIDTH...
//
// The file holds doubles: each sample's inputs and outputs. Those after the training samples are for validation.
#include <fmt/format.h>

#include <ctime>
#include <fstream>
#include <string>
#include <vector>

#include "cloning/training.h"

int main(int count, char** arguments) {
  namespace cloning = understudy::cloning;
  if (count < 8) return 2;
  std::vector<int> numbers;
  for (int i = 2; i < count; ++i) numbers.push_back(std::stoi(arguments[i]));
  const size_t inputs = numbers[0];
  cloning::Samples training(inputs, numbers[1]);
  cloning::Samples validation = training;
  std::ifstream file(arguments[1], std::ios::binary);
  for (std::vector<double> row(inputs + numbers[1]);
       file.read(reinterpret_cast<char*>(row.data()), std::ssize(row) * 8);) {
    (training.size() < numbers[2] ? training : validation)
        .Add(std::span(row).first(inputs), std::span(row).subspan(inputs));
  }

  const std::clock_t began = std::clock();
  cloning::Network network = cloning::NewNetwork(training, std::span(numbers).subspan(5), 0);
  const cloning::TrainingOptions options{.epochs = numbers[4], .patience = numbers[4], .batch = numbers[3]};
  cloning::Train(network, training, validation, options, [&](const cloning::Losses& losses) {
    fmt::print("{} {}\n", static_cast<double>(std::clock() - began) / CLOCKS_PER_SEC, losses.validation);
    return true;
  });
}
