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

simulation:
  sounds: fsd50k_fma
  rooms: [tau, metu]
  scene: {pitch_semitones: 2, tempo: 0.15, resampling: 0}
