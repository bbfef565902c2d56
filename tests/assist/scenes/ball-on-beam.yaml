name: ball-on-beam
plant: ball-beam
rate: 100
limits: {ends: 1 - abs(r), tilt: 0.6 - abs(tilt)}
margin: 0.05
start: {r: [-0.3, 0.3]}
time_limit: 10
