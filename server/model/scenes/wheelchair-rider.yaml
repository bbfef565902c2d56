name: wheelchair-rider
description: A wheelchair with a person on board. It has no map, since a robot's scans replace these obstacles, which are only for simulated flights.
plant: wheelchair-base
rate: 50
body: [{at: [x, y], radius: 0.33}, {at: [foot_x, foot_y], radius: 0.25}]
margin: 0.06
model_error: 0.1
intervention: {by: nearest, speed: 0.4, jerk: 8}
dead_man: brake
start: {x: 0, y: [-0.3, 0.3], heading: [-0.3, 0.3]}
goal: x - 4.5
time_limit: 20
obstacles:  # a room inside four large circles, and a gap of 0.9 m between two pillars
  - {at: [-21.5, 0], radius: 20}
  - {at: [26, 0], radius: 20}
  - {at: [2, -22], radius: 20}
  - {at: [2, 22], radius: 20}
  - {at: [3, -1.25], radius: 0.8}
  - {at: [3, 1.25], radius: 0.8}
inputs:  # one stick: forward drives, and right turns to the right
  controls: {speed_command: max(1.2*left_y, 0.6*left_y), turn_command: -1.2*left_x}
