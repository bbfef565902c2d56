name: fishery
parameters: {growth: 1, predation: 1}
states: [{name: prey, initial: 1}, {name: predators, initial: 1}]
controls: [{name: fishing, min: 0, max: 1}]
dynamics:
  prey: prey*(growth - predation*predators - 0.4*fishing)
  predators: predators*(predation*prey - 1 - 0.2*fishing)
