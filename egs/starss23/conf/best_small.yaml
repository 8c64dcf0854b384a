# Our own system, for two CPU cores.
extends: best.yaml

simulation:  # with no downloads, and no SoX
  audio_scenes: 1200
  sounds: training
  rooms: [shoebox]
  scene: {pitch_semitones: 0, tempo: 0, resampling: 0.15}

model:
  widths: [32, 48, 64, 96]
  frequency_pools: [2, 2, 2, 2]
  blocks: 1
  dim: 128
  layers: 3
  heads: 4
  dropout: 0.05

pretrain:
  shares: [0.2, 0.8]
  steps: 12000
  batch_size: 16
  crop_seconds: 4
  learning_rate: 3e-3
