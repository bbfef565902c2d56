plant: car
duration: 10
steps: 500
integrator: euler
costs:
  - {name: end, weight: 1, final: "0.1*sqrt(x^2 + 0.0001) + 0.1*sqrt(y^2 + 0.0001) + sqrt(heading^2 + 0.0001) + 0.3*sqrt(speed^2 + 1)"}
  - {name: near, weight: 0.03, running: "sqrt(x^2 + 0.01) + sqrt(y^2 + 0.01)"}
  - {name: effort, weight: 0.3, running: "steer^2 + 0.01*pedal^2"}
starts:
  - {x: -6.713, y: -1.992, heading: -0.044}
  - {x: -6.835, y: -1.085, heading: 0.356}
  - {x: -6.296, y: -1.878, heading: -0.380}
