# What every system of this recipe extends.
corpus:
  source: starss22
  distance: false
  classes:
    - female speech
    - male speech
    - clapping
    - telephone
    - laughter
    - domestic sounds
    - footsteps
    - door
    - music
    - musical instrument
    - water tap
    - bell
    - knock

scoring: {segments: true}  # the 2022 metric
