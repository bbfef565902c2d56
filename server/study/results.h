// A study's trials and answers, gathered for analysis.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "study/measure.h"

namespace understudy::study {

class Results {
 public:
  // The first of measures(). Each rating that follows every condition comes after them.
  enum Index : uint8_t { kSuccess, kTime, kIntervention, kClearance, kFirstRating };

  struct Trial {
    std::string participant;
    std::string condition;
    std::string scene;
    bool success = false;
    double seconds = 0;  // It counts only for a success: a quick crash is no achievement.
    double intervention = 0;
    double clearance = 0;
  };

  struct Counts {
    int trials = 0;
    int interruptions = 0;
  };

  Results(std::vector<std::string> conditions, std::vector<std::string> scenes);

  void Add(const Trial& trial);
  void AddInterruption(const std::string& condition, const std::string& scene);
  void AddRating(const std::string& name, const std::string& participant, const std::string& condition, double value);

  const std::vector<std::string>& conditions() const { return conditions_; }
  const std::vector<std::string>& scenes() const { return scenes_; }
  // "all" for kAllScenes, unless there is only one.
  std::string SceneName(int scene) const;
  const std::vector<Measure>& measures() const { return measures_; }
  Counts Count(int condition, int scene) const;
  // How many trials each participant has finished.
  const std::map<std::string, int>& participants() const { return participants_; }

 private:
  std::vector<std::string> conditions_;
  std::vector<std::string> scenes_;
  std::vector<Measure> measures_;
  std::map<std::array<int, 2>, Counts> counts_;  // By condition and scene.
  std::map<std::string, int> participants_;
};

}  // namespace understudy::study
