plant: quadrotor
duration: 2.0
steps: 100
integrator: rk4
costs:
  - {name: position, weight: 1, running: x^2 + y^2 + z^2}
  - {name: attitude, weight: 1, running: roll^2 + pitch^2 + yaw^2}
  - {name: spin, weight: 0.02, running: p^2 + q^2 + r^2}
  - {name: effort, weight: 0.1, running: (f1 - hover)^2 + (f2 - hover)^2 + (f3 - hover)^2 + (f4 - hover)^2}
  - {name: arrive, weight: 100, final: x^2 + y^2 + z^2}
  - {name: settle, weight: 10, final: roll^2 + pitch^2 + yaw^2 + vx^2 + vy^2 + vz^2 + p^2 + q^2 + r^2}
constraints: {tilt: 0.2 - roll^2 - pitch^2, sink: vz + 1}
starts:
  - {x: -1.282, y: -0.616, z: 1.344, roll: 0.029, pitch: -0.064, yaw: -0.366}
  - {x: 1.808, y: -0.222, z: 1.441, roll: 0.006, pitch: 0.008, yaw: 0.634}
  - {x: 0.971, y: 0.323, z: -0.220, roll: 0.151, pitch: -0.035, yaw: 0.676}
