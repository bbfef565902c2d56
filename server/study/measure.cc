#include "study/measure.h"

#include <algorithm>
#include <utility>

namespace understudy::study {
namespace {

void AdjustFamily(std::span<Comparison> family) {
  std::vector<double> p;
  for (const Comparison& each : family) p.push_back(each.test.p);
  p = AdjustByHolm(p);
  for (size_t i = 0; i < p.size(); ++i) family[i].adjusted_p = p[i];
}

}  // namespace

Measure::Measure(std::string name, int conditions, int scenes)
    : name_(std::move(name)), conditions_(conditions), scenes_(scenes) {}

std::vector<int> Measure::Scopes() const {
  std::vector<int> scopes = {kAllScenes};
  for (int scene = 0; scenes_ > 1 && scene < scenes_; ++scene) scopes.push_back(scene);
  return scopes;
}

void Measure::Add(const std::string& participant, int condition, int scene, double value) {
  if (!std::isfinite(value)) return;
  std::vector<Sum>& sums = sums_.try_emplace(participant, conditions_ * scenes_).first->second;
  Sum& sum = sums.at((condition * scenes_) + scene);
  sum.total += value;
  ++sum.count;
}

std::map<std::string, double> Measure::Means(int condition, int scene) const {
  const int begin = scene == kAllScenes ? 0 : scene;
  const int count = scene == kAllScenes ? scenes_ : 1;
  std::map<std::string, double> means;
  for (const auto& [participant, sums] : sums_) {
    double total = 0;
    for (const Sum& sum : std::span(sums).subspan((condition * scenes_) + begin, count)) {
      total += sum.count > 0 ? sum.total / sum.count : NAN;
    }
    if (!std::isnan(total)) means.emplace_hint(means.end(), participant, total / count);
  }
  return means;
}

Estimate Measure::Summarise(int condition, int scene) const {
  std::vector<double> values;
  for (const auto& [participant, mean] : Means(condition, scene)) values.push_back(mean);
  return EstimateMean(values);
}

std::vector<Comparison> Measure::Compare() const {
  std::vector<Comparison> comparisons;
  const auto compare = [&](int scene, int first, int second) {
    std::vector<double> firsts;
    std::vector<double> seconds;
    const std::map<std::string, double> others = Means(second, scene);
    for (const auto& [participant, mean] : Means(first, scene)) {
      if (!others.contains(participant)) continue;
      firsts.push_back(mean);
      seconds.push_back(others.at(participant));
    }
    if (firsts.empty()) return;
    const std::vector<double> differences = Differences(firsts, seconds);
    comparisons.push_back({scene, first, second, EstimateMean(differences), TestSignedRank(differences)});
  };
  for (const int scene : Scopes()) {
    for (int first = 0; first < conditions_; ++first) {
      for (int second = first + 1; second < conditions_; ++second) compare(scene, first, second);
    }
  }
  const auto within_scenes =
      std::ranges::find_if(comparisons, [](const Comparison& each) { return each.scene != kAllScenes; });
  AdjustFamily({comparisons.begin(), within_scenes});
  AdjustFamily({within_scenes, comparisons.end()});
  return comparisons;
}

}  // namespace understudy::study
