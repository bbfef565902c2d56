name: sea-stop
plant: edinburgh-sea
rate: 200
limits: {stop: 0.6 - abs(q)}
margin: 0.04
time_limit: 5
