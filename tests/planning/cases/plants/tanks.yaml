name: tanks
states: [{name: upper, unit: m, initial: 0.5}, {name: lower, unit: m, initial: 0.5}]
controls: [{name: pump, min: 0, max: 1}, {name: valve, min: 0.2, max: 1}]
outputs: {flow: 0.05*valve*sqrt(upper)}
dynamics: {upper: 0.06*pump - flow, lower: flow - 0.03*sqrt(lower)}
