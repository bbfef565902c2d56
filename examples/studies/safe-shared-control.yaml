# The design of Broad, Murphey and Argall, "Demonstration and Imitation of
# Novel Behaviors under Safety Aware Shared Control". The instructions,
# practice and questionnaires are examples, and not the paper's.
name: safe-shared-control
description: Does safety-aware shared control help people to demonstrate flights of a lander?

scenes: [lander-open, lander-moving, lander-gap]
conditions:
  - {name: user-only, assist: none}
  - {name: shared-control, assist: mda}
trials: 10
practice: {trials: 3, scene: lander-open, assist: none}

show_interventions: false
time_scale: 1

instructions: |
  You will fly a small lander. In each trial, take it across the green line on the right by any route that you like.

  A trial ends early if the lander touches the ground or an obstacle, or leaves the screen. That happens to everybody.

  You will practise first. The study then has two parts, and the lander may not respond in the same way in both.
  You may rest between trials, and stop for good at any time.
closing: That was the last trial. Thank you for taking part.

questionnaires:
  - name: background
    title: About you
    when: start
    questions:
      - {name: games, text: "How often do you play video games?", choices: [never, monthly, weekly, daily]}
  - name: experience
    title: About the part that you have just flown
    when: after_condition
    questions:
      - {name: control, text: I felt in control of the lander., scale: [1, 7], labels: [disagree, agree]}
      - {name: effort, text: "How hard did you have to work?", scale: [1, 7], labels: [not at all, very hard]}
  - name: debriefing
    title: One last question
    when: end
    questions:
      - {name: comments, text: "Did you notice a difference between the two parts? Please leave out names.", optional: true}
