#include "model/rigid_body.h"

#include <Eigen/Geometry>
#include <cmath>
#include <utility>

namespace understudy::model {
namespace {

using symbolic::Dot;
using symbolic::Expr;
using symbolic::ExprMatrix;
using symbolic::Exprs;

// The cosine of a right angle is computed as less than this. Taking it as zero makes most products vanish.
constexpr double kRounding = 1e-15;

ExprMatrix Sparse(const Eigen::Matrix3d& rotation) {
  ExprMatrix matrix(3, 3);
  for (int i = 0; i < 9; ++i) {
    const double entry = rotation(i / 3, i % 3);
    const bool whole = std::abs(entry - std::round(entry)) < kRounding;
    matrix(i / 3, i % 3) = whole ? std::round(entry) : entry;
  }
  return matrix;
}

ExprMatrix Transposed(const ExprMatrix& matrix) {
  ExprMatrix result(matrix.cols(), matrix.rows());
  for (int i = 0; i < matrix.rows(); ++i) {
    for (int j = 0; j < matrix.cols(); ++j) result(j, i) = matrix(i, j);
  }
  return result;
}

// start + matrix * vector
Exprs Times(const ExprMatrix& matrix, std::span<const Expr> vector, Exprs start = {}) {
  start.resize(matrix.rows());
  for (int i = 0; i < matrix.rows(); ++i) start[i] = Dot(matrix.Row(i), vector, start[i]);
  return start;
}

ExprMatrix Times(const ExprMatrix& a, const ExprMatrix& b) {
  Exprs entries;
  for (int i = 0; i < a.rows(); ++i) {
    for (int j = 0; j < b.cols(); ++j) entries.push_back(Dot(a.Row(i), b.Column(j)));
  }
  return {static_cast<size_t>(a.rows()), static_cast<size_t>(b.cols()), entries};
}

// map' symmetric map
ExprMatrix Congruence(const ExprMatrix& map, const ExprMatrix& symmetric) {
  return ExprMatrix::Symmetric(map.cols(), Times(Transposed(map), Times(symmetric, map)).Lower());
}

Exprs Plus(Exprs a, std::span<const Expr> b) {
  for (size_t i = 0; i < a.size(); ++i) a[i] += b[i];
  return a;
}

void AddTo(ExprMatrix& sum, const ExprMatrix& term) { sum = {6, 6, Plus(sum.entries(), term.entries())}; }

// The matrix of the cross product.
ExprMatrix Skew(std::span<const Expr> v) { return {3, 3, {0, -v[2], v[1], v[2], 0, -v[0], -v[1], v[0], 0}}; }

// [diagonal 0; corner diagonal]
ExprMatrix Spatial(const ExprMatrix& diagonal, const ExprMatrix& corner = {3, 3}) {
  ExprMatrix matrix(6, 6);
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) matrix(i, j) = matrix(i + 3, j + 3) = diagonal(i, j), matrix(i + 3, j) = corner(i, j);
  }
  return matrix;
}

// These take motion into a frame that is moved by `offset`, or turned by `rotation`.
ExprMatrix Shift(std::span<const Expr> offset) {
  return Spatial(Sparse(Eigen::Matrix3d::Identity()), Transposed(Skew(offset)));
}
ExprMatrix Turn(const ExprMatrix& rotation) { return Spatial(Transposed(rotation)); }

// The matrix of the cross product with a motion.
ExprMatrix Cross(std::span<const Expr> motion) { return Spatial(Skew(motion.first(3)), Skew(motion.last(3))); }

Exprs MotionDown(const std::vector<ExprMatrix>& stages, Exprs motion) {
  for (const ExprMatrix& stage : stages) motion = Times(stage, motion);
  return motion;
}

Exprs ForceUp(const std::vector<ExprMatrix>& stages, Exprs force) {
  for (size_t i = stages.size(); i-- > 0;) force = Times(Transposed(stages[i]), force);
  return force;
}

Exprs Along(int coordinate, Expr value) {
  Exprs motion(6);
  motion[coordinate] = value;
  return motion;
}

// A frame whose z axis is `axis`. If that lies along one of the link's axes, so do the others.
Eigen::Matrix3d FrameAround(const Eigen::Vector3d& axis) {
  Eigen::Matrix3d frame;
  frame.col(0) = axis.unitOrthogonal();
  frame.col(1) = axis.cross(frame.col(0));
  frame.col(2) = axis;
  return frame;
}

}  // namespace

Eigen::Matrix3d RotationOf(const Eigen::Vector3d& rpy) {
  const auto about = [&](int i) { return Eigen::AngleAxisd(rpy[i], Eigen::Vector3d::Unit(i)).toRotationMatrix(); };
  return about(2) * about(1) * about(0);
}

