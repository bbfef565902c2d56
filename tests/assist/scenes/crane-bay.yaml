name: crane-bay
plant: crane
rate: 50
limits: {trolley: 4 - abs(x), load: 4 - abs(load), sway: 1.5*(0.5 - abs(swing))}
margin: 0.15
start: {x: [-1, 1]}
