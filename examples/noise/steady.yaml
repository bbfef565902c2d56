description: Come to the middle and stay there, with little exertion. Give --plant noisy-wrist.yaml or quiet-joint.yaml.
duration: 1
steps: 500
integrator: euler
costs:
  - {name: accuracy, weight: 0.8, running: 100*q^2}
  - {name: effort, weight: 0.2, running: exertion}
starts:
  - {q: -0.3}
