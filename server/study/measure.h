// One thing that a study measures. The participant is the unit of analysis: their trials are averaged first.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "study/statistics.h"

namespace understudy::study {

// In place of a scene's index: the mean over the scenes, of the participants who have a value in every one.
inline constexpr int kAllScenes = -1;

// Of the participants who have a value under both conditions.
struct Comparison {
  // Cohen's d_z.
  double effect() const { return difference.deviation > 0 ? difference.mean / difference.deviation : NAN; }

  int scene = kAllScenes;
  int first = 0;  // Conditions.
  int second = 0;
  Estimate difference;  // The second less the first.
  SignedRank test;
  double adjusted_p = 1;
};

class Measure {
 public:
  Measure(std::string name, int conditions, int scenes);

  const std::string& name() const { return name_; }
  // kAllScenes, and then each scene if there are several.
  std::vector<int> Scopes() const;

  // A value that is not finite is left out.
  void Add(const std::string& participant, int condition, int scene, double value);

  // The mean of each participant who has one, by their code.
  std::map<std::string, double> Means(int condition, int scene) const;
  Estimate Summarise(int condition, int scene) const;
  // Every pair of conditions in every scope that has a pair of values, adjusted by Holm's method in two
  // families: those over all scenes, and those within a scene.
  std::vector<Comparison> Compare() const;

 private:
  struct Sum {
    double total = 0;
    int count = 0;
  };

  std::string name_;
  int conditions_;
  int scenes_;
  std::map<std::string, std::vector<Sum>> sums_;  // By participant, and then by condition and scene.
};

}  // namespace understudy::study
