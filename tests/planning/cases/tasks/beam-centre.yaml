plant: ball-beam
duration: 3
steps: 150
integrator: rk4
costs:
  - {name: centre, weight: 2, running: "sqrt(0.01 + r^2)"}
  - {name: rest, weight: 20, final: "r^2 + v^2 + tilt^2 + w^2"}
  - {name: effort, weight: 0.01, running: "spin^2"}
starts:
  - {r: 0.544, tilt: 0.133}
  - {r: -0.041, tilt: 0.049}
  - {r: -0.703, tilt: 0.060}
