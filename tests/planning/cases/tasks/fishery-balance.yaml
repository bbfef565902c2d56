plant: fishery
duration: 12
steps: 240
integrator: rk4
costs:
  - {name: balance, weight: 1, running: "prey - log(prey) + predators - log(predators) - 2"}
  - {name: fleet, weight: 0.02, running: "fishing + fishing^2"}
starts:
  - {prey: 0.570, predators: 0.831}
  - {prey: 0.450, predators: 0.589}
  - {prey: 0.651, predators: 0.879}
