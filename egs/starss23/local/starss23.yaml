# What every system of this recipe extends.
corpus:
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
