plant: tanks
duration: 100
steps: 200
integrator: euler
costs:
  - {name: level, weight: 5, running: "(lower - 0.8 - 0.2*tanh((t - 50)/5))^2"}
  - {name: head, weight: 0.1, running: "(upper - 1)^4"}
  - {name: power, weight: 0.05, running: "pump^3 + (valve - 0.6)^2"}
starts:
  - {upper: 0.406, lower: 0.542}
  - {upper: 0.327, lower: 0.668}
  - {upper: 0.835, lower: 0.601}
