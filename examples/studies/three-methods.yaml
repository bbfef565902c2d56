# The design of safe-shared-control.yaml, with the safety filter as a third condition and nothing for people to read.
name: three-methods
description: No assistance, the paper's Maxwell's demon and the safety filter, in the paper's three environments.

scenes: [lander-open, lander-moving, lander-gap]
conditions: [{assist: none}, {assist: mda}, {assist: filter}]
trials: 10