RigidTree::RigidTree(std::vector<Link> links, const Triple& gravity)
    : links_(std::move(links)), lift_{0, 0, 0, -gravity[0], -gravity[1], -gravity[2]} {
  for (int i = 0; i < links_.size(); ++i) {
    const Link& link = links_[i];
    const Mount parent = link.parent < 0 ? Mount() : mounts_[link.parent];
    const Mount at{parent.body, parent.rotation * link.rotation,
                   Times(Sparse(parent.rotation), link.origin, parent.origin)};
    mounts_.push_back(link.joint ? AddBody(i, at) : at);
    if (mounts_[i].body >= 0) AddMass(link, mounts_[i]);
  }
  Articulate();
}

RigidTree::Mount RigidTree::AddBody(int link, const Mount& at) {
  const Joint& joint = *links_[link].joint;
  const Eigen::Matrix3d frame = FrameAround(joint.axis);
  const ExprMatrix rotation = Sparse(at.rotation * frame);
  const Expr angle = joint.slides ? 0 : joint.position;
  const ExprMatrix spin(3, 3, {Cos(angle), -Sin(angle), 0, Sin(angle), Cos(angle), 0, 0, 0, 1});
  const Exprs slide = {0, 0, joint.slides ? joint.position : 0};
  Body body{.link = link,
            .parent = at.body,
            .coordinate = joint.slides ? 5 : 2,
            .stages = {Shift(at.origin), Turn(rotation), joint.slides ? Shift(slide) : Turn(spin)},
            .velocity = Exprs(6),
            .attitude = rotation,
            .place = at.origin};
  if (at.body >= 0) {
    const Body& parent = bodies_[at.body];
    body.velocity = MotionDown(body.stages, parent.velocity);
    body.attitude = Times(parent.attitude, rotation);
    body.place = Times(parent.attitude, at.origin, parent.place);
  }
  body.velocity[body.coordinate] += joint.rate;
  body.place = Times(body.attitude, slide, body.place);
  body.attitude = Times(body.attitude, spin);
  bodies_.push_back(std::move(body));
  return {.body = static_cast<int>(bodies_.size()) - 1, .rotation = frame.transpose()};
}

void RigidTree::AddMass(const Link& link, const Mount& mount) {
  const auto [xx, xy, xz, yy, yz, zz] = link.inertia;
  const ExprMatrix rotation = Sparse(mount.rotation);
  const ExprMatrix rotational = Congruence(Transposed(rotation), {3, 3, {xx, xy, xz, xy, yy, yz, xz, yz, zz}});
  ExprMatrix central(6, 6);
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) central(i, j) = rotational(i, j);
    central(i + 3, i + 3) = link.mass;
  }
  AddTo(bodies_[mount.body].inertia, Congruence(Shift(Times(rotation, link.centre, mount.origin)), central));
}

void RigidTree::Articulate() {
  for (size_t b = bodies_.size(); b-- > 0;) {
    Body& body = bodies_[b];
    const ExprMatrix cross = Cross(body.velocity);
    body.drift = Times(cross, Along(body.coordinate, links_[body.link].joint->rate));
    body.turning = Times(Transposed(cross), Times(body.inertia, body.velocity));
    for (Expr& entry : body.turning) entry = -entry;
    AddTo(body.articulated, body.inertia);
    const std::span<const Expr> coupling = body.articulated.Row(body.coordinate);
    for (int i = 0; i < 6; ++i) {
      for (int j = 0; j <= i; ++j) {
        if (i == body.coordinate || j == body.coordinate) continue;
        body.passed.SetSymmetric(i, j, body.articulated(i, j) - coupling[i] / coupling[body.coordinate] * coupling[j]);
      }
    }
    if (body.parent < 0) continue;
    ExprMatrix felt = body.passed;
    for (size_t i = body.stages.size(); i-- > 0;) felt = Congruence(body.stages[i], felt);
    AddTo(bodies_[body.parent].articulated, felt);
  }
}

Triple RigidTree::Position(int link) const {
  const Mount& mount = mounts_[link];
  const Exprs place =
      mount.body < 0 ? mount.origin : Times(bodies_[mount.body].attitude, mount.origin, bodies_[mount.body].place);
  return {place[0], place[1], place[2]};
}

Triple RigidTree::Velocity(int link) const {
  const Mount& mount = mounts_[link];
  if (mount.body < 0) return {};
  const Body& body = bodies_[mount.body];
  const Exprs there = Times(Shift(mount.origin), body.velocity);
  const Exprs velocity = Times(body.attitude, std::span(there).last(3));
  return {velocity[0], velocity[1], velocity[2]};
}

Exprs RigidTree::Pivots() const {
  Exprs pivots(links_.size());
  for (const Body& body : bodies_) pivots[body.link] = body.articulated(body.coordinate, body.coordinate);
  return pivots;
}

Exprs RigidTree::Imbalances(std::span<const Expr> forces, std::span<const Expr> accelerations, bool moving) const {
  const auto driver = [&](const Body& body) {
    const int leader = links_[body.link].joint->leader;
    return leader < 0 ? body.link : leader;
  };
  std::vector<Exprs> motions;
  std::vector<Exprs> loads;
  for (const Body& body : bodies_) {
    Exprs motion = MotionDown(body.stages, body.parent < 0 ? lift_ : motions[body.parent]);
    motion[body.coordinate] += links_[body.link].joint->multiplier * accelerations[driver(body)];
    motions.push_back(moving ? Plus(motion, body.drift) : motion);
    loads.push_back(Times(body.inertia, motions.back(), moving ? body.turning : Exprs()));
  }
  Exprs imbalances(links_.size());
  for (size_t b = bodies_.size(); b-- > 0;) {
    const Body& body = bodies_[b];
    imbalances[driver(body)] += links_[body.link].joint->multiplier * (forces[body.link] - loads[b][body.coordinate]);
    if (body.parent >= 0) loads[body.parent] = Plus(loads[body.parent], ForceUp(body.stages, loads[b]));
  }
  return imbalances;
}

Exprs RigidTree::FreeAccelerations(std::span<const Expr> forces, bool moving) const {
  std::vector<Exprs> drifts;
  std::vector<Exprs> biases;    // The force that keeps a body, with all beyond it, from accelerating.
  Exprs spare(bodies_.size());  // The joint's force less that, for each unit of its pivot.
  for (const Body& body : bodies_) {
    drifts.push_back(moving ? body.drift : Exprs(6));
    biases.push_back(moving ? body.turning : Exprs(6));
  }
  for (size_t b = bodies_.size(); b-- > 0;) {
    const Body& body = bodies_[b];
    const std::span<const Expr> coupling = body.articulated.Row(body.coordinate);
    spare[b] = (forces[body.link] - biases[b][body.coordinate]) / coupling[body.coordinate];
    if (body.parent < 0) continue;
    Exprs passed = Times(body.passed, drifts[b], biases[b]);
    for (int i = 0; i < 6; ++i) passed[i] += coupling[i] * spare[b];
    passed[body.coordinate] = forces[body.link];
    biases[body.parent] = Plus(biases[body.parent], ForceUp(body.stages, passed));
  }
  Exprs result(links_.size());
  std::vector<Exprs> motions;
  for (size_t b = 0; b < bodies_.size(); ++b) {
    const Body& body = bodies_[b];
    const Exprs above = body.parent >= 0 ? motions[body.parent] : moving ? lift_ : Exprs(6);
    Exprs motion = Plus(MotionDown(body.stages, above), drifts[b]);
    const std::span<const Expr> coupling = body.articulated.Row(body.coordinate);
    const Expr carried = std::exchange(motion[body.coordinate], 0);
    motion[body.coordinate] = spare[b] - Dot(coupling, motion) / coupling[body.coordinate];
    result[body.link] = motion[body.coordinate] - carried;
    motions.push_back(std::move(motion));
  }
  return result;
}

// Each mimic is held to its leader by a force between them. The responses to those forces are made orthogonal, so that
// each can be added without upsetting the mimics before it.
Exprs RigidTree::Accelerations(std::span<const Expr> forces, bool moving) const {
  const auto correct = [](Exprs& motion, const Exprs& gearing, const Exprs& response) {
    const Expr force = Dot(gearing, motion) / Dot(gearing, response);
    for (size_t i = 0; i < motion.size(); ++i) motion[i] -= force * response[i];
  };
  Exprs accelerations = FreeAccelerations(forces, moving);
  std::vector<std::pair<Exprs, Exprs>> held;
  for (const Body& body : bodies_) {
    const Joint& joint = *links_[body.link].joint;
    if (joint.leader < 0) continue;
    Exprs gearing(links_.size());
    gearing[body.link] = 1;
    gearing[joint.leader] = -joint.multiplier;
    Exprs response = FreeAccelerations(gearing, /*moving=*/false);
    for (const auto& [earlier, its_response] : held) correct(response, earlier, its_response);
    correct(accelerations, gearing, response);
    held.emplace_back(gearing, response);
  }
  return accelerations;
}

}  // namespace understudy::model
